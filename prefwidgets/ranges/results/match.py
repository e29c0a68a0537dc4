"""Which result each row of a sheet is: by its id, by a key that the user chose, or by content."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, TypeVar

from prefwidgets.domain.base import Domain
from prefwidgets.domain.table import spelling
from prefwidgets.ranges.results.frames import cells_of, name_of
from prefwidgets.ranges.results.ledger import Ledger, Result, rounded
from prefwidgets.ranges.results.read import MOST_RESULTS, Row
from prefwidgets.ranges.results.told import listed
from prefwidgets.tables.spellings import meanings

T = TypeVar("T")


class Matches:
    """`found` gives the number of the result that a row is, by the row's position in `rows`.

    No result is found twice, so a row that a sheet repeats is a replicate.
    """

    def __init__(self, domain: Domain, ledger: Ledger, rows: Sequence[Row]) -> None:
        self.domain, self.ledger, self.rows = domain, ledger, rows
        self.found: dict[int, int] = {}

    def unmatched(self) -> list[int]:
        return [i for i in range(len(self.rows)) if i not in self.found]

    def absent(self) -> dict[int, Result]:
        """The results that no row is."""
        used = {*self.found.values()}
        return {n: result for n, result in self.ledger.results.items() if n not in used}

    def by_result_id(self, removed: bool) -> None:
        """Of a row and its copies, the one that is unchanged keeps the id, or else the first."""
        results, rows = self.ledger.results, self.rows
        for number, copies in grouped(self.unmatched(), lambda i: rows[i].number).items():
            if number in results:
                unchanged = [i for i in copies if same(results[number], rows[i].result)]
                self.found[(unchanged or copies)[0]] = number
            elif removed and number in self.ledger.earlier:
                self.found[copies[0]] = number

    def by_content(self, removed: bool) -> None:
        """As a result is or as it was: first exactly, and then but for cells that are blank."""
        results, earlier = self.ledger.results, self.ledger.earlier
        wanted = {self.rows[i].result.where for i in self.unmatched()}
        now = [(n, result) for n, result in results.items() if result.where in wanted]
        past = [(n, form) for n in earlier if removed or n in results for form in earlier[n]]
        near = [grouped(forms, lambda form: form[1].where) for forms in (now, past)]
        used = {*self.found.values()}
        for fits, forms in product((same, _fills_in), near):
            for i in self.unmatched():
                row = self.rows[i].result
                for number, old in () if row.empty else forms[row.where]:
                    if (
                        number not in used
                        and row.proposal in (None, old.proposal)
                        and fits(old, row)
                    ):
                        self.found[i] = number
                        used.add(number)
                        break

    def by_key(self, keys: Sequence[str]) -> None:
        absent = self.absent()
        results = grouped(absent, lambda number: self.key(absent[number], keys))
        rows = grouped(range(len(self.rows)), lambda i: self.key(self.rows[i].result, keys))
        for key, (first, *others) in rows.items():
            if key and others:
                raise ValueError(
                    f"The rows {self._places([first, *others])} have the same key, "
                    f"{', '.join(key)}. Give each run its own, or name more columns in key=."
                )
            if key and first not in self.found and results[key]:
                if len(results[key]) > 1:
                    raise ValueError(self.could_correct([first], results[key]))
                self.found[first] = results[key][0]

    def key(self, result: Result, keys: Sequence[str]) -> tuple[str, ...] | None:
        """None if there is no key, or part of it is blank."""
        cells = result.notes
        if not all(key in cells for key in keys):
            cells = {**cells_of(self.domain, result.design), "proposal": result.proposal, **cells}
        values = [rounded(cells.get(key)) for key in keys]
        return None if not keys or None in values else tuple(map(spelling, values))

    def by_proposal(self, positions: Iterable[int]) -> None:
        """A proposal's number names a result only where one row and one result are left with it."""
        rows = grouped(positions, lambda i: self.rows[i].result.proposal)
        if answered := [proposal for proposal in rows if proposal in self.ledger.answered]:
            absent = self.absent()
            results = grouped(absent, lambda number: absent[number].proposal)
            for proposal in answered:
                if len(rows[proposal]) == len(results[proposal]) == 1:
                    self.found[rows[proposal][0]] = results[proposal][0]

    def name(self, number: int) -> str:
        return name_of(self.domain, number, self.ledger.results[number])

    def could_correct(self, positions: Sequence[int], numbers: Iterable[int]) -> str:
        return (
            f"The rows {self._places(positions)} could correct "
            f"{listed(map(self.name, numbers), 5, ' or ')}. Make the correction in the results "
            "sheet, which has ids."
        )

    def _places(self, positions: Sequence[int]) -> list[Any]:
        return [self.rows[i].place for i in positions[:10]]


def same(one: Result, other: Result) -> bool:
    return (
        one.readings == other.readings
        and one.where == other.where
        and one.notes.keys() == other.notes.keys()
        and _fills_in(one, other)
    )


def _fills_in(old: Result, row: Result) -> bool:
    """Whether they are one row, of which one copy may have more cells filled in."""
    within = old.readings <= row.readings or row.readings <= old.readings
    return within and old.failed == row.failed and notes_agree(old, row)


def notes_agree(one: Result, other: Result) -> bool:
    return all(alike(one.notes[k], other.notes[k]) for k in one.notes.keys() & other.notes.keys())


def alike(one: Any, other: Any) -> bool:
    """One new row can change how a whole column is read, as when lot 12 is followed by lot B."""
    if type(one) is type(other) and not isinstance(one, str):
        return bool(rounded(one) == rounded(other))
    return one == other or not _meanings(one).isdisjoint(_meanings(other))


_meanings = lru_cache(maxsize=MOST_RESULTS, typed=True)(meanings)


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> dict[Any, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
