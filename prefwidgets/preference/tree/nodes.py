"""The two kinds of node in a tree, and what a diagram reads of the whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.splits import Split

Path = tuple[tuple[Split, bool], ...]
"""The splits from the root down, each with the answer given."""
KEPT = 32
"""At most so many of a split's straddlers are kept to be drawn."""


def reaching(path: Path, codes: Floats) -> Ints:
    """The rows of codes that go down a path."""
    rows = np.arange(len(codes))
    for split, answer in path:
        rows = rows[split.says_yes(codes[rows, split.column]) == answer]
    return rows


class Straddlers(NamedTuple):
    """As in a `Fork`."""

    agreeing: int
    contradicted: int
    liked: bool
    sample: Floats


def straddling(split: Split, pairs: Comparisons, values: Floats) -> Straddlers:
    """The comparisons that a split parts, given each option's value of its feature."""
    yes = split.says_yes(values)
    z = yes[pairs.winners].astype(int) - yes[pairs.losers]
    sign = 1 if z @ pairs.counts > 0 else -1
    sides = np.flatnonzero(z == sign), np.flatnonzero(z == -sign)
    agreeing, contradicted = (round(pairs.counts[side].sum()) for side in sides)
    parted, count = np.concatenate(sides), min(max(agreeing + contradicted, 1), KEPT)
    ends = pairs.counts[parted].cumsum()
    kept = pairs[parted[ends.searchsorted((np.arange(count) + 0.5) / count * ends[-1])]]
    sample = np.column_stack([values[kept.losers], values[kept.winners]])
    return Straddlers(agreeing, contradicted, sign > 0, sample)


@dataclass(frozen=True, eq=False)
class Leaf:
    path: Path
    id: int


@dataclass(frozen=True, eq=False)
class Fork:
    path: Path
    split: Split
    comparisons: Comparisons
    """Those that reached it with both options."""
    agreeing: int
    """Its straddlers that went the way of the majority."""
    contradicted: int
    liked: bool
    """The answer, yes or no, whose side won most of its straddlers."""
    sample: Floats
    """The loser's and the winner's value in each straddler, or in an even sample of many. Those
    that agree come first."""
    above: "Fork | Leaf"
    """The side that won."""
    below: "Fork | Leaf"

    @property
    def consistency(self) -> float:
        return (self.agreeing - self.contradicted) / self.comparisons.counts.sum()


class Tree(Protocol):
    """A fitted `PreferenceTree`."""

    codes: Floats
    labels: Sequence[str] | None
    paths: list[Path]
    mean: Floats
    option_leaves: Ints

    @property
    def variance(self) -> Floats: ...

    def is_firm(self, fork: Fork) -> bool: ...

    def nodes(self) -> Iterator[Fork | Leaf]: ...
