"""The model of all the outputs: a Gaussian process for each, and one for whether a run fails."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

import numpy as np
from scipy.special import ndtr

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model.curves import Components, group_outputs
from prefwidgets.ranges.model.fit import Fit, Readings, fit_kernel, fit_output
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.gaussian import Gaussian
from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.limits import Limits, first_copies, originals, with_detection_limits
from prefwidgets.ranges.model.precedents import Precedents
from prefwidgets.ranges.model.scales import LINEAR, Scale
from prefwidgets.threads import one_thread

Progress = Callable[[int, int], None]
"""Called with the number of processes fitted so far, and the number in all."""
Method = Callable[[Inputs, Readings], Fit]

ALWAYS_REFIT_UP_TO, GROWTH, MOST_ROWS_FITTED = 50, 1.25, 400


@dataclass(frozen=True, eq=False)
class Factor:
    """A process, the results that it rests on, and how much of it each latent output holds."""

    process: GaussianProcess
    rows: Ints
    loadings: Floats


class Surrogate:
    """Fitted on creation to `y`, with NaN for blanks, at points `x` of the unit cube.

    `censored` is −1 or 1 where the truth lies below or above `y`. A reading that is `confirmed`
    is never set aside. The model depends on the data alone: `earlier` only lends fits already made.
    """

    def __init__(
        self,
        inputs: Inputs,
        x: Floats,
        y: Floats,
        outputs: list[str],
        *,
        failed: Bools | None = None,
        censored: Ints | None = None,
        confirmed: Bools | None = None,
        correlated: bool = False,
        earlier: "Surrogate | None" = None,
        progress: Progress | None = None,
    ) -> None:
        self.inputs, self.outputs, self._x = inputs, outputs, x
        self._failed = np.zeros(len(x), dtype=bool) if failed is None else failed
        self._censored = np.zeros(y.shape, dtype=np.intp) if censored is None else censored
        self._y = with_detection_limits(y, self._censored)
        self._confirmed = np.zeros(y.shape, dtype=bool) if confirmed is None else confirmed
        self._correlated = correlated
        self._fits: dict[bytes, Fit] = {}
        self._lent = earlier._fits if earlier else {}

        self.outliers = np.zeros(y.shape, dtype=bool)
        """The readings that are set aside, because the others make them incredible."""
        self.centre, self.residual = np.full(len(outputs), np.nan), np.zeros(len(outputs))
        self.output_scales = [LINEAR] * len(outputs)
        self.factors: list[Factor] = []
        with one_thread():
            self._fit(progress or (lambda *_: None))

    @property
    def scales(self) -> dict[str, str]:
        """In words, the scale that the data chose for each output."""
        return dict(zip(self.outputs, map(str, self.output_scales), strict=True))

    def forecast(self, points: Floats) -> Forecast:
        """What a new measurement at each point of the unit cube would give."""
        forecast = self._combine(len(points), lambda factor: factor.process.predict(points))
        mixing = np.random.default_rng(0).random(points.shape[1])  # one number for each design
        tried = np.isin((points * mixing).sum(1), (self._x * mixing).sum(1))
        return replace(forecast, untried=~tried, precedents=self._precedents)

    def held_out(self, groups: Ints | None = None) -> Forecast:
        """Each result as predicted without its group, or without itself, by the same kernels."""

        def predict(factor: Factor) -> tuple[Floats, Floats]:
            process, rows = factor.process, factor.rows
            mean, variance = np.empty((2, len(self._x)))
            unused = np.setdiff1d(np.arange(len(self._x)), rows)
            mean[rows], variance[rows] = process.held_out(None if groups is None else groups[rows])
            mean[unused], variance[unused] = process.predict(self._x[unused])
            return mean, variance

        return self._combine(len(self._x), predict)

    def without(self, rows: Bools) -> "Surrogate":
        """The model that is fitted afresh to all the other results."""
        return Surrogate(
            self.inputs,
            self._x[~rows],
            self._y[~rows],
            self.outputs,
            failed=self._failed[~rows],
            censored=self._censored[~rows],
            confirmed=self._confirmed[~rows],
            correlated=self._correlated,
        )

    def doubt(self, forecast: Forecast, outputs: list[str]) -> Floats:
        """The variance that more results could remove from these outputs, as a share of theirs."""
        weights = forecast.latent.loadings[forecast.columns(outputs)] ** 2
        noise = [factor.process.kernel.noise for factor in self.factors]
        shares = (weights / weights.sum(1, keepdims=True).clip(1e-300)).mean(0)
        return (forecast.latent.factor_variance - noise) @ shares

    def overlap(self, points: Floats) -> Floats:
        """For each two points, the share of one's variance that measuring the other removes."""
        total = np.zeros((len(points), len(points)))
        for factor in self.factors:
            covariance = factor.process.covariance(points)
            total += covariance**2 / np.outer(covariance.diagonal(), covariance.diagonal())
        return total / max(len(self.factors), 1)

    @cached_property
    def _precedents(self) -> Precedents:
        expected, scales = self.held_out().latent, self.output_scales
        values = np.where(self.outliers | self._failed[:, None], np.nan, self._y)
        latent = np.column_stack([*map(Scale.to_latent, scales, values.T)])
        # A reading beyond a limit lies as far beyond it as the other results say.
        latent = np.where(self._sides * (expected.mean - latent) > 0, expected.mean, latent)
        guessed = np.column_stack([*map(Scale.from_latent, scales, latent.T)])
        for j, (owner, _) in self.placeholders.items():
            latent[values[:, owner] == scales[owner].floor, j] = np.nan
        values = np.where(self._censored, guessed, values)
        return Precedents(values, latent, expected.mean, expected.variance)

    def _combine(self, count: int, predict: Callable[[Factor], tuple[Floats, Floats]]) -> Forecast:
        mean, variance = np.empty((2, count, len(self.factors)))
        success = np.ones(count)
        with one_thread():
            for k, factor in enumerate(self.factors):
                mean[:, k], variance[:, k] = predict(factor)
            if self._success:
                margin, doubt = predict(self._success)
                success = ndtr(margin / np.sqrt(doubt))
        loadings = np.reshape([each.loadings for each in self.factors], (-1, len(self.outputs))).T
        latent = Gaussian(self.centre + mean @ loadings.T, variance, loadings, self.residual)
        scales, untried = self.output_scales, np.ones(count, dtype=bool)
        return Forecast(self.outputs, latent, scales, self.placeholders, success, untried)

    def _fit(self, progress: Progress) -> None:
        alone, together = group_outputs(self._y, self.outputs)
        limits = Limits.find(self._x, self._y, self._censored, alone)
        self.placeholders, self._sides = limits.placeholders, limits.side
        total = len(alone) + sum(parts.scores.shape[1] for _, _, parts in together)
        for j in alone:
            progress(len(self.factors), total)
            self._fit_alone(j, limits)
        if self._correlated and len(alone) > 1:
            self._correlate(alone)
        for rows, columns, parts in together:
            self._fit_together(rows, columns, parts, lambda: progress(len(self.factors), total))
        self._success = self._fit_success() if self._failed.any() else None
        progress(total, total)

    def _fit_alone(self, j: int, limits: Limits) -> None:
        rows, none = np.flatnonzero(~np.isnan(limits.y[:, j])), np.zeros(len(self._x))
        readings = Readings(self._x, limits.y[:, j], none, limits.side[:, j], self._confirmed[:, j])
        readings = readings[rows]
        fit = self._fitted(fit_output, readings, self.inputs.heeded_by(readings.x, readings.y))
        original = originals(readings.x * fit.kernel.inputs.used, readings.y)
        copies = np.bincount(original)[original] - 1  # together, they weigh as one reading
        noise = copies * fit.kernel.noise * fit.unit**2
        process, kept = fit.without_outliers(replace(readings, noise=noise))
        self.outliers[rows, j], self.centre[j] = ~kept, fit.centre
        self.output_scales[j] = replace(
            fit.scale, floor=limits.floors[j], ceiling=limits.ceilings[j]
        )
        self.factors.append(Factor(process, rows[kept], fit.unit * self._only(j)))

    def _fit_together(
        self, rows: Ints, columns: Ints, parts: Components, report: Callable[[], None]
    ) -> None:
        """Every new result turns the components, so kernels come from the settled results' own."""
        self.centre[columns], self.residual[columns] = parts.centre, parts.residual
        x, values = self._x[rows], self._y[np.ix_(rows, columns)]
        settled = _settled_rows(x, np.isnan(values).argmin(0))
        old = Components.of(values[settled], parts.curve, parts.scores.shape[1])
        for k, scores in enumerate(parts.scores.T):
            report()
            readings = Readings.exact(x[settled], old.scores[:, k], old.score_noise[:, k])
            kernel = self._kept_fit(fit_kernel, readings, self.inputs).cautious(len(x)).kernel
            process = GaussianProcess(kernel, x, scores, parts.score_noise[:, k])
            self.factors.append(Factor(process, rows, parts.loadings[:, k] @ self._only(columns)))

    def _fit_success(self) -> Factor:
        """A run works where a latent value is above 0, which makes this probit classification."""
        none = np.zeros(len(self._x))
        readings = replace(Readings.exact(self._x, none, none), side=np.where(self._failed, -1, 1))
        process = self._fitted(fit_kernel, readings, self.inputs).process(readings)
        return Factor(process, np.arange(len(none)), np.zeros(len(self.outputs)))

    def _correlate(self, alone: Ints) -> None:
        """Refit as a triangular linear model of coregionalisation.

        Each latent output is a weighted sum of the better-measured ones plus a process of its
        own, so one that is seldom measured borrows their shape.
        """
        known, doubt = np.empty((2, len(self._x), len(alone)))
        for k, factor in enumerate(self.factors):
            known[:, k], doubt[:, k] = factor.process.predict(self._x)
            exact = self._sides[factor.rows, alone[k]] == 0
            known[factor.rows[exact], k], doubt[factor.rows[exact], k] = factor.process.y[exact], 0
        units = np.array([factor.loadings.sum() for factor in self.factors])
        mixing, centres = np.eye(len(alone)), np.zeros(len(alone))
        chain = sorted(range(len(alone)), key=lambda k: -len(self.factors[k].rows))
        for place, k in enumerate(chain[1:], 1):
            old, rows, before = self.factors[k].process, self.factors[k].rows, chain[:place]
            slopes = old.slopes(known[rows][:, before])
            noise = old.extra_noise + doubt[rows][:, before] @ slopes**2
            readings = Readings.exact(old.x, old.y - known[rows][:, before] @ slopes, noise)
            fit = self._fitted(fit_kernel, readings, self.inputs)
            self.factors[k] = replace(self.factors[k], process=fit.process(readings))
            mixing[k] = fit.unit * mixing[k] + slopes @ mixing[before]
            centres[k] = fit.centre + slopes @ centres[before]
        self.centre[alone] += units * centres
        for k, column in enumerate(mixing.T):
            self.factors[k] = replace(self.factors[k], loadings=units * column @ self._only(alone))

    def _only(self, columns: int | Ints) -> Floats:
        return (np.asarray(columns)[..., None] == np.arange(len(self.outputs))).astype(float)

    def _fitted(self, method: Method, readings: Readings, inputs: Inputs) -> Fit:
        """To the settled results and the extremes, without copies."""
        ends = [end(a) for a in (readings.y, readings.side) for end in (np.argmin, np.argmax)]
        settled = readings[_settled_rows(readings.x, np.array(ends))]
        settled = settled[first_copies(settled.x * inputs.used, settled.y, settled.side)]
        count = len(first_copies(readings.x * inputs.used, readings.y))
        return self._kept_fit(method, settled, inputs).cautious(count)

    def _kept_fit(self, method: Method, readings: Readings, inputs: Inputs) -> Fit:
        arrays = [*vars(inputs).values(), *vars(readings).values()]
        key = blake2b(method.__name__.encode() + b"".join(a.tobytes() for a in arrays)).digest()
        self._fits[key] = self._fits.get(key) or self._lent.get(key) or method(inputs, readings)
        return self._fits[key]


def _settled_rows(x: Floats, also: Ints) -> Ints:
    """The results that kernels are fitted to; every result then informs the posterior.

    They change only when the data has grown by a quarter, or gains a replicate (the best
    evidence of noise), or one of the rows that are `also` wanted changes.
    """
    count = ALWAYS_REFIT_UP_TO
    while int(count * GROWTH) <= len(x):
        count = int(count * GROWTH)
    count = min(count, len(x))
    early = np.linspace(0, count - 1, min(count, MOST_ROWS_FITTED)).round().astype(np.intp)
    design = originals(x)
    replicates = np.flatnonzero(np.bincount(design)[design] > 1)[: MOST_ROWS_FITTED // 4]
    return np.unique(np.concatenate([early, replicates, also]))
