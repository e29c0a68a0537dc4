"""What each strategy believes about utilities, all on the scale of the tree's leaves."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from prefwidgets.domain.features import encode
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.comparisons import Comparisons
from prefwidgets.preference.tree.model import PreferenceTree


class Rows(NamedTuple):
    """Options by their codes. An id is an option's number in the study, or negative if new."""

    codes: Floats
    ids: Ints

    def take(self, rows: Ints | slice) -> "Rows":
        return Rows(self.codes[rows], self.ids[rows])

    def chunks(self, size: int) -> list["Rows"]:
        """Scoring a long table a piece at a time keeps memory flat."""
        return [self.take(slice(i, i + size)) for i in range(0, max(len(self.ids), 1), size)]

    def followed_by(self, others: "Rows") -> "Rows":
        return Rows(np.vstack([self.codes, others.codes]), np.append(self.ids, others.ids))


class Moments(NamedTuple):
    mean: Floats
    variance: Floats
    covariance: Floats
    """With each of some other options."""


class Posterior(Protocol):
    def mean(self, rows: Rows) -> Floats: ...

    def moments(self, rows: Rows, others: Rows) -> Moments: ...


@dataclass(frozen=True)
class LeafPosterior:
    """The paper's: an option is worth what its leaf is."""

    tree: PreferenceTree

    def mean(self, rows: Rows) -> Floats:
        return self.tree.mean[self.tree.route(rows.codes)]

    def moments(self, rows: Rows, others: Rows) -> Moments:
        tree, leaves = self.tree, self.tree.route(rows.codes)
        covariance = tree.covariance[np.ix_(leaves, tree.route(others.codes))]
        return Moments(tree.mean[leaves], tree.variance[leaves], covariance)


class PairwisePosterior:
    """BoTorch's PairwiseGP. It has no likelihood for ties, and sees only the features."""

    def __init__(self, tree: PreferenceTree, comparisons: Comparisons, seed: int) -> None:
        from prefwidgets.preference.models.pairwise_gp import GaussianProcess

        self._features = tree.features
        self._scale = np.sqrt(tree.noise_ratio)  # its noise ratio is 1
        repeats = comparisons.counts.astype(int)
        winners, losers = (
            encode(tree.features, tree.codes[np.repeat(side, repeats)])
            for side in (comparisons.winners, comparisons.losers)
        )
        self.process = GaussianProcess(winners, losers, seed)

    def mean(self, rows: Rows) -> Floats:
        nothing = rows.take(slice(0))
        return np.concatenate([self.moments(chunk, nothing).mean for chunk in rows.chunks(500)])

    def moments(self, rows: Rows, others: Rows) -> Moments:
        count = len(rows.ids)
        unit = encode(self._features, rows.followed_by(others).codes)
        mean, covariance = self.process.moments(unit)
        covariance = covariance[:count] * self._scale**2
        return Moments(mean[:count] * self._scale, covariance.diagonal(), covariance[:, count:])
