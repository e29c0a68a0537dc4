"""An exact Gaussian process for one standardised output, averaged over a few kernels.

The average has the mean and the covariance of their mixture, so it is wide where they disagree.
No kernel is quite true of real data, so the mixture holds a null model too.
The algebra is written out (Rasmussen and Williams, chapters 2, 3 and 5) because a campaign
repeats it thousands of times on small data.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg import blas, cholesky, lapack, solve
from scipy.special import erfcx

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.diversity import chunks
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.kernel import Kernel

_SWEEPS, _DAMPING = 12, 0.7
_JITTER = 1 + 1e-9  # distances by a matrix product are rough between near-duplicates


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """The posterior, given kernels and results. `extra_noise` is each result's own variance."""

    kernel: Kernel
    x: Floats
    y: Floats
    extra_noise: Floats
    surprises: list[tuple[Floats, float]] = field(default_factory=list)
    """Points whose one reading is an outlier, and by how much it was missed. It is as likely real
    as a slip, which at that point alone adds half of the miss to the mean and to the sd."""

    @classmethod
    def censored(cls, kernel: Kernel, x: Floats, y: Floats, noise: Floats, side: Ints) -> Self:
        """Where `side` is −1 or 1, the result is only known to lie below or above its `y`.

        Expectation propagation replaces each such result by a Gaussian one that says the same.
        """
        rows = np.flatnonzero(side)
        if not len(rows):
            return cls(kernel, x, y, noise)
        covariance, limit, sign = covariances(kernel, x).mean(0), y[rows], side[rows]
        y, noise, before = y.copy(), noise.copy(), np.full(len(rows), np.inf)
        precision, shift = np.ones(len(rows)), limit + sign / 2
        for _ in range(_SWEEPS):
            y[rows], noise[rows] = shift / precision, 1 / precision
            mean, variance = _leave_one_out(whitener(covariance, noise), y)
            mean, variance = mean[rows], np.maximum(variance - noise, kernel.noise.mean())[rows]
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

    @cached_property
    def _whiteners(self) -> list[Floats]:
        return [whitener(each, self.extra_noise) for each in covariances(self.kernel, self.x)]

    @cached_property
    def _whitened(self) -> Floats:
        return np.array([each @ self.y for each in self._whiteners])

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of a new measurement at each point."""
        kernel = self.kernel
        means, explained = np.empty((2, len(kernel), len(points)))
        for rows in chunks(len(points), len(self.x) * len(kernel) // 2):
            for k, cross in enumerate(kernel(points[rows], self.x)):
                whitened = blas.dtrmm(1, self._whiteners[k], cross.T, lower=1, overwrite_b=1)
                means[k, rows] = self._whitened[k] @ whitened
                explained[k, rows] = np.einsum("ij,ij->j", whitened, whitened)
        variances = (kernel.prior_variance[:, None] - explained).clip(0)
        mean, variance = self._measured(*_mixture(means, variances))
        for half in self._half_misses(points):
            mean, variance = mean + half, variance + half**2
        return mean, variance

    def joint(self, points: Any, xp: Any = np) -> tuple[Any, Any]:
        """The mean and covariance at these points, without noise. `xp` may be torch."""
        whiteners, whitened = xp.asarray(np.array(self._whiteners)), xp.asarray(self._whitened)
        cross = self.kernel(points, xp.asarray(self.x), xp) @ whiteners.mT
        means = (cross @ whitened[..., None])[..., 0]
        prior, itself = self.kernel(points, points, xp).mean(-3), xp.eye(points.shape[-2]) > 0
        prior = xp.where(itself, self.kernel.prior_variance.mean(), prior)  # even of a new level
        mean, explained = means.mean(-2), (cross @ cross.mT).mean(-3)
        gaps = means - mean[..., None, :]
        covariance = prior - explained + gaps.mT @ gaps / len(self.kernel)
        mean, stretch = self._with_null(mean, xp.einsum("...ii->...i", covariance))
        covariance = covariance * xp.sqrt(stretch[..., None] * stretch[..., None, :])
        for half in self._half_misses(points, xp):
            mean, covariance = mean + half, covariance + half[..., None] * half[..., None, :]
        return mean, covariance

    def covariance(self, points: Floats) -> Floats:
        """Between new measurements at these points."""
        return self.joint(points)[1] + self.kernel.noise.mean() * np.eye(len(points))

    def held_out(self) -> tuple[Floats, Floats]:
        """`predict`, for each result without itself."""
        mean, variance = self.leave_one_out()
        return self._measured(mean, variance - self.kernel.noise.mean())

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """The same by the kernels alone."""
        means, variances = np.stack([_leave_one_out(each, self.y) for each in self._whiteners], 1)
        return _mixture(means, np.maximum(variances - self.extra_noise, self.kernel.noise[:, None]))

    def precision(self) -> Floats:
        """The inverse of the results' covariance, as the mean over the kernels."""
        return np.mean([each.T @ each for each in self._whiteners], axis=0)

    def slopes(self, covariates: Floats) -> Floats:
        """The most probable b in y = covariates · b + this process, where b ~ N(0, I) a priori."""
        weighted = covariates.T @ self.precision()
        return solve(weighted @ covariates + np.eye(covariates.shape[1]), weighted @ self.y)

    def _measured(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        mean, stretch = self._with_null(mean, variance)
        return mean, variance * stretch + self.kernel.noise.mean()

    def _with_null(self, mean: Any, variance: Any) -> tuple[Any, Any]:
        """The mean of the mixture with N(0, 1), and its variance as a multiple of this one."""
        rate = self._null_weight * variance / (variance**2 + priors.UNSURE**2)
        kept = 1 - rate * variance
        return kept * mean, kept + rate * (1 + kept * mean**2)

    @cached_property
    def _null_weight(self) -> float:
        """At most the share of the exact results' variance that the kernels fail to predict."""
        misses = (self.y - self.leave_one_out()[0])[self.extra_noise == 0]
        return min(misses @ misses / max(len(misses), 1), priors.NULL_WEIGHT)

    def _half_misses(self, points: Any, xp: Any = np) -> list[Any]:
        return [
            (abs(points - xp.asarray(x)) < 1e-9).all(-1) * xp.asarray(miss / 2)
            for x, miss in self.surprises
        ]


def factor(covariance: Floats, noise: Floats) -> Floats:
    """The lower Cholesky factor, with `noise` added to the diagonal."""
    return cholesky(covariance + np.diag(noise), lower=True, overwrite_a=True, check_finite=False)


def whitener(covariance: Floats, noise: Floats) -> Floats:
    """The inverse of that factor."""
    return lapack.dtrtri(factor(covariance, noise), lower=True)[0]


def covariances(kernel: Kernel, x: Floats) -> Floats:
    """Of the results, for each kernel, noise included."""
    matrices = np.empty((len(kernel), len(x), len(x)))
    for rows in chunks(len(x), len(x)):
        matrices[:, rows] = kernel(x[rows], x)
    diagonal = np.arange(len(x))
    matrices[:, diagonal, diagonal] = (kernel.prior_variance * _JITTER + kernel.noise)[:, None]
    return matrices


def _mixture(means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    return means.mean(0), variances.mean(0) + means.var(0)


def _leave_one_out(whitener: Floats, y: Floats) -> tuple[Floats, Floats]:
    variance = 1 / np.einsum("ij,ij->j", whitener, whitener)
    return y - (whitener @ y) @ whitener * variance, variance
