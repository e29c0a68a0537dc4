"""Which pair to ask next, and why."""

import numpy as np
from scipy.special import ndtr

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.candidates import Candidates, Pick, candidates_for, distinct
from prefwidgets.preference.confidence import confidence
from prefwidgets.preference.learning import about_the_ranking, about_the_reasons
from prefwidgets.preference.models.posterior import Moments, PairwisePosterior
from prefwidgets.preference.state import Question
from prefwidgets.preference.tree.laplace import log_density
from prefwidgets.threads import one_thread

EXPLORATION = 1.5
"""The uncertainty of an option counts this much more until it has been shown."""
LEADERS = 4
OPENING = 12
"""So many answers go to learning the taste, before every other one goes to the favourite."""
SHORT_TABLE = 16
"""With so few options, a feature can hardly be told from an option's own appeal."""


class NothingToAsk(Exception):
    """Every pair has been asked."""


@one_thread()
def next_question(analysis: Analysis, *, at_random: bool = False) -> Question:
    """It depends only on the seed and the answers in force. Which side is which is random."""
    settings = analysis.settings
    rng = np.random.default_rng([settings["seed"], len(analysis.answers)])
    candidates, pick = candidates_for(analysis, rng), None
    at_random = at_random or settings["strategy"] == "random"
    if not at_random and (analysis.comparisons or analysis.warm or any(analysis.directions)):
        if settings["strategy"] == "blend":
            pick = _in_turn(analysis, candidates)
        elif settings["goal"] == "rank":
            pick = about_the_ranking(analysis, candidates)
        elif settings["strategy"] == "tree":
            pick = _inside_best_leaf(analysis, candidates) or _between_leaves(analysis, candidates)
        else:
            pick = _gaussian_pair(analysis, candidates)
    if pick is None:
        pair = candidates.any_new_pair(candidates.spread())
        if pair is None:
            raise NothingToAsk("Every pair has been asked. Change an answer, or add options.")
        pick = *pair, "A random pair."
    first, second, reason = pick
    left, right = (first, second) if rng.random() < 0.5 else (second, first)
    return Question(candidates.option(left), candidates.option(right), reason)


def expected_maximum(mean_a: Floats, mean_b: Floats, variance_of_difference: Floats) -> Floats:
    """E[max(a, b)] for jointly Gaussian utilities: qEUBO for a pair (Clark 1961)."""
    sd = np.sqrt(np.maximum(variance_of_difference, 1e-18))
    z = (mean_a - mean_b) / sd
    return mean_b + sd * (z * ndtr(z) + np.exp(log_density(z)))


def _eubo(moments: Moments, inflation: Floats | float = 1.0) -> Floats:
    """Of each option with each of the first few, whose covariances `moments` holds."""
    mean, variance, covariance = moments
    count = covariance.shape[1]
    apart = variance[:, None] + variance[:count] - 2 * covariance
    return expected_maximum(mean[:, None], mean[:count], inflation**2 * apart)


def _in_turn(analysis: Analysis, candidates: Candidates) -> Pick:
    """The default. Questions about the favourite alone would say little of why it is liked."""
    turn, for_best = len(analysis.answers), analysis.settings["goal"] == "best"
    short = analysis.domain.finite and len(analysis.order) <= SHORT_TABLE
    if for_best and short and not ((sure := confidence(analysis)) and sure.settled):
        return _challenge(analysis, candidates)
    turns = [about_the_ranking, about_the_reasons, about_the_ranking]
    if for_best and turn >= OPENING:
        turns = [_challenge, about_the_reasons, _challenge, about_the_ranking]
    return turns[turn % len(turns)](analysis, candidates) or _challenge(analysis, candidates)


def _challenge(analysis: Analysis, candidates: Candidates) -> Pick:
    """A leader against the option with the highest expected gain over it."""
    pool = candidates.promising()
    leaders = pool[: LEADERS if analysis.domain.finite else 1]
    moments = analysis.posterior.moments(candidates.rows(pool), candidates.rows(leaders))
    inflation = np.where(np.isin(pool, analysis.shown), 1.0, EXPLORATION)[:, None]
    pair = candidates.best_new_pair(pool, leaders, _eubo(moments, inflation))
    if pair is None:
        return None
    if analysis.favourite in pair:
        return *pair, "Your favourite so far, against the option most likely to improve on it."
    return *pair, "Two of the likeliest candidates for your favourite."


def _gaussian_pair(analysis: Analysis, candidates: Candidates) -> Pick:
    posterior = analysis.posterior
    if not isinstance(posterior, PairwisePosterior):
        return None
    pool = candidates.promising()
    pool = distinct(candidates.optimised(posterior.process.best_pair), pool)
    rows = candidates.rows(pool)
    pair = candidates.best_new_pair(pool, pool, _eubo(posterior.moments(rows, rows)))
    return pair and (*pair, "The pair whose winner the Gaussian process expects to be best (EUBO).")


def _inside_best_leaf(analysis: Analysis, candidates: Candidates) -> Pick:
    """qEUBO cannot tell a leaf's options apart, so on a table the paper compares those first."""
    if not analysis.domain.finite:
        return None
    leaves = analysis.tree.option_leaves[analysis.order]
    inside = analysis.order[leaves == leaves[0]]
    inside = inside[candidates.rest[inside] == candidates.rest.min()]
    met = np.isin(inside, analysis.shown[np.isin(analysis.shown, inside).all(1)])
    pair = (
        candidates.any_new_pair(inside[:1], inside[~met])
        or candidates.any_new_pair(inside[:1], inside)
        or candidates.any_new_pair(inside)
    )
    return pair and (*pair, "Both are in the best leaf, which cannot yet tell them apart.")


def _between_leaves(analysis: Analysis, candidates: Candidates) -> Pick:
    """An option from each of the two leaves with the highest qEUBO that have a new pair."""
    tree = analysis.tree
    scores = _eubo(Moments(tree.mean, tree.variance, tree.covariance))
    first, second = np.triu_indices(len(tree.mean), 1)
    members: dict[int, Ints] = {}
    for k in np.argsort(-scores[first, second], kind="stable"):
        for leaf in sorted({first[k], second[k]} - members.keys()):
            members[leaf] = candidates.in_leaf(leaf)
        if pair := candidates.any_new_pair(members[first[k]], members[second[k]]):
            leaves = f"Leaves {first[k]} and {second[k]}"
            return *pair, f"{leaves} are the two whose winner is expected to be best (qEUBO)."
    return None
