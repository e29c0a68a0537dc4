"""What each strategy believes about utilities, in units of the noise: a lead d wins with Φ(d)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from prefwidgets.domain.features import Feature, encode
from prefwidgets.extras import needing
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.model import PreferenceTree


class Rows(NamedTuple):
    """Options by their codes. An id is an option's number in the study, or negative if new."""

    codes: Floats
    ids: Ints

    def take(self, rows: Ints | slice) -> "Rows":
        return Rows(self.codes[rows], self.ids[rows])

    def thinned(self, most: int) -> "Rows":
        return self.take(slice(None, None, (len(self.ids) - 1) // most + 1 or 1))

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

    def draws(self, count: int) -> Floats:
        """Draw by option, where the others are the same options. They are the same every time."""
        root = np.linalg.cholesky(self.covariance + 1e-6 * np.eye(len(self.mean)))
        return self.mean + np.random.default_rng(0).standard_normal((count, len(root))) @ root.T


class Posterior(Protocol):
    def mean(self, rows: Rows) -> Floats: ...

    def moments(self, rows: Rows, others: Rows) -> Moments: ...


@dataclass(frozen=True)
class LeafPosterior:
    """The paper's: an option is worth what its leaf is."""

    tree: PreferenceTree

    def mean(self, rows: Rows) -> Floats:
        return self.tree.mean[self.tree.route(rows.codes)] / self.tree.noise

    def moments(self, rows: Rows, others: Rows) -> Moments:
        tree, leaves = self.tree, self.tree.route(rows.codes)
        covariance = tree.covariance[np.ix_(leaves, tree.route(others.codes))]
        variance = tree.variance[leaves]
        return Moments(self.mean(rows), variance / tree.noise**2, covariance / tree.noise**2)


class PairwisePosterior:
    """BoTorch's PairwiseGP. It has no likelihood for ties, and sees only the features."""

    def __init__(
        self, features: Sequence[Feature], codes: Floats, comparisons: Comparisons, seed: int
    ) -> None:
        with needing("botorch", 'strategy="gp"'):
            from prefwidgets.preference.models.pairwise_gp import GaussianProcess

        self._features = features
        repeats = np.ceil(comparisons.counts).astype(int)
        winners, losers = (
            encode(features, codes[np.repeat(side, repeats)])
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
        covariance = covariance[:count] / 2  # in BoTorch, a lead d wins with Φ(d / √2)
        return Moments(mean[:count] / np.sqrt(2), covariance.diagonal(), covariance[:, count:])
