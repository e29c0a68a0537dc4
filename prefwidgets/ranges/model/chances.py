"""The chance that a forecast's outputs land in a box or a ball, on any scales.

Where there is no closed form, Genz's (1992) method takes the outputs in turn: the chance that one
lands where those before it leave room is exact, and it is then drawn from that interval.
"""

import itertools
from dataclasses import dataclass
from functools import cache, cached_property
from math import isqrt
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtri, ndtri_exp

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.model.chisquare import in_ball, log_between, log_in_ball
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.gaussian import Gaussian

ROUGH_DRAWS, FAIR_DRAWS, LEADERS = 4, 32, 100
"""For ranking, every design gets a rough estimate, and the leaders a fair one."""
DRAWS, MOST_DRAWS = 48, 256
"""For a chance that is stated: for each output after the first, and in all."""
NEGLIGIBLE = 1e-3
BEYOND_A_FLOOR = 1e-3
"""The chance that a value on which readings pile up is not the end of their range after all."""
_MISSED = -30.0  # the log chance that a placeholder outside the target is a hit; finite, to rank


@dataclass(frozen=True, eq=False)
class HitChance:
    """For the box from `low` to `high` in these columns, or for the `ball` inside it."""

    forecast: Forecast
    columns: list[int]
    low: Floats
    high: Floats
    ball: bool

    def log_estimate(self) -> Floats:
        """For ranking: finite however far away the target is, and blind to correlated errors."""
        forecast = self.forecast
        if self.ball and forecast.is_gaussian(self.columns):
            return log_in_ball(*self._ball_terms(forecast.latent.uncorrelated()))
        if not self.ball and not self._has_placeholder:
            return self._log_marginals().sum(1)
        found = self._genz(np.arange(len(forecast)), ROUGH_DRAWS)
        leaders = np.argsort(-found)[:LEADERS]
        found[leaders] = self._genz(leaders, FAIR_DRAWS)
        return found

    def exact(self, rough: bool) -> Floats:
        """Where it takes draws, they are only for the designs that no one output rules out."""
        latent = self.forecast.latent.of(self.columns)
        gaussian = self.forecast.is_gaussian(self.columns)
        if self.ball and gaussian and not (rough and latent.has_correlated_factors):
            return in_ball(*self._ball_terms(self.forecast.latent))
        marginals = np.exp(self._log_marginals())
        chance, rows = marginals.prod(1), np.flatnonzero((marginals > NEGLIGIBLE).all(1))
        curve = latent.correlated and latent.residual.any()
        if self.ball or self._has_placeholder or (latent.correlated and not curve):
            draws = ROUGH_DRAWS if rough else min(DRAWS * (len(self._order) - 1), MOST_DRAWS)
            for part in np.array_split(rows, 1 + len(rows) * draws // 2**14):
                chance[part] = np.exp(self._genz(part, max(draws, 1)))
        elif curve and not rough:
            chance[rows] = self._counted(latent[rows], marginals[rows])
        return chance

    @property
    def _has_placeholder(self) -> bool:
        return not self.forecast.placeholders.keys().isdisjoint(self.columns)

    @cached_property
    def _ends(self) -> dict[int, tuple[Floats, Floats]]:
        return dict(zip(self.columns, zip(self.low, self.high, strict=True), strict=True))

    @cached_property
    def _order(self) -> list[int]:
        """Floors first. An owner comes before its placeholder, even if the target lacks it."""
        scales, placeholders = self.forecast.scales, self.forecast.placeholders

        def after_owners(j: int) -> list[int]:
            return [*after_owners(placeholders[j].owner), j] if j in placeholders else [j]

        floors_first = sorted(self.columns, key=lambda j: np.isinf(scales[j].floor))
        return [*dict.fromkeys(each for j in floors_first for each in after_owners(j))]

    def _ball_terms(self, latent: Gaussian) -> tuple[Floats, Floats]:
        centre, radii = (self.low + self.high) / 2, (self.high - self.low) / 2
        return latent.of(self.columns).standardised(centre, radii).principal_terms()

    def _log_marginals(self) -> Floats:
        """Designs × outputs: the log chance that each is between its ends. A placeholder may be."""
        mean, sd = self.forecast.latent.mean, np.sqrt(self.forecast.latent.variance)
        found = np.zeros((len(mean), len(self.columns)))
        for k, j in enumerate(self.columns):
            if j not in self.forecast.placeholders:
                found[:, k] = self._interval(j, mean[:, j], sd[:, j], *self._ends[j])[0]
        return found

    def _interval(self, j: int, mean: Floats, sd: Floats, low: Any, high: Any) -> list[Floats]:
        """The log chance of a reading between `low` and `high`, and those as standard scores."""
        scale = self.forecast.scales[j]
        a, b = ((end - mean) / sd for end in scale.latent_bounds(low, high))
        beyond = (high < scale.floor) | (low > scale.ceiling)
        return [log_between(a, b) + beyond * np.log(BEYOND_A_FLOOR), a, b]

    def _counted(self, curve: Gaussian, marginals: Floats) -> Floats:
        """A curve has too many points to take in turn, but few factors: count draws of those."""
        chance, factors = marginals.prod(1), curve.loadings.shape[1]
        draws = ndtri(lattice(4096, factors + len(self.columns)))
        shared, residual = draws[:factors], draws[factors:] * np.sqrt(curve.residual)[:, None]
        bounds = [self.forecast.scales[j].latent_bounds(*self._ends[j]) for j in self.columns]
        low, high = np.transpose(bounds)[..., None]
        doubtful = marginals < 1 - NEGLIGIBLE / len(self.columns)
        for row in np.flatnonzero(doubtful.sum(1) > 1):  # with one such, the product is right
            some = doubtful[row]
            loadings = curve.loadings[some] * np.sqrt(curve.factor_variance[row])
            values = curve.mean[row, some, None] + loadings @ shared + residual[some]
            chance[row] = ((values >= low[some]) & (values <= high[some])).all(0).mean()
        return chance

    def _genz(self, rows: Ints, draws: int) -> Floats:
        """The log chance for these designs."""
        forecast, latent = self.forecast, self.forecast.latent[rows].of(self._order)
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
            if in_ball := self.ball and j in self._ends:
                centre, radius = (low + high) / 2, (high - low) / 2
                low, high = centre - radius * np.sqrt(room), centre + radius * np.sqrt(room)
            log_chance, a, b = self._interval(j, mean, sd, low, high)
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
