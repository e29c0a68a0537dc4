"""An exact Gaussian process for one standardised output, on the unit cube.

The algebra is written out (Rasmussen and Williams, chapters 2, 3 and 5) because a campaign
repeats it thousands of times on small data. `study.model` gives the same process in BoTorch.
"""

from typing import Self

import numpy as np
from scipy.linalg import blas, cholesky, lapack, solve
from scipy.special import erfcx

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.diversity import chunks
from prefwidgets.ranges.model.kernel import Kernel

_SWEEPS, _DAMPING = 12, 0.7


class GaussianProcess:
    """The posterior, given a kernel and results. `extra_noise` is each result's own variance."""

    def __init__(self, kernel: Kernel, x: Floats, y: Floats, extra_noise: Floats) -> None:
        self.kernel, self.x, self.y, self.extra_noise = kernel, x, y, extra_noise
        self._whitener = _whitener(_covariance(kernel, x), extra_noise)
        self._whitened = self._whitener @ y

    @classmethod
    def censored(cls, kernel: Kernel, x: Floats, y: Floats, noise: Floats, side: Ints) -> Self:
        """Where `side` is −1 or 1, the result is only known to lie below or above its `y`.

        Expectation propagation replaces each such result by a Gaussian one that says the same.
        """
        rows = np.flatnonzero(side)
        if not len(rows):
            return cls(kernel, x, y, noise)
        covariance, limit, sign = _covariance(kernel, x), y[rows], side[rows]
        y, noise, before = y.copy(), noise.copy(), np.full(len(rows), np.inf)
        precision, shift = np.ones(len(rows)), limit + sign / 2
        for _ in range(_SWEEPS):
            y[rows], noise[rows] = shift / precision, 1 / precision
            whitener = _whitener(covariance, noise)
            mean, variance = _leave_one_out(whitener, y)
            mean, variance = mean[rows], np.maximum(variance - noise, kernel.noise)[rows]
            sd = np.sqrt(variance)
            if np.abs((mean - before) / sd).max() < 0.05:
                break
            inside, before = np.clip(sign * (mean - limit) / sd, -30, 4), mean
            pull = np.sqrt(2 / np.pi) / erfcx(-inside / np.sqrt(2))  # φ / Φ
            shrink = pull * (pull + inside)
            site = shrink / (1 - shrink) / variance
            precision += _DAMPING * (site - precision)
            shift += _DAMPING * (site * (mean + sign * sd * pull / shrink) - shift)
        return cls(kernel, x, y, noise)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of a new measurement at each point."""
        mean, explained = np.empty((2, len(points)))
        for rows in chunks(len(points), len(self.x)):
            whitened = self._whiten(points[rows])
            mean[rows] = self._whitened @ whitened
            explained[rows] = np.einsum("ij,ij->j", whitened, whitened)
        return mean, np.maximum(self.kernel.prior_variance - explained, 0) + self.kernel.noise

    def covariance(self, points: Floats) -> Floats:
        """Between new measurements at these points."""
        whitened = self._whiten(points)
        return _covariance(self.kernel, points) - whitened.T @ whitened

    def held_out(self, groups: Ints | None = None) -> tuple[Floats, Floats]:
        """Each result's mean and variance, as predicted without its group, or without itself."""
        mean, variance = _leave_one_out(self._whitener, self.y)
        if groups is not None:
            labels, counts = np.unique(groups, return_counts=True)
            for rows in (groups == label for label in labels[counts > 1]):
                block = self._whitener[:, rows]
                covariance = np.linalg.inv(block.T @ block)
                mean[rows] = self.y[rows] - covariance @ (self._whitened @ block)
                variance[rows] = covariance.diagonal()
        return mean, np.maximum(variance - self.extra_noise, self.kernel.noise)

    def slopes(self, covariates: Floats) -> Floats:
        """The most probable b in y = covariates · b + this process, where b ~ N(0, I) a priori."""
        whitened = self._whitener @ covariates
        gram = whitened.T @ whitened + np.eye(covariates.shape[1])
        return solve(gram, whitened.T @ self._whitened)

    def precision(self) -> Floats:
        """The inverse of the results' covariance."""
        return self._whitener.T @ self._whitener

    def _whiten(self, points: Floats) -> Floats:
        cross = self.kernel(points, self.x).T
        return blas.dtrmm(1.0, self._whitener, cross, lower=True, overwrite_b=True)


def factor(covariance: Floats, noise: Floats) -> Floats:
    """The lower Cholesky factor, with `noise` added to the diagonal."""
    return cholesky(covariance + np.diag(noise), lower=True, overwrite_a=True, check_finite=False)


def _covariance(kernel: Kernel, x: Floats) -> Floats:
    covariance = kernel(x, x)
    np.fill_diagonal(covariance, kernel.prior_variance + kernel.noise)
    return covariance


def _whitener(covariance: Floats, noise: Floats) -> Floats:
    return lapack.dtrtri(factor(covariance, noise), lower=True)[0]


def _leave_one_out(whitener: Floats, y: Floats) -> tuple[Floats, Floats]:
    variance = 1 / np.einsum("ij,ij->j", whitener, whitener)
    return y - (whitener @ y) @ whitener * variance, variance
