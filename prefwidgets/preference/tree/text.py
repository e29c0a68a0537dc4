"""Text in a picture: how wide it is, and how it is wrapped and cut to fit."""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

INK, MUTED = "#1b1f24", "#454c55"
SMALLEST = 11
"""Of any text, in pixels."""


class Text(NamedTuple):
    """A run of text in one style."""

    words: str
    size: float = SMALLEST
    colour: str = INK
    bold: bool = False

    @property
    def width(self) -> float:
        """An estimate, since the reader's browser may have other fonts than Graphviz."""
        return sum(map(_ems, self.words)) * self.size * (1.08 if self.bold else 1)

    def wrapped(self, width: float, most: int, spare: float = 0, keep: int = 0) -> list["Text"]:
        """As at most so many lines of this width, with some to `spare` on the last.

        What does not fit is cut from the middle of the last line, since a question ends in its
        threshold and names often differ only at their ends. The first `keep` letters stay.
        """
        rest, lines = self.words, list[str]()
        while self._fitting(rest, width - spare) < len(rest) and len(lines) + 1 < most:
            end = self._fitting(rest, width)
            gap = rest.rfind(" ", keep, end + 1)
            gap -= 2 * rest.endswith((" ≤", " >"), 0, gap)  # a sign stays with its threshold
            end = gap if gap > 0 else min(end, len(rest) - 1)
            lines.append(rest[:end])
            rest, keep = rest[end:].lstrip(), 0
        if self._fitting(rest, width - spare) < len(rest):
            room = width - spare - self._replace(words=rest[:keep] + "…").width
            share = 0.35 if keep else 0.75
            tail = rest[len(rest) - self._fitting(rest[::-1], share * room) :]
            room -= self._replace(words=tail).width
            rest = f"{rest[: keep + self._fitting(rest[keep:], room)]}…{tail}"
        return [self._replace(words=line) for line in [*lines, rest]]

    def _fitting(self, words: str, width: float) -> int:
        """How many of their first letters fit."""
        ems = width / self.size / (1.08 if self.bold else 1)
        return bisect([*accumulate(map(_ems, words))], ems)


Lines = Sequence[Sequence[Text]]


def extent(lines: Lines) -> tuple[float, float]:
    """The width and the height of a label."""
    width = max(sum(run.width for run in line) for line in lines)
    return width, sum(1.2 * max(run.size for run in line) for line in lines)


def xml_text(text: str) -> str:
    """Text as typed, but for the control characters that XML bars."""
    return escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text), quote=False)


@cache
def _ems(letter: str) -> float:
    if letter in "mwMW%@…★▲▼◀▶→" or east_asian_width(letter) in "WF":
        return 1.0
    return 0.3 if letter in " .,:;·'!|()fijlrtI" else 0.7 if letter.isupper() else 0.555
