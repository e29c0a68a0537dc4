"""An exact Gaussian process for one standardised output, on the unit cube.

The algebra is written out (Rasmussen and Williams, chapters 2 and 5) because a campaign repeats
it thousands of times on small data. `study.model` gives the same process as a BoTorch model.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import blas, cholesky, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist, squareform

from prefwidgets.numerics import Floats
from prefwidgets.ranges.diversity import chunks, distances, typical_distance
from prefwidgets.ranges.model.priors import (
    ADDITIVE_UP_TO,
    LEAST_NOISE,
    LOG_SDS,
    MEAN_VARIANCE,
    MEDIANS,
    column_sd,
)

_ROOT5 = np.sqrt(5)


@dataclass(frozen=True, eq=False)
class Kernel:
    """signal · Matérn 5/2 with a lengthscale per column + additive · m + pairwise · m².

    m is the mean of a 1-D Matérn per column: the main effects. m² multiplies them two by two, and
    so holds the interaction of every pair of columns.
    """

    lengthscales: Floats
    signal: float
    noise: float
    additive: float
    additive_lengthscale: float
    pairwise: float

    @classmethod
    def at(cls, z: Floats, x: Floats) -> Self:
        """The kernel that is `z` standard deviations from the prior's centre, for these inputs."""
        logs = z[:7] * LOG_SDS
        own = logs[0] + logs[1] * _column_ranks(x) + column_sd(x.shape[1]) * z[7:]
        signal, noise, additive, width, pairwise = MEDIANS[2:] * np.exp(logs[2:])
        few_columns = 1 < x.shape[1] <= ADDITIVE_UP_TO
        return cls(
            lengthscales=max(typical_distance(x), 0.2) * MEDIANS[0] * np.exp(own),
            signal=signal,
            noise=noise + LEAST_NOISE,
            additive=additive * few_columns,
            additive_lengthscale=width,
            pairwise=pairwise * few_columns,
        )

    @property
    def prior_variance(self) -> float:
        return self.signal + self.additive + self.pairwise + MEAN_VARIANCE

    def __call__(self, a: Floats, b: Floats) -> Floats:
        rates = _ROOT5 / self.lengthscales
        # The quick distances are too rough to keep near-duplicates' matrix positive definite.
        measure = cdist if a is b else distances
        covariance = _matern(measure((a - 0.5) * rates, (b - 0.5) * rates))
        covariance *= self.signal
        if self.additive:
            rate, total = _ROOT5 / self.additive_lengthscale, np.zeros_like(covariance)
            for left, right in zip(a.T * rate, b.T * rate, strict=True):
                total += _matern(np.abs(left[:, None] - right))
            total /= a.shape[1]
            covariance += (self.additive + self.pairwise * total) * total
        return covariance + MEAN_VARIANCE


def fit_kernel(x: Floats, y: Floats, extra_noise: Floats) -> Kernel:
    """The most probable kernel. The search starts at the prior, so only the data decide it."""
    z = np.zeros(len(LOG_SDS) + x.shape[1])
    if np.ptp(y) > 0:  # equal values would be read as proof that there is nothing to learn
        z = minimize(
            negative_log_posterior,
            z,
            args=(x, y, extra_noise),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-6, 6)] * len(z),
            options={"maxfun": 40, "ftol": 1e-4},
        ).x
    return Kernel.at(z, x)


def negative_log_posterior(
    z: Floats, x: Floats, y: Floats, extra_noise: Floats
) -> tuple[float, Floats]:
    """Its value and its gradient in `z`, by ∂/∂θ = ½ tr((K⁻¹ − ααᵀ) ∂K/∂θ).

    Symmetric matrices are held as SciPy's `pdist` holds them: one triangle, without the diagonal.
    """
    kernel = Kernel.at(z, x)
    scaled = (x - 0.5) * _ROOT5 / kernel.lengthscales
    joint, slope = _matern_and_slope(pdist(scaled))
    main, main_slope = np.zeros((2, len(joint)))
    for column in x.T * _ROOT5 / kernel.additive_lengthscale if kernel.additive else ():
        gap = pdist(column[:, None], "cityblock")
        value, falling = _matern_and_slope(gap)
        main += value
        main_slope += falling * gap * gap
    main /= x.shape[1]
    effects = (kernel.additive + kernel.pairwise * main) * main
    covariance = squareform(kernel.signal * joint + effects + MEAN_VARIANCE)
    factor = _factor(covariance, kernel.prior_variance + kernel.noise + extra_noise)
    alpha = lapack.dpotrs(factor, y, lower=True)[0]
    misfit = lapack.dpotri(factor, lower=True)[0].T - np.outer(alpha, alpha)
    weights, diagonal = squareform(misfit, checks=False), misfit.trace() / 2

    pull = squareform(weights * kernel.signal * slope)
    by_lengthscale = pull.sum(1) @ scaled**2 - (pull @ scaled * scaled).sum(0)
    by_shared = [
        by_lengthscale.sum(),
        by_lengthscale @ _column_ranks(x),
        kernel.signal * (weights @ joint + diagonal),
        (kernel.noise - LEAST_NOISE) * diagonal,
        kernel.additive * (weights @ main + diagonal),
        weights @ ((kernel.additive + 2 * kernel.pairwise * main) * main_slope) / x.shape[1],
        kernel.pairwise * (weights @ main**2 + diagonal),
    ]
    cost = np.log(factor.diagonal()).sum() + y @ alpha / 2 + z @ z / 2
    return cost, np.concatenate([by_shared * LOG_SDS, by_lengthscale * column_sd(x.shape[1])]) + z


class GaussianProcess:
    """The posterior, given a kernel and results. `extra_noise` is each result's own variance."""

    def __init__(self, kernel: Kernel, x: Floats, y: Floats, extra_noise: Floats) -> None:
        self.kernel, self.x, self.y, self.extra_noise = kernel, x, y, extra_noise
        factor = _factor(kernel(x, x), kernel.noise + extra_noise)
        self._whitener = lapack.dtrtri(factor, lower=True)[0]
        self._whitened = self._whitener @ y

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of a new measurement at each point."""
        mean, explained = np.empty((2, len(points)))
        for rows in chunks(len(points), len(self.x)):
            cross = self.kernel(points[rows], self.x).T
            whitened = blas.dtrmm(1.0, self._whitener, cross, lower=True, overwrite_b=True)
            mean[rows] = self._whitened @ whitened
            explained[rows] = np.einsum("ij,ij->j", whitened, whitened)
        return mean, np.maximum(self.kernel.prior_variance - explained, 0) + self.kernel.noise

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """The same for each result, as the others predict it."""
        precision = (self._whitener**2).sum(0)
        mean = self.y - self._whitened @ self._whitener / precision
        return mean, np.maximum(1 / precision - self.extra_noise, self.kernel.noise)

    def slopes(self, covariates: Floats) -> Floats:
        """The most probable b in y = covariates · b + this process, where b ~ N(0, I) a priori."""
        whitened = self._whitener @ covariates
        gram = whitened.T @ whitened + np.eye(covariates.shape[1])
        return np.linalg.solve(gram, whitened.T @ self._whitened)


def _factor(covariance: Floats, noise: Floats) -> Floats:
    covariance[np.diag_indices_from(covariance)] += noise
    return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)


def _matern(r: Floats) -> Floats:
    """Matérn 5/2, of a distance in lengthscales times √5. To save time, it overwrites `r`."""
    value = r * (1 / 3)
    value += 1
    value *= r
    value += 1
    value *= np.exp(np.negative(r, out=r), out=r)
    return value


def _matern_and_slope(r: Floats) -> tuple[Floats, Floats]:
    """Matérn(r), and −Matérn′(r) / r."""
    third = np.exp(-r) * (1 / 3)
    slope = (r + 1) * third
    return 3 * slope + r * r * third, slope


def _column_ranks(x: Floats) -> Floats:
    """Lets the data say that early columns matter more, as principal components do."""
    ranks = np.log(np.arange(1, x.shape[1] + 1))
    return ranks - ranks.mean()
