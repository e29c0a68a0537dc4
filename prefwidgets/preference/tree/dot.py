"""Graphviz's side of a diagram: the graph that draws itself, and text for its labels."""

import os
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

import graphviz

INK, MUTED = "#1b1f24", "#454c55"


class Diagram(graphviz.Digraph):
    """A Digraph drawn by the Graphviz library inside pygraphviz, so it needs no `dot` program."""

    def svg(self) -> str:
        import pygraphviz  # late, as the first cards need not wait for it

        _load_fonts_quietly()
        document = pygraphviz.AGraph(string=self.source).draw(format="svg", prog="dot").decode()
        return re.sub(r"<title>.*?</title>|<!--.*?-->\n?", "", document[document.index("<svg") :])

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, str]:
        return {"image/svg+xml": self.svg(), "text/plain": "<tree diagram>"}


@cache
def _load_fonts_quietly() -> None:
    """The Fontconfig in pygraphviz's wheels prints harmless complaints about newer system files."""
    import pygraphviz

    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        pygraphviz.AGraph(string="digraph { a }").draw(format="svg", prog="dot")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


@dataclass(frozen=True)
class Text:
    """A run of text in one style. Sizes are in points."""

    words: str
    size: float = 11
    colour: str = INK
    bold: bool = False

    @property
    def width(self) -> float:
        """An estimate, since the reader's browser may have other fonts than Graphviz."""
        ems = sum(_ems(letter) for letter in self.words)
        return ems * self.size * (1.08 if self.bold else 1)

    def wrapped(self, width: float, most: int) -> list["Text"]:
        """As at most `most` lines, each about `width` wide or less."""
        letters = max(int(len(self.words) * width / max(self.width, 1)), 8)
        lines = textwrap.wrap(self.words, letters) or [""]
        if len(lines) > most:
            lines[most - 1 :] = [" ".join(lines[most - 1 :])[: letters - 1] + "…"]
        return [Text(line, self.size, self.colour, self.bold) for line in lines]

    def markup(self) -> str:
        """Graphviz expands \\N and its kin even in HTML labels."""
        safe = xml_text(self.words or " ").replace("\\", "\\\\")
        styled = f"<B>{safe}</B>" if self.bold else safe
        return f'<FONT POINT-SIZE="{self.size}" COLOR="{self.colour}">{styled}</FONT>'


Lines = Sequence[Sequence[Text]]


def label(lines: Lines, width: float = 0) -> str:
    """An HTML-like label, with its lines flush left."""
    cells = ("".join(run.markup() for run in line) for line in lines)
    rows = "".join(f'<TR><TD ALIGN="LEFT" WIDTH="{width:.0f}">{cell}</TD></TR>' for cell in cells)
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{rows}</TABLE>>'


def extent(lines: Lines) -> tuple[float, float]:
    """The width and the height of a label."""
    width = max(sum(run.width for run in line) for line in lines)
    return width, sum(1.2 * max(run.size for run in line) for line in lines)


def xml_text(text: str) -> str:
    """Text as typed, but for the control characters that XML bars."""
    return escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text), quote=False)


def _ems(letter: str) -> float:
    if letter in "mwMW%@…★✦▲▼" or east_asian_width(letter) in "WF":
        return 1.0
    return 0.28 if letter in " .,:;·'!|()fijlrtI" else 0.7 if letter.isupper() else 0.555
