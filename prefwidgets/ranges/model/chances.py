"""The chance that a forecast's outputs land in a box or a ball, on any scales.

Where there is no closed form, Genz's (1992) method takes the outputs in turn: the chance that one
lands where those before it leave room is exact, and it is then drawn from that interval.
"""

import itertools
from dataclasses import replace
from functools import cache
from math import isqrt
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtri, ndtri_exp

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.model.chisquare import in_ball, log_between, log_in_ball
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.scales import Scale

ROUGH_DRAWS, FAIR_DRAWS, LEADERS = 4, 32, 100
"""For ranking, every design gets a rough estimate, and the leaders a fair one."""
DRAWS, MOST_DRAWS = 48, 256
"""For a chance that is stated: for each output after the first, and in all."""
NEGLIGIBLE = 1e-3
BEYOND_A_FLOOR = 1e-3
"""The chance that a value on which readings pile up is not the end of their range after all."""
_MISSED = -30.0  # the log chance that a placeholder outside the target is a hit; finite, to rank


def log_box(forecast: Forecast, columns: list[int], low: Floats, high: Floats) -> Floats:
    """For ranking: finite however far away the box is, and blind to correlation."""
    if forecast.placeholders.keys() & columns:
        return _Sequential(forecast, columns, low, high, ball=False).log_chance()
    return _log_marginals(forecast, columns, low, high).sum(1)


def box(forecast: Forecast, columns: list[int], low: Floats, high: Floats, rough: bool) -> Floats:
    own = forecast.latent.of(columns)
    if forecast.placeholders.keys() & columns or (own.correlated and not own.residual.any()):
        return _Sequential(forecast, columns, low, high, ball=False).chance(rough)
    marginals = np.exp(_log_marginals(forecast, columns, low, high))
    if rough or not own.correlated:
        return marginals.prod(1)
    # A curve has too many points to take in turn, but few factors: count draws of those.
    ends, chance = zip(columns, low, high, strict=True), marginals.prod(1)
    low, high = np.transpose([forecast.scales[j].latent_bounds(a, b) for j, a, b in ends])
    factors = own.loadings.shape[1]
    draws = ndtri(lattice(4096, factors + len(columns)))
    shared, residual = draws[:factors], draws[factors:] * np.sqrt(own.residual)[:, None]
    doubtful = marginals < 1 - NEGLIGIBLE / len(columns)  # with one such, the product is right
    for row in np.flatnonzero((marginals.min(1) > NEGLIGIBLE) & (doubtful.sum(1) > 1)):
        some = doubtful[row]
        loadings = own.loadings[some] * np.sqrt(own.factor_variance[row])
        values = own.mean[row, some, None] + loadings @ shared + residual[some]
        chance[row] = ((values >= low[some, None]) & (values <= high[some, None])).all(0).mean()
    return chance


def log_ball(forecast: Forecast, columns: list[int], centre: Floats, radii: Floats) -> Floats:
    """For ranking: finite however far away the ball is, and blind to the errors' correlation."""
    if forecast.is_gaussian(columns):
        unit = replace(forecast.latent, correlation=None).of(columns).standardised(centre, radii)
        return log_in_ball(*unit.principal_terms())
    sequential = _Sequential(forecast, columns, centre - radii, centre + radii, ball=True)
    return sequential.log_chance()


def ball(
    forecast: Forecast, columns: list[int], centre: Floats, radii: Floats, rough: bool
) -> Floats:
    own = forecast.latent.of(columns)
    if forecast.is_gaussian(columns) and not (rough and own.correlation is not None):
        return in_ball(*own.standardised(centre, radii).principal_terms())
    return _Sequential(forecast, columns, centre - radii, centre + radii, ball=True).chance(rough)


def _log_marginals(forecast: Forecast, columns: list[int], low: Floats, high: Floats) -> Floats:
    mean, sd = forecast.latent.mean, np.sqrt(forecast.latent.variance)
    ends = zip(columns, low, high, strict=True)
    return np.column_stack(
        [_interval(forecast.scales[j], mean[:, j], sd[:, j], a, b)[0] for j, a, b in ends]
    )


def _interval(
    scale: Scale, mean: Floats, sd: Floats, low: Floats, high: Floats
) -> tuple[Floats, Floats, Floats]:
    """The log chance of a reading between `low` and `high`, and those as standard scores."""
    a, b = ((end - mean) / sd for end in scale.latent_bounds(low, high))
    beyond = (high < scale.floor) | (low > scale.ceiling)
    return log_between(a, b) + beyond * np.log(BEYOND_A_FLOOR), a, b


class _Sequential:
    """Genz's method for a box, or for the `ball` inside it."""

    def __init__(
        self, forecast: Forecast, columns: list[int], low: Floats, high: Floats, *, ball: bool
    ) -> None:
        self._forecast, self._ball = forecast, ball
        self._ends = dict(zip(columns, zip(low, high, strict=True), strict=True))
        self._order: list[int] = []
        for j in sorted(columns, key=lambda j: not np.isfinite(forecast.scales[j].floor)):
            self._enter(j)

    def log_chance(self) -> Floats:
        found = self._estimate(np.arange(len(self._forecast)), ROUGH_DRAWS)
        leaders = np.argsort(-found)[:LEADERS]
        found[leaders] = self._estimate(leaders, FAIR_DRAWS)
        return found

    def chance(self, rough: bool) -> Floats:
        """Only the designs that no one output rules out are drawn for."""
        forecast = self._forecast
        plain = [j for j in self._ends if j not in forecast.placeholders]
        found = np.zeros(len(forecast))
        if plain:
            marginals = _log_marginals(
                forecast, plain, *np.transpose([self._ends[j] for j in plain])
            )
            rows = np.flatnonzero(marginals.min(1) > np.log(NEGLIGIBLE))
            found = marginals.sum(1)
        else:
            rows = np.arange(len(forecast))
        draws = ROUGH_DRAWS if rough else DRAWS * (len(self._order) - 1)
        draws = min(draws, MOST_DRAWS) if len(self._order) > 1 else 1
        for part in np.array_split(rows, 1 + len(rows) * draws // 2**14):
            found[part] = self._estimate(part, draws)
        return np.exp(found)

    def _enter(self, j: int) -> None:
        """A placeholder's owner is drawn before it, even if the target does not name it."""
        if j not in self._order:
            if j in self._forecast.placeholders:
                self._enter(self._forecast.placeholders[j].owner)
            self._order.append(j)

    def _estimate(self, rows: Ints, draws: int) -> Floats:
        forecast, latent = self._forecast, self._forecast.latent[rows].of(self._order)
        lower = np.linalg.cholesky(latent.covariance()).astype(float)[..., None]
        total, room = np.zeros((len(rows), 1)), np.ones((1, 1))
        scores: list[Floats] = []
        values: dict[int, Any] = {}
        shares = lattice(draws, len(self._order))
        for k, j in enumerate(self._order):
            mean, sd = latent.mean[:, k, None], lower[:, k, k]
            if latent.correlated:
                mean = mean + sum(lower[:, k, i] * score for i, score in enumerate(scores))
            low, high = self._ends.get(j, (-np.inf, np.inf))
            if in_ball := self._ball and j in self._ends:
                centre, radius = (low + high) / 2, (high - low) / 2
                low, high = centre - radius * np.sqrt(room), centre + radius * np.sqrt(room)
            log_chance, a, b = _interval(forecast.scales[j], mean, sd, low, high)
            if k + 1 < len(self._order):
                scores.append(_draw_between(a, b, shares[k]))
            value = forecast.scales[j].from_latent(mean + sd * scores[k]) if k < len(scores) else 0
            if j in forecast.placeholders:
                owner, held = forecast.placeholders[j]
                absent = values[owner] <= forecast.scales[owner].floor
                log_chance = np.where(absent, _MISSED * ((held < low) | (held > high)), log_chance)
                value = np.where(absent, held, value)
            total, values[j] = total + log_chance, value
            if in_ball:
                room = np.maximum(room - ((value - centre) / radius) ** 2, 1e-12)
        return np.minimum(np.logaddexp.reduce(total, axis=1) - np.log(total.shape[1]), 0)


def _draw_between(low: Floats, high: Floats, shares: Floats) -> Floats:
    """Those quantiles of a standard normal that is cut to an interval, however far out it lies."""
    flip = np.where(low > -high, -1, 1)
    low, high = np.minimum(flip * low, flip * high), np.maximum(flip * low, flip * high)
    top = log_ndtr(high)
    return flip * ndtri_exp(top + np.log1p(shares * np.expm1(log_ndtr(low) - top)))


@cache
def lattice(count: int, dimensions: int) -> Floats:
    """Evenly spread points, a row for each dimension. Each row has every quantile once.

    The first runs in order. The others follow Richtmyer's sequence, the multiples of √prime.
    """
    primes = (n for n in itertools.count(2) if all(n % k for k in range(2, isqrt(n) + 1)))
    steps = np.r_[1 / count, np.sqrt([*itertools.islice(primes, dimensions - 1)])]
    ranks = (np.outer(steps, np.arange(count) + 0.5) % 1).argsort().argsort()
    return (ranks + 0.5) / count
