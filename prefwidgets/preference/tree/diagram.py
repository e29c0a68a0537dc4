"""A tree as a Graphviz diagram: the questions on the left, and the leaves along one scale."""

import math
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2s
from typing import NamedTuple

import numpy as np

from prefwidgets.numerics import Ints
from prefwidgets.preference.tree import captions, evidence, layout
from prefwidgets.preference.tree.dot import DISLIKED, LIKED, LINE, Diagram
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.preference.tree.layout import Box
from prefwidgets.preference.tree.nodes import Fork, Leaf, Node
from prefwidgets.preference.tree.rules import liked_question, rule
from prefwidgets.preference.tree.text import INK, MUTED, Lines, Text, extent
from prefwidgets.preference.wording import Wording

# Orange to blue through near-white: told apart with any colour vision, and light enough for text.
LEAST, MIDDLE, MOST = (0xF6, 0xBD, 0x83), (0xF6, 0xF6, 0xF4), (0x9C, 0xC8, 0xF0)
FAINT, CHANGED = "#8b929b66", "#7339dc"
NODES, LEAF, SCALE, HEIGHT = 491, 156, 80, 301
"""The width of the splits and a leaf, a leaf's text and the scale, and the height that the splits
share. Eight leaves then fit in 600 × 390 pixels, which is the widget's pane on a laptop."""
SPLIT_HEIGHTS, PAD, TEXT_LINE = (31, 66), 5, 15
MOVED = 0.05
"""A smaller change of a leaf's mean is not pointed out."""


class Marks(NamedTuple):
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
    wording: Wording = Wording()


def draw(tree: Tree, marks: Marks | None = None) -> Diagram:
    """Splits as questions whose yes won, and leaves with their mean, variance and options."""
    return _Drawing(tree, marks or Marks()).diagram


def leaf_reach(tree: Tree) -> int:
    """The ends of a scale that holds every leaf's mean ± sd."""
    return max(math.ceil((np.abs(tree.mean) + np.sqrt(tree.variance)).max()), 1)


def leaf_colour(tree: Tree, leaf: int) -> str:
    liking = tree.mean[leaf] / max(1.0, np.abs(tree.mean).max())
    end = np.array(MOST if liking > 0 else LEAST)
    return "#{:02x}{:02x}{:02x}".format(*np.rint(MIDDLE + abs(liking) * (end - MIDDLE)).astype(int))


class _Drawing:
    """A part keeps its name from tree to tree, so that a view can make it glide."""

    def __init__(self, tree: Tree, marks: Marks) -> None:
        self.tree, self.marks, self.reach = tree, marks, marks.reach or leaf_reach(tree)
        self.leaves = [node for node in tree.nodes if isinstance(node, Leaf)]
        self.guesses = {fork for fork in tree.forks if not tree.is_firm(fork)}
        self.names, before = _names(tree), marks.before or tree
        known = {name: node for node, name in _names(before).items()}
        self.new = {node for node in tree.nodes if self.names[node] not in known}
        self.earlier = {
            leaf.id: before.mean[old.id]
            for leaf in self.leaves
            if isinstance(old := known.get(self.names[leaf]), Leaf)
            if abs(before.mean[old.id] - tree.mean[leaf.id]) >= MOVED
        }
        self.texts, self.boxes = self._laid_out()
        last = self.boxes[self.leaves[-1]]
        self.zero, self.foot = last.right + 8 + SCALE / 2, max(last.bottom, last.middle + 20)

        self.diagram, whole = Diagram.empty(), True
        self._scale()
        for number, node in enumerate(tree.nodes):
            self._node(node, number)
            if isinstance(node, Fork):
                self._branches(node)
                whole &= evidence.draw(self.diagram, self.names[node], node, self.boxes[node])
            else:
                self._interval(node)
        if tree.forks:
            self._key(whole)

    def _laid_out(self) -> tuple[dict[Node, Lines], dict[Node, Box]]:
        """Each node's text and box. The splits get the width that the leaves do not need."""
        tree, texts, sizes = self.tree, dict[Node, Lines](), dict[Node, layout.Point]()
        room = float(np.clip(HEIGHT / max(len(tree.forks), 1) - layout.SPLIT_GAP, *SPLIT_HEIGHTS))
        lines = int(room // TEXT_LINE)
        order = np.arange(len(tree.codes)) if self.marks.order is None else self.marks.order
        for leaf in self.leaves:
            numbers, star = captions.utility(tree, leaf), leaf.id == self.marks.favourite
            if leaf.id in self.earlier:
                rose = tree.mean[leaf.id] > self.earlier[leaf.id]
                numbers.append(Text(" ▲" if rose else " ▼", colour=CHANGED))
            texts[leaf] = [numbers, *captions.members(tree, leaf, order, star, LEAF, lines - 1)]
            width, height = extent(texts[leaf])
            sizes[leaf] = width + 2 * PAD, height + 4
        free = NODES - max(width for width, _ in sizes.values()) - evidence.WIDTH - 4 * PAD
        for fork in tree.forks:
            widest = max(free - layout.indent(fork), LEAF / 2)
            texts[fork] = captions.of_split(fork, fork in self.guesses, widest, lines)
            width, height = extent(texts[fork])
            # The root has the most answers to draw.
            strip = min(evidence.height_wanted(fork), room + evidence.AXIS * (not fork.path))
            sizes[fork] = width + evidence.WIDTH + 4 * PAD, max(height + 2, strip)
        return texts, layout.arrange(tree.root, sizes)

    def _node(self, node: Node, number: int) -> None:
        kind, fill, edge = "split", "white", LINE
        if isinstance(node, Leaf):
            kind, fill, edge = "leaf", leaf_colour(self.tree, node.id), FAINT
        new, guess = node in self.new, node in self.guesses
        classes = f"{kind}{' new' * new}{' guess' * guess} number-{number}"
        look = {"style": "filled,rounded" + ",dashed" * guess, "fillcolor": fill}
        outline = {"color": CHANGED if new else edge, "penwidth": 1.6 if new else 1}
        name, box = self.names[node], self.boxes[node]
        self.diagram.shape(name, box, classes, self.texts[node], **look, **outline)

    def _branches(self, fork: Fork) -> None:
        parent, stem = self.boxes[fork], self.boxes[fork].left + layout.STEM
        if not fork.path:
            parent, stem = Box(0, parent.middle, layout.START, 24), layout.START / 2
            tab = parent._replace(height=36)  # this shape fills two thirds of its height
            start = [[Text("Start", 12, "white", bold=True)]]
            self.diagram.shape("start", tab, "start", start, style="filled", color=INK, shape="cds")
        for child, word, colour in ((fork.above, "yes", LIKED), (fork.below, "no", DISLIKED)):
            box, ends = self.boxes[child], (self.names[fork], self.names[child])
            self.diagram.arrows(*ends, "branch", [layout.branch(parent, stem, box)], colour, 1.3)
            x = stem - 3 - Text(word).width / 2
            self.diagram.note(f"{ends[1]}-answer", word, x, box.middle)

    def _interval(self, leaf: Leaf) -> None:
        """The leaf's mean ± sd on the scale, and under it the cards that it holds."""
        name, y = self.names[leaf], self.boxes[leaf].middle
        mean, sd = self.tree.mean[leaf.id], math.sqrt(self.tree.variance[leaf.id])
        held = [side for side, at in enumerate(self.marks.cards) if at == leaf.id]
        if leaf.path:
            zero = Box(self.zero - 0.5, y, 1, 12 if held else self.boxes[leaf].height)
            self.diagram.bar(f"{name}-zero", zero, "axis", FAINT)
            bar = Box(self._x(mean - sd), y, self._x(sd) - self._x(-sd), 6)
            self.diagram.bar(f"{name}-sd", bar, "sd", LIKED if mean > 0 else DISLIKED)
            if leaf.id in self.earlier:
                self._dot(f"{name}-before", self.earlier[leaf.id], y, "before", CHANGED, "white")
            self._dot(f"{name}-mean", mean, y, "mean", INK, INK)
        if held:
            words = "◀ both cards ▶" if len(held) == 2 else ("◀ left card", "right card ▶")[held[0]]
            self.diagram.note(f"cards-{held[0]}", words, self.zero, y + 13)

    def _scale(self) -> None:
        left = self.zero - SCALE / 2
        self.diagram.bar("axis", Box(left, self.foot + 1, SCALE, 1), "axis", FAINT)
        for way, words in ((-1, f"−{self.reach}"), (0, "0"), (1, f"+{self.reach}")):
            x = self.zero + way * (SCALE / 2 - 7)
            self.diagram.note(f"tick{way}", words, x, self.foot + 10)
        self._paragraph("utility", f"{self.marks.wording.wins} →", left, self.foot + 16, SCALE + 8)

    def _key(self, every_answer: bool) -> None:
        """It explains only what this diagram has."""
        wording = self.marks.wording
        sentences = [
            f"Small arrows: {'' if every_answer else 'a sample of '}the answers, loser to winner.",
            f"Up is {wording.wins}. Bars: mean±sd.",
            f"★\N{NO-BREAK SPACE}{wording.favourite}." * (self.marks.favourite is not None),
            "Dashed: only a guess so far." * bool(self.guesses),
            "Purple, ▲▼: just changed." * bool(self.new or self.earlier),
        ]
        width = self.zero - SCALE / 2 - 2 * PAD
        self._paragraph("key", " ".join(filter(None, sentences)), 0, self.foot + 2, width)

    def _paragraph(self, name: str, words: str, left: float, top: float, width: float) -> None:
        lines = [[line] for line in Text(words, colour=MUTED).wrapped(width, 9)]
        width, height = extent(lines)
        box = Box(left - PAD, top + height / 2, width + 2 * PAD, height)
        self.diagram.shape(name, box, "key", lines)

    def _x(self, utility: float) -> float:
        return self.zero + min(max(utility / self.reach, -1), 1) * SCALE / 2

    def _dot(self, name: str, utility: float, y: float, kind: str, ring: str, fill: str) -> None:
        look = {"shape": "circle", "style": "filled", "color": ring, "fillcolor": fill}
        self.diagram.shape(name, Box(self._x(utility) - 2.5, y, 5, 5), kind, (), **look, penwidth=1)


def _names(tree: Tree) -> dict[Node, str]:
    """Each node's name, which follows from its question or its rule, wherever in a tree it is."""
    names, seen = {}, Counter[str]()
    for node in tree.nodes:
        steps = tuple(sorted(node.path, key=lambda step: step[0].column))
        meaning = liked_question(node) if isinstance(node, Fork) else rule(steps)
        seen[meaning] += 1
        names[node] = f"n{blake2s(meaning.encode(), digest_size=5).hexdigest()}-{seen[meaning]}"
    return names
