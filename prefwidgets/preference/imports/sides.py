"""Finding the columns that come once for each option of a question: price1, price2 and so on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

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
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


class Sides(NamedTuple):
    marks: tuple[str, ...]
    columns: dict[str, list[Any]]
    """By what they hold, such as "price": the header for each side, or None."""

    @property
    def whole(self) -> list[str]:
        return [stem for stem, headers in self.columns.items() if None not in headers]

    def headers(self, stems: Sequence[str]) -> list[Any]:
        return [header for stem in stems for header in self.columns[stem] if header is not None]


def find_sides(headers: Sequence[Any], families: Sequence[Sequence[str]] = MARKS) -> Sides | None:
    """Plain left and right, or else the marks that account for most columns, best at their ends."""

    def merit(sides: Sides) -> tuple[int, ...]:
        at_end = sum(words(sides.columns[s][0]).endswith(sides.marks[0]) for s in sides.whole)
        return "" in sides.whole and "left" in sides.marks, len(sides.headers(sides.whole)), at_end

    found = (_sides(headers, marks) for marks in families)
    return max((sides for sides in found if sides.whole), key=merit, default=None)


def _phrases(header: Any) -> list[tuple[int, int, str]]:
    """Each run of up to three words, with its start and end, in order of their ends."""
    found = [*_WORD.finditer(text := str(header))]
    spans = ((a.start(), b.end()) for k, b in enumerate(found) for a in found[k::-1][:3])
    return [(start, end, words(text[start:end])) for start, end in spans]


def _sides(headers: Sequence[Any], family: Sequence[str]) -> Sides:
    """A header is marked by its last word of the family. The sides are as many as any stem has."""
    stems: dict[str, dict[str, Any]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    for header in headers:
        for start, end, mark in [each for each in _phrases(header) if each[2] in family][-1:]:
            stem = str(header)[:start].rstrip(" _.-") + str(header)[end:]
            stem = re.sub(r" ?(\(\)|\[\])", "", stem).strip(" _.-:")
            stems[spelled.setdefault(words(stem), stem)].setdefault(mark, header)
    lengths = (
        next((k for k, m in enumerate(family) if m not in s), len(family)) for s in stems.values()
    )
    marks = tuple(family[: max([2, *lengths])])
    columns = {stem: [*map(having.get, marks)] for stem, having in stems.items()}
    return Sides(
        marks, {stem: each for stem, each in columns.items() if any(h is not None for h in each)}
    )
