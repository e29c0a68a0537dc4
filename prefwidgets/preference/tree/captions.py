"""What a diagram's nodes say, fitted into the room that they have."""

import numpy as np

from prefwidgets.numerics import Ints
from prefwidgets.preference.tree.dot import INK, MUTED, Lines, Text
from prefwidgets.preference.tree.nodes import Fork, Leaf, Tree
from prefwidgets.preference.tree.rules import liked_question, variance_text
from prefwidgets.words import counted


def of_split(fork: Fork, guess: bool, width: float, most: int) -> Lines:
    """Its question and its count of answers, in at most so many lines."""
    asked = Text(liked_question(fork), 12, MUTED if guess else INK, bold=not guess)
    if fork.split.feature.has_blanks and "blank" not in asked.words:
        blank = f" (blank: {'yes' if fork.split.blank == fork.liked else 'no'})"
        asked = asked._replace(words=asked.words + blank)
    count = f"{fork.agreeing:,} agree, {fork.contradicted:,} against"
    reached = f"{count}, of {fork.comparisons.counts.sum():,.0f}"
    brief = f"{fork.agreeing:,} : {fork.contradicted:,}"
    lines = asked.wrapped(width, most)
    if len(lines) < most:
        notes = [Text(each, colour=MUTED) for each in (reached, count, brief)]
        note = next((each for each in notes if each.width <= width), notes[-1])
        return [[line] for line in [*lines, note]]
    note = Text(f"  {brief}", colour=MUTED)
    *lines, last = asked.wrapped(width, most, spare=note.width)
    return [*([line] for line in lines), [last, note]]


def utility(tree: Tree, leaf: Leaf) -> list[Text]:
    if not leaf.path:
        return [Text("No evidence yet", 12, bold=True)]
    variance = Text(f"  variance {variance_text(tree.variance[leaf.id])}")
    return [Text(f"mean {tree.mean[leaf.id]:+z.2f}", 12, bold=True), variance]


def members(
    tree: Tree, leaf: Leaf, order: Ints | None, star: bool, width: float, most: int
) -> Lines:
    """The leaf's number, its first option in the `order`, and how many others it has."""
    order = np.arange(len(tree.codes)) if order is None else order
    inside = order[tree.option_leaves[order] == leaf.id]
    name, rest = counted(len(inside), "option"), Text("", colour=MUTED)
    if tree.labels is not None and len(inside) and leaf.path:
        name = tree.labels[inside[0]]
        rest = Text(f"  +{len(inside) - 1:,}" * (len(inside) > 1), colour=MUTED)
    number = f"Leaf {leaf.id}: {'★ ' * star}"
    *lines, last = Text(number + name).wrapped(width, most, rest.width, keep=len(number))
    return [*([line] for line in lines), [last, rest] if rest.words else [last]]
