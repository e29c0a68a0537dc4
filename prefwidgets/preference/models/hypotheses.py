"""Which features matter, and how: hypotheses about a taste, each weighed by its evidence.

A hypothesis is a row of small numbers. The first say whether each feature is `OFF`, `STRAIGHT` or
`CURVED`. The last three pick the taste's strength, the share of own appeal, and whether features
interact. Together they give each part of the basis a variance.

There are too many to weigh them all. So they are drawn in rounds, each near the best found so far
(population Monte Carlo: Cappé and others 2004), and each is weighed by prior × evidence over its
chance of having been drawn at all (Horvitz and Thompson 1952).
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
import scipy

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.models import priors
from prefwidgets.preference.models.basis import QUADRATIC, Basis
from prefwidgets.preference.models.evidence import GaussianEvidence, SequentialEvidence
from prefwidgets.threads import one_thread

OFF, STRAIGHT, CURVED = range(3)
BATCH, PARENTS, MOST_ROUNDS = 128, 24, 12
ENOUGH = 0.3
"""The search ends with a round whose new finds hold less than this share of all the weight."""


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
        return (self.states[:, :-3] != OFF) & varies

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
def weigh(basis: Basis, evidence: SequentialEvidence | GaussianEvidence) -> Hypotheses:
    """The likely hypotheses. The same evidence always gives the same ones.

    `evidence` gives the log chance of the answers for each row of the parts' variances.
    """
    prior, rng = _Prior(basis), np.random.default_rng(0)
    states, listed, fit, rounds = prior.everything, len(prior.everything), np.zeros(0), []
    proposals, shares = prior.guided_by(evidence.squared_scores)[None], np.ones(1)
    for _ in range(MOST_ROUNDS):
        new, draws = _draw_new(proposals, shares, states, rng)
        rounds.append((np.log(proposals.reshape(len(shares), -1).clip(1e-30)), draws * shares))
        states = np.vstack([states, new])
        if len(states) > len(fit):
            fit = np.append(fit, evidence(_variances(basis, states[len(fit) :])))
        marks = np.eye(3)[states].reshape(len(states), -1)
        drawn = -np.expm1(-sum(np.exp(marks @ logs.T) @ times for logs, times in rounds))
        drawn[:listed] = 1
        score = prior.log_chance(states) + fit - np.log(drawn)
        weights = scipy.special.softmax(score)
        if not len(new) or scipy.special.softmax(score[listed:])[-len(new) :].sum() < ENOUGH:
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
        curved = priors.CURVED * np.array([QUADRATIC in shape.kinds for shape in basis.shapes])
        self._basis, count, interacting = basis, len(curved), basis.priors.interacting
        # A feature whose direction was given is very likely one of the reasons.
        off = np.array([1 / (10 * count) if shape.direction else 1 for shape in basis.shapes])
        tail = [priors.STRENGTH_CHANCES, basis.priors.own, (1 - interacting, interacting, 0)]
        self._factors = np.vstack([np.column_stack([off, 1 - curved, curved]), tail])
        """The chance of each entry's three states, but for how many features are on."""
        sizes, by_size = np.arange(count + 1), _chance_of_each_count(count)
        each_subset = by_size / scipy.special.comb(count, sizes).clip(max=1e300)
        subsets = reduce(np.convolve, ([factor, 1] for factor in off), np.ones(1))
        self._log_subset = np.log((each_subset / (subsets @ each_subset)).clip(1e-300))
        self._logit_on = scipy.special.logit(by_size @ sizes / max(count, 1)) - np.log(off)

        shapes = np.unique([np.full(count, STRAIGHT), np.where(curved, CURVED, STRAIGHT)], axis=0)
        self.everything = np.array([[*s, *rest] for s in shapes for rest in np.ndindex(3, 3, 2)])

    def log_chance(self, states: Ints) -> Floats:
        """Of states that begin with `everything`."""
        factors = np.log(self._factors.clip(1e-300))[np.arange(states.shape[1]), states]
        few = factors.sum(1) + self._log_subset[(states[:, :-3] != OFF).sum(1)]
        listed, chance = len(self.everything), few + np.log1p(-priors.EVERYTHING)
        curves = (self.everything[:, :-3] == CURVED).any(1)
        shape = np.log(np.where(curves, priors.CURVED, 1 - priors.CURVED))
        every = scipy.special.log_softmax(factors[:listed, -3:].sum(1) + shape)
        chance[:listed] = np.logaddexp(chance[:listed], every + np.log(priors.EVERYTHING))
        return chance

    def guided_by(self, squared_scores: Floats) -> Floats:
        """The first round's proposal. It favours the features that the answers point to, or among
        dozens the search could miss them."""
        feature, strongest = self._basis.feature, np.zeros(len(self._basis.shapes))
        np.maximum.at(strongest, feature, squared_scores[: len(feature)])
        on = scipy.special.expit(self._logit_on + 0.4 * strongest - 1).clip(max=0.8)
        proposal = self._factors.copy()
        proposal[:-3] *= on[:, None]
        proposal[:-3, OFF] = 1 - on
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
    shapes, (strength, appeal, interacting) = states[:, :-3], states[:, -3:].T
    on = shapes != OFF
    count = np.maximum(on.sum(1, keepdims=True), 1)
    main = np.array([(0, 0, 0), (1, 0, 0), priors.CURVE_SHARES])[shapes].reshape(len(on), -1)
    products = on[:, basis.pairs[:, 0]] & on[:, basis.pairs[:, 1]] & (interacting[:, None] > 0)
    each_product = priors.INTERACTION_SHARE / np.maximum(count * (count - 1) / 2, 1)
    if basis.in_space:  # own appeal varies along every number, so then they all matter
        appeal = appeal * on[:, basis.numbers].all(1)
    own = np.take(priors.OWN_SHARES, appeal)[:, None]
    shares = np.hstack([main / count, products * each_product, own])
    return shares * np.take(priors.STRENGTHS, strength)[:, None]
