"""The model of all the outputs: a Gaussian process for each, and one for whether a run fails."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model.curves import Components, Group, group_outputs, spread
from prefwidgets.ranges.model.fit import Fit, Readings, fit_kernel
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.gaussian import Gaussian, shrunk_correlation
from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import campaigns_of
from prefwidgets.ranges.model.limits import find_limits, find_placeholders, originals, repeated
from prefwidgets.ranges.model.outliers import find_outliers, fit_without_outliers
from prefwidgets.ranges.model.scales import LINEAR
from prefwidgets.ranges.model.training import Structure, TrainingData, settled_rows
from prefwidgets.threads import one_thread

Progress = Callable[[int, int], None]
"""Called with the number of processes fitted so far, and the number in all."""
Method = Callable[[Inputs, Readings], Fit]

MOST_DRAWN_JOINTLY = 2000


class Factor(NamedTuple):
    """A process, and the results that it rests on."""

    process: GaussianProcess
    rows: Ints


class Surrogate:
    """Fitted on creation. It depends on the data alone: `earlier` only lends fits already made."""

    def __init__(
        self,
        structure: Structure,
        data: TrainingData,
        earlier: "Surrogate | None" = None,
        progress: Progress | None = None,
    ) -> None:
        self.structure, self.outputs, self.data = structure, structure.outputs, data.on_one_scale()
        self._own = int((campaigns_of(data.x) < 2).sum())
        self._fits: dict[tuple[object, ...], Fit] = {}
        self._lent = earlier._fits if earlier else {}

        self._outliers, count = np.zeros(data.y.shape, dtype=bool), len(self.outputs)
        self.centre, self.residual = np.full(count, np.nan), np.zeros(count)
        self.scales = [LINEAR] * count
        self.factors: list[Factor] = []
        with one_thread():
            self._fit(progress or (lambda *_: None))

    @property
    def outliers(self) -> Bools:
        """Which of the study's own readings the others make incredible."""
        return self._outliers[: self._own]

    @property
    def cost(self) -> int:
        """What the time to forecast a design goes by: the results, times the kernels averaged."""
        return max((len(f.rows) * len(f.process.kernel) for f in self.factors), default=1)

    def forecast(self, points: Floats) -> Forecast:
        """What a new measurement at each point of the unit cube would give."""
        placed = self.structure.placed(points)
        return self._combine(len(points), lambda factor: factor.process.predict(placed))

    def sample(self, points: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws × points × outputs from that forecast, in which like points vary together."""
        forecast, scores = self.forecast(points), []
        for start in range(0, len(points), MOST_DRAWN_JOINTLY):
            among = self._correlations(points[start : start + MOST_DRAWN_JOINTLY])
            if forecast.latent.has_correlated_factors:
                among = among.mean(0, keepdims=True)  # or no point would keep its own forecast
            normal = rng.standard_normal((len(self.factors), among.shape[1], count))
            scores.append(np.linalg.cholesky(among + 1e-9 * np.eye(among.shape[1])) @ normal)
        empty = np.empty((len(self.factors), 0, count))
        return forecast.read(forecast.latent.draws(np.concatenate([empty, *scores], 1).T, rng))

    def has_result(self, points: Floats) -> Bools:
        mixing = np.random.default_rng(0).random(points.shape[1])  # one number for each design
        return np.isin((points * mixing).sum(1), (self.data.x[: self._own, :-1] * mixing).sum(1))

    def held_out(self) -> Forecast:
        """Each of the study's own results as the others predict it, by the same kernels."""
        return self._combine(len(self.data.x), self._held_out)[: self._own]

    def without(self, rows: Bools) -> "Surrogate":
        """The model that is fitted afresh to all but these of the study's own results."""
        kept = np.setdiff1d(np.arange(len(self.data.x)), np.flatnonzero(rows))
        return Surrogate(self.structure, self.data[kept])

    def overlap(self, points: Floats) -> Floats:
        """For each two points, the share of one's variance that measuring the other removes."""
        return (self._correlations(points) ** 2).sum(0) / max(len(self.factors), 1)

    def relatedness(self, campaign: int) -> Floats:
        """Draws of another campaign's correlation with this one, from the outputs that it has."""
        draws = [
            related[:, campaign]
            for each in self.factors
            if (related := each.process.kernel.relatedness) is not None
            and {0, campaign} <= {*campaigns_of(each.process.x)}
        ]
        return np.concatenate([np.empty(0), *draws])

    @cached_property
    def correlation(self) -> Floats:
        """Of the processes' errors on results that they have not seen, as far as it is clear."""
        if self._reduced or len(self.factors) < 2:
            return np.eye(len(self.factors))
        errors = np.full((len(self.data.x), len(self.factors)), np.nan)
        for k, each in enumerate(self.factors):
            mean, variance = each.process.held_out()
            errors[each.rows, k] = (each.process.y - mean) / np.sqrt(variance)
        return shrunk_correlation(errors)

    def _correlations(self, points: Floats) -> Floats:
        """Between new measurements at each two points, for each process."""
        placed, shape = self.structure.placed(points), (len(self.factors), len(points), len(points))
        with one_thread():
            found = np.reshape([each.process.covariance(placed) for each in self.factors], shape)
        sd = np.sqrt(found.diagonal(axis1=1, axis2=2))
        return found / sd[:, None] / sd[..., None]

    def _held_out(self, factor: Factor) -> tuple[Floats, Floats]:
        mean, variance = np.empty((2, len(self.data.x)))
        unused = np.setdiff1d(np.arange(len(mean)), factor.rows)
        mean[factor.rows], variance[factor.rows] = factor.process.held_out()
        unsurprised = replace(factor.process, surprises=[])
        mean[unused], variance[unused] = unsurprised.predict(self.data.x[unused])
        return mean, variance

    def _combine(self, count: int, predict: Callable[[Factor], tuple[Floats, Floats]]) -> Forecast:
        mean, variance = np.empty((2, count, len(self.factors)))
        success = np.ones(count)
        with one_thread():
            for k, factor in enumerate(self.factors):
                mean[:, k], variance[:, k] = predict(factor)
            if self._success:
                margin, doubt = predict(self._success)
                success = ndtr(margin / np.sqrt(doubt))
        mean = self.centre + mean @ self.loadings.T
        latent = Gaussian(mean, variance, self.loadings, self.residual, self.correlation)
        return Forecast(self.outputs, latent, self.scales, self.placeholders, success)

    def _fit(self, progress: Progress) -> None:
        data = self.data
        alone, groups = group_outputs(data.y, self.outputs)
        for j in alone:
            self.scales[j] = find_limits(data.x, data.y[:, j], data.censored[:, j])
        at_floor = data.y == [scale.floor for scale in self.scales]
        self.placeholders, self._reduced = find_placeholders(data.y, at_floor, alone), bool(groups)
        y = data.y.copy()
        for j, (owner, _) in self.placeholders.items():
            y[at_floor[:, owner], j] = np.nan

        total = len(alone) + sum(parts.scores.shape[1] for _, _, parts in groups)
        self.loadings = np.zeros((len(self.outputs), total))
        """How much of each factor each latent output holds."""
        for j in alone:
            progress(len(self.factors), total)
            self._fit_alone(j, y[:, j])
        if self.structure.correlated and len(alone) > 1:
            self._coregionalise(alone)
        for group in groups:
            self._fit_together(group, lambda: progress(len(self.factors), total))
        self._success = self._fit_success() if data.failed.any() else None
        progress(total, total)

    def _fit_alone(self, j: int, y: Floats) -> None:
        x, censored, limits = self.data.x, self.data.censored[:, j], self.scales[j]
        side = np.select([censored != 0, y <= limits.floor, y >= limits.ceiling], [censored, -1, 1])
        measured = np.flatnonzero(~np.isnan(y))
        inputs = self.structure.inputs.heeded_by(x[measured], y[measured])
        original = measured[originals(x[measured][:, inputs.columns], y[measured], side[measured])]
        rows = np.unique(original)  # exact copies are one reading
        confirmed = self.data.confirmed[:, j] | repeated(x, y)
        readings = Readings(x, y, np.zeros(len(y)), side, confirmed)[rows]

        fit = self._fitted(fit_without_outliers, readings, inputs)
        if not spread(readings.y[:, None], flat=0).item():
            fit = replace(fit, unit=self.structure.flat_sd[j] or fit.unit)  # a fold may be flat
        process = fit.process(readings)
        if (odd := find_outliers(process, readings)).any():
            process = fit.process(readings[~odd])
        if (lone := readings[odd & ~repeated(readings.x)]).y.size:
            misses = fit.standardised(lone.y) - process.predict(lone.x)[0]
            process = replace(process, surprises=[*zip(lone.x, misses, strict=True)])

        self._outliers[measured, j] = np.isin(original, rows[odd])
        self.scales[j] = fit.scale.within(limits)
        self.centre[j], self.loadings[j, len(self.factors)] = fit.centre, fit.unit
        self.factors.append(Factor(process, rows[~odd]))

    def _fit_together(self, group: Group, report: Callable[[], None]) -> None:
        """Every new result turns the components, so kernels come from the settled results' own."""
        rows, columns, parts = group
        self.centre[columns], self.residual[columns] = parts.centre, parts.residual
        x, values = self.data.x[rows], self.data.y[np.ix_(rows, columns)]
        settled = settled_rows(x, np.isnan(values).argmin(0))
        old = Components.of(values[settled], parts.curve, parts.scores.shape[1])
        for k, scores in enumerate(parts.scores.T):
            report()
            readings = Readings.exact(x[settled], old.scores[:, k], old.score_noise[:, k])
            kernel = self._kept_fit(fit_kernel, readings, self.structure.inputs).kernel
            process = GaussianProcess(kernel, x, scores, parts.score_noise[:, k])
            self.loadings[columns, len(self.factors)] = parts.loadings[:, k]
            self.factors.append(Factor(process, rows))

    def _fit_success(self) -> Factor:
        """A run works where a latent value is above 0, which makes this probit classification."""
        none, side = np.zeros(len(self.data.x)), np.where(self.data.failed, -1, 1)
        readings = replace(Readings.exact(self.data.x, none, none), side=side)
        process = self._fitted(fit_kernel, readings, self.structure.inputs).process(readings)
        return Factor(process, np.arange(len(none)))

    def _coregionalise(self, alone: Ints) -> None:
        """Refit as a triangular linear model of coregionalisation.

        Each latent output is a weighted sum of the better-measured ones plus a process of its
        own, so one that is seldom measured borrows their shape.
        """
        known, doubt = np.empty((2, len(self.data.x), len(alone)))
        for k, (process, rows) in enumerate(self.factors):
            known[:, k], doubt[:, k] = process.predict(self.data.x)
            exact = process.extra_noise == 0
            known[rows[exact], k], doubt[rows[exact], k] = process.y[exact], 0
        mixing, centres = np.eye(len(alone)), np.zeros(len(alone))
        chain = sorted(range(len(alone)), key=lambda k: -len(self.factors[k].rows))
        for place, k in enumerate(chain[1:], 1):
            (old, rows), before = self.factors[k], chain[:place]
            slopes = old.slopes(known[rows][:, before])
            noise = old.extra_noise + doubt[rows][:, before] @ slopes**2
            readings = Readings.exact(old.x, old.y - known[rows][:, before] @ slopes, noise)
            fit = self._fitted(fit_kernel, readings, self.structure.inputs)
            surprises = [(x, miss / fit.unit) for x, miss in old.surprises]
            self.factors[k] = Factor(replace(fit.process(readings), surprises=surprises), rows)
            mixing[k] = fit.unit * mixing[k] + slopes @ mixing[before]
            centres[k] = fit.centre + slopes @ centres[before]
        loadings = self.loadings[:, : len(alone)]
        self.centre += loadings @ centres
        self.loadings[:, : len(alone)] = loadings @ mixing

    def _fitted(self, method: Method, readings: Readings, inputs: Inputs) -> Fit:
        """To the settled results and the extremes."""
        ends = [end(a) for a in (readings.y, readings.side) for end in (np.argmin, np.argmax)]
        settled = readings[settled_rows(readings.x, np.array(ends))]
        return self._kept_fit(method, settled, inputs)

    def _kept_fit(self, method: Method, readings: Readings, inputs: Inputs) -> Fit:
        arrays = b"".join(each.tobytes() for each in vars(readings).values())
        key = method, self.structure.inputs, *inputs.names, arrays
        self._fits[key] = self._fits.get(key) or self._lent.get(key) or method(inputs, readings)
        return self._fits[key]
