"""Which features matter, and how: hypotheses about a taste, each weighed by its evidence.

A hypothesis is a row of small numbers. The first say whether each feature is `OFF`, `STRAIGHT` or
`CURVED`. The last four pick the taste's strength, the share of own appeal, whether features
interact, and how rough curves are. Together they give each part of the basis a variance.

There are too many to weigh them all. So they are drawn in rounds, each near the best found so far
(population Monte Carlo: Cappé and others 2004), and each is weighed by prior × evidence over its
chance of having been drawn at all (Horvitz and Thompson 1952).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Protocol, Self

import numpy as np
import scipy

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.models import priors
from prefwidgets.preference.models.basis import QUADRATIC, Basis, spectrum
from prefwidgets.threads import one_thread

OFF, STRAIGHT, CURVED = range(3)
BATCH, PARENTS, MOST_ROUNDS = 128, 24, 12
_CLEAR = np.array([*product((1, 2), range(3), (0, 1))])
"""The strength, own appeal and interaction of each taste that is not faint."""
ENOUGH = 0.3
"""The search ends with a round whose new finds hold less than this share of all the weight."""


class Evidence(Protocol):
    @property
    def squared_scores(self) -> Floats:
        """For each column of the basis, the square of its z-score when taken alone."""

    def __call__(self, variances: Floats) -> Floats:
        """The log chance of the answers, given each row of variances for the parts."""


@dataclass(frozen=True, eq=False)
class Hypotheses:
    basis: Basis
    states: Ints
    weights: Floats
    """Their posterior chances."""

    @property
    def on(self) -> Bools:
        """Hypothesis by feature."""
        varies = np.bincount(self.basis.feature, minlength=len(self.basis.shapes)) > 0
        return (self.states[:, :-4] != OFF) & varies

    @cached_property
    def chances(self) -> Floats:
        """That each feature matters."""
        return (self.weights @ self.on).clip(0, 1)

    @cached_property
    def variances(self) -> Floats:
        """Hypothesis by part, with own appeal last."""
        return _variances(self.basis, self.states)

    def average_variances(self) -> Floats:
        """One for each part."""
        power = self.basis.priors.power
        return (self.weights @ self.variances**power) ** (1 / power)

    def typical(self, count: int) -> Self:
        """At most so many that stand for them all, by systematic resampling."""
        order = np.lexsort(self.on.T[np.argsort(self.chances)]) if self.on.size else slice(None)
        states, weights = self.states[order], self.weights[order]
        chosen, copies = _resampled(weights, count)
        return type(self)(self.basis, states[chosen], copies)


@one_thread()
def weigh(basis: Basis, evidence: Evidence) -> Hypotheses:
    """The likely hypotheses. The same evidence always gives the same ones."""
    prior, rng = _Prior(basis), np.random.default_rng(0)
    states, fit = prior.everything[:0], np.zeros(0)
    listed, rounds = len(prior.everything), []
    proposals, shares = prior.guided_by(evidence.squared_scores)[None], np.ones(1)
    for number in range(MOST_ROUNDS):
        known = states if number else prior.everything
        new, draws = _draw_new(proposals, shares, known, rng)
        rounds.append((np.log(proposals.reshape(len(shares), -1).clip(1e-30)), draws * shares))
        states = np.vstack([known, new])
        if fresh := len(states) - len(fit):
            fit = np.append(fit, evidence(_variances(basis, states[-fresh:])))
        marks = np.eye(3)[states].reshape(len(states), -1)
        drawn = -np.expm1(-sum(np.exp(marks @ logs.T) @ times for logs, times in rounds))
        drawn[:listed] = 1
        score = prior.log_chance(states) + fit - np.log(drawn)
        weights = scipy.special.softmax(score)
        others = scipy.special.softmax(score[listed:])
        if number and others[len(others) - len(new) :].sum() < ENOUGH:
            break
        # Flattened, so that the search does not settle on the first good find.
        parents = scipy.special.softmax(0.7 * score[listed:])
        chosen, shares = _resampled(parents, PARENTS)
        near = 0.7 * marks[listed:][chosen] + 0.3 * parents @ marks[listed:]
        proposals = prior.mutated(near.reshape(len(chosen), -1, 3))
    return Hypotheses(basis, states, weights)


class _Prior:
    """Either a few features matter, or every one does in the same way."""

    def __init__(self, basis: Basis) -> None:
        self._basis, count, own = basis, len(basis.shapes), basis.priors
        may_curve = np.array([QUADRATIC in shape.kinds for shape in basis.shapes], dtype=bool)
        assumed = np.array([shape.direction != 0 for shape in basis.shapes], dtype=bool)
        # A feature whose direction was given is very likely one of the reasons.
        odds = np.where(assumed, 10.0 * count, 1.0)
        self._may_curve, curved = may_curve, priors.CURVED * may_curve
        interacting, rough = (1 - own.interacting, own.interacting, 0), np.full(3, 1 / 3)
        by_feature = np.column_stack([1 / odds, 1 - curved, curved])
        strength = priors.FAINT, (1 - priors.FAINT) / 2, (1 - priors.FAINT) / 2
        self._factors = np.vstack([by_feature, strength, own.own, interacting, rough])
        """The chance of each entry's three states, but for how many features are on."""
        self._log_factors = np.log(self._factors.clip(1e-300))
        self._log_factors[:-4][may_curve, STRAIGHT:] = 0  # not independent: see `log_chance`
        sizes, by_size = np.arange(count + 1), _chance_of_each_count(count)
        subsets = scipy.special.comb(count, sizes).clip(max=1e300)
        self._log_subset = np.log(by_size.clip(1e-300)) - np.log(subsets)
        self._log_subset -= np.log(self._total(1 / odds))
        self._logit_on = scipy.special.logit(by_size @ sizes / max(count, 1)) + np.log(odds)
        shapes = [(STRAIGHT, 0), *product([CURVED], range(3 * may_curve.any()))]
        shape, rough = np.repeat(shapes, len(_CLEAR), axis=0).T
        each = np.where(may_curve, shape[:, None], STRAIGHT)
        self.everything = np.column_stack([each, np.tile(_CLEAR, (len(shapes), 1)), rough])

    def _total(self, off: Floats) -> float:
        """Of the subsets' chances, with these factors for each feature that is off."""
        by_size = np.ones(1)
        for factor in off:
            by_size = np.convolve(by_size, [factor, 1])
        return float(by_size @ np.exp(self._log_subset))

    def log_chance(self, states: Ints) -> Floats:
        """Of states that begin with `everything`.

        A person's chance of a curve has a beta prior, so some have none and some only curves.
        """
        shapes, mean = states[:, :-4], priors.CURVED
        factors = self._log_factors[np.arange(states.shape[1]), states]
        straight, curved = (
            (shapes[:, self._may_curve] == each).sum(1) for each in (STRAIGHT, CURVED)
        )
        a, b = 2 * mean, 2 * (1 - mean)
        few = factors.sum(1) + self._log_subset[(shapes != OFF).sum(1)]
        few += scipy.special.betaln(a + curved, b + straight) - scipy.special.betaln(a, b)
        listed, chance = len(self.everything), few + np.log1p(-priors.EVERYTHING)
        shape = np.log(np.where(curved[:listed], mean / 3, 1 - mean))
        every = scipy.special.log_softmax(factors[:listed, -4:].sum(1) + shape)
        every += np.log(priors.EVERYTHING)
        chance[:listed] = np.logaddexp(chance[:listed], every)
        return chance

    def guided_by(self, squared_scores: Floats) -> Floats:
        """The first round's proposal, which favours the features that the answers point to."""
        basis = self._basis
        main = len(basis.feature)
        strongest = np.zeros(len(basis.shapes))
        np.maximum.at(strongest, basis.feature, squared_scores[:main])
        on = scipy.special.expit(self._logit_on + 0.4 * strongest - 1).clip(max=0.8)
        proposal = self._factors.copy()
        proposal[:-4] *= on[:, None]
        proposal[:-4, OFF] = 1 - on
        return proposal

    def mutated(self, proposals: Floats) -> Floats:
        """With about two entries drawn afresh from all of their possible states."""
        possible = self._factors > 0
        rate = 1.8 / len(possible)
        return (1 - rate) * proposals + rate * possible / possible.sum(1, keepdims=True)


def _chance_of_each_count(features: int) -> Floats:
    """That none, one, two or more features matter.

    Where they are few, none is made likelier, so that no feature starts at better than even odds.
    """
    if not features:
        return np.ones(1)
    counts = np.arange(1, features + 1)
    some = scipy.special.softmax(np.abs(counts - 2) * np.log(priors.COUNT_DECAY))
    even = (0.5 - priors.EVERYTHING) / (1 - priors.EVERYTHING) / (some @ counts / features)
    share = min(1 - priors.NO_REASON, even)
    return np.append(1 - share, share * some)


def _draw_new(
    proposals: Floats, shares: Floats, known: Ints, rng: np.random.Generator
) -> tuple[Ints, int]:
    """Up to a batch of hypotheses that are not known yet, and how many draws that took."""
    draws, length = 3 * BATCH, proposals.shape[1]
    edges = proposals.cumsum(2)[rng.choice(len(shares), draws, p=shares)]
    uniform = rng.random((draws, length))
    states = (uniform > edges[..., 0]).astype(np.intp) + (uniform > edges[..., 1])
    hashes = np.vstack([known, states]) @ rng.integers(2**62, size=length)
    first = np.unique(hashes, return_index=True)[1] - len(known)
    new = np.sort(first[first >= 0])[:BATCH]
    return states[new], int(new[-1]) + 1 if len(new) == BATCH else draws


def _resampled(weights: Floats, count: int) -> tuple[Ints, Floats]:
    positions = weights.cumsum().searchsorted((np.arange(count) + 0.5) / count)
    chosen, copies = np.unique(positions, return_counts=True)
    return chosen, copies / count


def _variances(basis: Basis, states: Ints) -> Floats:
    """The features that are on share the taste's strength equally."""
    shapes, (strength, appeal, interacting, rough) = states[:, :-4], states[:, -4:].T
    on = shapes != OFF
    count = np.maximum(on.sum(1, keepdims=True), 1)
    curve, line = spectrum(priors.ROUGHNESS)[rough, None], [1, 0, 0, 0]
    main = (shapes == CURVED)[..., None] * curve + (shapes == STRAIGHT)[..., None] * line
    products = on[:, basis.pairs[:, 0]] & on[:, basis.pairs[:, 1]] & (interacting[:, None] > 0)
    each_product = priors.INTERACTION_SHARE / np.maximum(count * (count - 1) / 2, 1)
    if basis.in_space:  # own appeal varies along every number, so then they all matter
        appeal = appeal * on[:, basis.numbers].all(1)
    own = np.take(priors.OWN_SHARES, appeal)[:, None]
    shares = np.hstack([main.reshape(len(on), -1) / count, products * each_product, own])
    return shares * np.take(priors.STRENGTHS, strength)[:, None]
