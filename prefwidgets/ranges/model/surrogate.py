"""The model of all the outputs: a Gaussian process for each, and one for whether a run fails."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model.curves import Components, group_outputs, spread
from prefwidgets.ranges.model.fit import Fit, Readings, fit_kernel
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.gaussian import Gaussian, shrunk_correlation
from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import campaigns_of
from prefwidgets.ranges.model.limits import Limits, originals, with_detection_limits
from prefwidgets.ranges.model.outliers import find_outliers, fit_without_outliers
from prefwidgets.ranges.model.scales import LINEAR
from prefwidgets.threads import one_thread

Progress = Callable[[int, int], None]
"""Called with the number of processes fitted so far, and the number in all."""
Method = Callable[[Inputs, Readings], Fit]

ALWAYS_REFIT_UP_TO, GROWTH, MOST_ROWS_FITTED = 50, 1.25, 400
MOST_DRAWN_JOINTLY = 2000


@dataclass(frozen=True, eq=False)
class TrainingData:
    """A row for each result: the study's own, and then those of its warm starts."""

    x: Floats
    """Points of the unit cube, with a last column for the campaign: 0 at the study's fixed values,
    1 at others, and from 2 for the warm starts."""
    y: Floats
    """NaN for a blank."""
    censored: Ints
    """−1 or 1 where the truth lies below or above `y`."""
    confirmed: Bools
    failed: Bools

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return replace(self, **{name: array[rows] for name, array in vars(self).items()})


@dataclass(frozen=True, eq=False)
class Structure:
    """All that a model depends on but the results."""

    inputs: Inputs
    outputs: list[str]
    fixed: Floats
    """A point of the unit cube, with NaN for whatever is not fixed."""
    flat_sd: Floats
    """Each output's unit, for as long as all its readings are equal."""
    correlated: bool = False

    def placed(self, points: Any, xp: Any = np) -> Any:
        """Points of the unit cube, with their campaigns."""
        elsewhere = (abs(points - xp.asarray(self.fixed)) > 1e-9).any(-1)
        return xp.concatenate([points, elsewhere[..., None]], -1)


@dataclass(frozen=True, eq=False)
class Factor:
    """A process, the results that it rests on, and how much of it each latent output holds."""

    process: GaussianProcess
    rows: Ints
    loadings: Floats


class Surrogate:
    """Fitted on creation. It depends on the data alone: `earlier` only lends fits already made."""

    def __init__(
        self,
        structure: Structure,
        data: TrainingData,
        earlier: "Surrogate | None" = None,
        progress: Progress | None = None,
    ) -> None:
        self.structure, self.outputs = structure, structure.outputs
        self.data = replace(
            data, y=_on_one_scale(data.x, with_detection_limits(data.y, data.censored))
        )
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
            if self.correlation is not None:  # only then does each point keep its own forecast
                among = among.mean(0, keepdims=True)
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
    def correlation(self) -> Floats | None:
        """Of the processes' errors on results that they have not seen. None if it is not clear."""
        if self._reduced or len(self.factors) < 2:
            return None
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
        loadings = np.reshape([each.loadings for each in self.factors], (-1, len(self.outputs))).T
        mean = self.centre + mean @ loadings.T
        latent = Gaussian(mean, variance, loadings, self.residual, self.correlation)
        return Forecast(self.outputs, latent, self.scales, self.placeholders, success)

    def _fit(self, progress: Progress) -> None:
        data = self.data
        alone, together = group_outputs(data.y, self.outputs)
        limits = Limits.find(data.x, data.y, data.censored, alone)
        self.placeholders, self._reduced = limits.placeholders, bool(together)
        total = len(alone) + sum(parts.scores.shape[1] for _, _, parts in together)
        for j in alone:
            progress(len(self.factors), total)
            self._fit_alone(j, limits)
        if self.structure.correlated and len(alone) > 1:
            self._coregionalise(alone, limits)
        for rows, columns, parts in together:
            self._fit_together(rows, columns, parts, lambda: progress(len(self.factors), total))
        self._success = self._fit_success() if data.failed.any() else None
        progress(total, total)

    def _fit_alone(self, j: int, limits: Limits) -> None:
        data, measured = self.data, np.flatnonzero(~np.isnan(limits.y[:, j]))
        x, y, side = data.x, limits.y[:, j], limits.side[:, j]
        inputs = self.structure.inputs.heeded_by(x[measured], y[measured])
        original = measured[originals(x[measured][:, inputs.columns], y[measured], side[measured])]
        rows = np.unique(original)  # exact copies are one reading
        repeated = np.bincount(originals(x, y), minlength=len(y)) > 1
        confirmed = data.confirmed[:, j] | repeated
        readings = Readings(x, y, np.zeros(len(y)), side, confirmed)[rows]
        fit = self._fitted(fit_without_outliers, readings, inputs)
        if not spread(readings.y[:, None], flat=0).item():
            fit = replace(fit, unit=self.structure.flat_sd[j] or fit.unit)  # a fold may be flat
        odd, design = find_outliers(fit, readings), originals(readings.x)
        process = fit.process(readings[~odd])
        if (lone := readings[odd & (np.bincount(design)[design] == 1)]).y.size:
            misses = fit.standardised(lone.y) - process.predict(lone.x)[0]
            process = replace(process, surprises=[*zip(lone.x, misses, strict=True)])
        self._outliers[measured, j], self.centre[j] = np.isin(original, rows[odd]), fit.centre
        ends = {"floor": limits.floors[j], "ceiling": limits.ceilings[j]}
        self.scales[j] = replace(fit.scale, **ends, step=limits.steps[j], origin=readings.y[0])
        self.factors.append(Factor(process, rows[~odd], fit.unit * self._only(j)))

    def _fit_together(
        self, rows: Ints, columns: Ints, parts: Components, report: Callable[[], None]
    ) -> None:
        """Every new result turns the components, so kernels come from the settled results' own."""
        self.centre[columns], self.residual[columns] = parts.centre, parts.residual
        x, values = self.data.x[rows], self.data.y[np.ix_(rows, columns)]
        settled = _settled_rows(x, np.isnan(values).argmin(0))
        old = Components.of(values[settled], parts.curve, parts.scores.shape[1])
        for k, scores in enumerate(parts.scores.T):
            report()
            readings = Readings.exact(x[settled], old.scores[:, k], old.score_noise[:, k])
            kernel = self._kept_fit(fit_kernel, readings, self.structure.inputs).kernel
            process = GaussianProcess(kernel, x, scores, parts.score_noise[:, k])
            self.factors.append(Factor(process, rows, parts.loadings[:, k] @ self._only(columns)))

    def _fit_success(self) -> Factor:
        """A run works where a latent value is above 0, which makes this probit classification."""
        none, side = np.zeros(len(self.data.x)), np.where(self.data.failed, -1, 1)
        readings = replace(Readings.exact(self.data.x, none, none), side=side)
        process = self._fitted(fit_kernel, readings, self.structure.inputs).process(readings)
        return Factor(process, np.arange(len(none)), np.zeros(len(self.outputs)))

    def _coregionalise(self, alone: Ints, limits: Limits) -> None:
        """Refit as a triangular linear model of coregionalisation.

        Each latent output is a weighted sum of the better-measured ones plus a process of its
        own, so one that is seldom measured borrows their shape.
        """
        known, doubt = np.empty((2, len(self.data.x), len(alone)))
        for k, factor in enumerate(self.factors):
            known[:, k], doubt[:, k] = factor.process.predict(self.data.x)
            exact = limits.side[factor.rows, alone[k]] == 0
            known[factor.rows[exact], k], doubt[factor.rows[exact], k] = factor.process.y[exact], 0
        units = np.array([factor.loadings.sum() for factor in self.factors])
        mixing, centres = np.eye(len(alone)), np.zeros(len(alone))
        chain = sorted(range(len(alone)), key=lambda k: -len(self.factors[k].rows))
        for place, k in enumerate(chain[1:], 1):
            old, rows, before = self.factors[k].process, self.factors[k].rows, chain[:place]
            slopes = old.slopes(known[rows][:, before])
            noise = old.extra_noise + doubt[rows][:, before] @ slopes**2
            readings = Readings.exact(old.x, old.y - known[rows][:, before] @ slopes, noise)
            fit = self._fitted(fit_kernel, readings, self.structure.inputs)
            surprises = [(x, miss / fit.unit) for x, miss in old.surprises]
            process = replace(fit.process(readings), surprises=surprises)
            self.factors[k] = replace(self.factors[k], process=process)
            mixing[k] = fit.unit * mixing[k] + slopes @ mixing[before]
            centres[k] = fit.centre + slopes @ centres[before]
        self.centre[alone] += units * centres
        for k, column in enumerate(mixing.T):
            self.factors[k] = replace(self.factors[k], loadings=units * column @ self._only(alone))

    def _only(self, columns: int | Ints) -> Floats:
        return (np.asarray(columns)[..., None] == np.arange(len(self.outputs))).astype(float)

    def _fitted(self, method: Method, readings: Readings, inputs: Inputs) -> Fit:
        """To the settled results and the extremes."""
        ends = [end(a) for a in (readings.y, readings.side) for end in (np.argmin, np.argmax)]
        settled = readings[_settled_rows(readings.x, np.array(ends))]
        return self._kept_fit(method, settled, inputs)

    def _kept_fit(self, method: Method, readings: Readings, inputs: Inputs) -> Fit:
        arrays = b"".join(each.tobytes() for each in vars(readings).values())
        key = method, self.structure.inputs, *inputs.names, arrays
        self._fits[key] = self._fits.get(key) or self._lent.get(key) or method(inputs, readings)
        return self._fits[key]


def _on_one_scale(x: Floats, y: Floats) -> Floats:
    """A warm start's readings of quite another size, such as fractions, are rescaled to ours.

    Ours may be far narrower than theirs merely because they were aimed.
    """
    y, campaigns = y.copy(), campaigns_of(x)
    for campaign, column in product(range(2, campaigns.max(initial=0) + 1), y.T):
        rows = (campaigns == campaign) & ~np.isnan(column)
        ours, theirs = column[(campaigns < 2) & ~np.isnan(column)], column[rows]
        if len(np.unique(ours)) > 1 and len(np.unique(theirs)) > 1:
            centre, width = np.median(ours), np.mean(np.abs(ours - np.median(ours)))
            gaps = theirs - np.median(theirs)
            ratio = width / np.abs(gaps).mean()
            if abs(centre - np.median(theirs)) > np.ptp(theirs) or not 1 / 30 < ratio < 10:
                column[rows] = centre + ratio * gaps
    return y


def _settled_rows(x: Floats, also: Ints) -> Ints:
    """The results that kernels are fitted to; every result then informs the posterior.

    They change only when a campaign has grown by a quarter, or gains a replicate (the best
    evidence of noise), or one of the rows that are `also` wanted changes.
    """
    design, campaigns = originals(x), campaigns_of(x)
    found = [also, np.flatnonzero(np.bincount(design)[design] > 1)[: MOST_ROWS_FITTED // 4]]
    for campaign in (present := np.unique(campaigns)):
        rows, count = np.flatnonzero(campaigns == campaign), ALWAYS_REFIT_UP_TO
        while int(count * GROWTH) <= len(rows):
            count = int(count * GROWTH)
        count = min(count, len(rows))
        places = np.linspace(0, count - 1, min(count, MOST_ROWS_FITTED // len(present)))
        found.append(rows[places.round().astype(np.intp)])
    return np.unique(np.concatenate(found))
