"""A space to search: intervals, whole numbers and choices, under constraints."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.constraints import (
    Constraint,
    Forbid,
    Linear,
    constraint_from_json,
    constraint_to_json,
)
from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats
from prefwidgets.tables import require_columns


@dataclass(frozen=True)
class Interval:
    """The numbers from `lo` to `hi`, optionally in steps from `lo`, or searched on a log scale."""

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
        if self.step is not None and not 0 < self.step <= (self.hi - self.lo) * (1 + 1e-9):
            raise ValueError(f"step={self.step} must be above 0 and no wider than the interval.")
        if self.log and self.lo <= 0:
            raise ValueError(f"A log scale needs a lower bound above 0, not {self.lo}.")

    @property
    def whole(self) -> bool:
        return self.step is not None and self.step % 1 == 0 == self.lo % 1

    def snap(self, values: Floats) -> Floats:
        """The nearest values on the grid. With no step, it is a readable 1/1000 or finer."""
        values = np.clip(values, self.lo, self.hi)
        if self.step is None:
            size = np.abs(values) if self.log else np.float64(self.hi - self.lo)
            places = 3 - np.floor(np.log10(np.minimum(size, self.hi - self.lo)))
            up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
            return np.clip(np.round(values * up / down) * down / up, self.lo, self.hi)
        last = math.floor((self.hi - self.lo) / self.step + 1e-9)
        steps = np.minimum(np.round((values - self.lo) / self.step), last)
        decimals = max(-int(Decimal(str(x)).as_tuple().exponent) for x in (self.lo, self.step))
        return np.round(self.lo + steps * self.step, decimals)  # 0.3, not 0.30000000000000004


class Space(Domain):
    """Named dimensions and their constraints. Points are rows of codes (see `features`)."""

    finite = False

    def __init__(self, dimensions: Mapping[str, Any], constraints: Sequence[Constraint] = ()):
        if not dimensions:
            raise ValueError('The space is empty. Name a dimension: {"temp": (85.0, 96.0)}.')
        self.dimensions = {name: _dimension(name, given) for name, given in dimensions.items()}
        self.features = [_feature(name, each) for name, each in self.dimensions.items()]
        self.columns, self.positions = self.features, {}
        self.constraints = list(constraints)
        self._grids = [
            each if isinstance(each, Interval) else None for each in self.dimensions.values()
        ]
        self._low, self._high = np.array([(f.low, f.high) for f in self.features]).T
        self._linear = [self._row(c) for c in self.constraints if isinstance(c, Linear)]
        self._forbidden = [self._pattern(c) for c in self.constraints if isinstance(c, Forbid)]
        self._functions = [c for c in self.constraints if not isinstance(c, Linear | Forbid)]
        if not all(map(callable, self._functions)):
            raise ValueError(
                "A constraint is a Linear, a Mixture, a Forbid or a function of a row."
            )

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Random possible points, with repeats in a small space; fewer if they are very rare."""
        found = np.empty((0, len(self.features)))
        for attempt in range(12):
            points = self.from_uniform(rng.random((max(count, 64 * attempt), len(self.features))))
            if attempt >= 4 and self._linear:
                # Too tight to hit by luck. The region is convex, so blend points on its edge.
                edge = self._project(points, self._linear)
                numeric = [grid is not None for grid in self._grids]
                share = rng.random((len(edge), 1)) * numeric
                points = self.snap(edge + share * (rng.permutation(edge) - edge))
            found = np.vstack([found, points[self.allows(points)]])
            if len(found) >= count:
                break
        if not len(found):
            raise ValueError("No option meets all the constraints. Loosen one, or widen the space.")
        return found[:count]

    def from_uniform(self, uniform: Floats) -> Floats:
        """Snapped points for numbers in [0, 1), one per dimension, with every level as likely."""
        points = np.empty_like(uniform)
        for j, (feature, grid) in enumerate(zip(self.features, self._grids, strict=True)):
            half_step = 0.5 if grid is None else 0 if grid.log else (grid.step or 0) / 2
            points[:, j] = feature.from_unit(uniform[:, j]) + half_step * (2 * uniform[:, j] - 1)
        return self.snap(points)

    def snap(self, points: Floats) -> Floats:
        """The nearest points in bounds, on the grid and with mixtures summed; see `allows`."""
        equalities = [(weights, low, high) for weights, low, high in self._linear if low == high]
        points = self._project(points, equalities)
        for j, grid in enumerate(self._grids):
            points[:, j] = grid.snap(points[:, j]) if grid else np.round(points[:, j])
        for weights, total, _ in equalities:  # hand what rounding lost to parts that can take it
            for j in np.flatnonzero(weights).tolist():
                wanted = points[:, j] + (total - points @ weights) / weights[j]
                grid = self._grids[j]
                if grid and grid.step:
                    points[:, j] = grid.snap(wanted)
                else:
                    places = 11 - int(np.log10(self._high[j] - self._low[j]))
                    points[:, j] = np.clip(wanted.round(places), self._low[j], self._high[j])
        return points + 0.0  # no negative zero

    def allows(self, points: Floats) -> NDArray[np.bool_]:
        """Which points meet every constraint."""
        allowed = np.ones(len(points), dtype=bool)
        for weights, low, high in self._linear:
            total, slack = points @ weights, 1e-10 * np.abs(points) @ np.abs(weights)
            allowed &= (total >= low - slack) & (total <= high + slack)
        for columns, codes in self._forbidden:
            allowed &= ~(points[:, columns] == codes).all(1)
        for function in self._functions:
            allowed[allowed] = [
                bool(function(pd.Series(self.values(point), dtype=object)))
                for point in points[allowed]
            ]
        return allowed

    def values(self, point: Floats) -> dict[str, Any]:
        """One point in the user's own labels and units."""
        return {
            feature.name: int(code)
            if grid and grid.whole and code % 1 == 0
            else feature.value(code)
            for feature, grid, code in zip(self.features, self._grids, point, strict=True)
        }

    def frame(self, points: Floats) -> pd.DataFrame:
        return pd.DataFrame([self.values(point) for point in points], columns=[*self.dimensions])

    def point(self, values: Mapping[str, Any]) -> Floats:
        """The codes of one option. Its numbers may lie outside the bounds."""
        require_columns(self.dimensions, values.keys())
        return np.array([self._code(feature, values[feature.name]) for feature in self.features])

    def at(self, point: Floats) -> Option:
        return tuple(sorted((name, plain(x)) for name, x in self.values(point).items()))

    def option(self, given: Any) -> Option:
        if not isinstance(given, Mapping | pd.Series):
            names = [*self.dimensions]
            raise ValueError(f"An option in a space is a mapping of {names}, not {given!r}.")
        return self.at(self.point(given))

    def stored(self, option: Option) -> dict[str, Any]:
        values = dict(option)
        return {name: values[name] for name in self.dimensions}

    public = stored

    def series(self, option: Option) -> pd.Series:
        return pd.Series(self.stored(option))

    def label(self, option: Option) -> str:
        values = dict(option)
        return ", ".join(f"{f.name} {f.show(values[f.name])}" for f in self.features)

    def frame_of(self, options: Sequence[Option], index: pd.Index) -> pd.DataFrame:
        return pd.DataFrame([*map(dict, options)], index, [*self.dimensions])

    def codes_of(self, options: Sequence[Option]) -> Floats:
        rows = [*map(dict, options)]
        columns = [
            [f.levels.index(row[f.name]) if f.levels else row[f.name] for row in rows]
            for f in self.features
        ]
        return np.array(columns, dtype=float).T.copy()

    def codes_in(self, rows: pd.DataFrame) -> Floats:
        codes = super().codes_in(rows)
        for feature, column in zip(self.features, codes.T, strict=True):
            impossible = np.isnan(column) | (feature.log & (column <= 0))
            impossible |= bool(feature.levels) & (column < 0)
            for row in np.flatnonzero(impossible):
                self.point(rows.iloc[row])  # raises, with the reason
        return codes

    def matches(self, newer: Domain) -> dict[Option, Option] | None:
        """A space goes on as another in which each of its points can still be written."""
        kept = {feature.name: feature for feature in newer.features}
        holds = kept.keys() == self.dimensions.keys() and all(
            kept[each.name].kind == each.kind and set(kept[each.name].levels) >= set(each.levels)
            for each in self.features
        )
        return {} if holds and not newer.finite else None

    def to_json(self) -> dict[str, Any]:
        return {
            "space": {
                name: asdict(each) if isinstance(each, Interval) else each
                for name, each in self.dimensions.items()
            },
            "constraints": [constraint_to_json(each) for each in self.constraints],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        dimensions = {
            name: Interval(**each) if isinstance(each, dict) else each
            for name, each in stored["space"].items()
        }
        return cls(dimensions, [constraint_from_json(each) for each in stored["constraints"]])

    def _code(self, feature: Feature, value: Any) -> float:
        choices = self.dimensions[feature.name]
        if not isinstance(choices, Interval):
            if value not in choices:
                raise ValueError(f"{feature.name!r} cannot be {value!r}. Use one of {choices}.")
            return float(feature.levels.index(value) if feature.levels else value)
        if not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"{feature.name!r} needs a number, not {value!r}.")
        if feature.log and value <= 0:
            raise ValueError(f"{feature.name!r} is on a log scale, so it must be above 0.")
        return float(value)

    def _row(self, constraint: Linear) -> tuple[Floats, float, float]:
        require_columns(constraint.weights, self.dimensions)
        for name in constraint.weights:
            if not isinstance(self.dimensions[name], Interval):
                raise ValueError(f"{name!r} is a list of choices. Use Forbid to constrain it.")
        return (
            np.array([constraint.weights.get(name, 0) for name in self.dimensions], dtype=float),
            -np.inf if constraint.at_least is None else constraint.at_least,
            np.inf if constraint.at_most is None else constraint.at_most,
        )

    def _pattern(self, constraint: Forbid) -> tuple[list[int], list[float]]:
        require_columns(constraint.values, self.dimensions)
        columns = [[*self.dimensions].index(name) for name in constraint.values]
        values = zip(columns, constraint.values.values(), strict=True)
        return columns, [self._code(self.features[j], value) for j, value in values]

    def _project(self, points: Floats, rows: list[tuple[Floats, float, float]]) -> Floats:
        """Alternate projections onto the bounds and each linear constraint."""
        points = np.clip(points, self._low, self._high)
        for _ in range(40 if rows else 0):
            for weights, low, high in rows:
                total = points @ weights
                shortfall = np.clip(total, low, high) - total
                rising = shortfall[:, None] * weights > 0
                free = np.where(rising, points < self._high, points > self._low)
                direction = free * weights * (self._high - self._low) ** 2
                points += direction * (shortfall / np.maximum(direction @ weights, 1e-300))[:, None]
                points = np.clip(points, self._low, self._high)
        return points


def _dimension(name: str, given: Any) -> Interval | list[Any]:
    try:
        if not isinstance(name, str):
            raise ValueError("Its name must be text.")
        if isinstance(given, Interval):
            return given
        if isinstance(given, tuple) and len(given) == 2:
            return Interval(*given)
        if isinstance(given, range) and len(given) > 1:
            return Interval(*sorted([given[0], given[-1]]), step=abs(given.step))
        if not isinstance(given, list | range) or not given:
            raise ValueError(f"Use (low, high), a range or a list of choices, not {given!r}.")
        choices = [each.item() if isinstance(each, np.generic) else each for each in given]
        if not all(isinstance(each, str | int | float) and each == each for each in choices):
            raise ValueError("Its choices must be text, numbers or booleans, and none blank.")
        if len(set(choices)) < len(choices):
            raise ValueError("A choice is listed twice. Remove the repeat.")
    except ValueError as error:
        raise ValueError(f"Dimension {name!r}: {error}") from None
    return choices


def _feature(name: str, given: Interval | list[Any]) -> Feature:
    if isinstance(given, Interval):
        low, high = float(given.lo), float(given.hi)
        return Feature(name, "number", low=low, high=high, log=given.log, unit=given.unit)
    if all(isinstance(choice, bool) for choice in given):
        return Feature(name, "boolean", low=float(min(given)), high=float(max(given)))
    if any(isinstance(choice, str) for choice in given):
        return Feature(name, "category", levels=tuple(given), high=len(given) - 1.0)
    return Feature(name, "ordered", levels=tuple(sorted(given)), high=len(given) - 1.0)
