"""A split's evidence, drawn inside its node: DT-PBO's consistency score made visible.

Each answer that the split parts is an arrow from loser to winner, across the threshold.
"""

import numpy as np

from prefwidgets.numerics import Floats
from prefwidgets.preference.tree.dot import DISLIKED, LIKED, LINE, Diagram
from prefwidgets.preference.tree.layout import Box
from prefwidgets.preference.tree.nodes import Fork
from prefwidgets.preference.tree.text import Text

WIDTH, AXIS, HEAD = 62, 12, 4
"""Of the strip that holds the arrows, the labels under it, and an arrowhead, in pixels."""
CLOSEST, WIDEST = 2.6, 6
"""Between two arrows."""


def height_wanted(fork: Fork) -> float:
    return max(WIDEST * (fork.agreeing + fork.contradicted), 2 * AXIS) + AXIS + 9


def draw(diagram: Diagram, name: str, fork: Fork, node: Box) -> bool:
    """Draw it at the right of the node, and say whether every answer found room."""
    axis = AXIS * (node.height > 3.5 * AXIS)
    strip = Box(node.right - 10 - WIDTH, node.middle - axis / 2, WIDTH, node.height - 6 - axis)
    centre = strip.left + WIDTH / 2
    left, right = (DISLIKED, LIKED) if fork.liked == _yes_is_right(fork) else (LIKED, DISLIKED)
    sides = f"{name}-sides"
    diagram.shape(sides, strip, "evidence", style="striped", fillcolor=f"{left}2b:{right}2b")
    diagram.bar(f"{name}-threshold", strip._replace(left=centre - 0.5, width=1), "evidence", LINE)

    count = max(fork.agreeing + fork.contradicted, 1)
    if count * CLOSEST > strip.height:
        count = int(strip.height / HEAD)
    values = fork.sample(count)
    xs = centre + _places(fork, values) * (WIDTH / 2 - 2)
    agrees = fork.split.says_yes(values[:, 1]) == fork.liked
    rows = np.lexsort((xs[:, 1], ~agrees)).argsort()
    ys = strip.middle + min(strip.height / count, WIDEST) * (rows - (count - 1) / 2)
    for chosen, kind, colour in ((agrees, "agree", LIKED), (~agrees, "against", DISLIKED)):
        arrows = [
            [(tip, y)] + [(tail, y)] * 2 + [(tip - HEAD * np.sign(tip - tail), y)] * 2
            for (tail, tip), y in zip(xs[chosen].tolist(), ys[chosen].tolist(), strict=True)
        ]
        diagram.arrows(name, sides, f"evidence {kind}", arrows, colour, 0.9)
    if axis:
        ends = _end_labels(fork, values.flat[[xs.argmin(), xs.argmax()]])
        for word, edge, way in zip(ends, (strip.left, strip.right), (1, -1), strict=True):
            x = edge + way * Text(word).width / 2
            diagram.note(f"{name}-end{way}", word, x, strip.bottom + 7, "key evidence")
    return count >= fork.agreeing + fork.contradicted


def _yes_is_right(fork: Fork) -> bool:
    """Numbers rise to the right, and yes is at or below a threshold."""
    kind = fork.split.feature.kind
    return kind == "category" or (kind == "boolean" and fork.split.threshold < np.inf)


def _places(fork: Fork, values: Floats) -> Floats:
    """Where values of a split's feature lie, from −1 to 1, with the threshold at 0.

    They go by rank, as the consistency score does. A blank is at the far end of its side.
    """
    right = fork.split.says_yes(values) == _yes_is_right(fork)
    found = np.empty(values.shape)
    for side, sign in ((right, 1), (~right, -1)):
        distinct, rank = np.unique(sign * values[side], return_inverse=True)
        found[side] = sign * (0.2 + 0.8 * (rank + 1) / len(distinct))
    return found


def _end_labels(fork: Fork, ends: Floats) -> list[str]:
    """The outermost values or, if they are too long, what each side answers."""
    feature = fork.split.feature
    words = [feature.show(feature.value(code), 3) for code in ends]
    if Text("  ".join(words)).width > WIDTH or feature.kind == "boolean":
        return ["yes" if yes == fork.liked else "no" for yes in fork.split.says_yes(ends)]
    return words
