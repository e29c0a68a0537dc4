"""Questions that are asked for what the answer teaches, whichever option wins."""

import numpy as np
import scipy

from prefwidgets.numerics import Floats
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.models import priors
from prefwidgets.preference.models.posterior import Moments
from prefwidgets.preference.questions.candidates import Candidates, Pick, distinct

POOL, SIDE, WIDE_POOL = 100, 22, 300
"""How many options are weighed: for the ranking, on each side for the reasons, and to part two."""
CONTENDERS, DRAWS = 40, 300
"""So many leading options, and as many from anywhere, are weighed by so many draws of a taste."""


def about_the_ranking(analysis: Analysis, candidates: Candidates) -> Pick:
    """The pair whose answer is expected to remove the most variance from the whole ranking."""
    if len(pool := candidates.spread()[:POOL]) < 2:
        return None
    rows = candidates.rows(pool)
    moments = analysis.posterior.moments(rows, rows)
    # Neither a shift nor a stretch of all the utilities would change their order.
    mean, centred = (each - each.mean(0) for each in (moments.mean, moments.covariance))
    centred -= np.outer(mean, mean @ centred) / (mean @ mean + 1e-9)
    pair = candidates.best_new_pair(pool, pool, _variance_removed(moments, centred))
    return pair and (*pair, "The pair whose order should say most about the whole ranking.")


def about_the_contenders(analysis: Analysis, candidates: Candidates) -> Pick:
    """The same, with each option counting by its chance of being the best.

    Two poor options that differ plainly can settle what two close contenders cannot.
    """
    leading = candidates.promising()[: CONTENDERS if analysis.domain.finite else None]
    pool = distinct(leading, candidates.spread()[:CONTENDERS])
    if len(pool) < 2:
        return None
    rows = candidates.rows(pool)
    moments = analysis.posterior.moments(rows, rows)
    chances = np.bincount(moments.draws(DRAWS).argmax(1), minlength=len(pool)) / DRAWS
    if chances.max() == 1:
        return None
    centred = (moments.covariance - chances @ moments.covariance) * np.sqrt(chances)[:, None]
    pair = candidates.best_new_pair(pool, pool, _variance_removed(moments, centred))
    reason = f"The pair that should say most about which is the {analysis.wording.favourite}."
    return pair and (*pair, reason)


def _variance_removed(moments: Moments, covariances: Floats) -> Floats:
    """By an answer on each two options, from quantities with these covariances with the options."""
    overlap, felt = covariances.T @ covariances, moments.apart + 1
    reach = overlap.diagonal()[:, None] + overlap.diagonal() - 2 * overlap
    # A probit answer's Fisher information, φ² / Φ(1 − Φ), is close to this Gaussian in its lead.
    return reach * np.exp(-0.4 * (moments.mean[:, None] - moments.mean) ** 2 / felt) / felt


def about_the_reasons(analysis: Analysis, candidates: Candidates) -> Pick:
    """The pair on which the hypotheses disagree most (BALD: Houlsby and others 2011).

    Close calls alone could never tell a taste from the toss of a coin.
    """
    if not analysis.few:
        return None
    if analysis.confounded and (pick := _parting(analysis, candidates, *analysis.confounded[0])):
        return pick
    pool = candidates.spread()
    first, second = pool[:SIDE], pool[-SIDE:]
    effects = analysis.effects
    mean, variance = effects.leads(candidates.rows(first).codes, candidates.rows(second).codes)
    slips, weights = priors.SLIPS[0], effects.hypotheses.weights
    wins = slips + (1 - 2 * slips) * scipy.special.ndtr(mean / np.sqrt(1 + variance))
    information = _entropy(wins.T @ weights) - _entropy(wins).T @ weights
    pair = candidates.best_new_pair(first, second, information.T)
    return pair and (*pair, "The pair that should say most about which features matter.")


def _parting(analysis: Analysis, candidates: Candidates, a: int, b: int) -> Pick:
    """A pair in which one option wins if feature a is the reason, and the other if b is."""
    effects, pool = analysis.effects, candidates.spread()[:WIDE_POOL]
    on, columns = effects.hypotheses.on, effects.basis(candidates.rows(pool).codes)
    leads = []
    for one, other in ((a, b), (b, a)):
        weights = effects.hypotheses.weights * (on[:, one] & ~on[:, other])
        utility = columns @ (weights @ effects.means)
        leads.append((utility[:, None] - utility) / (utility.std() + 1e-9))
    margins = np.minimum(abs(leads[0]), abs(leads[1])) * (leads[0] * leads[1] < 0)
    pair = candidates.best_new_pair(pool, pool, margins)
    if pair is None or margins[pool == pair[0], pool == pair[1]] < 0.1:
        return None  # no two options go against the grain
    names = [analysis.domain.features[column].name for column in (a, b)]
    return *pair, f"So far {names[0]} and {names[1]} have moved together. This pair parts them."


def _entropy(chance: Floats) -> Floats:
    return scipy.special.entr(chance) + scipy.special.entr(1 - chance)
