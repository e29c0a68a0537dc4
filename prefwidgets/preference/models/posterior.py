"""What each strategy believes about utilities, in units of the noise: a lead d wins with Φ(d)."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.tree.fitted import Tree


class Rows(NamedTuple):
    """Options by their codes. An id is an option's number in the study, or negative if new."""

    codes: Floats
    ids: Ints

    @classmethod
    def untried(cls, codes: Floats) -> "Rows":
        return cls(codes, -1 - np.arange(len(codes)))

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

    @property
    def apart(self) -> Floats:
        """The variance of each option's lead over each of the others, which are the first few."""
        others = self.variance[: self.covariance.shape[1]]
        return self.variance[:, None] + others - 2 * self.covariance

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

    tree: Tree

    def mean(self, rows: Rows) -> Floats:
        return self.tree.mean[self.tree.route(rows.codes)] / np.sqrt(2 * self.tree.noise_ratio)

    def moments(self, rows: Rows, others: Rows) -> Moments:
        tree, leaves = self.tree, self.tree.route(rows.codes)
        covariance = tree.covariance[np.ix_(leaves, tree.route(others.codes))]
        noise = 2 * tree.noise_ratio
        return Moments(self.mean(rows), tree.variance[leaves] / noise, covariance / noise)
