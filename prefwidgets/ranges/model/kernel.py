"""The covariance between two designs, and its gradient in the kernel's hyperparameters.

A point is a row of the unit cube with one more column, for its campaign: 0 is this one.
`xp` is NumPy, or torch for the BoTorch twin.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.scales import MOST_WARP, warp

FARTHEST = 6.0
"""In prior sds: no hyperparameter goes beyond this."""
FEW_INPUTS = 16
"""With more, main effects cost more time than they repay."""
_ROOT5 = np.sqrt(5)
_STEP = 1e-6
_MOST_CROWDED = 0.05


@dataclass(frozen=True, eq=False)
class Kernel:
    """A few kernels of the form (signal · Matérn 5/2 + main effects) · relatedness + a constant.

    The Matérn's squared distance is a weighted sum over the inputs' terms: a number's squared gap,
    once warped, or 1 − a category's similarity. The main effects are a weighted sum of the terms'
    similarities, which for a number is a short Matérn.
    """

    inputs: Inputs
    warps: Floats
    main_lengthscale: float
    weights: Floats
    """Kernels × terms, numbers first: 5 / lengthscale²."""
    main_effects: Floats
    """Kernels × terms."""
    signal: Floats
    noise: Floats
    relatedness: Floats | None = None
    """Kernels × campaigns: each one's correlation with this one. None if there is no other."""

    def __len__(self) -> int:
        return len(self.signal)

    @property
    def prior_variance(self) -> Floats:
        return self.signal + self.main_effects.sum(1) + priors.CONSTANT

    def __call__(self, a: Any, b: Any, xp: Any = np) -> Any:
        """Kernels × a × b, without noise. Points may come in batches, whose axes go first."""
        count, weights = len(self.inputs.numbers), xp.asarray(self.weights)
        u, v = (self.warped(each, xp)[..., None, :, :] for each in (a, b))
        alike = [term.similarity(a, b, xp) for term in self.inputs.categories]
        rates = weights[:, None, :count]
        squares = (u * (-2 * rates)) @ v.mT
        squares += (u * u) @ rates.mT + weights[:, count:].sum(1)[:, None, None]
        squares += rates @ (v * v).mT
        if alike:
            squares -= _weighted(weights[:, count:], alike, xp)
        signal = xp.asarray(self.signal)[:, None, None]
        covariance = signal * matern(xp.sqrt(abs(squares) + 1e-30), xp)
        if self.main_effects.any():
            short = [self._short(a[..., j], b[..., j], xp) for j in self.inputs.number_columns]
            covariance += _weighted(xp.asarray(self.main_effects), short + alike, xp)
        if self.relatedness is None:
            return covariance + priors.CONSTANT
        related = xp.asarray(self.relatedness)
        steps = xp.arange(related.shape[1] - 1)
        ours, theirs = ((each[..., -1:] > steps).sum(-1) for each in (a, b))
        same = (ours[..., :, None] == theirs[..., None, :])[..., None, :, :]
        product = xp.moveaxis(related[:, ours][..., None] * related[:, theirs][..., None, :], 0, -3)
        return covariance * xp.where(same, 1.0, product) + (same + 1) * (priors.CONSTANT / 2)

    def warped(self, points: Any, xp: Any = np) -> Any:
        return warp(points[..., self.inputs.number_columns], xp.asarray(self.warps), xp) - 0.5

    def _short(self, a: Any, b: Any, xp: Any) -> Any:
        rate = _ROOT5 / self.main_lengthscale
        if xp is np:  # a grid has few values
            values, which = np.unique(a, return_inverse=True)
            return matern(np.abs(values[:, None] - b) * rate)[which]
        return matern(abs(a[..., :, None] - b[..., None, :]) * rate, xp)


class KernelFamily:
    """The kernels for points `x`, each named by z: its hyperparameters, in prior sds.

    z holds the common distance, signal, noise and main effects; each term's own distance; the main
    lengthscale; and the warps. Campaigns are taken to be unrelated. Symmetric matrices are held
    as SciPy's `pdist` holds them: one triangle, without the diagonal.
    """

    def __init__(self, inputs: Inputs, x: Floats) -> None:
        self._inputs, self._numbers = inputs, x[:, inputs.number_columns]
        self._campaigns = campaigns_of(x).max() + 1
        count = len(inputs.numbers)
        shares = np.r_[np.ones(count), [term.share for term in inputs.categories]]
        own = [priors.RANGE_DISTANCE] * count + [priors.LEVEL_DISTANCE] * len(inputs.categories)
        distances, own_sd = np.reshape(own, (-1, 2)).T
        if count:  # a pool's values may crowd into a small part of their range
            distances[:count] /= np.sqrt(max(12 * self._numbers.var(0).mean(), _MOST_CROWDED))
        shared = [priors.DISTANCE, priors.SIGNAL, priors.NOISE, priors.MAIN_EFFECTS]
        self._medians, shared_sd = np.transpose(shared)
        self._weights = 5 * distances**2 * shares / shares.sum()
        self._main = shares / shares.sum() * (len(own) > 1 and len(inputs.names) <= FEW_INPUTS)
        self._warps, warp_sd = np.reshape([(n.warp, n.warp_sd) for n in inputs.numbers], (-1, 2)).T
        shrink = np.sqrt(min(1, FEW_INPUTS / max(len(own), 1)))  # many free ones would overfit
        own_sd = np.where(shares < 1, priors.DESCRIBED_SD, own_sd) * shrink
        self._sd = np.r_[shared_sd, own_sd, priors.MAIN_LENGTHSCALE.sd, warp_sd * shrink]
        self.size, self.averaged = len(self._sd), len(shared) + len(own)
        """The length of z, and how many of its first entries may differ within one `Kernel`."""
        self.start = -2 * np.eye(self.size)[self.averaged] * self._main[:count].any()
        """A search gets from a short main lengthscale to a long one, but not the other way."""

        pairs = np.triu_indices(len(x), 1)
        alike = [term.similarity(x, x)[pairs] for term in inputs.categories]
        self._alike = np.reshape(alike, (len(alike), len(pairs[0])))
        self._same = (x[pairs[0], -1] == x[pairs[1], -1]).astype(float)
        if self._main.any():
            self._gaps = np.abs(self._numbers.T[:, pairs[0]] - self._numbers.T[:, pairs[1]])

    def at(self, z: Floats) -> Kernel:
        """The kernel for one z, or for each of its rows."""
        logs = np.atleast_2d(z).clip(-FARTHEST, FARTHEST) * self._sd
        distance, signal, noise, main = (self._medians * np.exp(logs[:, :4])).T
        relevance = np.exp(2 * logs[:, 4 : self.averaged])
        unrelated = np.eye(1, self._campaigns).repeat(len(logs), 0)
        return Kernel(
            self._inputs,
            warps=(self._warps + logs[0, self.averaged + 1 :]).clip(-MOST_WARP, MOST_WARP),
            main_lengthscale=priors.MAIN_LENGTHSCALE.median * np.exp(logs[0, self.averaged]),
            weights=self._weights * relevance * distance[:, None] ** 2,
            main_effects=self._main * relevance * main[:, None],
            signal=signal,
            noise=noise + priors.LEAST_NOISE,
            relatedness=unrelated if self._campaigns > 1 else None,
        )

    def covariance(self, z: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """K, noise included, and the function from a symmetric M to ½ tr(M ∂K/∂z)."""
        kernel, count = self.at(z), self._numbers.shape[1]
        weights, main, signal = kernel.weights[0], kernel.main_effects[0], kernel.signal[0]
        rates = np.sqrt(weights[:count])
        scaled = (warp(self._numbers, kernel.warps) - 0.5) * rates
        apart = weights[count:] @ (1 - self._alike)
        joint, slope = _matern_and_slope(np.sqrt(pdist(scaled, "sqeuclidean") + apart.clip(0)))
        alone, by_width = np.zeros((2, len(main), 1))
        if main.any():
            gaps = self._gaps * (_ROOT5 / kernel.main_lengthscale)
            short, falling = _matern_and_slope(gaps)
            alone, by_width = np.vstack([short, self._alike]), falling * gaps * gaps
        covariance = (signal * joint + main @ alone) * self._same
        covariance = squareform(covariance + priors.CONSTANT * (1 + self._same) / 2)
        np.fill_diagonal(covariance, kernel.prior_variance + kernel.noise)

        def gradient(matrix: Floats) -> Floats:
            pairs, diagonal = squareform(matrix, checks=False) * self._same, matrix.trace() / 2
            pull = squareform(pulls := pairs * signal * slope)
            by_position = pull @ scaled - pull.sum(1)[:, None] * scaled
            by_levels = weights[count:] * ((self._alike - 1) @ pulls)
            by_distance = np.concatenate([(by_position * scaled).sum(0), by_levels])
            by_main = main * (alone @ pairs + diagonal) if main.any() else main
            moved = warp(self._numbers, kernel.warps + np.array([_STEP, -_STEP])[:, None, None])
            by_shared = [
                by_distance.sum(),
                signal * (pairs @ joint + diagonal),
                (kernel.noise[0] - priors.LEAST_NOISE) * diagonal,
                by_main.sum(),
            ]
            by_lengthscale = main[:count] @ by_width @ pairs if main.any() else 0
            by_warp = (by_position * (moved[0] - moved[1])).sum(0) * rates / (2 * _STEP)
            parts = by_shared, by_distance + 2 * by_main, [by_lengthscale], by_warp
            return np.concatenate(parts) * self._sd

        return covariance, gradient


def campaigns_of(x: Floats) -> Ints:
    return x[:, -1].astype(np.intp)


def matern(r: Any, xp: Any = np) -> Any:
    """Matérn 5/2, of a distance in lengthscales times √5."""
    return ((r * (1 / 3) + 1) * r + 1) * xp.exp(-r)


def _matern_and_slope(r: Floats) -> tuple[Floats, Floats]:
    """Matérn(r), and −Matérn′(r) / r."""
    third = np.exp(-r) * (1 / 3)
    slope = (r + 1) * third
    return 3 * slope + r * r * third, slope


def _weighted(weights: Any, matrices: list[Any], xp: Any) -> Any:
    """For each row of weights, that sum of the matrices."""
    stack = xp.stack(matrices, -3)
    sums = weights @ stack.reshape(*stack.shape[:-2], -1)
    return sums.reshape(*sums.shape[:-1], *stack.shape[-2:])
