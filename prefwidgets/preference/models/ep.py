"""Expectation propagation for utilities that are linear in some columns, seen through comparisons.

Utilities here are in units of the noise, so a lead d wins with probability ε + (1 − 2ε)·Φ(d), where
ε allows for slips. A tie says that the lead was felt as zero: the limit of a narrow band of
indifference, with likelihood φ(d). Laplace's method, which the tree uses, understates leads when
answers are consistent; matching moments does not (Rasmussen and Williams 2006, section 3.6).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.models import priors
from prefwidgets.preference.tree.laplace import log_density

SWEEPS = 8
DAMPING = 0.8
_Solution = tuple[Floats, Floats, Floats, Floats]
"""Weights, (prior + site variances)⁻¹, and the shift and variance of each lead."""


class Likelihood(NamedTuple):
    """What answers say of some weights w, without their prior: exp(pull·w − w·precision·w / 2)."""

    precision: Floats
    pull: Floats


@dataclass(frozen=True)
class Approximation:
    """A Gaussian posterior of the columns' weights."""

    variances: Floats
    """Of each weight before the answers, as given or as learned."""
    shift: Floats
    """How far the answers move each weight from its prior mean."""
    _comparisons: Comparisons
    _design: Floats
    _inverse: Floats
    _sites: tuple[Floats, Floats]

    def explained(self, columns: Floats) -> tuple[Floats, Floats]:
        """Two factors whose product a·bᵀ is the prior covariance that the answers remove."""
        cross = columns @ (self._design * self.variances).T
        return cross, cross @ self._inverse

    def likelihood(self, count: int) -> Likelihood:
        """Of the first so many weights, with the others integrated out."""
        kept, rest = self._design[:, :count], self._design[:, count:]
        if not self._comparisons:
            return Likelihood(np.zeros((count, count)), np.zeros(count))
        solve = _solve_leads if len(kept) == len(self._comparisons) else _solve_options
        prior = (rest * self.variances[count:]) @ rest.T
        weights, inverse, _, _ = solve(self._comparisons, prior, *self._sites)
        return Likelihood(kept.T @ inverse @ kept, weights @ kept)


def slip_rate(answers: float, options: int) -> float:
    """A slip can be told from a taste only as far as answers overlap, so allow for it that far.

    It takes options − 1 answers merely to link the options; the rest can check one another.
    """
    return float(np.interp((answers - options + 1) / max(answers, 1), (0, 0.25), priors.SLIPS))


def propagate(
    comparisons: Comparisons,
    columns: Floats,
    mean: Floats,
    variances: Floats,
    groups: Ints | None = None,
) -> Approximation:
    """Fit utilities = mean + columns·w, for independent weights w with these prior variances.

    If the columns are put in `groups`, each group's variance climbs the evidence on the way.
    """
    options, counts = len(mean), comparisons.counts
    by_leads = len(comparisons) <= options  # solve in whichever space is smaller
    design = columns[comparisons.winners] - columns[comparisons.losers] if by_leads else columns
    if not comparisons:
        none = np.zeros((0, 0))
        return Approximation(variances, 0 * variances, comparisons, design, none, (counts, counts))
    slips = slip_rate(counts.sum(), options)
    expected = mean[comparisons.winners] - mean[comparisons.losers]
    updates = None if groups is None else _MacKayUpdates(design, variances, groups)
    prior = updates.prior() if updates else (design * variances) @ design.T
    # A site is one answer's Gaussian stand-in: exp(pull·d − precision·d²/2).
    spread = prior.diagonal() if by_leads else comparisons.lead_variances(prior)
    precision, pull = _sites(comparisons, slips, expected, spread)
    solve = _solve_leads if by_leads else _solve_options
    # Sites are updated all at once, so many answers about one option overshoot at first.
    sweeps = 4 * SWEEPS if counts.sum() > 4 * options else SWEEPS
    share = np.minimum(counts, 1)  # of a site, that a cavity leaves out
    for sweep in range(sweeps + 1):
        pulls = counts * (pull - precision * expected)
        weights, inverse, shift, spread = solve(comparisons, prior, counts * precision, pulls)
        if sweep == sweeps:
            break
        cavity_spread = spread / np.maximum(1 - share * precision * spread, 1e-6)
        lead = expected + shift
        cavity_lead = lead + cavity_spread * share * (precision * lead - pull)
        new_precision, new_pull = _sites(comparisons, slips, cavity_lead, cavity_spread)
        precision += DAMPING * (new_precision - precision)
        pull += DAMPING * (new_pull - pull)
        if updates and 1 <= sweep < sweeps - 1:
            variances, prior = updates.step(weights, inverse)
    sites = counts * precision, counts * pull
    shift = variances * (weights @ design)
    return Approximation(variances, shift, comparisons, design, inverse, sites)


class _MacKayUpdates:
    """Towards MacKay's fixed point, at which each group's fit equals its degrees of freedom.

    The last group is the options' own appeal. It has most of the columns, so it is summed once.
    """

    def __init__(self, design: Floats, initial: Floats, groups: Ints) -> None:
        self._initial, self._groups, self._factors = initial, groups, np.ones(groups.max() + 1)
        self._design, last = design * np.sqrt(initial), groups == groups[-1]
        self._others, own = self._design[:, ~last], self._design[:, last]
        self._their_groups, self._own = groups[~last], own @ own.T

    def prior(self) -> Floats:
        scaled = self._others * np.sqrt(self._factors[self._their_groups])
        return scaled @ scaled.T + self._factors[self._groups[-1]] * self._own

    def step(self, weights: Floats, inverse: Floats) -> tuple[Floats, Floats]:
        """The weights' next variances, and the prior covariance that they give."""
        factors, others, strength = self._factors, self._others, priors.PRIOR_STRENGTH
        fit = factors * np.bincount(self._groups, (weights @ self._design) ** 2)
        traces = np.append((inverse @ others * others).sum(0), np.vdot(inverse, self._own))
        freedom = factors * np.bincount(np.append(self._their_groups, self._groups[-1]), traces)
        factors *= (fit + strength / factors**0.5) / (freedom + strength * factors**0.5)
        return self._initial * factors[self._groups], self.prior()


def _sites(
    comparisons: Comparisons, slips: float, lead: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """The sites that match each answer's effect on a lead with this mean and variance."""
    scale = np.sqrt(1 + spread)
    z = lead / scale
    chance = slips + (1 - 2 * slips) * scipy.special.ndtr(z)
    slope = (1 - 2 * slips) * np.exp(log_density(z)) / chance / scale
    curvature = slope * (slope + z / scale)
    # Never below zero, where a likely slip would widen the belief.
    precision = np.maximum(curvature / (1 - spread * curvature), 1e-6)
    pull = slope + precision * (lead + spread * slope)
    return np.where(comparisons.tied, 1.0, precision), np.where(comparisons.tied, 0.0, pull)


def _solve_leads(_: Comparisons, prior: Floats, precision: Floats, pull: Floats) -> _Solution:
    root = np.sqrt(precision)
    scale = np.outer(root, root)
    system = prior * scale
    system.flat[:: len(root) + 1] += 1
    factor = scipy.linalg.lapack.dpotrf(system.T, lower=True, overwrite_a=True)[0]
    half = scipy.linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    kept = half.diagonal().copy()
    inverse = (half + half.T) * scale
    np.fill_diagonal(inverse, kept * precision)
    weights = inverse @ (pull / precision)
    return weights, inverse, prior @ weights, np.maximum(1 - kept, 0) / precision


def _solve_options(pairs: Comparisons, prior: Floats, precision: Floats, pull: Floats) -> _Solution:
    """With the prior, weights and inverse over options in place of leads."""
    information = pairs.laplacian(precision, len(prior))
    gain = np.linalg.inv(np.eye(len(prior)) + information @ prior)
    weights = gain @ pairs.gather(pull, len(prior))
    shift, spread = prior @ weights, pairs.lead_variances(prior @ gain).clip(0)
    return weights, gain @ information, shift[pairs.winners] - shift[pairs.losers], spread
