"""Graphviz's side of a diagram: the graph that draws itself, and text for its labels."""

import os
import re
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self
from unicodedata import east_asian_width

import graphviz

from prefwidgets.preference.tree.layout import Box, Point

INK, MUTED, LINE, LIKED, DISLIKED = "#1b1f24", "#454c55", "#8b929b", "#3d8bd4", "#e08a2e"
SMALLEST = 11
"""Of any text, in pixels."""


class Diagram(graphviz.Digraph):
    """A Digraph drawn by the Graphviz library inside pygraphviz, so it needs no `dot` program."""

    @classmethod
    def empty(cls) -> Self:
        """One whose parts stay where they are put (nop2), with its arrows above its boxes."""
        text = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": str(SMALLEST), "label": ""}
        return cls(
            "tree",
            graph_attr={
                "layout": "nop2",
                "bgcolor": "white",
                "pad": "0.02",
                "outputorder": "nodesfirst",
            },
            node_attr={
                **text,
                "shape": "box",
                "fixedsize": "shape",
                "margin": "0",
                "penwidth": "0",
            },
        )

    def shape(self, name: str, box: Box, kind: str, lines: "Lines" = (), **look: Any) -> None:
        """Add a node that fills a box, with `kind` as its classes and its text flush left."""
        size = {"width": f"{box.width / 72:.3f}", "height": f"{box.height / 72:.3f}"}
        place = _point(box.left + box.width / 2, box.middle)
        text = f"label={_label(lines, box.width - 10)} " if lines else ""
        self._add(f'"{name}"', text, name, kind, pos=place, **size, **look)

    def bar(self, name: str, box: Box, kind: str, colour: str) -> None:
        """Add a box of one colour."""
        self.shape(name, box, kind, style="filled", color=colour)

    def note(self, name: str, words: str, x: float, y: float, kind: str = "key") -> None:
        """Add a few words, centred on a point."""
        plain = xml_text(words).replace("\\", "\\\\").replace('"', "&quot;")
        look = {"label": plain, "fontcolor": MUTED, "shape": "plain"}
        self._add(f'"{name}"', "", name, kind, pos=_point(x, y), **look)

    def arrows(
        self,
        tail: str,
        head: str,
        kind: str,
        splines: Sequence[tuple[Sequence[Point], Point]],
        colour: str,
        width: float,
    ) -> None:
        """Add one edge, of any number of arrows. Each is its control points and its tip."""
        pos = ";".join(
            " ".join([f"e,{_point(*tip)}", *(_point(*each) for each in points)])
            for points, tip in splines
        )
        look = {"pos": pos, "color": colour, "penwidth": width, "arrowsize": 0.4 * width}
        if pos:
            self._add(f'"{tail}" -> "{head}"', "", f"{head}-{kind.split()[-1]}", kind, **look)

    def _add(self, statement: str, text: str, name: str, kind: str, **look: Any) -> None:
        """Users' text is only in labels, and escaped, so this skips the library's slow quoting."""
        attributes = " ".join(f'{key}="{value}"' for key, value in look.items())
        self.body.append(f'\t{statement} [{text}id="at-{name}" class="{kind}" {attributes}]\n')

    def svg(self) -> str:
        """The diagram as the text of an SVG file."""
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

    def markup(self) -> str:
        """Graphviz expands \\N and its kin even in HTML labels."""
        safe = xml_text(self.words or " ").replace("\\", "\\\\")
        styled = f"<B>{safe}</B>" if self.bold else safe
        return f'<FONT POINT-SIZE="{self.size}" COLOR="{self.colour}">{styled}</FONT>'


Lines = Sequence[Sequence[Text]]


def _point(x: float, y: float) -> str:
    return f"{x:.1f},{-y:.1f}"


def _label(lines: Lines, width: float) -> str:
    """An HTML-like label, with its lines flush left."""
    return f"<{_table([[(_line(line, width), width)] for line in lines])}>"


def _line(runs: Sequence[Text], width: float) -> str:
    """Runs get cells of their own, or Graphviz would place each by its own fonts' widths."""
    *first, last = runs
    cells = [(run.markup(), run.width) for run in first]
    rest = width - sum(run.width for run in first)
    return _table([[*cells, (last.markup(), rest)]]) if first else last.markup()


def _table(rows: Sequence[Sequence[tuple[str, float]]]) -> str:
    cells = ("".join(f'<TD ALIGN="LEFT" WIDTH="{w:.0f}">{x}</TD>' for x, w in row) for row in rows)
    body = "".join(f"<TR>{each}</TR>" for each in cells)
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{body}</TABLE>'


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
