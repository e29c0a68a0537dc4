"""Finding the columns that come in twos, one for each side of a choice: price1 and price2."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from prefwidgets.preference.imports.votes import words

MARKS = [("left", "right"), ("a", "b"), ("1", "2"), ("x", "y"), ("first", "second"), ("0", "1")]
"""The words that tell the two sides' columns apart."""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


class Sides(NamedTuple):
    marks: tuple[str, str]
    columns: dict[str, tuple[Any, Any]]
    """By what they hold, such as "price", the headers for the left option and for the right."""

    def only(self, stems: Sequence[str]) -> "Sides":
        return Sides(self.marks, {stem: self.columns[stem] for stem in stems})

    @property
    def headers(self) -> list[Any]:
        return [header for pair in self.columns.values() for header in pair]


def find_sides(headers: Sequence[Any], marks: Sequence[tuple[str, str]] = MARKS) -> Sides | None:
    """Plain left and right, or else the marks that pair off most columns, best at their ends."""

    def merit(sides: Sides) -> tuple[int, ...]:
        at_end = sum(words(left).endswith(sides.marks[0]) for left, _ in sides.columns.values())
        return "" in sides.columns and sides.marks == MARKS[0], len(sides.columns), at_end

    found = [Sides(pair, _paired(headers, *pair)) for pair in marks]
    return max((sides for sides in found if sides.columns), key=merit, default=None)


def has_third_side(headers: Sequence[Any], sides: Sides) -> bool:
    third = {"2": "3", "b": "c", "second": "third"}.get(sides.marks[1], "")
    return sides.columns.keys() <= _paired(headers, sides.marks[0], third).keys()


def unpaired(headers: Sequence[Any], sides: Sides) -> list[Any]:
    """Headers of both sides that found no partner, as when one is misspelt."""
    rest = [header for header in headers if header not in sides.headers]
    left, right = _marked(rest, *sides.marks), _marked(rest, *sides.marks[::-1])
    return [header for _, header in left + right] if left and right else []


def _paired(headers: Sequence[Any], left: str, right: str) -> dict[str, tuple[Any, Any]]:
    partners = {words(stem): header for stem, header in _marked(headers, right, left)}
    return {
        stem: (header, partners[words(stem)])
        for stem, header in _marked(headers, left, right)
        if words(stem) in partners
    }


def _marked(headers: Sequence[Any], mark: str, other: str) -> list[tuple[str, Any]]:
    """Each header that has the mark as a word, and not the other after it; first without it."""
    marked = []
    for header in headers:
        text = str(header)
        found = [each for each in _WORD.finditer(text) if each[0].casefold() in (mark, other)]
        if found and (word := found[-1])[0].casefold() == mark:
            stem = text[: word.start()].rstrip(" _.-") + text[word.end() :]
            marked.append((re.sub(r" ?(\(\)|\[\])", "", stem).strip(" _.-:"), header))
    return marked
