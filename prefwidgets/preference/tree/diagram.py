"""A tree as a Graphviz diagram."""

import os
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import graphviz
import numpy as np
import pygraphviz

from prefwidgets.numerics import Ints
from prefwidgets.preference.tree.nodes import Fork, Leaf, Tree
from prefwidgets.preference.tree.rules import question, variance_text

# Orange to blue through near-white: told apart with any colour vision, and light enough for text.
LEAST, MIDDLE, MOST = (0xF2, 0xA6, 0x5A), (0xF7, 0xF7, 0xF5), (0x74, 0xB2, 0xE8)
INK, MUTED, LINE, CHANGED = "#1b1f24", "#3d444d", "#7d8590", "#8250df"


class Diagram(graphviz.Digraph):
    """A Digraph laid out by the Graphviz library inside pygraphviz, so it needs no `dot`."""

    def svg(self) -> str:
        _load_fonts_quietly()
        document = pygraphviz.AGraph(string=self.source).draw(format="svg", prog="dot").decode()
        return re.sub(r"<title>.*?</title>|<!--.*?-->\n?", "", document[document.index("<svg") :])

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, str]:
        return {"image/svg+xml": self.svg(), "text/plain": "<tree diagram>"}


@cache
def _load_fonts_quietly() -> None:
    """The Fontconfig in pygraphviz's wheels prints harmless complaints about newer system files."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        pygraphviz.AGraph(string="digraph { a }").draw(format="svg", prog="dot")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


@dataclass(frozen=True, kw_only=True)
class Marks:
    """What a study adds to its tree."""

    order: Ints | None = None
    """The options, best first, so that each leaf names its best."""
    tags: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """Short notes by leaf id, such as where the favourite is."""
    before: Tree | None = None
    """The tree before the last answer."""


def draw(tree: Tree, marks: Marks | None = None) -> Diagram:
    """Splits as questions, and leaves with their mean, variance, options and evidence."""
    marks = marks or Marks()
    font = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": "12"}
    diagram = Diagram(
        "tree",
        graph_attr={
            "bgcolor": "transparent",
            "nodesep": "0.14",
            "ranksep": "0.2",
            "ordering": "out",
        },
        node_attr={**font, "shape": "box", "style": "filled,rounded", "fontcolor": INK},
        edge_attr={**font, "color": LINE, "arrowsize": "0.6", "fontsize": "11"},
    )
    nodes = list(tree.nodes())
    names = {node: f"n{number}" for number, node in enumerate(nodes)}
    known = {_identity(node) for node in (marks.before or tree).nodes()}
    stabilities = iter(tree.splits["stability"])
    leaves = _leaf_lines(tree, marks)
    for node in nodes:
        new = _identity(node) not in known
        if isinstance(node, Fork):
            lines, fill, kind = _fork_lines(node, next(stabilities)), "#ffffff", "split"
            for answer, child in ((True, node.yes), (False, node.no)):
                diagram.edge(names[node], names[child], _branch(node, answer))
        else:
            lines, fill, kind = (
                leaves[node.id],
                colour(tree.mean[node.id] / colour_reach(tree)),
                "leaf",
            )
        if new:
            lines[0] = _text("✦ ", colour=CHANGED, bold=True) + lines[0]
        rows = "".join(f"<TR><TD>{line}</TD></TR>" for line in lines)
        diagram.node(
            names[node],
            f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="1">{rows}</TABLE>>',
            _attributes={"class": f"{kind} new" if new else kind},
            fillcolor=fill,
            color=CHANGED if new else LINE,
            penwidth="2" if new else "1",
            margin="0.12,0.05",
        )
    return diagram


def colour_reach(tree: Tree) -> float:
    """The utility at either end of the colour scale."""
    return max(1.0, float(np.abs(tree.mean).max()))


def colour(liking: float) -> str:
    """The fill for a value from −1 (least liked) to 1 (most)."""
    end = np.array(MOST if liking > 0 else LEAST)
    return "#{:02x}{:02x}{:02x}".format(*np.rint(MIDDLE + abs(liking) * (end - MIDDLE)).astype(int))


def _identity(node: Fork | Leaf) -> tuple[Any, ...]:
    """A fork is unchanged if it asks the same in the same place; a leaf, if its rule is."""
    if isinstance(node, Fork):
        return tuple(answer for _, answer in node.path), node.split
    return node.path


def _fork_lines(fork: Fork, stability: float) -> list[str]:
    evidence = f"{fork.agreeing:,} agree, {fork.contradicted:,} against · {stability:.0%} stable"
    asked = textwrap.wrap(question(fork.split), 34, max_lines=6, placeholder=" …?")
    return [*(_text(line, bold=True) for line in asked), _text(evidence, size=10, colour=MUTED)]


def _branch(fork: Fork, answer: bool) -> str:
    """On a white chip, to be legible on any background."""
    split, word = fork.split, "yes" if answer else "no"
    asks_about_blanks = split.threshold == np.inf or question(split).endswith(" blank?")
    if split.feature.has_blanks and split.blank == answer and not asks_about_blanks:
        word += " or blank"
    cell = f'<TR><TD CELLPADDING="1">{_text(word, size=11)}</TD></TR>'
    return f'<<TABLE BORDER="0" CELLSPACING="1" BGCOLOR="#ffffff" STYLE="rounded">{cell}</TABLE>>'


def _leaf_lines(tree: Tree, marks: Marks) -> list[list[str]]:
    order = np.arange(len(tree.codes)) if marks.order is None else marks.order
    before = marks.before or tree
    earlier = dict(zip(before.paths, before.mean, strict=True))
    leaves = []
    for leaf in tree.leaves.itertuples():
        mean = f"mean {leaf.mean:+z.2f}"
        moved = leaf.mean - earlier.get(tree.paths[leaf.Index], leaf.mean)
        lines = [_text(f"Leaf {leaf.Index}", size=10, colour=MUTED)]
        if len(tree.paths) == 1:
            lines += [_text("No evidence yet", bold=True), _text(f"{mean}, variance not known")]
        else:
            lines += [_text(mean, bold=True), _text(f"variance {variance_text(leaf.variance)}")]
            if abs(moved) >= 0.05:
                lines.append(_text(f"{'▲' if moved > 0 else '▼'} {abs(moved):.2f}", size=10))
            lines.append(_text(f"won {leaf.wins:,}, lost {leaf.losses:,}", size=10, colour=MUTED))
        members = order[tree.option_leaves[order] == leaf.Index]
        lines += [_text(line, size=10) for line in _members(members, tree.labels)]
        lines += [_tag(tag) for tag in marks.tags.get(leaf.Index, ())]
        leaves.append(lines)
    return leaves


def _members(members: Collection[int], labels: Sequence[str] | None) -> list[str]:
    if labels is None or not len(members):
        return [f"{len(members) or 'no'} option{'s' * (len(members) != 1)}"]
    named = [*members][: 3 if len(members) == 3 else 2]
    lines = [
        line
        for option in named
        for line in textwrap.wrap(labels[option], 28, max_lines=3, placeholder="…")
    ]
    return lines + [f"and {len(members) - len(named):,} more"] * (len(members) > len(named))


def _tag(text: str) -> str:
    cell = f"<TR><TD>{_text(text, size=11, colour='#ffffff', bold=True)}</TD></TR>"
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="2" BGCOLOR="{INK}">{cell}</TABLE>'


def _text(text: str, *, size: int = 12, colour: str = INK, bold: bool = False) -> str:
    """Text as typed. Graphviz expands \\N and its kin even in HTML labels; XML bars controls."""
    safe = escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text), quote=False).replace("\\", "\\\\")
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{f"<B>{safe}</B>" if bold else safe}</FONT>'
