"""How a survey's people differ: each one's weights are drawn from one normal, N(μ, Σ).

This is the hierarchical logit of conjoint analysis, fitted by Gaussian variational updates in place
of a Markov chain. A few raters may instead answer at random.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.crowd.design import CURVE, LINE, OWN
from prefwidgets.preference.crowd.likelihood import Sets, indicators, normal_draws
from prefwidgets.preference.crowd.logit import Logit
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.threads import one_thread

VARIANCE = 0.5
"""How much people are expected to differ in a line's weight. It counts as one rater's evidence."""
SHARPER = 3
"""People's own weights may be this many times their average's, which their differences blur."""
REST = 0.25**2
"""The variance of the weight on the rest of the logit's utility, which these answers shaped."""
CARELESS = 0.05
"""The share of raters who are expected to answer without looking."""
UNLIKE, ANY_TASTE = 0.3, 4.0
"""The odds that a rater owes nothing to the others, and then the variance of each weight."""
OFTEN = 30
"""How people differ about one option shows once it was offered this often, or once for each."""
# These bound the work, whatever the survey.
MOST_COLUMNS, MOST_CURVES, MOST_RATERS = 64, 2, 1000
MOST_ROUNDS, PERSONAL_ROUNDS, SETTLED, DRAWS = 40, 10, 0.004, 32
DAMPING, LONGEST_STEP = 0.85, 3


class Tastes(NamedTuple):
    """By rater. Their answers' likelihood is about exp(shiftᵀb − bᵀ information b / 2)."""

    information: Floats
    shift: Floats
    mean: Floats
    covariance: Floats
    evidence: Floats
    """The log of how much likelier their answers are by a taste than at random."""

    @property
    def careful(self) -> Floats:
        """Each rater's chance of not answering at random."""
        return scipy.special.expit(self.evidence - scipy.special.logit(CARELESS))


class Population:
    """A rater's weights are on the `Logit`'s lines and first curves, on each of the most compared
    options if those are `named` things, and on all the rest of its utility together."""

    @one_thread()
    def __init__(self, logit: Logit, *, named: bool) -> None:
        self.logit, self.choices = logit, logit.choices
        self._choose_columns(named)
        everyone = len(self.choices.raters)
        self.sample = np.sort(np.random.default_rng(0).permutation(everyone)[:MOST_RATERS])
        """The raters from whom the population is learned."""
        self.mean = np.concatenate([logit.weights[self.picked], logit.own[self.options], [1.0]])
        self.covariance = np.diag(self.usual)
        self.answered = self._prepared(self.sample)
        self.sampled = self._learn()
        self._single: dict[int, Tastes] = {}

    def _choose_columns(self, named: bool) -> None:
        logit, kind = self.logit, self.logit.kind
        runs = np.arange(len(kind)) - np.maximum.accumulate(np.arange(len(kind)) * (kind != CURVE))
        used = (logit.scale > 0) & (runs <= MOST_CURVES)
        lines, curves = (np.flatnonzero(used & (kind == each)) for each in (LINE, CURVE))
        self.picked = np.append(lines, curves)[:MOST_COLUMNS]
        *seen, nones = np.bincount(self.choices.column("options"), minlength=logit.count + 1)
        self.optional = nones > 0
        """Whether "none of these" could be chosen."""
        often = np.greater_equal(seen, min(len(self.choices.raters), OFTEN)).sum()
        room = min(MOST_COLUMNS - len(self.picked), often) * named
        self.options = np.sort(np.argsort(np.negative(seen), kind="stable")[:room])
        variances = np.where(kind[self.picked] == LINE, VARIANCE, VARIANCE / 5)
        self.usual = np.concatenate([variances, np.full(room, VARIANCE), [REST]])
        averages = np.append(logit.prior[self.picked], np.full(room, logit.variances[OWN]))
        self._doubt = np.append(SHARPER**2 * averages, REST)
        """The prior variance of μ."""
        ids = np.arange(len(logit.columns))
        own = np.pad(logit.own, (0, len(ids) - logit.count))
        self._nodes = self._columns(logit.columns, own, ids)
        self.none = self._nodes[logit.count]
        """As `at`, for "none of these"."""

    def _columns(self, columns: Floats, own: Floats, ids: Ints) -> Floats:
        alone = ids[:, None] == self.options
        rest = np.delete(columns, self.picked, 1) @ np.delete(self.logit.weights, self.picked)
        return np.column_stack([columns[:, self.picked], alone, rest + own * ~alone.any(1)])

    def at(self, rows: Rows) -> Floats:
        """What a rater's weights are multiplied by, to give these options' utilities."""
        return self._columns(*self.logit.at(rows), rows.ids)

    def part_worths(self) -> tuple[Floats, Floats]:
        """By rater: the weight of each of the design's columns, and each of `options`' appeal."""
        on_picked, own, rest = np.split(self.tastes.mean, [len(self.picked), -1], axis=1)
        weights = rest * self.logit.weights
        weights[:, self.picked] = on_picked
        return weights * self.logit.scale, own

    def _offered(self, sets: Sets, raters: Ints) -> Floats:
        """Choice by option by column. An option's own appeal is what the other raters make it."""
        count = self.logit.count
        columns = self._nodes[sets.options]
        columns[:, :, -1] += np.append(0, self._nodes[count + 1 :, -1])[sets.sides]
        choice, place = np.nonzero((sets.options < count) & ~np.isin(sets.options, self.options))
        if len(choice):
            theirs = self.logit.own_parts[raters[sets.rater[choice]], sets.options[choice, place]]
            columns[choice, place, -1] -= theirs
        return columns - columns.mean(1, keepdims=True)

    def _prepared(self, raters: Ints) -> list[tuple[Sets, Floats]]:
        return [(sets, self._offered(sets, raters)) for sets in self.choices.by(raters)]

    def revisited(self, mean: Floats, covariance: Floats, last: Tastes | None) -> Tastes:
        """The sample's tastes after one more step, under this prior, or a mean for each."""
        return _updated(self.answered, len(self.sample), mean, covariance, last)

    def _learn(self) -> Tastes:
        """By expectation-maximisation. Nobody is set aside until a minority has had its say."""
        tastes, before = None, np.zeros(2 * len(self.mean))
        for done in range(MOST_ROUNDS):
            tastes = self.revisited(self.mean, self.covariance, tastes)
            careful = tastes.careful if done >= PERSONAL_ROUNDS else np.ones(len(self.sample))
            for _ in range(2):  # far cheaper than going through the answers again
                self._maximise(tastes, careful)
            after = np.append(self.mean, np.sqrt(self.covariance.diagonal()))
            moved, before = np.linalg.norm(after - before) / np.linalg.norm(after), after
            if done > PERSONAL_ROUNDS and moved < SETTLED:
                break
        assert tastes
        return tastes

    def _maximise(self, tastes: Tastes, careful: Floats) -> None:
        information, shift, covariance = marginal(tastes, self.covariance)
        start, held = np.eye(len(self.mean))[-1], 1 / self._doubt
        precision = np.tensordot(careful, information, 1) + np.diag(held)
        self.mean = np.linalg.solve(precision, careful @ shift + start * held)
        strays = (shift - information @ self.mean) @ self.covariance
        scatter = np.tensordot(careful, covariance, 1) + strays.T * careful @ strays
        covariance = shrunk(scatter, careful.sum(), self.usual, self.mean)
        scales = np.append(np.ones(len(start) - 1), min(np.sqrt(REST / covariance[-1, -1]), 1))
        self.covariance = covariance * np.outer(scales, scales)

    @one_thread()
    def unaided(self, raters: Ints) -> Tastes:
        """These raters' tastes by their own answers alone."""
        return self.fitted(raters, 0 * self.mean, np.diag(self.usual * ANY_TASTE / VARIANCE))

    @cached_property
    def tastes(self) -> Tastes:
        """Everyone's."""
        everyone = np.arange(len(self.choices.raters))
        return self._tastes(everyone, self.sampled if len(everyone) == len(self.sample) else None)

    def of(self, rater: int) -> Tastes:
        """One rater's, which in a large survey does not wait for everyone's."""
        if "tastes" in vars(self) or len(self.choices.raters) == len(self.sample):
            return Tastes(*(each[[rater]] for each in self.tastes))
        if rater not in self._single:
            self._single[rater] = self._tastes(np.array([rater]), None)
        return self._single[rater]

    @one_thread()
    def _tastes(self, raters: Ints, start: Tastes | None) -> Tastes:
        """One who fits the population badly may have a taste that nobody shares."""
        tastes = self.fitted(raters, self.mean, self.covariance, start)
        if len(odd := np.flatnonzero(tastes.careful < 0.9)):
            alone = self.unaided(raters[odd])
            alone.evidence[:] += np.log(UNLIKE)
            better = alone.evidence > tastes.evidence[odd]
            for ours, theirs in zip(tastes, alone, strict=True):
                ours[odd[better]] = theirs[better]
        return tastes

    def fitted(
        self, raters: Ints, mean: Floats, covariance: Floats, start: Tastes | None = None
    ) -> Tastes:
        """These raters' tastes under the prior N(mean, covariance)."""
        parts = []
        for some in np.array_split(raters, len(raters) // (MOST_RATERS + 1) + 1):
            answered, tastes = self._prepared(some), start
            for _ in range(2 if start else PERSONAL_ROUNDS):
                tastes = _updated(answered, len(some), mean, covariance, tastes)
            parts.append(tastes)
        return Tastes(*map(np.concatenate, zip(*parts, strict=True)))


def shrunk(scatter: Floats, count: float, usual: Floats, mean: Floats) -> Floats:
    """The covariance of so many raters' weights. It is drawn, by one rater's evidence for each of
    its rows, towards weights that vary on their own and in the strength of the whole taste."""
    seen = (scatter + np.diag(usual)) / (count + 1)
    apart, along = np.diag(seen.diagonal()), mean / (np.linalg.norm(mean) or 1)
    plain = apart + max(along @ (seen - apart) @ along, 0) * np.outer(along, along)
    plain *= len(plain) / np.trace(np.linalg.solve(seen, plain))
    return seen + len(plain) / (len(plain) + count) * (plain - seen)


def marginal(tastes: Tastes, covariance: Floats) -> tuple[Floats, Floats, Floats]:
    """For weights that vary so about some centre: each rater's information and shift on that
    centre, and the covariance of their own weights."""
    own = np.linalg.inv(tastes.information + np.linalg.inv(covariance))
    absorbed = tastes.information @ own
    information = tastes.information - absorbed @ tastes.information
    return information, tastes.shift - _times(absorbed, tastes.shift), own


def _updated(
    answered: list[tuple[Sets, Floats]],
    count: int,
    mean: Floats,
    covariance: Floats,
    last: Tastes | None,
) -> Tastes:
    """One natural-gradient step of every rater's Gaussian, under the prior N(mean, covariance)."""
    size, precision = len(covariance), np.linalg.inv(covariance)
    information = last.information if last else np.zeros((count, size, size))
    shift = last.shift if last else np.zeros((count, size))
    own = np.linalg.inv(information + precision)
    centre = _times(own, shift + mean @ precision)
    new, pull, fit = np.zeros_like(own), np.zeros_like(centre), np.zeros(count)
    for sets, columns in answered:
        options, flipped = columns.shape[1], columns.swapaxes(1, 2)
        root = np.linalg.cholesky(columns @ own[sets.rater] @ flipped + 1e-6 * np.eye(options))
        noise = root @ normal_draws(options, DRAWS)
        logs, gradient, within = sets.expected(columns @ centre[sets.rater, :, None] + noise)
        by_rater = indicators(sets.rater, count).T
        new += (by_rater @ (flipped @ within @ columns).reshape(len(logs), -1)).reshape(own.shape)
        pull += by_rater @ _times(flipped, gradient)
        fit += by_rater @ (logs + sets.stages @ np.log(sets.sizes))
    strays = centre - mean
    divergence = (own * precision).sum((1, 2)) + (strays @ precision * strays).sum(1) - size
    divergence += np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(own)[1]
    # Where a rater is never wrong, a whole step would overshoot.
    reach = np.linalg.norm(_times(own, pull - strays @ precision), axis=1)
    step = np.minimum(DAMPING, LONGEST_STEP / reach.clip(1e-9))[:, None]
    shift = shift + step * (pull + _times(new, centre) - shift)
    information = information + step[:, :, None] * (new - information)
    return Tastes(information, shift, centre, own, fit - divergence / 2)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]
