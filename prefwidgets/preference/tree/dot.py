"""A Graphviz graph whose parts stay where they are put, and which draws itself."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import graphviz

from prefwidgets.preference.tree.layout import Arrow, Box
from prefwidgets.preference.tree.text import MUTED, SMALLEST, Lines, Text, xml_text

LINE, LIKED, DISLIKED = "#8b929b", "#3d8bd4", "#e08a2e"


class Diagram(graphviz.Digraph):
    """A Digraph drawn by the Graphviz library inside pygraphviz, so it needs no `dot` program."""

    @classmethod
    def empty(cls) -> Self:
        """One whose parts stay where they are put (nop2), with its arrows above its boxes."""
        graph = {"layout": "nop2", "bgcolor": "white", "pad": "0.02", "outputorder": "nodesfirst"}
        text = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": str(SMALLEST), "label": ""}
        box = {"shape": "box", "fixedsize": "shape", "margin": "0", "penwidth": "0"}
        return cls("tree", graph_attr=graph, node_attr=text | box)

    def shape(self, name: str, box: Box, kind: str, lines: Lines = (), **look: Any) -> None:
        """Add a node that fills a box, with `kind` as its classes and its text flush left."""
        size = {"width": f"{box.width / 72:.3f}", "height": f"{box.height / 72:.3f}"}
        place = _point(box.left + box.width / 2, box.middle)
        text = f"label=<{_label(lines, box.width - 10)}> " if lines else ""
        self._add(f'"{name}"', text, name, kind, pos=place, **size, **look)

    def bar(self, name: str, box: Box, kind: str, colour: str) -> None:
        """Add a box of one colour."""
        self.shape(name, box, kind, style="filled", color=colour)

    def note(self, name: str, words: str, x: float, y: float, kind: str = "key") -> None:
        """Add a few words, centred on a point."""
        look = {"label": _escaped(words).replace('"', "&quot;"), "fontcolor": MUTED}
        self._add(f'"{name}"', "", name, kind, pos=_point(x, y), **look, shape="plain")

    def arrows(
        self, tail: str, head: str, kind: str, arrows: Sequence[Arrow], colour: str, width: float
    ) -> None:
        """Add one edge, of any number of arrows."""
        splines = ("e," + " ".join(_point(*point) for point in arrow) for arrow in arrows)
        look = {"pos": ";".join(splines), "color": colour, "penwidth": width}
        if arrows:
            name = f"{head}-{kind.split()[-1]}"
            self._add(f'"{tail}" -> "{head}"', "", name, kind, **look, arrowsize=0.4 * width)

    def _add(self, statement: str, text: str, name: str, kind: str, **look: Any) -> None:
        """Users' text is only in labels, and escaped, so this skips the library's slow quoting."""
        attributes = " ".join(f'{key}="{value}"' for key, value in look.items())
        self.body.append(f'\t{statement} [{text}id="at-{name}" class="{kind}" {attributes}]\n')

    def svg(self) -> str:
        """The diagram as the text of an SVG file."""
        _load_fonts_quietly()
        document = _rendered(self.source)
        return re.sub(r"<title>.*?</title>|<!--.*?-->\n?", "", document[document.index("<svg") :])

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, str]:
        return {"image/svg+xml": self.svg(), "text/plain": "<tree diagram>"}


def _rendered(source: str) -> str:
    import pygraphviz  # late, as the first cards need not wait for it

    return pygraphviz.AGraph(string=source).draw(format="svg", prog="dot").decode()


@cache
def _load_fonts_quietly() -> None:
    """The Fontconfig in pygraphviz's wheels prints harmless complaints about newer system files."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        _rendered("digraph { a }")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _point(x: float, y: float) -> str:
    return f"{x:.1f},{-y:.1f}"


def _label(lines: Lines, width: float) -> str:
    """An HTML-like table, with a row for each line.

    A line's runs get cells of their own, or Graphviz would place each by its own fonts' widths.
    """
    rows = []
    for *first, last in lines:
        cells = [_cell(_font(run), run.width) for run in first]
        cells.append(_cell(_font(last), width - sum(run.width for run in first)))
        rows.append(_cell(_table(["".join(cells)]), width) if first else cells[0])
    return _table(rows)


def _table(rows: Sequence[str]) -> str:
    body = "".join(f"<TR>{cells}</TR>" for cells in rows)
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{body}</TABLE>'


def _cell(content: str, width: float) -> str:
    return f'<TD ALIGN="LEFT" WIDTH="{width:.0f}">{content}</TD>'


def _font(run: Text) -> str:
    words = _escaped(run.words or " ")
    styled = f"<B>{words}</B>" if run.bold else words
    return f'<FONT POINT-SIZE="{run.size}" COLOR="{run.colour}">{styled}</FONT>'


def _escaped(words: str) -> str:
    """Graphviz expands \\N and its kin even in HTML labels."""
    return xml_text(words).replace("\\", "\\\\")
