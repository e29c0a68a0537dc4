"""The designs that a map shows, and the model's forecast of them.

A forecast does not depend on the target, so it is kept: dragging a target calls no model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod

import numpy as np

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import encode
from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Table
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.explanation.design_space import swept
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate

Designs = tuple[tuple[float, ...], ...]
"""Rows of codes, in a form that a cache can compare."""

# What can be scored between two frames of a drag: so many designs, or so many predicted values.
MOST_DESIGNS, MOST_NUMBERS = 40_000, 400_000
MOST_PAIRS = 6_000_000  # of a design and a result, which is what a forecast's time goes by
MOST_TICKS, SETTINGS_PER_TICK = 81, 1.7
FINE_TICKS = 141  # of a map at rest


@dataclass(frozen=True)
class Slice:
    """A grid over one or two inputs, repeated for each of some settings of the other inputs."""

    ticks: list[Floats]
    """The codes along each axis."""
    codes: Floats
    """Of settings × cells, flattened, as is the forecast."""
    forecast: Forecast
    allowed: Bools
    """Settings × cells."""

    def best(self, rank: Callable[[Forecast], Floats]) -> Ints:
        """For each cell, the row of the allowed setting that ranks highest."""
        settings, cells = self.allowed.shape
        if settings == 1:
            return np.arange(cells)
        scores = rank(self.forecast).reshape(settings, cells)
        return np.where(self.allowed, scores, -np.inf).argmax(0) * cells + np.arange(cells)

    def on_grid(self, values: Floats) -> Floats:
        """A value per cell as an array of y by x, blank where the constraints allow nothing."""
        shape = [len(ticks) for ticks in reversed(self.ticks)]
        return np.where(self.allowed.any(0), values, np.nan).reshape(shape)


@lru_cache(maxsize=2)
def pool_forecast(pool: Table, surrogate: Surrogate) -> Forecast:
    """Of the rows that the constraints and the fixed values allow."""
    return surrogate.forecast(encode(pool.features, pool.codes[pool.allowed]))


@lru_cache(maxsize=8)
def spread(domain: Domain) -> Designs:
    return tuple(map(tuple, domain.sample(256, np.random.default_rng(0))))


@lru_cache(maxsize=4)
def take_slice(
    space: Space, surrogate: Surrogate, axes: tuple[int, ...], settings: Designs
) -> Slice:
    """Vary the inputs at the positions `axes`, while the others are as in each of `settings`.

    The coarser the grid, the more of the settings there is time for; they are taken in order.
    """
    # Settings are alike if they differ only on the axes, or in what a mixture's total settles.
    probes = _grid(space, axes, np.array(settings), [_ticks(space, j, 5) for j in axes])
    traits = np.where(space.allows(probes)[:, None], probes, 0).reshape(len(settings), -1)
    others = np.array(settings)[np.sort(np.unique(traits.round(9), axis=0, return_index=True)[1])]

    designs = _affordable(surrogate)
    wanted = min(len(others), SETTINGS_PER_TICK * (designs / SETTINGS_PER_TICK) ** (1 / 3))
    count = min(MOST_TICKS, int((designs / wanted) ** (1 / len(axes))))
    ticks = [_ticks(space, position, count) for position in axes]
    others = others[: max(designs // prod(map(len, ticks)), 1)]
    codes = _grid(space, axes, others, ticks)
    forecast = surrogate.forecast(encode(space.features, codes))
    return Slice(ticks, codes, forecast, space.allows(codes).reshape(len(others), -1))


def refine(
    space: Space, surrogate: Surrogate, axes: tuple[int, ...], coarse: Slice, best: Ints
) -> Slice:
    """A finer grid, where each cell tries the `best` settings of the four coarse ones around it."""
    count = min(FINE_TICKS, int((_affordable(surrogate) / 2) ** 0.5))
    ticks = [_ticks(space, position, count) for position in axes]
    around = [
        [np.searchsorted(old, new, "right") - 1, np.searchsorted(old, new).clip(max=len(old) - 1)]
        for old, new in zip(coarse.ticks, ticks, strict=True)
    ]
    cells, stride = _cells(ticks), coarse.allowed.shape[1]
    settings = (best // stride).reshape(len(coarse.ticks[1]), -1)
    corners = np.array([settings[np.ix_(up, across)].ravel() for across, up in product(*around)])
    tried, where = np.unique(corners * len(cells) + np.arange(len(cells)), return_inverse=True)
    setting, cell = np.divmod(tried, len(cells))
    codes = coarse.codes[setting * stride]
    codes[:, axes] = cells[cell]
    codes, where = space.snap(codes, keep=axes), where.ravel()
    forecast = surrogate.forecast(encode(space.features, codes))[where]
    return Slice(ticks, codes[where], forecast, space.allows(codes)[where].reshape(4, -1))


def _affordable(surrogate: Surrogate) -> int:
    return min(MOST_DESIGNS, MOST_NUMBERS // len(surrogate.outputs), MOST_PAIRS // surrogate.cost)


def _cells(ticks: list[Floats]) -> Floats:
    return np.column_stack([each.ravel() for each in np.meshgrid(*ticks)])


def _grid(space: Space, axes: tuple[int, ...], settings: Floats, ticks: list[Floats]) -> Floats:
    return space.snap(swept(settings, axes, _cells(ticks)), keep=axes)


def _ticks(space: Space, position: int, count: int) -> Floats:
    feature = space.features[position]
    listed = space.axes[position].listed(max(count, len(feature.levels)))
    return feature.from_unit(np.linspace(0, 1, count)) if listed is None else listed
