"""How good each candidate is for a target. Scores are logarithms, and higher is better."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.chisquare import log_noncentral_cdf
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import Spread, Target

SHARPNESS = 1e-3
"""HV's τ, over ε²."""
SURE = 0.999
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Objective:
    """A target, and what has been measured of it."""

    target: Target
    values: Floats
    """Its outputs, for each result that has them all."""
    hits: Floats
    """Designs that meet it, in the unit cube."""
    spread: Spread

    @classmethod
    def of(cls, data: Measurements, target: Target) -> Self:
        rows = data.order[data.at_fixed[data.order]]
        values = target.select(data.values, data.outputs)[rows]
        hits = data.points[rows][data.meeting(target)[rows]]
        return cls(target, values[~np.isnan(values).any(1)], hits, data.spread)


def diverse(objective: Objective, forecast: Forecast) -> Floats:
    """The exact chance of a hit, which the search multiplies by novelty."""
    return objective.target.log_probability(forecast)


def tolerance_ball(objective: Objective, forecast: Forecast) -> Floats:
    """TB = F_K(ε² / v). Sure hits tie, or else the winner is always a measured hit's twin."""
    return np.minimum(objective.target.log_probability(forecast, "tb"), np.log(SURE))


def heaviside(objective: Objective, forecast: Forecast) -> Floats:
    """HV = (1 − w) + w·TB, where w steps from 0 to 1 as the mean leaves the target."""
    target = objective.target
    miss = target.miss(target.select(forecast.mean, forecast.outputs), objective.spread)
    step = 2 * (np.maximum(1 + miss, 0) ** 2 - 1) / SHARPNESS
    # w = ½(1 + tanh(step / 2)) is the logistic function of step.
    inside, outside = -np.logaddexp(0, step), -np.logaddexp(0, -step)
    return np.logaddexp(inside, outside + tolerance_ball(objective, forecast))


def expected_improvement(objective: Objective, forecast: Forecast) -> Floats:
    """The expected fall of the squared distance below the best seen."""
    ball = objective.target.as_ball(objective.spread)
    square, variance = ball.squared_distance(forecast)
    seen = (1 + ball.miss(objective.values, objective.spread)) ** 2
    best, k = seen.min() if len(seen) else square.max(), len(ball.centre)
    logs = [log_noncentral_cdf(best / variance, k + i, square / variance) for i in (0, 2, 4)]
    f0, f2, f4 = np.exp(logs)
    improvement = best * f0 - k * variance * f2 - square * f4
    return np.where(improvement > _TINY, np.log(np.maximum(improvement, _TINY)), -700 - square)


def lower_confidence_bound(objective: Objective, forecast: Forecast) -> Floats:
    """The lowest mean − 1 sd of the squared distance."""
    ball = objective.target.as_ball(objective.spread)
    (square, variance), k = ball.squared_distance(forecast), len(ball.centre)
    bound = square + k * variance - np.sqrt(2 * variance * (k * variance + 2 * square))
    return -np.arcsinh(bound)


def bax(objective: Objective, forecast: Forecast) -> Floats:
    """The highest mean sd among designs whose mean is on target; among all, where none is."""
    target = objective.target
    units = np.array([*target.as_ball(objective.spread).tolerances.values()])
    sd = (target.select(forecast.sd, forecast.outputs) / units).mean(1)
    on_target = target.holds(target.select(forecast.mean, forecast.outputs))
    return np.log(np.maximum(sd, _TINY)) - 1000 * ~on_target


ACQUISITIONS: dict[str, Callable[[Objective, Forecast], Floats]] = {
    "diverse": diverse,
    "tb": tolerance_ball,
    "hv": heaviside,
    "ei": expected_improvement,
    "lcb": lower_confidence_bound,
    "bax": bax,
}
"""And "random", which needs no model."""
