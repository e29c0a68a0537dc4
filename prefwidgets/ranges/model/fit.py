"""Fitting one output: its kernel and its scale together, with slips in the readings set aside."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.curves import spread
from prefwidgets.ranges.model.gp import GaussianProcess, factor
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import FARTHEST, Kernel, KernelFamily
from prefwidgets.ranges.model.scales import LINEAR, MOST_BEND, Scale, evening_bend

FEWEST_TO_JUDGE = 8
"""With fewer exact readings than this, the scale is linear and none is called an outlier."""
_STEP = 1e-5


@dataclass(frozen=True, eq=False)
class Readings:
    """One output's results, at points `x` of the unit cube."""

    x: Floats
    y: Floats
    noise: Floats
    """Any variance that each is known to carry, in the units of `y`."""
    side: Ints
    """−1 or 1 where the truth lies below or above `y`, and 0 where it is exact."""
    confirmed: Bools
    """Which the user has said are right."""

    @classmethod
    def exact(cls, x: Floats, y: Floats, noise: Floats) -> Self:
        return cls(x, y, noise, np.zeros(len(y), dtype=np.intp), np.zeros(len(y), dtype=bool))

    @property
    def doubtable(self) -> Bools:
        """Which could be called outliers."""
        exact = self.side == 0
        return exact & ~self.confirmed & (exact.sum() >= FEWEST_TO_JUDGE)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return replace(self, **{name: array[rows] for name, array in vars(self).items()})


@dataclass(frozen=True, eq=False)
class Fit:
    """The process for (scale.to_latent(y) − centre) / unit has this kernel."""

    kernel: Kernel
    scale: Scale
    centre: float
    unit: float

    def process(self, readings: Readings) -> GaussianProcess:
        y = (self.scale.to_latent(readings.y) - self.centre) / self.unit
        noise = readings.noise / self.unit**2
        return GaussianProcess.censored(self.kernel, readings.x, y, noise, readings.side)

    def cautious(self, count: int) -> Self:
        """With wider variances, since settings tuned to `count` readings flatter those."""
        widening = 1 + priors.CAUTION / max(count, FEWEST_TO_JUDGE)  # fewer hardly move the prior
        return replace(self, kernel=self.kernel.widened(widening))

    def without_outliers(self, readings: Readings) -> tuple[GaussianProcess, Bools]:
        """The process for the readings that can be believed, and which those are.

        The worst miss goes first, since it makes its neighbours look wrong too. Outliers must stand
        clear of the next worst, or else they are merely the long tail of a rough output.
        """
        process, doubtable = self.process(readings), readings.doubtable
        mean, variance = process.held_out()
        kept = np.ones(len(doubtable), dtype=bool)
        if not (doubtable & ((process.y - mean) ** 2 > priors.OUTLIER_SDS**2 * variance)).any():
            return process, kept
        precision, last_sds = process.precision(), 0.0
        worst: list[int] = []
        for _ in range(_most_outliers(doubtable) + 1):
            variance = 1 / np.maximum(precision.diagonal(), 1e-12)
            miss = np.abs(precision @ process.y) * variance
            sds = doubtable * miss / np.sqrt(variance)
            row = int(sds.argmax())
            kept[worst] &= last_sds < priors.OUTLIER_GAP * sds[row]
            if sds[row] < priors.OUTLIER_SDS or miss[row] < 1:  # 1 is the output's own sd
                break
            worst, last_sds, doubtable[row] = [*worst, row], sds[row], False
            precision -= np.outer(precision[row], precision[row] * variance[row])
        return process if kept.all() else self.process(readings[kept]), kept


def fit_output(inputs: Inputs, readings: Readings) -> Fit:
    """The fit to all readings, or to all but the suspect ones if that predicts much better."""
    whole, doubtable = fit_kernel(inputs, readings, bendable=True), readings.doubtable
    if not doubtable.any():
        return whole
    process = whole.process(readings)
    miss = np.abs(process.y - process.held_out()[0]) * doubtable
    # Slips inflate the fitted noise, and so hide. The median miss is not inflated.
    suspect = miss > max(priors.OUTLIER_SDS * np.median(miss[doubtable]), 1)
    suspect[np.argsort(-miss)[_most_outliers(doubtable) :]] = False
    if not suspect.any():
        return whole
    robust = fit_kernel(inputs, readings[~suspect], bendable=True)
    return max(whole, robust, key=lambda fit: _log_predictive_density(fit, readings))


def fit_kernel(inputs: Inputs, readings: Readings, *, bendable: bool = False) -> Fit:
    """The most probable kernel and scale. The search starts afresh, so only the data decide it."""
    family, y, exact = KernelFamily(inputs, readings.x), readings.y, readings.side == 0
    z = np.zeros(family.size)
    if not np.ptp(y) and not np.ptp(readings.side):  # it would be read as nothing to learn
        return _fit_at(family, z, LINEAR, y)
    scale, low, high = LINEAR, y.min(), y.max()
    if bendable and len(np.unique(y[exact])) >= FEWEST_TO_JUDGE and priors.OUTPUT_BEND_SD:
        start = np.arcsinh(evening_bend((y - low) / (high - low)) / 2 / priors.OUTPUT_BEND_SD)
        found = Posterior(family, readings, None).maximum(np.r_[z, start])
        z, scale = found[:-1], Scale.nearest_plain(_output_bend(found[-1]), low, high)
        if exact.all() and scale == Scale.bent(_output_bend(found[-1]), low, high):
            return _fit_at(family, z, scale, y)
    elif not exact.all():  # the stand-ins for censored readings depend on the kernel
        z = Posterior(family, readings, scale).maximum(z)
    return _fit_at(family, Posterior(family, readings, scale).maximum(z), scale, y)


class Posterior:
    """Of the kernel's settings z. With no `scale` given, z has one more entry, for its bend."""

    def __init__(self, family: KernelFamily, readings: Readings, scale: Scale | None) -> None:
        self._family, self._readings, self._given = family, readings, scale
        self._ends, self._exact = (readings.y.min(), readings.y.max()), readings.side == 0
        self._offset, self._noise = np.zeros((2, len(readings.y)))
        self._sloped = _drawn_in(readings.y)[self._exact]

    def maximum(self, start: Floats) -> Floats:
        """Censored readings' stand-ins are held still, which leaves the gradient right."""
        readings, size = self._readings, self._family.size
        fit = _fit_at(self._family, start[:size], self._scale(start), readings.y)
        process = fit.process(readings)
        self._offset, self._noise = process.y - self._latent(start)[0], process.extra_noise
        options: Any = {"maxfun": 40, "ftol": 1e-4 if len(readings.y) > 100 else 1e-3}
        # With every setting bounded, L-BFGS-B would take its first step as far as the bounds.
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
        if self._given is None:
            moved, moved_slope = self._latent(z + _STEP)
            gradient = np.append(gradient, (alpha @ (moved - y) - moved_slope + log_slope) / _STEP)
        misfit = np.log(lower.diagonal()).sum() + (y + self._offset) @ alpha / 2
        return misfit - log_slope + z @ z / 2, gradient + z

    def _scale(self, z: Floats) -> Scale:
        return self._given or Scale.bent(_output_bend(z[-1]), *self._ends)

    def _latent(self, z: Floats) -> tuple[Floats, float]:
        """The readings, standardised on the scale, and the log Jacobian of that."""
        scale, y = self._scale(z), self._readings.y
        latent = scale.to_latent(y)
        latent = latent - latent.mean()
        unit = np.sqrt(latent @ latent / len(y)) or 1.0
        span = np.ptp(y) or 1.0  # so that the cost is the same in any units
        slopes = scale.log_slope(self._sloped) - np.log(unit / span)
        return latent / unit, slopes.sum()


def _fit_at(family: KernelFamily, z: Floats, scale: Scale, y: Floats) -> Fit:
    latent = scale.to_latent(y)
    return Fit(family.at(z), scale, latent.mean(), spread(latent[:, None]).item())


def _drawn_in(y: Floats) -> Floats:
    """With each extreme moved halfway to its neighbour, for taking a scale's slope there.

    A logarithm that starts at the extreme itself is infinitely steep, and would win every fit.
    """
    distinct = np.unique(y)
    return y.clip(distinct[:2].mean(), distinct[-2:].mean())


def _output_bend(z: float) -> float:
    """Its prior has long tails, since an output may span many decades."""
    return float(np.clip(priors.OUTPUT_BEND_SD * np.sinh(z), -MOST_BEND, MOST_BEND))


def _most_outliers(doubtable: Bools) -> int:
    return 1 + int(doubtable.sum()) // 10


def _log_predictive_density(fit: Fit, readings: Readings) -> float:
    """Of each exact reading given the others, summed. An outlier might have been anywhere."""
    process, kept = fit.without_outliers(readings)
    (mean, variance), believed = process.held_out(), readings[kept]
    density = -((process.y - mean) ** 2 / variance + np.log(2 * np.pi * variance)) / 2
    density += fit.scale.log_slope(_drawn_in(believed.y)) - np.log(fit.unit)
    outliers = (~kept).sum() * (priors.OUTLIER_COST + np.log(np.ptp(readings.y)))
    return float(density[believed.side == 0].sum() - outliers)
