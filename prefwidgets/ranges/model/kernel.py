"""The covariance between two designs, and its gradient in the kernel's settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from prefwidgets.numerics import Floats
from prefwidgets.ranges.diversity import distances, typical_distance
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.scales import MOST_BEND, bend

SHARED = 6
"""So many settings in z are for all the inputs. Each input's own come after."""
FARTHEST = 6.0
"""In prior sds: no setting goes beyond this."""
_ROOT5 = np.sqrt(5)
_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class Kernel:
    """signal · Matérn 5/2 + main_effects · m + pairs · m² + a constant.

    The Matérn has a lengthscale and a bend for each input. m is the mean over the inputs of a
    short Matérn for a number, and of equality for a category. m² multiplies those two by two.
    """

    inputs: Inputs
    lengthscales: Floats
    """One for each of the kernel's columns."""
    bends: Floats
    signal: float
    noise: float
    main_effects: float
    main_lengthscale: float
    pairs: float
    level: float

    def __call__(self, a: Floats, b: Floats) -> Floats:
        # The quick distances are too rough to keep near-duplicates' matrix positive definite.
        measure = cdist if a is b else distances
        a, b = a * self.inputs.used, b * self.inputs.used
        covariance = _matern(measure(self.scaled(a), self.scaled(b)))
        covariance *= self.signal
        if self.main_effects:
            total, rate = _same_levels(self.inputs, a, b), _ROOT5 / self.main_lengthscale
            for j in self.inputs.numbers:
                values, which = np.unique(a[:, j], return_inverse=True)  # few, on a grid
                total += _matern(np.abs(values[:, None] - b[:, j]) * rate)[which]
            total /= self.inputs.count
            covariance += (self.main_effects + self.pairs * total) * total
        return covariance + self.level

    @property
    def prior_variance(self) -> float:
        return self.signal + self.main_effects + self.pairs + self.level

    def scaled(self, points: Any, xp: Any = np) -> Any:
        """The kernel's columns, bent, and measured in lengthscales over √5."""
        described, numbers = points @ xp.asarray(self.inputs.descriptors), self.inputs.numbers
        columns = xp.concatenate([points, described], -1)
        columns[..., numbers] = bend(points[..., numbers], xp.asarray(self.bends), xp) - 0.5
        return columns * xp.asarray(_ROOT5 / self.lengthscales)

    def widened(self, factor: float) -> Self:
        """The kernel that predicts the same means, with `factor` times the variance."""
        variances = ("signal", "noise", "main_effects", "pairs", "level")
        return replace(self, **{name: factor * getattr(self, name) for name in variances})


class KernelFamily:
    """The kernels for designs `x`, each named by z: its settings, in prior sds from the centre.

    Symmetric matrices are held as SciPy's `pdist` holds them: one triangle, without the diagonal.
    """

    def __init__(self, inputs: Inputs, x: Floats) -> None:
        x = x * inputs.used
        self._inputs, self._x, self._numbers = inputs, x, x[:, inputs.numbers]
        shared = [priors.LENGTHSCALE, priors.SIGNAL, priors.NOISE]
        shared += [priors.MAIN_EFFECTS, priors.MAIN_LENGTHSCALE, priors.PAIRS]
        self._median, shared_sd = np.transpose(shared)
        self._median[0] *= max(typical_distance(x), 0.2)
        self._additive = 1 < inputs.count <= priors.FEW_INPUTS
        self._lengthscales = inputs.groups.max() + 1
        shrink = min(1, np.sqrt(13 / self._lengthscales))  # many free settings would overfit
        own_sd = np.full(self._lengthscales, priors.OWN_LENGTHSCALE_SD * shrink)
        self._sd = np.r_[shared_sd, own_sd, inputs.bend_sd * shrink]
        self.size = len(self._sd)
        if self._additive:
            first, second = np.triu_indices(len(x), 1)
            self._same = _same_levels(inputs, x, x)[first, second]
            self._gaps = np.abs(self._numbers[first] - self._numbers[second]).T.copy()

    def at(self, z: Floats) -> Kernel:
        inputs, settings = self._inputs, z.clip(-FARTHEST, FARTHEST) * self._sd
        common, signal, noise, main_effects, width, pairs = self._median * np.exp(settings[:SHARED])
        own, bends = np.split(settings[SHARED:], [self._lengthscales])
        return Kernel(
            inputs,
            lengthscales=common * np.exp(own)[inputs.groups],
            bends=np.clip(inputs.bend_centre + bends, -MOST_BEND, MOST_BEND),
            signal=signal,
            noise=noise + priors.LEAST_NOISE,
            main_effects=main_effects * self._additive,
            main_lengthscale=width,
            pairs=pairs * self._additive,
            level=priors.LEVEL_VARIANCE,
        )

    def covariance(self, z: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """K, noise included, and the function from a symmetric M to ½ tr(M ∂K/∂z)."""
        kernel, inputs = self.at(z), self._inputs
        scaled = kernel.scaled(self._x)
        joint, slope = _matern_and_slope(pdist(scaled))
        main, main_slope = np.zeros((2, len(joint)))
        if self._additive:
            main += self._same
            for gaps in self._gaps:
                gap = gaps * (_ROOT5 / kernel.main_lengthscale)
                value, falling = _matern_and_slope(gap)
                main += value
                main_slope += falling * gap * gap
            main /= inputs.count
            main_slope *= (kernel.main_effects + 2 * kernel.pairs * main) / inputs.count
        effects = (kernel.main_effects + kernel.pairs * main) * main
        covariance = squareform(kernel.signal * joint + effects + kernel.level)
        np.fill_diagonal(covariance, kernel.prior_variance + kernel.noise)

        def gradient(matrix: Floats) -> Floats:
            weights, diagonal = squareform(matrix, checks=False), matrix.trace() / 2
            pull = squareform(weights * kernel.signal * slope)
            by_position = pull @ scaled - pull.sum(1)[:, None] * scaled
            by_lengthscale = -np.bincount(inputs.groups, (by_position * scaled).sum(0))
            moved = bend(self._numbers, kernel.bends + np.array([_STEP, -_STEP])[:, None, None])
            by_bend = (by_position[:, inputs.numbers] * (moved[0] - moved[1])).sum(0)
            by_bend *= _ROOT5 / kernel.lengthscales[inputs.numbers] / (2 * _STEP)
            by_shared = [
                by_lengthscale.sum(),
                kernel.signal * (weights @ joint + diagonal),
                (kernel.noise - priors.LEAST_NOISE) * diagonal,
                kernel.main_effects * (weights @ main + diagonal),
                weights @ main_slope,
                kernel.pairs * (weights @ main**2 + diagonal),
            ]
            return np.concatenate([by_shared, by_lengthscale, by_bend]) * self._sd

        return covariance, gradient


def _same_levels(inputs: Inputs, a: Floats, b: Floats) -> Floats:
    """In how many categories each two designs agree. A one-hot column holds 1/√2."""
    return 2 * a[:, inputs.one_hot] @ b[:, inputs.one_hot].T + inputs.ignored_categories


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
