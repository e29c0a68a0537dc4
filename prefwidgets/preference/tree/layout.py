"""Where a diagram's parts go: the leaves in one column, and each split between its two sides.

In a binary tree one split lies between any two neighbouring leaves, so no two splits share a row.
A level then costs only an indent, and a deep tree is about as narrow as a shallow one. Each branch
runs along a leaf's or a split's own row, where it can meet no other box.
Lengths are in pixels, from the top left.
"""

from collections.abc import Mapping
from typing import NamedTuple

from prefwidgets.preference.tree.nodes import Fork, Leaf, Node

Point = tuple[float, float]
Arrow = list[Point]
"""Its tip, and then the control points of its spline."""
STEM, BEND, HEAD = 13, 5, 6
"""How far into a split its branches start, the radius of their corners, and an arrowhead."""
INDENT, START = 29, 40
"""Of each level, and the width of the tab that marks the root."""
LEAF_GAP, SPLIT_GAP, COLUMN_GAP = 4, 13, 10


class Box(NamedTuple):
    left: float
    middle: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.middle + self.height / 2


def _top_down(node: Node) -> list[Node]:
    """Leaves and splits in turn, with the side that won above each split."""
    if isinstance(node, Leaf):
        return [node]
    return [*_top_down(node.above), node, *_top_down(node.below)]


def indent(fork: Fork) -> float:
    """The root's box follows its tab, from which its branches start."""
    return INDENT * len(fork.path) + (START / 2 - STEM if fork.path else START)


def arrange(root: Node, sizes: Mapping[Node, Point]) -> dict[Node, Box]:
    """A box for each node, given its width and height. The leaves all get the same width."""
    nodes = _top_down(root)
    leaves, forks = nodes[::2], [node for node in nodes if isinstance(node, Fork)]
    column = max((indent(fork) + sizes[fork][0] + COLUMN_GAP for fork in forks), default=0)
    width, middle = max(sizes[leaf][0] for leaf in leaves), sizes[leaves[0]][1] / 2
    boxes = {leaves[0]: Box(column, middle, width, sizes[leaves[0]][1])}
    for above, fork, below in zip(leaves, forks, leaves[1:], strict=False):
        between_leaves = (sizes[above][1] + sizes[below][1]) / 2 + LEAF_GAP
        step = max(between_leaves, sizes[fork][1] + SPLIT_GAP)
        boxes[fork] = Box(indent(fork), middle + step / 2, *sizes[fork])
        middle += step
        boxes[below] = Box(column, middle, width, sizes[below][1])
    return boxes


def branch(parent: Box, stem: float, child: Box) -> Arrow:
    """It leaves the parent upright, and turns to the child."""
    way, y = 1 if child.middle > parent.middle else -1, child.middle
    start, end = (stem, parent.middle + way * parent.height / 2), (child.left - HEAD, y)
    before, corner, after = (stem, y - way * BEND), (stem, y), (stem + BEND, y)
    return [(child.left, y), start, start, before, before, corner, corner, after, after, end, end]
