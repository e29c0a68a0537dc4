"""Which result each row of a sheet is: what the `Matcher` is told about experiments."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.table import spelling
from prefwidgets.ranges.results import read
from prefwidgets.ranges.results.frames import cells_of, name_of
from prefwidgets.ranges.results.ledger import Ledger, Result, identity, rounded
from prefwidgets.ranges.results.told import Change, differences, shown
from prefwidgets.tables import UnclearRows
from prefwidgets.tables.matching import Matcher, Pairs, Row, grouped
from prefwidgets.tables.roles import names_runs
from prefwidgets.tables.rounding import rounded_alike
from prefwidgets.tables.spellings import meanings
from prefwidgets.words import listed


class Results(Matcher):
    """Each `Row.item` is a `Result`. With `restore`, what was removed is no longer known."""

    def __init__(
        self, domain: Domain, ledger: Ledger, written: Sequence[read.Row], restore: bool
    ) -> None:
        self._domain, self._ledger, self._written = domain, ledger, written
        held = [_row(result, number) for number, result in ledger.results.items()]
        for number, forms in ledger.earlier.items():
            if number in ledger.results or not restore:
                held += [_row(form, number, current=False) for form in forms]
        super().__init__([_row(row.result, row.number) for row in written], held)

    def by_id(self, keys: Sequence[str]) -> None:
        """Of a row and its copies, the one that is unchanged keeps a result's id, or the first."""
        self.take(self.pair(lambda row: row.number, lambda old, row: same(old.item, row.item)))
        self.take(self.pair(lambda row: row.number))
        key = partial(self._key, keys)
        for cells, rows in grouped(range(len(self.rows)), lambda i: key(self.rows[i])).items():
            if cells and len(rows) > 1:
                raise ValueError(
                    f"The rows {self._places(rows)} have the same key, {', '.join(cells)}. "
                    "Give each run its own, or name more columns in key=."
                )
        self.take(self.pair(key, _completes))
        results, pairs = grouped(self.absent if keys else (), key), self.pair(key)
        for i in pairs:
            if len(rivals := results.get(key(self.rows[i]), ())) > 1:
                raise self._could_correct([i], (row.number for row in rivals))
        self.take(pairs)

    def by_content(self) -> Pairs:
        """As a result is or as it was: first exactly, and then but for cells that are blank."""
        before = {*self.found}
        self.take(self.pair(lambda row: (row.content, frozenset(row.labels.items())), _completes))
        self.take(self.pair(lambda row: row.item.where, _completes))
        return {i: number for i, number in self.found.items() if i not in before}

    def by_proposal(self, keys: Sequence[str]) -> None:
        """A proposal's number names a result only where one row and one result are left with it.

        A row that is then left is new if it has a key, or if the study is waiting for it.
        """
        claims = Counter(row.item.proposal for row in [*self.absent, *self._free_rows])
        pairs = self.pair(lambda row: row.item.proposal, lambda old, _: old.current)
        self.take({i: n for i, n in pairs.items() if claims[self.rows[i].item.proposal] == 2})
        waiting = {*self._ledger.proposals} - self._ledger.answered.keys()
        designs = {identity(self._ledger.proposals[n].design) for n in self._ledger.pending}
        for i in self.free:
            row = self.rows[i].item
            asked_for = row.proposal in waiting or (row.proposal is None and row.where in designs)
            if row.empty or asked_for or self._key(keys, self.rows[i]):
                self.new.add(i)

    def refuse_doubts(self, from_file: bool) -> None:
        """Ask if some rows seem to have taken the place of others."""
        notes = self.rows[0].labels if self.rows else {}
        # A note that a program gives all its rows alike, such as the round, sets them apart.
        if not from_file or len(self.rows) == 1:
            common = [k for k in notes if all(row.labels.get(k) == notes[k] for row in self.rows)]
            if common and not self.found and any(self._differs(k, notes[k]) for k in common):
                return
        ids = [name for name in notes if names_runs(name)]
        pairs = self.pair(partial(self._run, ids), lambda old, row: notes_agree(old.item, row.item))
        pairs |= self._rounded()
        for doubt in self.among_measurements(self._subjects, lambda row: row.item.readings):
            pairs |= {i: numbers[0] for i, numbers in doubt.edits.items()}
        if pairs := {i: n for i, n in sorted(pairs.items()) if n in self._ledger.results}:
            rows = listed(self._in_words(i, number) for i, number in pairs.items())
            further = self._places(self.free, None) if self.found else True
            raise UnclearRows(
                f"This looks like an earlier sheet with changes: {rows}.",
                {
                    "These are corrections": {"replicates": False},
                    "These are further runs": {"replicates": further},
                },
            )

    def refuse_coincidences(self, found: Pairs) -> None:
        """Coarse readings recur. Ask if a few are all that a sheet shares with the earlier ones.

        `found` are the rows that are known by their content alone.
        """
        held = {row.number: row for row in self.held if row.current}
        sizes, taken = (
            Counter(held[n].sheet for n in each if n in held) for each in (held, self._taken)
        )
        few = [
            i
            for i, n in found.items()
            if n in held and 2 * taken[held[n].sheet] < min(sizes[held[n].sheet], len(self.rows))
        ]
        # Only a design that this sheet runs again shows that it may hold replicates.
        designs = {row.item.where for row in held.values()}
        again = any(row.item.where in designs for row in self._free_rows)
        readings = Counter(row.item.readings for row in held.values())
        if few and again and len(readings) < len(held):
            raise UnclearRows(
                f"The rows {self._places(few)} equal earlier results, perhaps by chance.",
                {
                    "They are further runs": {"replicates": self._places([*few, *self.free], None)},
                    "They were told before": {"replicates": self._places(self.free, None)},
                },
            )

    def as_corrections(self) -> None:
        """A row that resembles nothing in its own sheet may correct any result with its design."""
        self.take(self._rounded())
        sheets = {
            self._ledger.results[n].sheet for n in self.found.values() if n in self._ledger.results
        }
        edits = self.edits(self.absent, lambda row: [row.item.where])
        edits |= self.edits((row for row in self.absent if row.sheet in sheets), self._subjects)
        claims = grouped(((i, n) for i in edits for n in edits[i]), lambda claim: claim[1])
        for i, numbers in edits.items():
            rivals = sorted({rival for number in numbers for rival, _ in claims[number]})
            free = [number for number in numbers if number not in self._taken]
            if len(rivals) != len(numbers) or not free:
                raise self._could_correct(rivals, numbers)
            self.take({i: min(free, key=lambda number: len(self._differences(i, number)))})

    def _rounded(self) -> Pairs:
        def table(rows: list[Row]) -> pd.DataFrame:
            designs = (row.item.design for row in rows)
            cells = (each if isinstance(each, Mapping) else {None: str(each)} for each in designs)
            return pd.DataFrame({**c, **r.item.outputs} for c, r in zip(cells, rows, strict=True))

        if len(free := self.free) < 2 or len(absent := self.absent) < 2:
            return {}
        pairs = rounded_alike(table(self._free_rows), table(absent), measured=True)
        return {free[i]: absent[j].number for i, j in pairs.items()}

    @property
    def _free_rows(self) -> list[Row]:
        return [self.rows[i] for i in self.free]

    def _differs(self, note: str, value: Any) -> bool:
        return all(row.labels.get(note) != value for row in self.held) and any(
            note in row.labels for row in self.held
        )

    def _key(self, keys: Sequence[str], row: Row) -> tuple[str, ...] | None:
        """None if there is no key, or part of it is blank."""
        cells = row.labels
        if not all(key in cells for key in keys):
            cells = {
                **cells_of(self._domain, row.item.design),
                "proposal": row.item.proposal,
                **cells,
            }
        values = [rounded(cells.get(key)) for key in keys]
        return None if not keys or None in values else tuple(map(spelling, values))

    def _run(self, ids: Sequence[str], row: Row) -> Hashable:
        named = ids and all(name in row.labels for name in ids)
        return (self._key(ids, row), row.item.where) if named else None

    def _subjects(self, row: Row) -> list[Hashable]:
        """Its design, or else all of it but one input, or the user's own name for the run."""
        cells = cells_of(self._domain, row.item.design)
        inputs = [rounded(cells.get(str(feature.name))) for feature in self._domain.features]
        but_one = (
            (row.item.readings, j, *inputs[:j], *inputs[j + 1 :]) for j in range(len(inputs))
        )
        return [row.item.where, *but_one, *((k, v) for k, v in row.labels.items() if names_runs(k))]

    def _differences(self, i: int, number: int) -> list[Change]:
        changes = differences(self._domain, number, self._ledger.results[number], self.rows[i].item)
        return [change for change in changes if change.new is not None]

    def _in_words(self, i: int, number: int) -> str:
        cells = self._differences(i, number)[:3]
        new = ", ".join(f"{cell.column} {shown(cell.new)}" for cell in cells)
        old = ", ".join(shown(cell.old) for cell in cells)
        return f"row {self._written[i].place} has {new} where {self._name(number)} has {old}"

    def _name(self, number: int) -> str:
        return name_of(self._domain, number, self._ledger.results[number])

    def _could_correct(self, rows: Sequence[int], numbers: Iterable[int]) -> UnclearRows:
        names, last = [*map(self._name, numbers)], self._places(rows[-1:])
        return UnclearRows(
            f"The rows {self._places(rows)} could correct {listed(names, 5, ' or ')}. Make the "
            "correction in the results sheet, which has ids.",
            {f"Row {last[0]} is a further run": {"replicates": last}}
            if len(rows) > len(names)
            else {},
        )

    def _places(self, rows: Collection[int], most: int | None = 10) -> list[Any]:
        return [self._written[i].place for i in rows][:most]


def _row(result: Result, number: Any, current: bool = True) -> Row:
    content = result.where, result.readings, result.failed
    return Row(result, content, result.notes, result.sheet, number, current)


def same(one: Result, other: Result) -> bool:
    return (
        (one.where, one.readings, one.failed) == (other.where, other.readings, other.failed)
        and one.notes.keys() == other.notes.keys()
        and notes_agree(one, other)
    )


def _completes(record: Row, row: Row) -> bool:
    """Whether they are one row, of which one copy may have more cells filled in."""
    old, new = record.item, row.item
    within = old.readings <= new.readings or new.readings <= old.readings
    agree = old.failed == new.failed and new.proposal in (None, old.proposal)
    return within and agree and not new.empty and old.where == new.where and notes_agree(old, new)


def notes_agree(one: Result, other: Result) -> bool:
    return all(alike(one.notes[k], other.notes[k]) for k in one.notes.keys() & other.notes.keys())


def alike(one: Any, other: Any) -> bool:
    """One new row can change how a whole column is read, as when lot 12 is followed by lot B."""
    if type(one) is type(other) and not isinstance(one, str):
        return bool(rounded(one) == rounded(other))
    return one == other or not _meanings(one).isdisjoint(_meanings(other))


_meanings = lru_cache(maxsize=read.MOST_RESULTS, typed=True)(meanings)
