"""The two kinds of node in a tree, and what a diagram reads of the whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.splits import Split

Path = tuple[tuple[Split, bool], ...]
"""The splits from the root down, each with the answer given."""


def reaching(path: Path, codes: Floats) -> Ints:
    """The rows of codes that go down a path."""
    rows = np.arange(len(codes))
    for split, answer in path:
        rows = rows[split.says_yes(codes[rows, split.column]) == answer]
    return rows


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
    yes: "Fork | Leaf"
    no: "Fork | Leaf"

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
