"""Fitting one output: its scale, and kernels drawn from what the results leave open."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.linalg import hadamard, lapack
from scipy.optimize import minimize
from scipy.special import log_ndtr, ndtri, softmax

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.gp import GaussianProcess, covariances, factor, whitener
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import FARTHEST, Kernel, KernelFamily, campaigns_of
from prefwidgets.ranges.model.scales import LINEAR, MOST_WARP, Scale, evening_warp, spaced, warp

FEWEST_TO_JUDGE = 8
"""With fewer exact readings than this, the scale is linear and none is called an outlier."""
DRAWS, MOST_ROWS_AVERAGED = 4, 100
"""So many kernels are averaged. With more results, the most probable one stands for them all."""
MOST_ROWS_SCALED = 150
"""Choosing a scale takes three fits, so it is done on at most this many readings."""
_SLIGHT_WARP = 0.5
_STEP = 1e-5


@dataclass(frozen=True, eq=False)
class Readings:
    """One output's results, at points `x`."""

    x: Floats
    y: Floats
    noise: Floats
    """Any variance that each is known to carry, in the units of `y`."""
    side: Ints
    """−1 or 1 where the truth lies below or above `y`, and 0 where it is exact."""
    confirmed: Bools
    """Which are never outliers."""

    @classmethod
    def exact(cls, x: Floats, y: Floats, noise: Floats) -> Self:
        return cls(x, y, noise, np.zeros(len(y), dtype=np.intp), np.zeros(len(y), dtype=bool))

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return replace(self, **{name: array[rows] for name, array in vars(self).items()})


@dataclass(frozen=True, eq=False)
class Fit:
    """The process for (scale.to_latent(y) − centre) / unit has these kernels."""

    kernel: Kernel
    scale: Scale
    centre: float
    unit: float

    @classmethod
    def of(cls, kernel: Kernel, scale: Scale, y: Floats) -> Self:
        latent = scale.to_latent(y)
        return cls(kernel, scale, latent.mean(), latent.std() if np.ptp(latent) else 1.0)

    def standardised(self, y: Floats) -> Floats:
        return (self.scale.to_latent(y) - self.centre) / self.unit

    def process(self, readings: Readings) -> GaussianProcess:
        y, noise = self.standardised(readings.y), readings.noise / self.unit**2
        return GaussianProcess.censored(self.kernel, readings.x, y, noise, readings.side)

    def log_predictive_density(self, readings: Readings) -> float:
        """Of each reading given the others, summed, in the user's units."""
        mean, variance = self.process(readings).leave_one_out()
        scores = (self.standardised(readings.y) - mean) / np.sqrt(variance)
        density = -(scores**2 + np.log(2 * np.pi * variance)) / 2
        density += self.scale.log_slope(_drawn_in(readings.y)) - np.log(self.unit)
        return np.where(readings.side, log_ndtr(-readings.side * scores), density).sum()


def fit_kernel(inputs: Inputs, readings: Readings) -> Fit:
    """On a linear scale. The search starts afresh, so only the data decide it."""
    posterior = Posterior(KernelFamily(inputs, readings.x), readings, LINEAR)
    return posterior.averaged(posterior.mode())


def fit_scale(inputs: Inputs, readings: Readings) -> Fit:
    """The same, on whichever predicts the readings best: a warped scale or their normal scores."""
    y = readings.y
    if len(np.unique(y[readings.side == 0])) < FEWEST_TO_JUDGE:
        return fit_kernel(inputs, readings)
    few = readings[np.sort(y.argsort(kind="stable")[spaced(len(y), MOST_ROWS_SCALED)])]
    family = KernelFamily(inputs, few.x)
    start = evening_warp((y - y.min()) / np.ptp(y)) / 2 / priors.OUTPUT_WARP_SD
    free = Posterior(family, few, None).maximum(np.r_[family.start, np.arcsinh(start)])
    amount = _output_warp(free[-1])
    warped = LINEAR if abs(amount) < _SLIGHT_WARP else Scale.warped(amount, y.min(), y.max())
    found = []
    for scale in (warped, Scale.ranked(y, readings.side)):
        posterior = Posterior(family, few, scale)
        done = scale.name not in ("linear", "by rank") and not few.side.any()
        z = free[:-1] if done else posterior.maximum(free[:-1])
        score = Fit.of(family.at(z), scale, few.y).log_predictive_density(few)
        found.append((score, scale, posterior, z))
    _, scale, posterior, z = max(found, key=lambda each: each[0])
    if len(y) > MOST_ROWS_SCALED:
        posterior = Posterior(KernelFamily(inputs, readings.x), readings, scale)
        z = posterior.maximum(z)
    return posterior.averaged(z)


class Posterior:
    """Of the hyperparameters z. With no `scale` given, z has one more entry, for its warp."""

    def __init__(self, family: KernelFamily, readings: Readings, scale: Scale | None) -> None:
        self._family, self._readings, self._scale = family, readings, scale
        y = readings.y if scale is None else scale.to_latent(readings.y)
        self._unit = (y - y.min()) / (np.ptp(y) or 1)
        self._sloped = _drawn_in(self._unit)[readings.side == 0]
        self._offset, self._noise = np.zeros((2, len(y)))

    def mode(self) -> Floats:
        z, readings = self._family.start, self._readings
        if not np.ptp(readings.y) and not np.ptp(readings.side):
            return 0 * z  # equal readings would be taken to show that there is nothing to learn
        for _ in range(2 if readings.side.any() else 1):  # their stand-ins depend on the kernel
            z = self.maximum(z)
        return z

    def maximum(self, start: Floats) -> Floats:
        """Censored readings' stand-ins are held still, which leaves the gradient right."""
        readings, y = self._readings, self._latent(start)[0]
        kernel = self._family.at(start[: self._family.size])
        noise = readings.noise / (readings.y.var() or 1)
        process = GaussianProcess.censored(kernel, readings.x, y, noise, readings.side)
        self._offset, self._noise = process.y - y, process.extra_noise
        options: Any = {"maxfun": 40, "ftol": 0.04 / len(y)}  # the cost grows with the readings
        # With every entry bounded, L-BFGS-B would take its first step as far as the bounds.
        bounds = [(None, None), *[(-FARTHEST, FARTHEST)] * (len(start) - 1)]
        return minimize(
            self.cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x

    def cost(self, z: Floats) -> tuple[float, Floats]:
        """Minus its logarithm, and the gradient of that, by ∂/∂θ = ½ tr((K⁻¹ − ααᵀ) ∂K/∂θ)."""
        covariance, by_kernel = self._family.covariance(z[: self._family.size])
        lower, (y, log_slope) = factor(covariance, self._noise), self._latent(z)
        alpha = lapack.dpotrs(lower, y + self._offset, lower=True)[0]
        gradient = by_kernel(lapack.dpotri(lower, lower=True)[0].T - np.outer(alpha, alpha))
        if self._scale is None:
            moved, moved_slope = self._latent(z + _STEP)
            gradient = np.append(gradient, (alpha @ (moved - y) - moved_slope + log_slope) / _STEP)
        misfit = np.log(lower.diagonal()).sum() + (y + self._offset) @ alpha / 2
        return misfit - log_slope + z @ z / 2, gradient + z

    def averaged(self, mode: Floats) -> Fit:
        """The fit whose kernels are spread as this posterior is, by Laplace's approximation."""
        x, campaigns = self._readings.x, campaigns_of(self._readings.x)
        few = (campaigns == 0).sum() <= MOST_ROWS_AVERAGED
        draws = np.tile(mode, (DRAWS if few else 1, 1))
        if len(draws) > 1:
            curvatures, axes = np.linalg.eigh(self._information(mode))
            # Each hyperparameter is one sd up in half of the draws, and one sd down in the others.
            signs = np.resize(hadamard(DRAWS)[1:], (len(axes), DRAWS))
            signs = signs * np.random.default_rng(0).choice([-1, 1], (len(axes), 1))
            draws[:, : len(axes)] += signs.T @ (axes / np.sqrt(curvatures)) @ axes.T
        kernel = self._family.at(draws)
        if campaigns.any():
            y = self._latent(mode)[0] + self._offset
            related = _relatedness(self._family.at(mode), x, y, self._noise, len(draws))
            kernel = replace(kernel, relatedness=related)
        return Fit.of(kernel, self._scale or LINEAR, self._readings.y)

    def _information(self, z: Floats) -> Floats:
        """The prior's and Fisher's: I + ½ tr(K⁻¹ ∂K/∂zᵢ K⁻¹ ∂K/∂zⱼ)."""
        steps = _STEP * np.eye(self._family.averaged + 1, len(z), -1)
        kernel = self._family.at(z.clip(_STEP - FARTHEST, FARTHEST - _STEP) + steps)
        rows = spaced(len(self._noise), 2 * MOST_ROWS_AVERAGED)
        matrices = covariances(kernel, self._readings.x[rows])
        inverse = whitener(matrices[0], self._noise[rows])
        slopes = (inverse @ (matrices[1:] - matrices[0]) @ inverse.T).reshape(len(steps) - 1, -1)
        return np.eye(len(slopes)) + slopes @ slopes.T / (2 * _STEP**2)

    def _latent(self, z: Floats) -> tuple[Floats, float]:
        """The readings, standardised, and the log Jacobian of any warp in that."""
        amount = 0 if self._scale else _output_warp(z[-1])
        latent = warp(self._unit, amount) if amount else self._unit
        latent = latent - latent.mean()
        sd = np.sqrt(latent @ latent / len(latent)) or 1.0
        rate = np.expm1(amount)
        slopes = np.log((rate / amount if amount else 1) / sd / (1 + rate * self._sloped))
        return latent / sd, slopes.sum()


def _relatedness(kernel: Kernel, x: Floats, y: Floats, noise: Floats, count: int) -> Floats:
    """Evenly spaced quantiles of the posterior of each campaign's correlation with this one.

    It may have a mode of either sign, so it is worked out on a grid of the prior's quantiles.
    """
    centre, sd = priors.RELATEDNESS
    grid, campaigns = np.tanh(centre + sd * ndtri(np.arange(0.5, 32) / 32)), campaigns_of(x)
    found = np.ones((count, campaigns.max() + 1))
    ours = campaigns == 0
    for other in np.unique(campaigns[~ours]):
        rows, costs = ours | (campaigns == other), []
        ends = [replace(kernel, relatedness=np.r_[1.0, np.full(other, r)][None]) for r in (0, 1)]
        apart, together = (covariances(each, x[rows])[0] for each in ends)
        for correlation in grid:
            lower = factor(apart + correlation * (together - apart), noise[rows])
            whitened = lapack.dtrtrs(lower, y[rows], lower=True)[0]
            costs.append(np.log(lower.diagonal()).sum() + whitened @ whitened / 2)
        below = softmax(-np.array(costs)).cumsum()
        found[:, other] = grid[np.searchsorted(below, np.arange(0.5, count) / count + 1e-6)]
    return found


def _drawn_in(y: Floats) -> Floats:
    """With each extreme moved halfway to its neighbour, for taking a scale's slope there.

    A logarithm that starts at the extreme itself is infinitely steep, and would win every fit.
    """
    distinct = np.unique(y)
    return y.clip(distinct[:2].mean(), distinct[-2:].mean())


def _output_warp(z: float) -> float:
    """Its prior has long tails, since an output may span many decades."""
    return float(np.clip(priors.OUTPUT_WARP_SD * np.sinh(z), -MOST_WARP, MOST_WARP))
