"""The two kinds of node in a tree."""

from dataclasses import dataclass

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


class Fork:
    """A split, with the `comparisons` that reached it and each option's value of its feature."""

    above: "Fork | Leaf"
    """The side that won."""
    below: "Fork | Leaf"

    def __init__(self, path: Path, split: Split, comparisons: Comparisons, values: Floats) -> None:
        self.path, self.split, self.comparisons, self.values = path, split, comparisons, values
        yes = split.says_yes(values)
        z = yes[comparisons.winners].astype(int) - yes[comparisons.losers]
        self.liked = bool(z @ comparisons.counts > 0)
        """The answer, yes or no, whose side won most of the straddlers."""
        sides = [np.flatnonzero(z == sign) for sign in ((1, -1) if self.liked else (-1, 1))]
        self._straddlers = comparisons[np.concatenate(sides)]
        """The comparisons with an option on each side. Those that agree with most come first."""
        self.agreeing, self.contradicted = (round(comparisons.counts[s].sum()) for s in sides)

    @property
    def consistency(self) -> float:
        return (self.agreeing - self.contradicted) / self.comparisons.counts.sum()

    def sample(self, count: int) -> Floats:
        """The loser's and the winner's value in so many straddlers, taken at even steps."""
        ends = self._straddlers.counts.cumsum()
        taken = self._straddlers[ends.searchsorted((np.arange(count) + 0.5) / count * ends[-1])]
        return self.values[np.column_stack([taken.losers, taken.winners])]


Node = Fork | Leaf
