"""The scale on which a number is modelled: linear, warped towards a logarithm, or by rank.

A *warp* θ takes u in [0, 1] to log(1 + (e^θ − 1)·u) / θ. At 0 it changes nothing; at
log(high / low) it is the logarithm of the number itself; below 0 it spreads the top instead.
No scale depends on a number's unit or zero. `xp` is NumPy, or torch for the BoTorch twin.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from prefwidgets.numerics import Floats, Ints

MOST_WARP = 25.0
_WARPS = np.linspace(-12, 12, 25)
_READINGS_PER_KNOT, _MOST_KNOTS = 5, 13
_NODES = np.linspace(-6, 6, 97)  # evenly spaced, since Gauss–Hermite nodes step over a kink
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


def warp(unit: Any, amount: Any, xp: Any = np) -> Any:
    """Numbers in [0, 1] on a warped scale, which goes on straight beyond both ends."""
    amount = xp.where(abs(amount) < 1e-9, 1e-9, amount)
    inside, rate = unit.clip(0, 1), xp.expm1(amount)
    return (xp.log1p(rate * inside) + rate * (unit - inside) / (1 + rate * inside)) / amount


def spaced(count: int, most: int) -> Ints:
    """At most so many positions among `count`, evenly spaced from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def evening_warp(unit: Floats) -> float:
    """The warp under which the distinct values among these are spaced most evenly."""
    values = np.unique(unit[~np.isnan(unit)])
    if len(values) < 3:
        return 0.0
    values = values[:: len(values) // 64 + 1]
    warped = warp(values[:, None], _WARPS)
    warped -= warped.mean(0)
    return float(_WARPS[(np.arange(len(values)) @ warped / warped.std(0)).argmax()])


@dataclass(frozen=True, eq=False)
class Scale:
    """An increasing map from an output's own units to the *latent* value, which is Gaussian.

    It is straight between its knots, and beyond them. A latent value past the `floor` or the
    `ceiling` is read as that.
    """

    name: str = "linear"
    values: Floats = field(default_factory=lambda: np.array([0.0, 1.0]))
    latent: Floats = field(default_factory=lambda: np.array([0.0, 1.0]))
    floor: float = -np.inf
    ceiling: float = np.inf
    step: float = 0.0
    origin: float = 0.0
    """With a step, as for a score, readings are rounded to the origin plus whole steps."""

    @classmethod
    def warped(cls, amount: float, low: float, high: float) -> Self:
        """For readings from `low` to `high`. The warp goes on for a while beyond them.

        Where it would then run away, it goes on at its mean slope: a little doubt on a logarithm
        is an absurd value.
        """
        size = abs(amount)
        latent = np.linspace(-0.25, 1 + min(0.25, 1 / size), 121)
        unit = np.expm1(size * latent) / np.expm1(size)
        latent, unit = np.r_[latent, latent[-1] + 1], np.r_[unit, unit[-1] + 1]
        latent, unit = (latent, unit) if amount > 0 else (1 - latent, 1 - unit)
        values, kept = np.unique(low + (high - low) * unit, return_index=True)
        name = f"warped to spread {'low' if amount > 0 else 'high'} values"
        logarithmic = high > 10 * low > 0 and amount > np.log(high / low) - 1
        return cls("logarithmic" if logarithmic else name, values, latent[kept])

    @classmethod
    def ranked(cls, readings: Floats, side: Ints) -> Self:
        """Normal scores: the scale on which these readings' own quantiles are a Gaussian's.

        Readings that are censored, by `side`, lie wholly to one side of their value's score.
        """
        values, which, counts = np.unique(readings, return_inverse=True, return_counts=True)
        below = counts.cumsum() - (counts + np.bincount(which, side)) / 2
        scores = ndtri(below.clip(0.5, len(readings) - 0.5) / len(readings))
        knots = spaced(len(values), min(len(values) // _READINGS_PER_KNOT + 2, _MOST_KNOTS))
        if (gaps := np.diff(values)).max() > gaps.sum() / 4:  # two kinds of result part here
            sides = gaps.argmax() + np.array([0, 1])
            knots = np.unique([0, *knots[abs(knots - sides.mean()) > 2], *sides, len(gaps)])
        return cls("by rank", values[knots], scores[knots])

    def within(self, limits: Self) -> Self:
        """With the floor, ceiling and steps of another."""
        return replace(limits, name=self.name, values=self.values, latent=self.latent)

    @cached_property
    def is_identity(self) -> bool:
        return str(self) == "linear"

    def __str__(self) -> str:
        ends = {"floor": self.floor, "ceiling": self.ceiling}
        limits = [f"a {name} at {end:g}" for name, end in ends.items() if np.isfinite(end)]
        limits += [f"steps of {self.step:g}"] * bool(self.step)
        return f"{self.name}, with {' and '.join(limits)}" if limits else self.name

    def to_latent(self, values: Any, xp: Any = np) -> Any:
        return _interpolate(values, self.values, self.latent, xp)

    def from_latent(self, latent: Any, xp: Any = np) -> Any:
        values = _interpolate(latent, self.latent, self.values, xp)
        if self.step:
            rounding = self._rounded(values, xp.round) - values
            values = values + (rounding if xp is np else rounding.detach())  # torch keeps the slope
        return values.clip(self.floor, self.ceiling)

    def log_slope(self, values: Floats) -> Floats:
        """log d latent / d value, which turns a latent density into one in the user's units."""
        slopes = np.diff(self.latent) / np.diff(self.values)
        return np.log(slopes)[np.searchsorted(self.values[1:-1], values)]

    def moments(self, mean: Any, sd: Any, xp: Any = np) -> tuple[Any, Any]:
        """The mean and variance of the readings whose latent values have this mean and sd."""
        nodes, weights = xp.asarray(_NODES), xp.asarray(_WEIGHTS)
        values = self.from_latent(mean[..., None] + sd[..., None] * nodes, xp)
        first = (values @ weights).clip(self.floor, self.ceiling)
        return first, (values - first[..., None]) ** 2 @ weights

    def latent_bounds(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """The latent values that are read as between `low` and `high`."""
        holds_floor = (low <= self.floor) & (self.floor <= high)
        holds_ceiling = (low <= self.ceiling) & (self.ceiling <= high)
        if self.step:  # a target between two steps says that readings can lie there after all
            half, slack = self.step / 2, self.step * 1e-6
            first, last = self._rounded(low - slack, np.ceil), self._rounded(high + slack, np.floor)
            low = np.where(first <= last, first - half, low)
            high = np.where(first <= last, last + half, high)
        low, high = self.to_latent(low), self.to_latent(high)
        return np.where(holds_floor, -np.inf, low), np.where(holds_ceiling, np.inf, high)

    def _rounded(self, values: Any, how: Any) -> Any:
        return self.origin + self.step * how((values - self.origin) / self.step)


LINEAR = Scale()


def _interpolate(at: Any, x: Floats, y: Floats, xp: Any) -> Any:
    """Unlike `np.interp`, it goes on straight beyond both ends."""
    starts, heights, slopes = map(xp.asarray, (x, y, np.diff(y) / np.diff(x)))
    k = xp.searchsorted(starts[1:-1], at) if len(x) > 2 else 0
    return heights[k] + (at - starts[k]) * slopes[k]
