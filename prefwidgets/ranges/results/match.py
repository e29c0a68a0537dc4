"""Which rows of a sheet are new, which correct earlier results, and which are known already."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2s
from itertools import pairwise
from typing import Any, Self

from prefwidgets.ranges.results.ledger import RESULT_ID, Design, Ledger, Result
from prefwidgets.tables.spellings import meanings


class Told(int):
    """How many rows were new, which also knows how many were `corrected` and `known`."""

    corrected: int
    known: int

    def __new__(cls, new: int, corrected: int = 0, known: int = 0) -> Self:
        told = super().__new__(cls, new)
        told.corrected, told.known = corrected, known
        return told

    @property
    def new(self) -> int:
        return int(self)

    def __repr__(self) -> str:
        return f"{self.new} new, {self.corrected} corrected, {self.known} known already"


@dataclass
class Merge:
    """What a sheet does to a ledger. Results go by their numbers."""

    matched: int
    """How many of its rows are results that were told before."""
    named: set[int]
    """The results that it gives by their ids."""
    new: dict[int, Result] = field(default_factory=dict)
    corrected: dict[int, Result] = field(default_factory=dict)
    outdated: list[int] = field(default_factory=list)
    """Results that the sheet has as they were before a correction, or before their removal."""
    shadowed: list[int] = field(default_factory=list)
    """Results that a sheet told again lacks, though a new row has their design or their outputs."""


def result_ids(ledger: Ledger, study: str) -> dict[str, int]:
    """An id for each result in a sheet, which says how often it had been corrected by then.

    The digest tells it from another study's result, or one since undone, of the same number.
    """
    ids = {}
    for number, result in ledger.results.items():
        first, *corrections = *ledger.earlier.get(number, ()), result
        digest = blake2s(repr((study, first.outputs)).encode(), digest_size=3).hexdigest()
        ids[f"r{number}-{digest}-{len(corrections)}"] = number
    return ids


def merge(ledger: Ledger, sheet: Sequence[Result], ids: Mapping[str, int]) -> Merge:
    """`ids` are the ledger's `result_ids`."""
    rows = [
        replace(
            row,
            proposal=row.proposal if row.proposal in ledger.proposals else None,
            notes={name: note for name, note in row.notes.items() if name != RESULT_ID},
            source=row.source or (RESULT_ID if RESULT_ID in row.notes else None),
        )
        for row in sheet
    ]
    written = [str(row.notes.get(RESULT_ID)) for row in sheet]
    named = _named(written, ids)
    matches = _match(ledger, rows, dict(named))
    claimed = {row.proposal for row in rows}
    waiting = {identity(ledger.proposals[n].design): n for n in ledger.pending if n not in claimed}
    merged, first = Merge(len(matches), {*named.values()}), ledger.next_result
    for position, row in enumerate(rows):
        if (number := matches.get(position)) is None:
            proposal = row.proposal or waiting.pop(identity(row.design), None)
            merged.new[first + len(merged.new)] = replace(row, proposal=proposal)
        elif (old := ledger.results.get(number)) is None:
            merged.outdated.append(number)
        else:
            # Whoever edits an up-to-date results sheet saw each correction, and may reverse it.
            earlier = () if written[position] in ids else ledger.earlier.get(number, ())
            if not _same(old, corrected := _corrected(old, row, earlier)):
                merged.corrected[number] = corrected
            if earlier and not _same(corrected, _corrected(old, row, ())):
                merged.outdated.append(number)
    merged.shadowed = _shadowed(ledger.results, {*matches.values()}, merged.new.values())
    return merged


def identity(design: Design) -> Hashable:
    """The same for a design that has been through a spreadsheet."""
    return frozenset(_rounded(design).items()) if isinstance(design, Mapping) else design


def _shadowed(results: Mapping[int, Result], matched: set[int], new: Iterable[Result]) -> list[int]:
    unasked = [row for row in new if row.proposal is None]
    designs = {identity(row.design) for row in unasked}
    outputs = {identity(row.outputs) for row in unasked if row.outputs}
    absent = {n: result for n, result in results.items() if n not in matched}
    if not matched and len(designs & {identity(each.design) for each in absent.values()}) < 2:
        return []
    return [
        n
        for n, r in absent.items()
        if identity(r.design) in designs or identity(r.outputs) in outputs
    ]


def _named(written: list[str], ids: Mapping[str, int]) -> dict[int, int]:
    """The result that each row's id names, at whatever age. Of a row and its copy, the first."""
    unclaimed = {each.rpartition("-")[0]: number for each, number in ids.items()}
    stems = enumerate(each.rpartition("-")[0] for each in written)
    return {position: unclaimed.pop(stem) for position, stem in stems if stem in unclaimed}


def _match(ledger: Ledger, rows: list[Result], found: dict[int, int]) -> dict[int, int]:
    """The number of the result that each row is. None is matched twice, so that a row repeated
    in a sheet is a replicate."""
    used = {*found.values()}

    def pair(results: list[tuple[int, Result]], fits: Callable[[Result, Result], bool]) -> None:
        by_proposal, by_design = defaultdict(list), defaultdict(list)
        for entry in results:
            by_proposal[entry[1].proposal].append(entry)
            by_design[identity(entry[1].design)].append(entry)
        for position, row in enumerate(rows):
            if position not in found:
                near = (
                    by_proposal[row.proposal] if row.proposal else by_design[identity(row.design)]
                )
                number = next((n for n, old in near if n not in used and fits(old, row)), None)
                if number is not None:
                    found[position] = number
                    used.add(number)

    current = [*ledger.results.items()]
    earlier = [(n, form) for n, forms in ledger.earlier.items() for form in forms]
    pair(current, _same)
    pair(earlier, _same)
    kept = current + [(n, form) for n, form in earlier if n in ledger.results]
    pair(kept, lambda old, row: row.proposal is not None or _fills_in(old, row))
    pair(earlier, _fills_in)
    return found | _edited(ledger.results, rows, found) if found else found


def _edited(
    results: Mapping[int, Result], rows: list[Result], found: dict[int, int]
) -> dict[int, int]:
    """In a sheet told again, a row that lacks its old form is known by notes that no other result
    has, such as a run's name, if either its design or its outputs are as they were."""
    owners, used, edited = defaultdict(list), {*found.values()}, {}
    for number, result in results.items():
        owners[repr(sorted(result.notes.items()))].append(number)
    for position, row in enumerate(rows):
        if row.notes and row.proposal is None and position not in found:
            numbers = owners[repr(sorted(row.notes.items()))]
            if (
                len(numbers) == 1
                and numbers[0] not in used
                and _resembles(results[numbers[0]], row)
            ):
                edited[position] = numbers[0]
                used.add(numbers[0])
    return edited


def _resembles(old: Result, row: Result) -> bool:
    same_outputs = bool(row.outputs) and _rounded(old.outputs) == _rounded(row.outputs)
    return same_outputs or identity(old.design) == identity(row.design)


def _fills_in(old: Result, row: Result) -> bool:
    """Whether they are one row, of which one copy has more cells filled in."""
    a, b = _rounded(old.outputs).items(), _rounded(row.outputs).items()
    agree = all(_alike(old.notes[k], row.notes[k]) for k in old.notes.keys() & row.notes.keys())
    return agree and ((a <= b or b <= a) if a and b else old.failed == row.failed)


def _corrected(old: Result, row: Result, earlier: Sequence[Result]) -> Result:
    """A blank never erases a value: slump is told on the day, and strength a month later. Nor does
    a sheet bring back a mistake that it still holds, and that was put right from elsewhere."""
    steps = pairwise([*earlier, old])
    overruled = [(was, then) for was, then in steps if then.source != row.source]

    def updated(part: str) -> dict[str, Any]:
        cells = dict(getattr(old, part))
        changes = [(getattr(was, part), getattr(then, part)) for was, then in overruled]
        for name, cell in getattr(row, part).items():
            replaced = (was.get(name) for was, then in changes if was.get(name) != then.get(name))
            if not any(_alike(cell, each) for each in replaced):
                cells[name] = cell
        return cells

    design = updated("design") if isinstance(row.design, Mapping) else row.design
    outputs = updated("outputs")
    stale = _rounded(outputs) == _rounded(old.outputs) and any(
        was.failed == row.failed != then.failed for was, then in overruled
    )
    failed = old.failed if stale else row.failed
    return Result(design, outputs, failed, old.proposal, updated("notes"), row.source)


def _same(a: Result, b: Result) -> bool:
    return (
        a.failed == b.failed
        and identity(a.design) == identity(b.design)
        and _rounded(a.outputs) == _rounded(b.outputs)
        and a.notes.keys() == b.notes.keys()
        and all(_alike(note, b.notes[name]) for name, note in a.notes.items())
    )


def _alike(one: Any, other: Any) -> bool:
    """One new row can change how a whole column is read, as when lot 12 is followed by lot B."""
    return one == other or bool(meanings(one) & meanings(other))


def _rounded(values: Mapping[str, Any]) -> dict[str, Any]:
    """Spreadsheets keep 15 digits."""
    return {k: float(f"{v:.12g}") if isinstance(v, float) else v for k, v in values.items()}
