"""What a design must achieve: a ball or a window in the space of the outputs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.chances import HitChance
from prefwidgets.ranges.model.chisquare import log_between, log_noncentral_cdf
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.tables import require_columns

METHODS = ("exact", "tb")
Spread = Mapping[str, float]
"""Each output's standard deviation over the results: a unit for a target that has none."""

_ROUNDING = 1e-9  # 0.4 is within 0.1 of 0.3, whatever binary arithmetic says
_LEAST_VARIANCE = 1e-18  # a reading that is sure to be at a floor has none


class Target(ABC):
    """A region of some of the outputs."""

    name: str | None

    @property
    @abstractmethod
    def outputs(self) -> list[str]:
        """Those that it names."""

    @abstractmethod
    def miss(self, values: Floats, spread: Spread) -> Floats:
        """Say how far results are outside it.

        Args:
            values: A row for each result, and a column for each of its outputs.
            spread: A unit for each output, such as `study.spread`. A ball has its own.

        Returns:
            0 on the edge, below 0 inside, and NaN for a row with a blank.
        """

    @abstractmethod
    def ends(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each of its outputs that could be a hit."""

    @abstractmethod
    def as_ball(self, spread: Spread) -> "Ball":
        """Give a ball to aim at, for acquisitions that need a centre.

        Args:
            spread: For each output, how far from a bound an open side is closed.

        Returns:
            A ball itself, or the ellipsoid inside a window.
        """

    @abstractmethod
    def _log_tb(self, forecast: Forecast) -> Floats:
        """By the paper's formula, which takes each output for an independent Gaussian."""

    def probability(
        self, forecast: Forecast, method: str = "exact", *, rough: bool = False
    ) -> Floats:
        """Give each design's chance of a hit.

        Args:
            forecast: From `study.forecast`, or `Forecast.independent` for a model of your own.
            method: "exact", or "tb" for the paper's formula.
            rough: Whether to save time where the chance is found by sampling.

        Returns:
            An array. It is NaN while one of the outputs has never been measured.

        Raises:
            ValueError: If the method is unknown, or the forecast lacks an output.
        """
        if method not in METHODS:
            raise ValueError(f"There is no method {method!r}. Use one of {METHODS}.")
        if not len(forecast) or np.isnan(self.select(forecast.latent.mean, forecast.outputs)).any():
            return np.full(len(forecast), np.nan)
        if method == "tb":
            return np.exp(self._log_tb(forecast))
        return self._chance(forecast).exact(rough) * forecast.success

    def log_probability(self, forecast: Forecast, method: str = "exact") -> Floats:
        """Give the logarithm of `probability`, near enough to rank designs by.

        Args:
            forecast: From `study.forecast`.
            method: "exact", or "tb" for the paper's formula.

        Returns:
            An array, which is finite however far away the designs are.
        """
        if method == "tb":
            return self._log_tb(forecast)
        return self._chance(forecast).log_estimate() + forecast.log_success

    def contains(self, rows: pd.DataFrame) -> pd.Series:
        """Say which rows meet the target. One with a blank among its outputs does not.

        Args:
            rows: A DataFrame with a column for each of its outputs.

        Returns:
            True or False for each row.

        Raises:
            ValueError: If an output is missing.
        """
        require_columns(self.outputs, rows.columns)
        return pd.Series(self.holds(rows[self.outputs].to_numpy(float)), rows.index, name=self.name)

    def holds(self, values: Floats) -> Any:
        """Do as `contains` does, for an array.

        Args:
            values: A row for each result, and a column for each of its outputs.

        Returns:
            True or False for each row.
        """
        return self.miss(values, dict.fromkeys(self.outputs, 1.0)) <= 0

    def select(self, values: NDArray[Any], outputs: list[str]) -> Floats:
        """Pick its own outputs from a wider array.

        Args:
            values: A column for each of `outputs`.
            outputs: Their names.

        Returns:
            A column for each of its own outputs.

        Raises:
            ValueError: If one of them is missing.
        """
        require_columns(self.outputs, outputs)
        return values[:, [outputs.index(name) for name in self.outputs]]

    def _chance(self, forecast: Forecast) -> HitChance:
        columns = forecast.columns(self.outputs)
        return HitChance(forecast, columns, *self.ends(), ball=isinstance(self, Ball))


@dataclass(frozen=True)
class Ball(Target):
    """A target of the form ‖(y − centre) / scale‖ ≤ epsilon.

    Args:
        centre: The wanted value of each output that it names.
        epsilon: How far from that a hit may be.
        scale: Each output's unit, and 1 where absent. `study.spread` is a good choice.
        name: What results and figures call it. A study names one that has none.

    Raises:
        ValueError: If a value is not a finite number, or `epsilon` or a scale is not above 0.

    Example:
        >>> pw.Ball({"slump": 18, "strength": 40}, 1, scale={"slump": 2, "strength": 5}).tolerances
        {'slump': 2.0, 'strength': 5.0}
    """

    centre: Mapping[str, float]
    epsilon: float
    scale: Mapping[str, float] | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        centre = _by_output(self.centre, 'A centre maps outputs to numbers: {"slump": 18}.')
        centre = {name: _number(value, f"The centre of {name!r}") for name, value in centre.items()}
        object.__setattr__(self, "centre", centre)
        object.__setattr__(self, "epsilon", _number(self.epsilon, "epsilon", positive=True))
        if self.scale is not None:
            scale = _by_output(self.scale, 'scale maps outputs to units: {"slump": 2}.', least=0)
            require_columns(scale, centre)
            scale = {k: _number(v, f"The scale of {k!r}", positive=True) for k, v in scale.items()}
            object.__setattr__(self, "scale", scale)

    @property
    def outputs(self) -> list[str]:
        return [*self.centre]

    @property
    def tolerances(self) -> dict[str, float]:
        """The ± that each output is allowed when the others are on target."""
        return {name: self.epsilon * (self.scale or {}).get(name, 1.0) for name in self.centre}

    def miss(self, values: Floats, spread: Spread) -> Floats:
        centre, radii = self._shape()
        return np.linalg.norm((values - centre) / radii, axis=1) - 1

    def ends(self) -> tuple[Floats, Floats]:
        centre, radii = self._shape()
        return centre - radii, centre + radii

    def as_ball(self, spread: Spread) -> "Ball":
        return self

    def squared_distance(self, forecast: Forecast) -> tuple[Floats, Floats]:
        """Give the two terms of the paper's formula, in units in which ε is 1.

        Args:
            forecast: From `study.forecast`.

        Returns:
            For each design, ‖μ − y_tgt‖² and the mean variance v.
        """
        (centre, radii), columns = self._shape(), forecast.columns(self.outputs)
        square = (((forecast.mean[:, columns] - centre) / radii) ** 2).sum(1)
        variance = (forecast.variance[:, columns] / radii**2).mean(1)
        return square, np.maximum(variance, _LEAST_VARIANCE)

    def _log_tb(self, forecast: Forecast) -> Floats:
        square, variance = self.squared_distance(forecast)
        return log_noncentral_cdf(1 / variance, len(self.centre), square / variance)

    def _shape(self) -> tuple[Floats, Floats]:
        centre, radii = np.array([[*self.centre.values()], [*self.tolerances.values()]])
        return centre, radii * (1 + _ROUNDING)


@dataclass(frozen=True)
class Window(Target):
    """A target in which each output lies between its own bounds, ends included.

    Args:
        bounds: The `(low, high)` of each output that it names. None leaves a side open.
        name: What results and figures call it. A study names one that has none.

    Raises:
        ValueError: If bounds are reversed, equal, or both open.

    Example:
        >>> import pandas as pd
        >>> pw.Window({"yield": (80, None)}).contains(pd.DataFrame({"yield": [75, 80]})).tolist()
        [False, True]
    """

    bounds: Mapping[str, tuple[float | None, float | None]]
    name: str | None = None

    def __post_init__(self) -> None:
        bounds = _by_output(self.bounds, 'A window maps outputs to bounds: {"slump": (10, 15)}.')
        object.__setattr__(self, "bounds", {k: _bounds(k, pair) for k, pair in bounds.items()})

    @property
    def outputs(self) -> list[str]:
        return [*self.bounds]

    def miss(self, values: Floats, spread: Spread) -> Floats:
        low, high = self.ends()
        return (np.maximum(low - values, values - high) / self._units(spread)).max(1)

    def as_ball(self, spread: Spread) -> Ball:
        (low, high), unit = self.ends(), self._units(spread)
        half = np.where(np.isinf(high - low), unit, high - low) / 2
        centre = np.where(np.isinf(low), high - half, low + half)
        return Ball(pd.Series(centre, self.outputs), 1, pd.Series(half, self.outputs), self.name)

    def _log_tb(self, forecast: Forecast) -> Floats:
        (low, high), columns = self.ends(), forecast.columns(self.outputs)
        mean, sd = forecast.mean[:, columns], np.maximum(forecast.sd[:, columns], 1e-100)
        return log_between((low - mean) / sd, (high - mean) / sd).sum(1)

    def ends(self) -> tuple[Floats, Floats]:
        low, high = np.array([*self.bounds.values()], dtype=float).T
        return np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)

    def _units(self, spread: Spread) -> Floats:
        return np.array([spread[name] for name in self.bounds])


def targets_to_json(targets: Target | Iterable[Target]) -> list[dict[str, Any]]:
    """The targets as a journal holds them. One with no name gets the first free "target N"."""
    given = [*targets] if isinstance(targets, Iterable) else [targets]
    stored, names = [], {getattr(target, "name", None) for target in given}
    for number, target in enumerate(given, 1):
        if not isinstance(target, Ball | Window):
            raise ValueError(f"A target is a pw.Ball or a pw.Window, not {target!r}.")
        name = target.name
        if name is None:
            while (name := f"target {number}") in names:
                number += 1
            names.add(name)
        stored.append(asdict(target) | {"name": name})
    return stored


def target_from_json(stored: Mapping[str, Any]) -> Ball | Window:
    return Ball(**stored) if "centre" in stored else Window(**stored)


def _by_output(given: Any, example: str, least: int = 1) -> dict[str, Any]:
    if not isinstance(given, Mapping | pd.Series) or len(given) < least:
        raise ValueError(f"{example} This is {given!r}.")
    return {str(name): value for name, value in given.items()}


def _number(value: Any, what: str, *, positive: bool = False) -> float:
    if not isinstance(value, Real) or not math.isfinite(value) or (positive and value <= 0):
        raise ValueError(f"{what} must be a finite number{' above 0' * positive}, not {value!r}.")
    return float(value)


def _bounds(name: str, pair: Any) -> tuple[float | None, float | None]:
    if np.shape(pair) != (2,):
        raise ValueError(f"The bounds of {name!r} must be (low, high), not {pair!r}.")
    low, high = (
        None if end is None or end == open_end else _number(end, f"A bound of {name!r}")
        for end, open_end in zip(pair, (-math.inf, math.inf), strict=True)
    )
    if low is None and high is None:
        raise ValueError(f"Both sides of {name!r} are open. Give a bound, or leave the output out.")
    if low is not None and high is not None and low >= high:
        raise ValueError(
            f"The bounds ({low}, {high}) of {name!r} are reversed or equal. Put the lower first."
        )
    return low, high
