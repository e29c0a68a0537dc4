"""Which result each row of a sheet is: by its id, its content, or its likeness to one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.ranges.results.checks import refuse_foreign
from prefwidgets.ranges.results.frames import cells_of, name_of
from prefwidgets.ranges.results.ledger import Result, identity, rounded
from prefwidgets.ranges.results.read import MOST_RESULTS, Sheet
from prefwidgets.ranges.results.told import Change, differences, shown
from prefwidgets.tables import UnclearRows
from prefwidgets.tables.matching import Fits, Key, Pairs, grouped, paired
from prefwidgets.tables.roles import names_runs
from prefwidgets.tables.rounding import rounded_alike
from prefwidgets.tables.spellings import meanings
from prefwidgets.words import listed

Replicates = bool | Collection[Any] | None
"""True if every row is a further run, False if changed rows are corrections, or else the rows
that are further runs."""


class Matches:
    """Rows go by their positions, and results by their numbers.

    With `restore`, what was removed is no longer known.
    """

    def __init__(self, sheet: Sheet, restore: bool) -> None:
        self._sheet, self._domain, self._ledger = sheet, sheet.data.domain, sheet.data.ledger
        self._results, earlier = self._ledger.results, self._ledger.earlier
        self._found: Pairs = {}
        self._free = dict(enumerate(sheet.rows))
        """The rows that are not yet known to be old or new."""
        self._absent = {**self._results}
        """The results that no row is."""
        self._former = {n: earlier[n] for n in earlier if n in self._results or not restore}
        """What those were before a correction, and the removed ones that no row is."""
        self._held = self._records()
        """Every result, as it is and as it was."""

    def find(self, replicates: Replicates) -> Pairs:
        """By the surest sign first: an id, the content, a proposal's number, then a likeness."""
        further = self._further_runs(replicates)
        self._by_id()
        self._by_key()
        self._free = {i: row for i, row in self._free.items() if row.place not in further}
        # As a result is or as it was: first exactly, and then but for cells that are blank.
        equal: Pairs = {}
        for key in (lambda r: (r.content, frozenset(r.notes.items())), lambda r: r.where):
            equal |= self._take(self._pair(key, _completes))
        refuse_foreign(self._sheet, self._found)
        self._by_proposal()
        if replicates is not None:
            self._as_corrections()
        elif self._free and not self._set_apart():
            self._refuse_edits()
            self._refuse_coincidences(equal if self._sheet.file else {})  # a program cannot answer
        return self._found

    def _records(self) -> list[tuple[int, Result]]:
        former = ((number, form) for number, forms in self._former.items() for form in forms)
        return [*self._absent.items(), *former]

    def _pair(self, key: Key[Result], fits: Fits[Result] = None) -> Pairs:
        return paired(self._free, self._records(), key, fits)

    def _take(self, pairs: Pairs) -> Pairs:
        self._found |= pairs
        for i, number in pairs.items():
            del self._free[i]
            self._absent.pop(number, None)
            self._former.pop(number, None)
        return pairs

    def _further_runs(self, given: Replicates) -> set[Any]:
        places = [row.place for row in self._sheet.rows]
        if isinstance(given, bool | None):
            return {*places} if given else set()
        if not pd.api.types.is_list_like(given) or not {*given} <= {*places}:
            raise ValueError(
                f"replicates is True, False, or some of the rows {places[:10]}, not {given!r}."
            )
        return {*given}

    def _by_id(self) -> None:
        """Of a row and its copies, the one that is unchanged keeps a result's id, or the first."""
        for number, copies in grouped(self._free, lambda i: self._free[i].number).items():
            if forms := [*filter(None, [self._absent.get(number)]), *self._former.get(number, ())]:
                unchanged = (i for form in forms for i in copies if same(form, self._free[i]))
                self._take({next(unchanged, copies[0]): number})

    def _by_key(self) -> None:
        key = partial(self._key, self._sheet.keys)
        for cells, rows in grouped(self._sheet.rows, key).items():
            if cells and len(rows) > 1:
                raise ValueError(
                    f"The rows {[row.place for row in rows][:10]} have the same key, "
                    f"{', '.join(cells)}. Give each run its own, or name more columns in key=."
                )
        self._take(self._pair(key, _completes))
        pairs = self._pair(key)
        results = grouped(self._absent if pairs else (), lambda number: key(self._absent[number]))
        for i in pairs:
            if len(rivals := results[key(self._free[i])]) > 1:
                raise self._could_correct([i], rivals)
        self._take(pairs)

    def _by_proposal(self) -> None:
        """A proposal's number names a result only where one row and one result are left with it.

        A row that is then left is new if it has a key, or if the study is waiting for it.
        """
        claims = Counter(each.proposal for each in [*self._absent.values(), *self._free.values()])
        pairs = paired(self._free, self._absent.items(), lambda result: result.proposal)
        self._take({i: n for i, n in pairs.items() if claims[self._free[i].proposal] == 2})
        ledger = self._ledger
        designs = {identity(ledger.proposals[number].design) for number in ledger.pending}
        for i, row in [*self._free.items()]:
            awaited = row.proposal not in ledger.answered if row.proposal else row.where in designs
            if row.empty or awaited or self._key(self._sheet.keys, row):
                del self._free[i]

    def _set_apart(self) -> bool:
        """Whether a program gave all its rows one note, such as the round, with a new value."""
        first, *others = self._sheet.rows
        if self._found or (self._sheet.file and others):
            return False
        common = (
            k for k, note in first.notes.items() if all(r.notes.get(k) == note for r in others)
        )
        earlier = {k: {result.notes.get(k) for _, result in self._held} - {None} for k in common}
        return any(notes and first.notes[name] not in notes for name, notes in earlier.items())

    def _refuse_edits(self) -> None:
        """Ask if some rows seem to have taken the place of others.

        They have the same name and design, or are the same but for rounding, or are like the rows
        that an earlier sheet has lost. This one must repeat half of the shorter of the two.
        """
        ids = [name for name in self._sheet.rows[0].notes if names_runs(name)]

        def run(result: Result) -> Hashable:
            named = ids and all(name in result.notes for name in ids)
            return (self._key(ids, result), result.where) if named else None

        pairs = self._pair(run, notes_agree) | self._rounded()
        taken, contents = {*self._found.values()}, {row.content for row in self._free.values()}
        for old in grouped(self._held, lambda entry: entry[1].sheet).values():
            kept = {
                result.readings for n, result in old if n in taken or result.content in contents
            }
            lost = {number: None for number, _ in old if number in self._absent}
            if len(kept) >= min(len(lost), len(self._sheet.rows) - len(taken)) > 0:
                pairs |= {i: numbers[0] for i, numbers in self._edits(lost, self._subjects).items()}
        if pairs := {i: number for i, number in sorted(pairs.items()) if number in self._results}:
            rows = listed(self._in_words(i, number) for i, number in pairs.items())
            further = self._places(self._free) if self._found else True
            answers = {"These are corrections": False, "These are further runs": further}
            raise _which_runs(f"This looks like an earlier sheet with changes: {rows}.", answers)

    def _refuse_coincidences(self, equal: Pairs) -> None:
        """Coarse readings recur. Ask if a few rows are all that it shares with an earlier sheet.

        `equal` are the rows that are known by their content alone.
        """
        results, free = self._results, self._places(self._free)
        sheets = {i: results[number].sheet for i, number in equal.items() if number in results}
        sizes = Counter(result.sheet for result in results.values())
        shared = sizes - Counter(result.sheet for result in self._absent.values())
        few = [i for i, s in sheets.items() if 2 * shared[s] < min(sizes[s], len(self._sheet.rows))]
        # Only a design that this sheet runs again shows that it may hold replicates.
        again = {r.where for r in results.values()} & {row.where for row in self._free.values()}
        if few and again and len({result.readings for result in results.values()}) < len(results):
            raise _which_runs(
                f"The rows {self._places(few)[:10]} equal earlier results, perhaps by chance.",
                {"They are further runs": self._places(few) + free, "They were told before": free},
            )

    def _as_corrections(self) -> None:
        """A row that resembles nothing in its own sheet may correct any result with its design."""
        self._take(self._rounded())
        sheets = {self._results[n].sheet for n in self._found.values() if n in self._results}
        lost = [number for number, result in self._absent.items() if result.sheet in sheets]
        edits = self._edits(self._absent, lambda result: [result.where])
        edits |= self._edits(lost, self._subjects)
        claims = grouped(((i, n) for i in edits for n in edits[i]), lambda claim: claim[1])
        for i, numbers in edits.items():
            rivals = sorted({rival for number in numbers for rival, _ in claims[number]})
            left = [number for number in numbers if number in self._absent]
            if len(rivals) != len(numbers) or not left:
                raise self._could_correct(rivals, numbers)
            self._take({i: min(left, key=lambda number: len(self._differences(i, number)))})

    def _edits(
        self, lost: Iterable[int], subjects: Callable[[Result], list[Hashable]]
    ) -> dict[int, list[int]]:
        """For each free row, the lost results with the first of its `subjects` that any has."""
        having = defaultdict(list)
        for number in lost:
            for subject in subjects(self._results[number]):
                having[subject].append(number)
        shared = ((i, filter(None, map(having.get, subjects(r)))) for i, r in self._free.items())
        return {i: numbers for i, each in shared if having and (numbers := next(each, None))}

    def _subjects(self, result: Result) -> list[Hashable]:
        """What a correction would keep: the design, or all but one input, or the run's name."""
        cells = cells_of(self._domain, result.design)
        inputs = [rounded(cells.get(str(feature.name))) for feature in self._domain.features]
        but_one = [(result.readings, j, *inputs[:j], *inputs[j + 1 :]) for j in range(len(inputs))]
        return [result.where, *but_one, *((k, v) for k, v in result.notes.items() if names_runs(k))]

    def _rounded(self) -> Pairs:
        rows, numbers = [*self._free], [*self._absent]
        if len(rows) < 2 or len(numbers) < 2:
            return {}
        new, old = (pd.DataFrame(map(_cells, each.values())) for each in (self._free, self._absent))
        return {rows[i]: numbers[j] for i, j in rounded_alike(new, old, measured=True).items()}

    def _key(self, keys: Sequence[str], result: Result) -> tuple[str, ...] | None:
        """None if there is no key, or part of it is blank."""
        cells = {"proposal": result.proposal, **result.notes}
        if not all(key in cells for key in keys):
            cells = cells_of(self._domain, result.design) | cells
        values = [rounded(cells.get(key)) for key in keys]
        return None if not keys or None in values else tuple(map(spelling, values))

    def _differences(self, i: int, number: int) -> list[Change]:
        changes = differences(self._domain, number, self._results[number], self._free[i])
        return [change for change in changes if change.new is not None]

    def _in_words(self, i: int, number: int) -> str:
        cells = self._differences(i, number)[:3]
        new = ", ".join(f"{cell.column} {shown(cell.new)}" for cell in cells)
        old = ", ".join(shown(cell.old) for cell in cells)
        name = name_of(self._domain, number, self._results[number])
        return f"row {self._free[i].place} has {new} where {name} has {old}"

    def _could_correct(self, rows: Sequence[int], numbers: Iterable[int]) -> UnclearRows:
        names = [name_of(self._domain, number, self._results[number]) for number in numbers]
        places = self._places(rows)
        return _which_runs(
            f"The rows {places[:10]} could correct {listed(names, 5, ' or ')}. Make the "
            "correction in the results sheet, which has ids.",
            {f"Row {places[-1]} is a further run": places[-1:]} if len(rows) > len(names) else {},
        )

    def _places(self, rows: Iterable[int]) -> list[Any]:
        return [self._sheet.rows[i].place for i in rows]


def _which_runs(question: str, answers: Mapping[str, Replicates]) -> UnclearRows:
    return UnclearRows(question, {words: {"replicates": rows} for words, rows in answers.items()})


def _cells(result: Result) -> dict[Any, Any]:
    design = result.design if isinstance(result.design, Mapping) else {None: str(result.design)}
    return {**design, **result.outputs}


def same(one: Result, other: Result) -> bool:
    equal = one.content == other.content and one.notes.keys() == other.notes.keys()
    return equal and notes_agree(one, other)


def _completes(old: Result, new: Result) -> bool:
    """Whether they are one row, of which one copy may have more cells filled in."""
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


_meanings = lru_cache(maxsize=MOST_RESULTS, typed=True)(meanings)
