"""Expectation propagation for a Gaussian process seen through comparisons.

Utilities here are in units of the noise, so a lead d wins with probability ε + (1 − 2ε)·Φ(d), where
ε allows for slips. A tie says that the lead was felt as zero: the limit of a narrow band of
indifference, with likelihood φ(d). Laplace's method, which the tree uses, understates leads when
answers are consistent; matching moments does not (Rasmussen and Williams 2006, section 3.6).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import ndtr

from prefwidgets.numerics import Floats
from prefwidgets.preference.comparisons import Comparisons
from prefwidgets.preference.models.priors import SLIPS
from prefwidgets.preference.tree.laplace import log_density

SWEEPS = 10
DAMPING = 0.8


@dataclass(frozen=True)
class Approximation:
    """At x, with k = k(x, options): mean m(x) + k·weights, and variance k(x, x) − explained(k)."""

    variances: Floats
    """Of each part of the kernel, as learned."""
    weights: Floats
    _precision: Floats
    _leads: Comparisons | None

    def explained(self, cross: Floats) -> tuple[Floats, Floats]:
        """Two factors whose product a·bᵀ is the prior covariance that the answers remove."""
        if self._leads is not None:
            cross = cross[:, self._leads.winners] - cross[:, self._leads.losers]
        return cross, cross @ self._precision


def slip_rate(answers: float, options: int) -> float:
    """A slip can be told from a taste only as far as answers overlap, so allow for it that far.

    It takes options − 1 answers merely to link the options; the rest can check one another.
    """
    return float(np.interp((answers - options + 1) / answers, (0, 0.25), SLIPS))


def propagate(
    comparisons: Comparisons,
    mean: Floats,
    parts: Iterable[Floats],
    usual: Floats,
    strength: Floats | float,
) -> Approximation:
    """Fit a prior N(mean, Σ variance_j · parts_j), learning the variances on the way.

    Each variance climbs the evidence from its `usual` value, to which `strength` holds it.
    """
    options, counts = len(mean), comparisons.counts
    slips = slip_rate(counts.sum(), options)
    by_leads = len(comparisons) <= options  # solve in whichever space is smaller
    size = min(len(comparisons), options)
    flat = np.empty((len(usual), size**2))
    for row, part in zip(flat, parts, strict=True):
        row[:] = (comparisons.lead_covariance(part) if by_leads else part).ravel()
    expected = mean[comparisons.winners] - mean[comparisons.losers]
    # A site is one answer's Gaussian stand-in: exp(pull·d − precision·d²/2).
    variances, prior = usual, (usual @ flat).reshape(size, size)
    spread = prior.diagonal() if by_leads else comparisons.lead_variances(prior)
    precision, pull = _sites(comparisons, slips, expected, spread)
    solve = _solve_leads if by_leads else _solve_options
    # Sites are updated all at once, so many answers about one option overshoot at first.
    # A large system, on the other hand, is cut short to keep a question quick.
    sweeps = 3 * SWEEPS if counts.sum() > 4 * options else SWEEPS if size < 300 else 6
    for sweep in range(sweeps + 1):
        pulls = counts * (pull - precision * expected)
        weights, inverse, shift, spread = solve(comparisons, prior, counts * precision, pulls)
        if sweep == sweeps:
            break
        cavity_spread = spread / np.maximum(1 - precision * spread, 1e-6)
        lead = expected + shift
        cavity_lead = lead + cavity_spread * (precision * lead - pull)
        new_precision, new_pull = _sites(comparisons, slips, cavity_lead, cavity_spread)
        precision += DAMPING * (new_precision - precision)
        pull += DAMPING * (new_pull - pull)
        if 1 <= sweep < sweeps - 1:
            # MacKay's fixed point, at which each part's fit equals its degrees of freedom.
            fit = variances * (flat @ np.outer(weights, weights).ravel())
            freedom = variances * (flat @ inverse.ravel())
            ratio = np.sqrt(variances / usual)
            variances = variances * (fit + strength / ratio) / (freedom + strength * ratio)
            prior = (variances @ flat).reshape(size, size)
    if by_leads:
        return Approximation(variances, comparisons.gather(weights, options), inverse, comparisons)
    return Approximation(variances, weights, inverse, None)


def _sites(
    comparisons: Comparisons, slips: float, lead: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """The sites that match each answer's effect on a lead with this mean and variance."""
    scale = np.sqrt(1 + spread)
    z = lead / scale
    slope = (1 - 2 * slips) * np.exp(log_density(z)) / (slips + (1 - 2 * slips) * ndtr(z)) / scale
    bend = slope * (slope + z / scale)
    precision = np.maximum(bend / (1 - spread * bend), 1e-6)  # a likely slip would widen the belief
    pull = slope + precision * (lead + spread * slope)
    return np.where(comparisons.tied, 1.0, precision), np.where(comparisons.tied, 0.0, pull)


def _solve_leads(
    comparisons: Comparisons, prior: Floats, precision: Floats, pull: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Weights, (prior + site variances)⁻¹, and the shift and variance of each lead."""
    root = np.sqrt(precision)
    scale = np.outer(root, root)
    system = prior * scale
    system.flat[:: len(root) + 1] += 1
    factor, _ = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
    half, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    kept = half.diagonal().copy()
    inverse = (half + half.T) * scale
    np.fill_diagonal(inverse, kept * precision)
    weights = inverse @ (pull / precision)
    return weights, inverse, prior @ weights, np.maximum(1 - kept, 0) / precision


def _solve_options(
    comparisons: Comparisons, prior: Floats, precision: Floats, pull: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The same, with the prior, weights and inverse over options in place of leads."""
    options = len(prior)
    information = comparisons.laplacian(precision, options)
    gain = np.linalg.inv(np.eye(options) + information @ prior)
    weights = gain @ comparisons.gather(pull, options)
    shift = prior @ weights
    spread = comparisons.lead_variances(prior @ gain).clip(0)
    return (
        weights,
        gain @ information,
        shift[comparisons.winners] - shift[comparisons.losers],
        spread,
    )
