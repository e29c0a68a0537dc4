"""What a sheet does to the ledger, once each of its rows is known to be old or new."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from prefwidgets.domain.base import Domain
from prefwidgets.ranges.results.ledger import Ledger, Result, identity, rounded
from prefwidgets.ranges.results.match import alike, same
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import Row, Sheet
from prefwidgets.ranges.results.told import Change, differences


@dataclass
class Merge:
    """Results go by their numbers."""

    new: dict[int, Result] = field(default_factory=dict)
    corrected: dict[int, Result] = field(default_factory=dict)
    removed: list[int] = field(default_factory=list)
    known: int = 0
    replicates: int = 0
    """How many of the new results have the design of an earlier one."""
    changes: list[Change] = field(default_factory=list)
    overwritten: list[Change] = field(default_factory=list)
    """The values replaced by a row that only its proposal's number identifies."""
    kept: list[Change] = field(default_factory=list)
    still_removed: list[int] = field(default_factory=list)


def merge(data: Measurements, sheet: Sheet, found: Mapping[int, int], restore: bool) -> Merge:
    domain, outputs, ledger, merged = data.domain, data.outputs, data.ledger, Merge()
    for i, number in found.items():
        row = sheet.rows[i]
        if (old := ledger.results.get(number)) is None:
            merged.known += 1
            merged.still_removed += [number] * (not row.result.empty)
        elif same(old, row.result) and row.result.proposal in (None, old.proposal):
            merged.known += 1
        else:
            # Whoever edits a results sheet saw the corrections up to then, and may reverse them.
            past = () if restore else ledger.earlier.get(number, ())[row.revision :]
            proposed = ledger.proposals.get(old.proposal or 0)
            if proposed and row.number is None and not restore:
                # A batch's sheet has the design as proposed, which is older than any that was told.
                past = (replace(old, design=proposed.design), *past)
            erasable = [*outputs, *sheet.notes] if row.number == number else ()
            _revise(merged, domain, number, old, row, _revised(old, row.result, past, erasable))
    fresh = [row for i, row in enumerate(sheet.rows) if i not in found and not row.result.empty]
    _add(merged, ledger, fresh, [ledger.results[n] for n in found.values() if n in ledger.results])
    return merged


def _revise(merged: Merge, domain: Domain, number: int, old: Result, row: Row, new: Result) -> None:
    changes = differences(domain, number, old, new)
    if new.empty:
        merged.removed.append(number)
    elif changes:
        merged.corrected[number] = new
    merged.known += not changes
    merged.changes += changes
    if row.number is None and row.result.proposal is not None:
        values = (change for change in changes if change.column not in old.notes)
        merged.overwritten += [change for change in values if change.old is not None]
    wanted = replace(new, outputs={}) if row.result.empty else row.result
    for cell in differences(domain, number, new, wanted):
        blank_output = cell.new is None and cell.column in new.outputs
        if blank_output or (cell.new is not None and not alike(cell.old, cell.new)):
            merged.kept.append(cell)


def _revised(old: Result, row: Result, past: Sequence[Result], erasable: Collection[str]) -> Result:
    """The result with the row's cells, except those that have only a value it had in the `past`.

    A blank erases only what is `erasable`, and was there to be seen: slump is told on the day,
    and strength a month later.
    """
    if row.empty and not erasable:
        return old
    forms = [*past, old]

    def cells(part: str, equal: Callable[[Any, Any], bool]) -> dict[str, Any]:
        given, seen = getattr(row, part), [getattr(form, part) for form in forms]
        seen = [each for each in seen if isinstance(each, Mapping)]
        blanked = {k for k in erasable if k not in given and seen[0].get(k) == seen[-1].get(k)}
        stale = {k for k in given if any(k in was and equal(was[k], given[k]) for was in seen)}
        kept = {name: cell for name, cell in seen[-1].items() if name not in blanked}
        return kept | {name: cell for name, cell in given.items() if name not in stale}

    if all(isinstance(r.design, Mapping) for r in (old, row)) and {*old.design} == {*row.design}:
        design = cells("design", _equal)
    else:
        design = old.design if any(form.where == row.where for form in forms) else row.design
    outputs, notes = cells("outputs", _equal), cells("notes", alike)
    failed = old.failed if any(form.failed == row.failed for form in past) else row.failed
    # Only the results sheet can say that a result is another proposal's, or another pool row's.
    another_row = not isinstance(design, Mapping) and design != old.design
    renumbered = erasable and identity(design) == row.where and (row.proposal or another_row)
    proposal = row.proposal if renumbered else old.proposal
    return Result(design, outputs, failed, proposal, notes, old.sheet)


def _equal(one: Any, other: Any) -> bool:
    return bool(rounded(one) == rounded(other))


def _add(merged: Merge, ledger: Ledger, rows: Sequence[Row], beside: Sequence[Result]) -> None:
    """A row with no number closes a pending proposal that has its design."""
    known = {result.where for result in ledger.results.values()}
    merged.replicates = sum(row.result.where in known for row in rows)
    numbers = {row.result.proposal for row in rows}
    unclaimed = [n for n in ledger.pending if n not in numbers] if None in numbers else []
    waiting = {identity(ledger.proposals[number].design): number for number in unclaimed}
    sheet = min((result.sheet for result in beside), default=ledger.next_result)
    for number, row in enumerate(rows, ledger.next_result):
        proposal = row.result.proposal or waiting.pop(row.result.where, None)
        merged.new[number] = replace(row.result, proposal=proposal, sheet=sheet)
