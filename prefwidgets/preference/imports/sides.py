"""Finding the columns that come once for each option of a question: price1, price2 and so on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_lowercase
from typing import Any, NamedTuple

from prefwidgets.preference.imports.columns import Columns
from prefwidgets.tables.roles import words

ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth",
)  # fmt: skip
NUMBERS = tuple(map(str, range(100)))
MARKS = [
    ("left", "right"),
    ("left", "middle", "right"),
    tuple(ascii_lowercase),
    NUMBERS[1:],
    ("x", "y"),
    ORDINALS,
    NUMBERS,
    ("home", "away"),
    ("home", "visitor"),
    ("white", "black"),
]
"""The words that tell the sides' columns apart."""
WON = [("winner", "loser"), ("chosen", "rejected")]
"""These also say which side won."""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


class Sides(NamedTuple):
    marks: tuple[str, ...]
    columns: dict[str, list[Any]]
    """By their stem, such as "price": the header for each side, or None."""

    @property
    def whole(self) -> list[str]:
        return [stem for stem, headers in self.columns.items() if None not in headers]

    @property
    def have_names(self) -> bool:
        """Whether the marks are the table's own, as bus, car and train are."""
        return all(self.marks != marks[: len(self.marks)] for marks in [*MARKS, *WON])

    def headers(self, stems: Sequence[str]) -> list[Any]:
        return [header for stem in stems for header in self.columns[stem] if header is not None]


def sides_of(columns: Columns) -> Sides | None:
    """Those that were given, or a winner's and a loser's, or else those that the headers show."""
    headers = [h for h in columns.table if columns.roles.get(h, "option") in ("option", "feature")]
    if named := columns.arguments.get("sides"):
        split = [words(side).split() for side in named]
        shared = {*split[0]}.intersection(*split)
        sides = _best(headers, [[" ".join(w for w in each if w not in shared) for each in split]])
        if sides and len(sides.marks) == len(named):
            return sides
        return Sides(tuple(map(words, named)), {"": [*map(columns.header, named)]})
    if columns.having("winner", "loser"):
        if None in (pair := [columns.find("winner"), columns.find("loser")]):
            raise ValueError("Say which columns name the options, with both winner= and loser=.")
        return Sides(WON[0], {"": pair})
    chosen = columns.having("choice") or {"left", "right", "choice"} <= {*map(words, headers)}
    if not chosen and (won := _best(headers, WON)):
        return won
    # The sides may have names of their own, which the column of choices then holds.
    names = {}
    for header in columns.having("choice") or filter(columns.is_text, headers):
        if 1 < len(cells := columns.table[header].dropna().astype(str).unique()) < 30:
            names[tuple(sorted({*map(words, cells)}))] = header
    sides = _best(headers, [*MARKS, *names])
    if sides and sides.marks in names and sides.have_names:
        columns.give([names[sides.marks]], "choice")
    return sides


def _best(headers: Sequence[Any], families: Sequence[Sequence[str]]) -> Sides | None:
    """Plain left and right, or else the marks that account for most columns, best at their ends."""

    def merit(sides: Sides) -> tuple[int, ...]:
        at_end = sum(words(sides.columns[s][0]).endswith(sides.marks[0]) for s in sides.whole)
        return "" in sides.whole and "left" in sides.marks, len(sides.headers(sides.whole)), at_end

    found = (_marked(headers, marks) for marks in families)
    return max((sides for sides in found if sides.whole), key=merit, default=None)


def _marked(headers: Sequence[Any], family: Sequence[str]) -> Sides:
    """A header is marked by its last word of the family. The sides are as many as any stem has."""
    stems: dict[str, dict[str, Any]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    for header in headers:
        for start, end, mark in [each for each in _phrases(header) if each[2] in family][-1:]:
            stem = str(header)[:start].rstrip(" _.-") + str(header)[end:]
            stem = re.sub(r" ?(\(\)|\[\])", "", stem).strip(" _.-:")
            stems[spelled.setdefault(words(stem), stem)].setdefault(mark, header)
    runs = (tuple(takewhile(having.__contains__, family)) for having in stems.values())
    marks = max([tuple(family[:2]), *runs], key=len)
    found = {stem: having for stem, having in stems.items() if having.keys() & marks}
    return Sides(marks, {stem: [*map(having.get, marks)] for stem, having in found.items()})


def _phrases(header: Any) -> list[tuple[int, int, str]]:
    """Each run of up to three words, with its start and end, in order of their ends."""
    found = [*_WORD.finditer(text := str(header))]
    spans = ((a.start(), b.end()) for k, b in enumerate(found) for a in found[k::-1][:3])
    return [(start, end, words(text[start:end])) for start, end in spans]
