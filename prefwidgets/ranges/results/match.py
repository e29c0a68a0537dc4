"""Which result each row of a sheet is: by its id, by a key that the user chose, or by content."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

from prefwidgets.domain.base import Domain
from prefwidgets.domain.table import spelling
from prefwidgets.ranges.results.doubts import UnclearRows
from prefwidgets.ranges.results.frames import cells_of, name_of
from prefwidgets.ranges.results.ledger import Ledger, Result, identity, rounded
from prefwidgets.ranges.results.read import Row
from prefwidgets.ranges.results.told import differences, listed, shown
from prefwidgets.tables.spellings import meanings

Replicates = bool | Collection[Any] | None
"""Whether changed rows are further runs or corrections, or the rows that are further runs."""


class Matcher:
    """`found` gives the number of the result that a row is, by the row's position.

    No result is found twice, so a row that a sheet repeats is a replicate.
    """

    def __init__(self, domain: Domain, ledger: Ledger, rows: Sequence[Row]) -> None:
        self._domain, self._ledger, self._rows = domain, ledger, rows
        self.found: dict[int, int] = {}

    def recognise(self, restore: bool) -> None:
        """Find the rows that carry a result's id, or have its content, as it is or as it was."""
        ledger, rows = self._ledger, self._rows
        earlier = {
            n: was for n, was in ledger.earlier.items() if n in ledger.results or not restore
        }
        named = [i for i, row in enumerate(rows) if row.number is not None]
        self._by_result_id(
            [i for i in named if (n := rows[i].number) in ledger.results or n in earlier]
        )
        wanted = {rows[i].result.where for i in self._open()}
        now = [(n, result) for n, result in ledger.results.items() if result.where in wanted]
        past = [(n, form) for n, forms in earlier.items() for form in forms if form.where in wanted]
        for fits in (same, _fills_in):
            self._by_content(now, fits)
            self._by_content(past, fits)

    def settle(self, keys: Sequence[str], replicates: Replicates) -> None:
        """Find the rows that are corrections. Whatever is left is new."""
        rows = self._rows
        if keys:
            self._by_key(keys)
        if replicates is True:
            return
        changed = [i for i in self._open() if rows[i].place not in (replicates or ())]
        self._by_proposal(changed)
        unnamed = [i for i in changed if i not in self.found and self._has_no_id(rows[i], keys)]
        if replicates is None:
            self._refuse_doubt(unnamed)
        elif unnamed:
            self._as_corrections(unnamed)

    def _open(self) -> list[int]:
        return [i for i in range(len(self._rows)) if i not in self.found]

    def _absent(self) -> dict[int, Result]:
        used = {*self.found.values()}
        return {n: result for n, result in self._ledger.results.items() if n not in used}

    # By an id.

    def _by_result_id(self, named: Sequence[int]) -> None:
        """Of a row and its copies, the one that is unchanged keeps the id, or else the first."""
        for number, positions in _grouped(named, lambda i: self._rows[i].number).items():
            old = self._ledger.results.get(number)
            unchanged = [i for i in positions if old and same(old, self._rows[i].result)]
            self.found[(unchanged or positions)[0]] = number

    def _by_proposal(self, positions: Sequence[int]) -> None:
        """A proposal's number names a result only where one row and one result are left with it."""
        numbered = [i for i in positions if self._rows[i].result.proposal in self._ledger.answered]
        if not numbered:
            return
        absent = self._absent()
        results = _grouped(absent, lambda n: absent[n].proposal)
        for proposal, rows in _grouped(numbered, lambda i: self._rows[i].result.proposal).items():
            if len(rows) == len(results[proposal]) == 1:
                self.found[rows[0]] = results[proposal][0]

    def _by_key(self, keys: Sequence[str]) -> None:
        rows = _grouped(range(len(self._rows)), lambda i: self._key(self._rows[i].result, keys))
        absent = self._absent()
        results = _grouped(absent, lambda n: self._key(absent[n], keys))
        for key, positions in rows.items():
            places = [self._rows[i].place for i in positions]
            if key and len(places) > 1:
                raise ValueError(
                    f"The rows {places[:10]} have the same key, {', '.join(key)}. Give each run "
                    "its own, or name more columns in key=."
                )
            if key and positions[0] not in self.found and results[key]:
                if len(results[key]) > 1:
                    raise self._ambiguous(positions, results[key])
                self.found[positions[0]] = results[key][0]

    def _key(self, result: Result, keys: Sequence[str]) -> tuple[str, ...] | None:
        cells = result.notes
        if not all(key in cells for key in keys):
            cells = {**cells_of(self._domain, result.design), "proposal": result.proposal, **cells}
        values = [rounded(cells.get(key)) for key in keys]
        return None if None in values else tuple(map(spelling, values))

    def _has_no_id(self, row: Row, keys: Sequence[str]) -> bool:
        waiting = (
            row.result.proposal is not None and row.result.proposal not in self._ledger.answered
        )
        return not (waiting or row.result.empty or (keys and self._key(row.result, keys)))

    # By content.

    def _by_content(
        self, forms: Sequence[tuple[int, Result]], fits: Callable[[Result, Result], bool]
    ) -> None:
        rows = {i: row for i in self._open() if not (row := self._rows[i].result).empty}
        near, used = _grouped(forms, lambda form: form[1].where), {*self.found.values()}
        for i, row in rows.items():
            for number, old in near[row.where]:
                if number not in used and row.proposal in (None, old.proposal) and fits(old, row):
                    self.found[i] = number
                    used.add(number)
                    break

    # Where neither says.

    def _refuse_doubt(self, positions: Sequence[int]) -> None:
        """Ask if this is an earlier sheet in which some rows have taken the place of others.

        Further runs of the same designs can repeat a row by chance, as where an output is often 0.
        So the rows that are as before must have no fewer different outputs than there are changed
        rows, and no result may be missing that no changed row stands in for.
        """
        if not (positions and self.found):
            return
        edits = self._lookalikes(positions, self._siblings())
        unchanged = {identity(self._rows[i].result.outputs) for i in self.found}
        if edits and len({n for each in edits.values() for n in each}) <= len(edits) <= len(
            unchanged
        ):
            rows = listed(self._edit_in_words(i, numbers[0]) for i, numbers in edits.items())
            raise UnclearRows(
                f"This looks like an earlier sheet with changes: {rows}.",
                "replicates",
                {False: "these are corrections", True: "these are further runs"},
            )

    def _as_corrections(self, positions: Sequence[int]) -> None:
        edits = self._lookalikes(positions, self._siblings())
        others = self._lookalikes([i for i in positions if i not in edits], self._absent(), False)
        for i, numbers in (edits := edits | others).items():
            rivals = [k for k in edits if {*edits[k]} & {*numbers}]
            free = [number for number in numbers if number not in self.found.values()]
            if len(rivals) != len(numbers) or not free:
                raise self._ambiguous(rivals, numbers)
            self.found[i] = min(free, key=lambda number: len(self._differences(i, number)))

    def _siblings(self) -> dict[int, Result]:
        """The results that this sheet lacks, of the sheets that it has rows of."""
        results = self._ledger.results
        sheets = {results[number].sheet for number in self.found.values() if number in results}
        return {n: result for n, result in self._absent().items() if result.sheet in sheets}

    def _lookalikes(
        self, positions: Sequence[int], absent: Mapping[int, Result], by_outputs: bool = True
    ) -> dict[int, list[int]]:
        """The results that each row could be an edit of: with its design, or all but one input."""
        designs = _grouped(absent, lambda n: absent[n].where)
        outputs = _grouped(absent if by_outputs else (), lambda n: identity(absent[n].outputs))
        edits = {}
        for i in positions:
            row = self._rows[i].result
            alike = designs[row.where] or [
                n for n in outputs[identity(row.outputs)] if self._one_input_apart(i, n)
            ]
            if alike := [n for n in alike if row.proposal in (None, absent[n].proposal)]:
                edits[i] = alike
        return edits

    def _one_input_apart(self, i: int, number: int) -> bool:
        inputs = {str(feature.name) for feature in self._domain.features}
        old, row = self._ledger.results[number], self._rows[i].result
        moved = [each for each in self._differences(i, number) if each.column in inputs]
        return len(moved) <= 1 and _notes_agree(old, row)

    def _differences(self, i: int, number: int) -> list[Any]:
        old, row = self._ledger.results[number], self._rows[i].result
        return [c for c in differences(self._domain, number, old, row) if c.new is not None]

    def _edit_in_words(self, i: int, number: int) -> str:
        cells = self._differences(i, number)[:3]
        new = ", ".join(f"{cell.column} {shown(cell.new)}" for cell in cells)
        old = ", ".join(shown(cell.old) for cell in cells)
        return f"row {self._rows[i].place} has {new} where {self._name(number)} has {old}"

    def _ambiguous(self, positions: Iterable[int], numbers: Iterable[int]) -> ValueError:
        places = [self._rows[i].place for i in positions]
        return ValueError(
            f"The rows {places[:10]} could correct {listed(map(self._name, numbers), 5, ' or ')}. "
            f"List any that are further runs, as in replicates={places[-1:]}, or make the "
            "correction in the results sheet, which has ids."
        )

    def _name(self, number: int) -> str:
        return name_of(self._domain, number, self._ledger.results[number])


def same(one: Result, other: Result) -> bool:
    return (
        one.where == other.where
        and one.outputs.keys() == other.outputs.keys()
        and one.notes.keys() == other.notes.keys()
        and _fills_in(one, other)
    )


def _fills_in(old: Result, row: Result) -> bool:
    """Whether they are one row, of which one copy may have more cells filled in."""
    fewer, more = sorted((old.outputs, row.outputs), key=len)
    return (
        old.failed == row.failed
        and all(rounded(cell) == rounded(more.get(name)) for name, cell in fewer.items())
        and _notes_agree(old, row)
    )


def _notes_agree(one: Result, other: Result) -> bool:
    return all(alike(one.notes[k], other.notes[k]) for k in one.notes.keys() & other.notes.keys())


def alike(one: Any, other: Any) -> bool:
    """One new row can change how a whole column is read, as when lot 12 is followed by lot B."""
    if type(one) is type(other) and not isinstance(one, str):
        return bool(rounded(one) == rounded(other))
    return one == other or bool(meanings(one) & meanings(other))


def _grouped(items: Iterable[Any], key: Callable[[Any], Hashable]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
