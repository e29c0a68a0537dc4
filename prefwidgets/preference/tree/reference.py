"""What a tree takes from a finer model of the same answers."""

from collections.abc import Sequence
from typing import Protocol

from prefwidgets.numerics import Floats, Ints

SELECTED, LIKELY, FIRM = 0.5, 0.6, 0.87
"""The chances of mattering above which a feature may be split on, is put into words as a reason,
and can have firm splits."""


class Reference(Protocol):
    @property
    def chances(self) -> Floats:
        """That each feature matters: its posterior inclusion probability."""

    @property
    def directions(self) -> Sequence[int]:
        """Of each feature: +1 or −1 if one is assumed, or else 0."""

    @property
    def own_mean(self) -> Floats:
        """The utility of each option that the tree is given."""

    def averages(self, groups: Ints) -> tuple[Floats, Floats]:
        """The mean and covariance of each group's average utility, given each option's group."""
