"""The designs that a map shows, and the model's forecast of them.

A forecast does not depend on the target, so it is kept: moving a target calls no model.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from prefwidgets.domain.constraints import Linear
from prefwidgets.domain.features import encode
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.table import Table
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.targets import Target

Designs = tuple[tuple[float, ...], ...]
"""Rows of codes, in a form that a cache can compare."""

# What can be scored between two frames of a drag: so many designs, or so many predicted values.
MOST_DESIGNS, MOST_NUMBERS = 40_000, 800_000
MOST_TICKS, FEWEST_SETTINGS = 81, 48


@dataclass(frozen=True)
class Slice:
    """A grid over one or two inputs, repeated for each of some settings of the other inputs."""

    ticks: list[Floats]
    """The codes along each axis."""
    forecast: Forecast
    """Of settings × cells, flattened."""
    allowed: NDArray[np.bool_]
    """Settings × cells."""

    def best(self, target: Target, method: str) -> Forecast:
        """For each cell, the forecast at the allowed setting that is likeliest to hit."""
        settings, cells = self.allowed.shape
        if settings == 1:
            return self.forecast
        scores = target.log_probability(self.forecast, method).reshape(settings, cells)
        winners = np.where(self.allowed, scores, -np.inf).argmax(0)
        return rows_of(self.forecast, winners * cells + np.arange(cells))

    def on_grid(self, values: Floats) -> Floats:
        """A value per cell as an array of y by x, blank where the constraints allow nothing."""
        shape = [len(ticks) for ticks in reversed(self.ticks)]
        return np.where(self.allowed.any(0), values, np.nan).reshape(shape)


def rows_of(forecast: Forecast, rows: NDArray[np.intp]) -> Forecast:
    return forecast[rows]


@lru_cache(maxsize=2)
def pool_forecast(pool: Table, surrogate: Surrogate) -> Forecast:
    return surrogate.forecast(encode(pool.features, pool.codes))


@lru_cache(maxsize=8)
def spread_designs(space: Space) -> Designs:
    return tuple(map(tuple, space.sample(256, np.random.default_rng(0))))


@lru_cache(maxsize=4)
def take_slice(
    space: Space, surrogate: Surrogate, axes: tuple[int, ...], settings: Designs
) -> Slice:
    """Vary the inputs at the positions `axes`, while the others are as in each of `settings`.

    The coarser the grid, the more of the settings there is time for; they are taken in order.
    """
    others = np.array(settings)
    others[:, axes] = 0
    others = others[np.sort(np.unique(others, axis=0, return_index=True)[1])]
    designs = min(MOST_DESIGNS, MOST_NUMBERS // len(surrogate.outputs))
    count = min(MOST_TICKS, int((designs / min(len(others), FEWEST_SETTINGS)) ** (1 / len(axes))))
    ticks = [_ticks(space, position, count) for position in axes]
    cells = np.column_stack([grid.ravel() for grid in np.meshgrid(*ticks)])
    others = others[: max(designs // len(cells), 1)]
    points = others.repeat(len(cells), axis=0)
    points[:, axes] = np.tile(cells, (len(others), 1))

    low, high = np.array([(feature.low, feature.high) for feature in space.features]).T
    balanced = _balance_mixtures(space, points, axes, low, high)
    points = balanced.clip(low, high)  # which unbalances, and so rules out, what did not fit
    forecast = surrogate.forecast(encode(space.features, points))
    return Slice(ticks, forecast, space.allows(points).reshape(len(others), -1))


def _ticks(space: Space, position: int, count: int) -> Floats:
    feature = space.features[position]
    dimension = space.dimensions[feature.name]
    if not isinstance(dimension, Interval):
        return np.arange(feature.low, feature.high + 1)
    ticks = feature.from_unit(np.linspace(0, 1, count))
    if dimension.step and (dimension.hi - dimension.lo) / dimension.step < count:
        return np.unique(dimension.snap(np.linspace(dimension.lo, dimension.hi, 2 * count)))
    return ticks


def _balance_mixtures(
    space: Space, points: Floats, axes: tuple[int, ...], low: Floats, high: Floats
) -> Floats:
    """Let the parts that are not on an axis make up each total, keeping their proportions."""
    for rule in space.constraints:
        if isinstance(rule, Linear) and rule.at_least is not None and rule.at_least == rule.at_most:
            weights = np.array([rule.weights.get(name, 0.0) for name in space.dimensions])
            free = np.sign(weights)
            free[[*axes]] = 0
            if free.any():
                shares = free * (points.clip(low, high) - low)
                shares[~shares.any(1)] = free * (high - low)
                shortfall = rule.at_least - points @ weights
                points = points + shares * (shortfall / (shares @ weights))[:, None]
    return points
