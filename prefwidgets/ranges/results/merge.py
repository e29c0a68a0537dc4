"""What a sheet does to the ledger, as a record and as an account."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from prefwidgets.ranges.results import checks
from prefwidgets.ranges.results.ledger import Result, identity, rounded, tell_record
from prefwidgets.ranges.results.match import Matches, Replicates, alike, same
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import Row, Sheet, refuse_too_many
from prefwidgets.ranges.results.told import Change, Told, differences, removal, with_outputs
from prefwidgets.storage.journal import Record
from prefwidgets.tables import errors_naming
from prefwidgets.tables.roles import Roles
from prefwidgets.words import listed

_STANDS = "The later change stands, unless you pass restore=True."


class Merge:
    """A sheet's rows as new results and as corrections, which go by their numbers."""

    def __init__(self, sheet: Sheet, replicates: Replicates, restore: bool) -> None:
        self._sheet, self._ledger, self._restore = sheet, sheet.data.ledger, restore
        self._settled = replicates is not None or restore
        self._revised: dict[int, Result] = {}
        """One that is now empty is removed."""
        self._changes: list[Change] = []
        self._overwritten: list[Change] = []
        """The values replaced by a row that only its proposal's number identifies."""
        self._kept: list[Change] = []
        self._unknown = {row.claim for row in sheet.rows if row.claim and not row.proposal}
        """Proposals that this study never made. It never will, lest they be confused."""
        with errors_naming(sheet.file):
            self._found = Matches(sheet, restore).find(replicates)
            self._new = dict(enumerate(self._added(), self._ledger.next_result))
            if self._new:
                refuse_too_many(len(self._ledger.results) + len(self._new))
        for i, number in self._found.items():
            if number in self._ledger.results:
                self._revise(number, self._ledger.results[number], sheet.rows[i])
        self._removed = {n: self._ledger.results[n] for n, r in self._revised.items() if r.empty}
        self._told = {n: r for n, r in (self._revised | self._new).items() if not r.empty}

    def _added(self) -> Iterator[Result]:
        """A row with no number closes a pending proposal that has its design."""
        ledger, found = self._ledger, self._found
        rows = [row for i, row in enumerate(self._sheet.rows) if i not in found and not row.empty]
        numbers = {row.proposal for row in rows}
        unclaimed = [n for n in ledger.pending if n not in numbers] if None in numbers else []
        waiting = {identity(ledger.proposals[number].design): number for number in unclaimed}
        beside = (ledger.results[n].sheet for n in found.values() if n in ledger.results)
        sheet = min(beside, default=ledger.next_result)
        for row in rows:
            proposal = row.proposal or waiting.pop(row.where, None)
            yield Result(row.design, row.outputs, row.failed, proposal, row.notes, sheet)

    def _revise(self, number: int, old: Result, row: Row) -> None:
        if same(old, row) and row.proposal in (None, old.proposal):
            return
        data = self._sheet.data
        # Whoever edits a results sheet saw the corrections up to then, and may reverse them.
        past = self._ledger.earlier.get(number, ())[row.revision :]
        if row.number is None and (proposed := self._ledger.proposals.get(old.proposal or 0)):
            # A batch's sheet has the design as proposed, which is older than any that was told.
            past = (replace(old, design=proposed.design), *past)
        erasable = [*data.outputs, *self._sheet.notes] if row.number == number else ()
        new = _corrected(old, row, () if self._restore else past, erasable)
        if changes := differences(data.domain, number, old, new):
            self._revised[number] = new
        self._changes += changes
        if row.number is None and row.proposal is not None:
            values = (change for change in changes if change.column not in old.notes)
            self._overwritten += [change for change in values if change.old is not None]
        wanted = replace(new, outputs={}) if row.empty else row
        for cell in differences(data.domain, number, new, wanted):
            blank_output = cell.new is None and cell.column in new.outputs
            if blank_output or (cell.new is not None and not alike(cell.old, cell.new)):
                self._kept.append(cell)

    @property
    def record(self) -> Record | None:
        if not (self._revised or self._new):
            return None
        removed, reserved = [*self._removed], max(self._unknown, default=0)
        return tell_record(self._told, removed=removed, units=self._sheet.units, reserved=reserved)

    def account(self, data: Measurements) -> tuple[Told, list[str]]:
        """What was done, and what in it deserves a warning. `data` has taken the record in."""
        remarks = [*self._remarks(data), *checks.remarks(data, self._told)]
        designs = {result.where for result in self._ledger.results.values()}
        replicates = sum(result.where in designs for result in self._new.values())
        counts = len(self._new), len(self._revised), len(self._found) - len(self._revised)
        reading = Roles("a row for each run", self._sheet.roles)
        told = Told(*counts, reading, remarks, self._changes, self._kept, replicates)
        return told, [*self._alerts(), *remarks]

    def _alerts(self) -> Iterator[str]:
        """What a loop would not notice, since it does not print what `tell` returns."""
        if self._overwritten and not self._settled:
            yield (
                f"Changed {listed(self._overwritten)}. If these were further runs, undo "
                "this and tell them with replicates=True."
            )
        if outdated := [cell for cell in self._kept if cell.new is not None]:
            yield f"Kept {listed(map(Change.as_kept, outdated))}. {_STANDS}"

    def _remarks(self, data: Measurements) -> Iterator[str]:
        if self._removed:
            yield removal(data.domain, self._removed)
        again = (number for i, number in self._found.items() if not self._sheet.rows[i].empty)
        if gone := {n: self._ledger.earlier[n][-1] for n in again if n not in self._ledger.results}:
            yield f"Left out what was removed earlier: {with_outputs(data.domain, gone)}. {_STANDS}"
        if self._unknown and self._new:
            yield (
                f"This study never made the proposals {sorted(self._unknown)[:10]}. Their rows "
                "were taken as results that it had not asked for."
            )


def _corrected(old: Result, row: Row, past: Sequence[Result], erasable: Collection[str]) -> Result:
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
