"""Answers as arrays, which is how every model sees them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from prefwidgets.numerics import Bools, Floats, Ints


@dataclass(frozen=True)
class Comparisons:
    """Option `winners[i]` beat `losers[i]`, or tied with it, `counts[i]` times."""

    winners: Ints
    losers: Ints
    tied: Bools
    counts: Floats

    @classmethod
    def tally(
        cls,
        winners: ArrayLike,
        losers: ArrayLike,
        tied: ArrayLike = False,
        weights: Floats | None = None,
    ) -> Self:
        """Count repeats, in a fixed order, so that nothing depends on the order of the answers."""
        a, b = np.asarray(winners, dtype=np.intp), np.asarray(losers, dtype=np.intp)
        tie = np.broadcast_to(np.asarray(tied, dtype=bool), a.shape)
        a, b = np.where(tie, np.minimum(a, b), a), np.where(tie, np.maximum(a, b), b)
        packed, index = np.unique(a << 32 | b << 1 | tie, return_inverse=True)
        counts = np.bincount(index, weights)
        return cls(packed >> 32, (packed & 0xFFFFFFFF) >> 1, packed & 1 == 1, counts.astype(float))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.winners[rows], self.losers[rows], self.tied[rows], self.counts[rows])

    @property
    def decisive(self) -> Self:
        return self[~self.tied]

    def wins(self, options: int) -> Floats:
        return np.bincount(self.winners, self.counts * ~self.tied, options).astype(float)

    def losses(self, options: int) -> Floats:
        return np.bincount(self.losers, self.counts * ~self.tied, options).astype(float)

    def net_wins(self, options: int) -> Floats:
        return self.wins(options) - self.losses(options)

    def between(self, groups: Ints) -> Self:
        """The same comparisons, of each option's group."""
        return type(self)(groups[self.winners], groups[self.losers], self.tied, self.counts)

    def compact(self) -> tuple[Ints, Self]:
        """The options that were compared, and the comparisons numbered among those alone."""
        options, index = np.unique(np.append(self.winners, self.losers), return_inverse=True)
        return options, type(self)(index[: len(self)], index[len(self) :], self.tied, self.counts)

    def gather(self, weights: Floats, options: int) -> Floats:
        """Aᵀw, where row i of A is +1 at the winner and −1 at the loser."""
        won = np.bincount(self.winners, weights, options).astype(float)
        return won - np.bincount(self.losers, weights, options)

    def laplacian(self, weights: Floats, options: int) -> Floats:
        """Aᵀ diag(w) A."""
        links = np.bincount(self.winners * options + self.losers, weights, options**2)
        links = links.reshape(options, options) + links.reshape(options, options).T
        return np.diag(links.sum(1)) - links

    def lead_covariance(self, covariance: Floats) -> Floats:
        """A K Aᵀ: the covariance of each winner's lead, given that of the options."""
        rows = covariance[self.winners] - covariance[self.losers]
        return rows.take(self.winners, 1) - rows.take(self.losers, 1)

    def lead_variances(self, covariance: Floats) -> Floats:
        """The diagonal of A K Aᵀ."""
        own = covariance.diagonal()
        return own[self.winners] + own[self.losers] - 2 * covariance[self.winners, self.losers]
