"""What a diagram's nodes say, fitted into the room that they have."""

from prefwidgets.numerics import Ints
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.preference.tree.nodes import Fork, Leaf
from prefwidgets.preference.tree.rules import blanks_reach, liked_question, variance_text
from prefwidgets.preference.tree.text import INK, MUTED, Lines, Text
from prefwidgets.words import counted

SHORTEST_NAME = 10


def of_split(fork: Fork, guess: bool, width: float, most: int) -> Lines:
    """Its question and its count of answers, in at most so many lines."""
    asked = Text(liked_question(fork), 12, MUTED if guess else INK, bold=not guess)
    if blanks_reach(fork) and "blank" not in asked.words:
        blank = f" (blank: {'yes' if fork.split.blank == fork.liked else 'no'})"
        asked = asked._replace(words=asked.words + blank)
    count = f"{fork.agreeing:,} agree, {fork.contradicted:,} against"
    reached = f"{count}, of {fork.comparisons.counts.sum():,.0f}"
    brief = f"{fork.agreeing:,} : {fork.contradicted:,}"
    name = str(fork.split.feature.name)
    lines = _wrapped(asked, name, width, most)
    if len(lines) < most:
        notes = [Text(each, colour=MUTED) for each in (reached, count, brief)]
        note = next((each for each in notes if each.width <= width), notes[-1])
        return [[line] for line in [*lines, note]]
    note = Text(f"  {brief}", colour=MUTED)
    *lines, last = _wrapped(asked, name, width, most, note.width)
    return [*([line] for line in lines), [last, note]]


def _wrapped(asked: Text, name: str, width: float, most: int, spare: float = 0) -> list[Text]:
    """The feature's name gives way first, so that the question keeps its verb and its value."""
    words, kept = asked.words, len(name)
    while True:
        lines = asked._replace(words=words).wrapped(width, most, spare)
        whole = "".join(line.words for line in lines).replace(" ", "") == words.replace(" ", "")
        if whole or (kept := kept * 5 // 6) < SHORTEST_NAME:
            return lines
        words = asked.words.replace(name, f"{name[: kept - kept // 4]}…{name[-(kept // 4) :]}", 1)


def utility(tree: Tree, leaf: Leaf) -> list[Text]:
    if not leaf.path:
        return [Text("No evidence yet", 12, bold=True)]
    variance = Text(f"  variance {variance_text(tree.variance[leaf.id])}")
    return [Text(f"mean {tree.mean[leaf.id]:+z.2f}", 12, bold=True), variance]


def members(tree: Tree, leaf: Leaf, order: Ints, star: bool, width: float, most: int) -> Lines:
    """The leaf's number, its first option in the `order`, and how many others it has."""
    inside = order[tree.option_leaves[order] == leaf.id]
    name, rest = counted(len(inside), "option"), Text("", colour=MUTED)
    if not len(inside) and (tree.option_leaves == leaf.id).any():
        name = "all ruled out"
    elif tree.labels is not None and len(inside) and leaf.path:
        name = tree.labels[inside[0]]
        rest = Text(f"  +{len(inside) - 1:,} more" * (len(inside) > 1), colour=MUTED)
    number = f"Leaf {leaf.id}: {'★ ' * star}"
    *lines, last = Text(number + name).wrapped(width, most, rest.width, keep=len(number))
    return [*([line] for line in lines), [last, rest] if rest.words else [last]]
