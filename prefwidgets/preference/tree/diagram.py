"""A tree as a Graphviz diagram: the questions on the left, and the leaves along one scale."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2s

import numpy as np

from prefwidgets.numerics import Ints
from prefwidgets.preference.tree import layout
from prefwidgets.preference.tree.dot import INK, MUTED, Diagram, Lines, Text, extent, label
from prefwidgets.preference.tree.layout import Box
from prefwidgets.preference.tree.nodes import Fork, Leaf, Tree
from prefwidgets.preference.tree.rules import rule, variance_text
from prefwidgets.words import counted

# Orange to blue through near-white: told apart with any colour vision, and light enough for text.
LEAST, MIDDLE, MOST = (0xF6, 0xBD, 0x83), (0xF6, 0xF6, 0xF4), (0x9C, 0xC8, 0xF0)
LIKED, DISLIKED, LINE, FAINT, CHANGED = "#3d8bd4", "#e08a2e", "#8b929b", "#8b929b66", "#7339dc"
SPLIT_TEXT, LEAF_TEXT, SCALE = 165, 125, 104
"""The widths, in points, at which text wraps, and the width of the scale."""
SMALL = 10.5
ROOMY = 8
"""A tree with more leaves gives each node one line, so that all of it still fits a laptop."""
MOVED = 0.05
"""A smaller change of a leaf's mean is not pointed out."""


@dataclass(frozen=True, kw_only=True)
class Marks:
    """What a study adds to its tree."""

    order: Ints | None = None
    """The options, best first, so that each leaf names its best."""
    favourite: int | None = None
    """The leaf that holds the favourite."""
    cards: Sequence[int] = ()
    """The leaves that hold the left and the right card."""
    before: Tree | None = None
    """The tree before the last change."""
    reach: int | None = None
    """The utility at either end of the scale, where the ranking shares it."""


def draw(tree: Tree, marks: Marks | None = None) -> Diagram:
    """Splits as questions whose yes is liked, and leaves with their mean, variance and options."""
    return _Drawing(tree, marks or Marks()).diagram


def liked_question(fork: Fork) -> str:
    """Such as "rent ≤ 900?", worded so that yes is the side that won the answers."""
    feature = fork.split.feature
    if feature.kind == "boolean" and not feature.has_blanks:
        return f"{'' if fork.liked else 'not '}{feature.name}?"
    condition = rule(((fork.split, fork.liked),))
    return f"{condition[1:-1] if condition.endswith(' or blank)') else condition}?"


def leaf_reach(tree: Tree) -> int:
    """The ends of a scale that holds every leaf's mean ± sd."""
    return max(math.ceil((np.abs(tree.mean) + np.sqrt(tree.variance)).max()), 1)


def leaf_colour(tree: Tree, leaf: int) -> str:
    liking = tree.mean[leaf] / max(1.0, np.abs(tree.mean).max())
    end = np.array(MOST if liking > 0 else LEAST)
    return "#{:02x}{:02x}{:02x}".format(*np.rint(MIDDLE + abs(liking) * (end - MIDDLE)).astype(int))


class _Drawing:
    def __init__(self, tree: Tree, marks: Marks) -> None:
        self.tree, self.marks, self.reach = tree, marks, marks.reach or leaf_reach(tree)
        self.compact = len(tree.paths) > ROOMY
        nodes, before = [*tree.nodes()], marks.before or tree
        self.names, known = _names(tree), {name: node for node, name in _names(before).items()}
        self.new = {node for node in nodes if self.names[node] not in known}
        self.guesses = {node for node in nodes if isinstance(node, Fork) and not tree.is_firm(node)}
        self.earlier = {
            leaf.id: before.mean[old.id]
            for leaf, name in self.names.items()
            if isinstance(leaf, Leaf) and isinstance(old := known.get(name), Leaf)
            if abs(before.mean[old.id] - tree.mean[leaf.id]) >= MOVED
        }
        texts = {n: self._question(n) if isinstance(n, Fork) else self._summary(n) for n in nodes}
        sizes = {
            node: np.add(extent(lines), (14, 5 if self.compact else 7))
            for node, lines in texts.items()
        }
        self.boxes = layout.arrange(nodes[0], {node: (w, h) for node, (w, h) in sizes.items()})
        last = self.boxes[layout.top_down(nodes[0])[-1]]
        self.zero, self.foot = (
            last.left + last.width + 10 + SCALE / 2,
            last.middle + max(last.height / 2, 19),
        )

        font = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": "10"}
        self.diagram = Diagram(
            "tree",
            graph_attr={"layout": "nop2", "bgcolor": "white"},  # nop2 keeps the given positions
            node_attr={**font, "shape": "box", "fixedsize": "shape", "margin": "0", "label": ""},
            edge_attr={**font, "dir": "none", "fontcolor": MUTED},
        )
        self._scale()
        for number, node in enumerate(nodes):
            self._node(node, number, texts[node])
            self._branches(node) if isinstance(node, Fork) else self._interval(node)
        self._key()

    # What the nodes say.

    def _question(self, fork: Fork) -> Lines:
        guess = fork in self.guesses
        asked = Text(liked_question(fork), 12, MUTED if guess else INK, bold=not guess)
        lines = [[line] for line in asked.wrapped(SPLIT_TEXT, 6)]
        notes = ["a guess"] * guess + [f"{fork.agreeing:,} agree, {fork.contradicted:,} against"]
        if self.compact:
            notes = [f"{fork.agreeing:,} : {fork.contradicted:,}"]
        if fork.split.feature.has_blanks and "blank" not in asked.words:
            notes.append(f"blank: {'yes' if fork.split.blank == fork.liked else 'no'}")
        evidence = Text(" · ".join(notes), SMALL, MUTED)
        if self.compact:
            return [*lines[:-1], [*lines[-1], Text("  "), evidence]]
        return [*lines, [evidence]]

    def _summary(self, leaf: Leaf) -> Lines:
        tree, mean = self.tree, self.tree.mean[leaf.id]
        if len(tree.paths) == 1:
            numbers = [Text("No evidence yet", 12, bold=True)]
        else:
            variance = Text(f"variance {variance_text(tree.variance[leaf.id])}")
            numbers = [Text(f"mean {mean:+z.2f}", 12, bold=True), Text("  "), variance]
        if leaf.id in self.earlier:
            numbers.append(Text(" ▲" if mean > self.earlier[leaf.id] else " ▼", 10, CHANGED))
        members = self._members(leaf)
        return [[*numbers, Text("  "), *members[0]]] if self.compact else [numbers, *members]

    def _members(self, leaf: Leaf) -> Lines:
        """The leaf's number, its best option, and how many others it has."""
        tree = self.tree
        order = np.arange(len(tree.codes)) if self.marks.order is None else self.marks.order
        members = order[tree.option_leaves[order] == leaf.id]
        name, rest = counted(len(members), "option"), ""
        if tree.labels is not None and len(members) and leaf.path:
            name, rest = tree.labels[members[0]], f"  +{len(members) - 1:,}" * (len(members) > 1)
        room = (LEAF_TEXT / 2, 1) if self.compact else (LEAF_TEXT, 3)
        lines = [[line] for line in Text(name, SMALL).wrapped(*room)]
        star = "★ " * (leaf.id == self.marks.favourite)
        lines[0].insert(
            0, Text(f"{'#' if self.compact else 'Leaf '}{leaf.id}: {star}", SMALL, MUTED)
        )
        lines[-1] += [Text(rest, SMALL, MUTED)] if rest else []
        return lines

    # The parts. One that has an id keeps it from tree to tree, so that a view can make it glide.

    def _node(self, node: Fork | Leaf, number: int, lines: Lines) -> None:
        box, new, guess = self.boxes[node], node in self.new, node in self.guesses
        kind = "split" if isinstance(node, Fork) else "leaf"
        self._shape(
            self.names[node],
            box,
            f"{kind}{' new' * new}{' guess' * guess} number-{number}",
            label=label(lines, box.width - 14),
            style="filled,rounded" + ",dashed" * guess,
            fillcolor="white" if isinstance(node, Fork) else leaf_colour(self.tree, node.id),
            color=CHANGED if new else LINE if isinstance(node, Fork) else FAINT,
            penwidth="1.6" if new else "1",
        )

    def _branches(self, fork: Fork) -> None:
        for child, word, colour in zip(
            layout.sides(fork), ("yes", "no"), (LIKED, DISLIKED), strict=True
        ):
            points = layout.branch(self.boxes[fork], self.boxes[child])
            self.diagram.edge(
                self.names[fork],
                self.names[child],
                word,
                _attributes={"class": "key"},
                pos=" ".join(_point(*point) for point in points),
                lp=_point(points[0][0] - 2 - Text(word, 10).width / 2, points[-1][1]),
                color=colour,
                penwidth="1.3",
            )

    def _interval(self, leaf: Leaf) -> None:
        """The leaf's mean ± sd on the scale, and under it the cards that it holds."""
        name, y = self.names[leaf], self.boxes[leaf].middle
        mean, sd = self.tree.mean[leaf.id], math.sqrt(self.tree.variance[leaf.id])
        if len(self.tree.paths) > 1:
            bar = Box(self._x(mean - sd), y, self._x(sd) - self._x(-sd), 6)
            fill = LIKED if mean > 0 else DISLIKED
            self._shape(f"{name}-sd", bar, "sd", style="filled,rounded", color=fill, penwidth="0")
            if leaf.id in self.earlier:
                self._dot(f"{name}-before", self.earlier[leaf.id], y, "before", CHANGED, "white")
            self._dot(f"{name}-mean", mean, y, "mean", INK, INK)
        held = [side for side, at in enumerate(self.marks.cards) if at == leaf.id]
        if held:
            words = "◀ both cards ▶" if len(held) == 2 else ("◀ left card", "right card ▶")[held[0]]
            self._note(f"cards-{held[0]}", words, self.zero, y + 12.5)

    def _scale(self) -> None:
        lines = {"zero": Box(self.zero, self.foot / 2, 1, self.foot)}
        lines["axis"] = Box(self.zero - SCALE / 2, self.foot + 1, SCALE, 1)
        for name, box in lines.items():
            self._shape(name, box, "axis", style="filled", color=FAINT, penwidth="0")
        for end in (-self.reach, 0, self.reach):
            x = self._x(end) - 6 * np.sign(end)
            self._note(
                f"tick{np.sign(end)}",
                f"{end:+}".replace("-", "−") if end else "0",
                x,
                self.foot + 9,
            )
        self._note("utility", "liked less · liked more", self.zero, self.foot + 21)

    def _key(self) -> None:
        """It explains only what this diagram has."""
        if len(self.tree.paths) == 1:
            return
        reading = ["Start at the left. Yes leads up, to what is liked.", "Bars: mean ± 1 sd."]
        reading += ["★ favourite"] * (self.marks.favourite is not None)
        lines = [[Text(" ".join(reading), 10, MUTED)], []]
        if self.compact:
            lines[1].append(Text("Answers for : against.  ", 10, MUTED))
        if self.guesses:
            lines[1].append(Text("Dashed: only a guess so far.  ", 10, MUTED))
        if self.new or self.earlier:
            lines[1].append(Text("Purple: new, or moved, by the last change.", 10, CHANGED))
        lines = [line for line in lines if line]
        width, height = extent(lines)
        beside_scale = width < self.zero - SCALE / 2
        box = Box(0, self.foot + (5 if beside_scale else 30) + height / 2, width, height)
        self._shape("key", box, "key", label=label(lines, width), penwidth="0")

    def _x(self, utility: float) -> float:
        return self.zero + np.clip(utility / self.reach, -1, 1) * SCALE / 2

    def _dot(self, name: str, utility: float, y: float, kind: str, ring: str, fill: str) -> None:
        box = Box(self._x(utility) - 3, y, 6, 6)
        self._shape(name, box, kind, shape="circle", style="filled", color=ring, fillcolor=fill)

    def _note(self, name: str, words: str, x: float, y: float) -> None:
        box = Box(x - 1, y, 2, 2)
        self._shape(name, box, "key", label=words, fontcolor=MUTED, penwidth="0")

    def _shape(self, name: str, box: Box, kind: str, **look: str) -> None:
        self.diagram.node(
            name,
            _attributes={"class": kind, **look},
            id=f"at-{name}",
            pos=_point(box.left + box.width / 2, box.middle),
            width=f"{box.width / 72:.3f}",
            height=f"{box.height / 72:.3f}",
        )


def _names(tree: Tree) -> dict[Fork | Leaf, str]:
    """Each node's name, which follows from its question or its rule, wherever in a tree it is."""
    names, seen = {}, Counter[str]()
    for node in tree.nodes():
        steps = tuple(sorted(node.path, key=lambda step: step[0].column))
        meaning = liked_question(node) if isinstance(node, Fork) else rule(steps)
        seen[meaning] += 1
        names[node] = f"n{blake2s(meaning.encode(), digest_size=5).hexdigest()}-{seen[meaning]}"
    return names


def _point(x: float, y: float) -> str:
    return f"{x:.1f},{-y:.1f}"
