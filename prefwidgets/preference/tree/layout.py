"""Where a diagram's nodes go: the leaves in one column, and each split between its two sides.

In a binary tree one split lies between any two neighbouring leaves, so no two splits share a row.
A level then costs only an indent, and a deep tree is about as narrow as a shallow one.
Lengths are in points, from the top left.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from prefwidgets.preference.tree.nodes import Fork, Leaf

ROOM = 110, 330
"""The indents and the rows spread out to fill this width and height, within the next two limits."""
INDENTS, ROWS = (27, 60), (29, 64)
STEM, BEND = 13, 6
"""How far into a split its branches start, and the radius of their corners."""
LEAF_GAP, SPLIT_GAP, COLUMN_GAP = 6, 11, 14


class Box(NamedTuple):
    left: float
    middle: float
    width: float
    height: float


def sides(fork: Fork) -> tuple[Fork | Leaf, Fork | Leaf]:
    """The side that is liked, and the other."""
    return (fork.yes, fork.no) if fork.liked else (fork.no, fork.yes)


def top_down(node: Fork | Leaf) -> list[Fork | Leaf]:
    """Leaves and splits in turn, with the liked side of each split above it."""
    if isinstance(node, Leaf):
        return [node]
    above, below = sides(node)
    return [*top_down(above), node, *top_down(below)]


def arrange(
    root: Fork | Leaf, sizes: Mapping[Fork | Leaf, tuple[float, float]]
) -> dict[Fork | Leaf, Box]:
    """A box for each node, given its width and height. The leaves all get the same width."""
    nodes = top_down(root)
    leaves, forks = nodes[::2], nodes[1::2]
    indent = float(np.clip(ROOM[0] / max([1, *(len(fork.path) for fork in forks)]), *INDENTS))
    row = float(np.clip(ROOM[1] / len(leaves), *ROWS))
    column = max((indent * len(f.path) + sizes[f][0] + COLUMN_GAP for f in forks), default=0)
    width, middle = max(sizes[leaf][0] for leaf in leaves), sizes[leaves[0]][1] / 2
    boxes = {leaves[0]: Box(column, middle, width, sizes[leaves[0]][1])}
    for above, fork, below in zip(leaves, forks, leaves[1:], strict=False):
        between_leaves = (sizes[above][1] + sizes[below][1]) / 2 + LEAF_GAP
        step = max(row, between_leaves, sizes[fork][1] + SPLIT_GAP)
        boxes[fork] = Box(indent * len(fork.path), middle + step / 2, *sizes[fork])
        middle += step
        boxes[below] = Box(column, middle, width, sizes[below][1])
    return boxes


def branch(parent: Box, child: Box) -> list[tuple[float, float]]:
    """The control points of a spline that leaves the parent upright, and turns into the child."""
    way = 1 if child.middle > parent.middle else -1
    x, y = parent.left + STEM, child.middle
    start, end = (x, parent.middle + way * parent.height / 2), (child.left, y)
    before, corner, after = (x, y - way * BEND), (x, y), (x + BEND, y)
    return [start, start, before, before, corner, corner, after, after, end, end]
