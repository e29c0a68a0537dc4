"""Whether each row of a table is new, known or corrected: for answers and results alike.

A row is found by its id, or else by what was read from it. Rows can also be equal by chance, so the
table is then set beside each earlier one that it has rows in common with. It is plainly that table
again, or plainly another, or else there is a `Doubt` for the user to settle.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from functools import cache
from math import ceil, lgamma, log
from typing import Any, NamedTuple, TypeVar

import scipy

T = TypeVar("T")
Records = Iterable[tuple[int, T]]
Key = Callable[[T], Hashable]
Fits = Callable[[T, T], bool] | None
"""Whether a record could be a row."""
Pairs = dict[int, int]
"""By a row's position in the table, the number of the record that it is."""

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
CHANCE = 0.01
"""A likeness that unrelated tables would show less often than this is no coincidence."""
FEW = 2
"""So many rows with ids of their own may equal earlier ones by chance."""


class Row(NamedTuple):
    """A row of the table, or a record that the study holds."""

    item: Any
    content: Hashable
    """What was read from it."""
    labels: Mapping[str, Hashable] = {}
    """What tells it from a row of equal content, such as its rater."""
    sheet: Hashable = None
    """The same for records from one table, and from its later versions."""
    number: int = 0
    current: bool = True
    """False for a record that was removed, and for what one was before a correction."""


class Doubt(NamedTuple):
    """The table is much like an earlier one."""

    sheet: Hashable
    same: Pairs
    lost: list[Row]
    """The earlier table's records that this one lacks."""
    edits: dict[int, list[int]]
    """By a row's position, the lost records that it could be a correction of."""


class Matcher:
    """`found` grows with each step. No record is found twice, so a repeated row counts again."""

    def __init__(self, rows: Sequence[Row], held: Sequence[Row]) -> None:
        self.rows, self.held = rows, held
        self.found: Pairs = {}
        self._taken: set[int] = set()
        self._indexes: dict[Key[Row], dict[Any, deque[int]]] = {}
        self._contents = Counter(row.content for row in rows)
        self._order = Sequences([row.content for row in rows])

    @property
    def free(self) -> list[int]:
        return [i for i in range(len(self.rows)) if i not in self.found]

    def take(self, pairs: Pairs) -> None:
        self.found |= pairs
        self._taken.update(pairs.values())

    def pair(self, key: Key[Row], fits: Fits[Row] = None) -> Pairs:
        records = ((old.number, old) for old in self.held if old.number not in self._taken)
        return paired({i: self.rows[i] for i in self.free}, records, key, fits)

    def among_votes(self) -> tuple[list[Doubt], list[Doubt], list[Doubt]]:
        """Where rows are often equal by chance: the earlier tables that this one plainly repeats,
        whose rows are then found; those that it may be a version of; and the rest."""
        verdicts: dict[bool | None, list[Doubt]] = {True: [], None: [], False: []}
        sheets = [*grouped(self.held, lambda row: row.sheet).values()][::-1]
        for old in sorted(sheets, key=lambda old: -sum(r.content in self._contents for r in old)):
            names = tuple(name for name in self.rows[0].labels if name in old[0].labels)
            same = self._same((row for row in old if row.number not in self._taken), _by(names))
            numbers = self._taken.intersection(row.number for row in old) | {*same.values()}
            lost = [row for row in old if row.current and row.number not in numbers]
            edits = self._same(lost, _by(names, content=False), besides=same) if names else {}
            doubt = Doubt(old[0].sheet, same, lost, {i: [number] for i, number in edits.items()})
            kept = [row.content for row in old if row.current or row.number in numbers]
            verdicts[verdict := self._verdict(doubt, kept, names)].append(doubt)
            if verdict is not False:
                self.take(same)
        return verdicts[True], verdicts[None], verdicts[False]

    def _verdict(self, doubt: Doubt, old: list[Hashable], names: Sequence[str]) -> bool | None:
        """True if the rows that are the same are known, False if they are new, None to ask."""
        same, lost = len(doubt.same), len(doubt.lost)
        differing = min(lost, len(self.rows) - len(self.found) - same)
        relabelled = doubt.edits or (same >= lost and (lost > FEW or "rater" in names))
        if names and differing and relabelled and Counter(old) <= self._contents:
            return None  # it is all here, but some of it under other labels
        if names and doubt.edits:
            if same >= differing or self._order.shares_a_run(old):
                return None
            return self._beyond_chance(doubt, old, names)
        if names:  # labels may have been written anew, unless one label is the whole table's
            alone = any(len({row.labels[name] for row in self.rows}) == 1 for name in names)
            anew = differing and not (same or alone)
            if anew and (self._order.copies(old) or self._order.shares_a_run(old)):
                return None
            return True
        if not same:
            return False
        if not differing:
            whole = same == len(self.rows) == len(old) or self._order.copies(old)
            return (whole and not self._usual(doubt)) or None
        # By chance, two tables have at most about as many kinds of row in common as rows apart.
        kinds = len({self.rows[i].content for i in doubt.same})
        return None if kinds >= 2 * lost or self._order.shares_a_run(old) else False

    def _beyond_chance(self, doubt: Doubt, old: list[Hashable], names: Sequence[str]) -> bool:
        """Whether more rows agree on the same days than chance would give. Other labels prove
        nothing, since two groups may have had one numbered questionnaire."""
        label = _by(tuple(names), content=False)
        if not doubt.same or not all(_DAY.fullmatch(str(self.rows[0].labels[n])) for n in names):
            return False
        ours = Counter(map(label, self.rows))
        met = sum(ours[label(row)] for row in self.held if row.sheet == doubt.sheet)
        expected = met * _equal([*old, *self._contents.elements()])
        return bool(scipy.special.pdtrc(len(doubt.same) - 1, expected) < CHANCE)

    def _usual(self, doubt: Doubt) -> bool:
        """Whether such rows are in so many tables, so often, that they may be here by chance."""
        ours = [self.rows[i].content for i in doubt.same]
        tables = Counter(content for content, _ in {(r.content, r.sheet) for r in self.held})
        if 2 * sum(tables[each] > 2 for each in ours) <= len(ours):
            return False
        seen = Counter(row.content for row in self.held)
        orders = lgamma(len(ours) + 1) - sum(lgamma(n + 1) for n in Counter(ours).values())
        return orders + sum(log(seen[each] / len(self.held)) for each in ours) > log(CHANCE)

    def _same(self, old: Iterable[Row], key: Key[Row], besides: Container[int] = ()) -> Pairs:
        """As `pair`, at a cost in step with the earlier table."""
        if key not in self._indexes:
            self._indexes[key] = grouped(self.free, lambda i: key(self.rows[i]))
        same: Pairs = {}
        for each, rows in grouped(old, key).items():
            free = (i for i in self._indexes[key][each] if i not in self.found and i not in besides)
            same.update(zip(free, (row.number for row in rows), strict=False))
        return same


@cache
def _by(labels: tuple[str, ...], content: bool = True) -> Key[Row]:
    return lambda row: (content and row.content, *map(row.labels.get, labels))


class Sequences:
    """Whether a table's rows, in their order, are more like another's than chance allows."""

    def __init__(self, contents: Sequence[Hashable]) -> None:
        self._letters: dict[Hashable, str] = defaultdict(lambda: chr(len(self._letters)))
        self._text = self._spelt(contents)

    def copies(self, other: Sequence[Hashable]) -> bool:
        """Whether the shorter is all in the longer, as a run or as rows that are seldom seen."""
        short, long = sorted([self._text, self._spelt(other)], key=len)
        if short in long and (len(long) - len(short) + 1) * _equal(long) ** len(short) < CHANCE:
            return True
        ours, theirs = Counter(short), Counter(long)
        seen = 1 - sum(n == 1 for n in theirs.values()) / (len(long) + 2)  # Good and Turing
        return ours <= theirs and seen ** len(ours) < CHANCE

    def shares_a_run(self, other: Sequence[Hashable]) -> bool:
        short, long = sorted([self._text, self._spelt(other)], key=len)
        size = ceil(log(CHANCE / max(len(short) * len(long), 1)) / log(_equal(long)))
        runs = {hash(short[k : k + size]) for k in range(len(short) - size + 1)}
        return bool(runs) and any(hash(long[k : k + size]) in runs for k in range(len(long)))

    def _spelt(self, contents: Sequence[Hashable]) -> str:
        return "".join(map(self._letters.__getitem__, contents))


def _equal(text: Sequence[Hashable]) -> float:
    """The chance that two rows are equal, by Laplace's rule of succession."""
    pairs = sum(count * (count - 1) for count in Counter(text).values()) / 2
    return (pairs + 1) / (len(text) * (len(text) - 1) / 2 + 2)


def paired(rows: Mapping[int, T], records: Records[T], key: Key[T], fits: Fits[T] = None) -> Pairs:
    """One to one: rows and numbered records that fit, and have the same key other than None."""
    waiting = grouped(rows, lambda i: key(rows[i]))
    waiting.pop(None, None)
    pairs: dict[int, int] = {}
    for number, old in records if waiting else ():
        among = waiting.get(key(old), deque()) if number not in pairs else deque()
        if (i := next((i for i in among if not fits or fits(old, rows[i])), None)) is not None:
            among.remove(i)
            pairs[number] = i
    return {i: number for number, i in pairs.items()}


def grouped(items: Iterable[T], key: Key[T]) -> dict[Any, deque[T]]:
    groups: dict[Any, deque[T]] = defaultdict(deque)
    for item in items:
        groups[key(item)].append(item)
    return groups
