"""The values that one input of a space may take, and what an even draw from them is."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from decimal import Decimal
from numbers import Real

import numpy as np

from prefwidgets.numerics import Bools, Floats

_ROUNDING = 1e-9  # of a step: 0.3 is on a grid of 0.1, whatever binary arithmetic says


@dataclass(frozen=True)
class Interval:
    """A range of numbers, as one input of a space.

    Args:
        lo: The lowest.
        hi: The highest.
        step: Only `lo` plus whole steps are proposed.
        log: Whether it is searched on a log scale.
        unit: What it is shown in. Results that are told in another unit are converted.

    Raises:
        ValueError: If the ends are reversed, the step does not fit, or a log scale reaches 0.
    """

    lo: float
    hi: float
    _: KW_ONLY
    step: float | None = None
    log: bool = False
    unit: str | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(end, Real) and math.isfinite(end) for end in (self.lo, self.hi)):
            raise ValueError(
                f"An interval needs two finite numbers, not ({self.lo!r}, {self.hi!r}). "
                "Write choices as a list."
            )
        if self.lo >= self.hi:
            raise ValueError(
                f"The bounds ({self.lo}, {self.hi}) are reversed or equal. Put the lower one first."
            )
        if self.step is not None and not 0 < self.step <= (self.hi - self.lo) * (1 + _ROUNDING):
            raise ValueError(f"step={self.step} must be above 0 and no wider than the interval.")
        if self.log and self.lo <= 0:
            raise ValueError(f"A log scale needs a lower bound above 0, not {self.lo}.")

    @property
    def whole(self) -> bool:
        return self.step is not None and self.step % 1 == 0 == self.lo % 1

    @property
    def count(self) -> float:
        """How many values it has."""
        if self.step is None:
            return math.inf
        return math.floor((self.hi - self.lo) / self.step + _ROUNDING) + 1

    def listed(self, most: float) -> Floats | None:
        """Every value, or None if there are more than `most`."""
        if self.step is None or self.count > most:
            return None
        return self.snap(self.lo + self.step * np.arange(self.count))

    def snap(self, values: Floats, finer: int = 0) -> Floats:
        """The nearest values on the grid. With no step, that is a readable 1/1000 or finer."""
        values = np.clip(values, self.lo, self.hi)
        if self.step is None:
            size = np.abs(values) if self.log else np.float64(self.hi - self.lo)
            places = 3 + finer - np.floor(np.log10(np.minimum(size, self.hi - self.lo)))
            up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
            return np.clip(np.round(values * up / down) * down / up, self.lo, self.hi)
        steps = np.minimum(np.round((values - self.lo) / self.step), self.count - 1)
        decimals = max(-int(Decimal(str(x)).as_tuple().exponent) for x in (self.lo, self.step))
        return np.round(self.lo + steps * self.step, decimals)  # 0.3, not 0.30000000000000004

    def draw(self, uniform: Floats, low: Floats | float, high: Floats | float) -> Floats:
        """Even draws from the values between `low` and `high`, for numbers in [0, 1)."""
        if step := self.step:  # each value stands for the stretch from it to the next
            low = self.lo + step * np.ceil((low - self.lo) / step - _ROUNDING)
            high = self.lo + step * (np.floor((high - self.lo) / step + _ROUNDING) + 1)
        values = low * (high / low) ** uniform if self.log else low + uniform * (high - low)
        return self.snap(np.clip(values - step / 2, low, high - step)) if step else values

    def density(self, values: Floats) -> Floats:
        """How likely an even draw is to give each of these values, up to a constant."""
        if not self.log:
            return np.ones_like(values)
        return np.log1p(self.step / values) if self.step else 1 / values


class Choices:
    """A few codes in rising order, each as likely: numbers as they are, and labels by position."""

    log = False

    def __init__(self, codes: Floats) -> None:
        self.codes, self.count = codes, len(codes)
        self.lo, self.hi = float(codes[0]), float(codes[-1])
        self.whole = not (codes % 1).any()
        self.step = (self.hi - self.lo) / max(self.count - 1, 1) or 1.0
        """The mean gap between neighbours."""

    def listed(self, most: float) -> Floats | None:
        return self.codes if self.count <= most else None

    def snap(self, values: Floats, finer: int = 0) -> Floats:
        return self.codes[np.searchsorted((self.codes[1:] + self.codes[:-1]) / 2, values)]

    def draw(self, uniform: Floats, low: Floats | float, high: Floats | float) -> Floats:
        first = np.searchsorted(self.codes, low - _ROUNDING * self.step)
        count = np.searchsorted(self.codes, high + _ROUNDING * self.step) - first
        return self.codes[first + (uniform * count).astype(int).clip(0, count - 1)]

    def density(self, values: Floats) -> Floats:
        return np.ones_like(values)


Axis = Interval | Choices
Limit = tuple[float, float] | list[float]
"""The lowest and highest code, or a list of the codes that are let in."""
Box = Mapping[int, Limit]
"""A limit for some of the columns of codes."""


def inside(box: Box, points: Floats) -> Bools:
    found = np.ones(len(points), dtype=bool)
    for j, limit in box.items():
        codes = points[:, j]
        if isinstance(limit, list):
            found &= np.isin(codes, limit)
        else:
            found &= (codes >= limit[0]) & (codes <= limit[1])
    return found


def narrowed(axis: Axis, limit: Limit) -> Axis:
    """The axis's values within a limit, which must let some in."""
    if isinstance(axis, Choices):
        return Choices(axis.codes[inside({0: limit}, axis.codes[:, None])])
    low, high = max(limit[0], axis.lo), min(limit[1], axis.hi)
    if axis.step:
        low, high = axis.draw(np.array([0, 1 - 1e-12]), low, high).tolist()
    return replace(axis, lo=low, hi=high) if low < high else Choices(np.array([low]))


def on_grid(axis: Axis, values: Floats) -> Floats:
    """The values as the axis has them, and NaN for those that it lacks."""
    if axis.step is None:
        slack, nearest = _ROUNDING * (axis.hi - axis.lo), values.clip(axis.lo, axis.hi)
    else:
        slack, nearest = 1e3 * _ROUNDING * axis.step, axis.snap(values)
    return np.where(np.abs(nearest - values) <= slack, nearest, np.nan)


def grid(axes: list[Axis], most: int) -> Floats | None:
    """Every combination of the axes' values, or None if there are more than `most`."""
    if math.prod(axis.count for axis in axes) > most:
        return None
    points = np.empty((1, 0))
    for axis in axes:
        values = np.asarray(axis.listed(most))
        points = np.column_stack([points.repeat(len(values), 0), np.tile(values, len(points))])
    return points
