"""The two kinds of node in a tree."""

from dataclasses import dataclass

from prefwidgets.preference.models.comparisons import Comparisons
from prefwidgets.preference.tree.splits import Split

Path = tuple[tuple[Split, bool], ...]
"""The splits from the root down, each with the answer given."""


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
    yes: "Fork | Leaf"
    no: "Fork | Leaf"

    @property
    def consistency(self) -> float:
        return (self.agreeing - self.contradicted) / self.comparisons.counts.sum()
