"""Which pair to ask next, and why."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import scipy

from prefwidgets.domain.base import Domain
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.models import priors
from prefwidgets.preference.models.evidence import FEW
from prefwidgets.preference.models.hypotheses import Hypotheses
from prefwidgets.preference.models.posterior import Moments
from prefwidgets.preference.questions import learning
from prefwidgets.preference.questions.candidates import Candidates, Pick, candidates_for, distinct
from prefwidgets.preference.state import Question
from prefwidgets.preference.tree.laplace import log_density
from prefwidgets.preference.tree.reference import LIKELY
from prefwidgets.threads import one_thread

OPENING = 12
"""So many answers go to learning the taste, before the favourite is challenged."""
ALWAYS_WEIGHED, WEIGHED_EVERY = 10, 3
"""For a question, the hypotheses are weighed after each of so many answers, and then less often."""


class NothingToAsk(Exception):
    """Every pair has been asked."""


def next_question(analysis: Analysis, *, at_random: bool = False) -> Question:
    """It depends only on the seed and the answers in force. Which side is which is random."""
    settings = analysis.settings
    rng = np.random.default_rng([settings["seed"], len(analysis.answers)])
    informed = analysis.comparisons or analysis.warm or any(analysis.directions)
    if by_model := informed and not at_random and settings["strategy"] != "random":
        analysis = _economical(analysis)
    candidates = candidates_for(analysis, rng)
    pick = _by_strategy(analysis, candidates) if by_model else None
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
    return mean_b + sd * (z * scipy.special.ndtr(z) + np.exp(log_density(z)))


def _eubo(moments: Moments) -> Floats:
    """Of each option with each of the first few, whose covariances `moments` holds."""
    mean, count = moments.mean, moments.covariance.shape[1]
    return expected_maximum(mean[:, None], mean[:count], moments.apart)


@one_thread()
def _by_strategy(analysis: Analysis, candidates: Candidates) -> Pick:
    if analysis.settings["strategy"] == "blend":
        turns = _round(analysis)
        ask = turns[len(analysis.answers) % len(turns)]
        return ask(analysis, candidates) or learning.about_the_ranking(analysis, candidates)
    if analysis.settings["goal"] == "rank":
        return learning.about_the_ranking(analysis, candidates)
    if analysis.settings["strategy"] == "tree":
        return _inside_best_leaf(analysis, candidates) or _between_leaves(analysis, candidates)
    return _gaussian_pair(analysis, candidates)


def _economical(analysis: Analysis) -> Analysis:
    """Weighing the hypotheses is half of a question's cost, and they soon change only slowly."""
    count, by_default = len(analysis.answers), analysis.settings["strategy"] == "blend"
    if not by_default or analysis.warm or not ALWAYS_WEIGHED < count <= FEW:
        return analysis
    earlier = tuple(analysis.answers.items())[: count - (count - 1) % WEIGHED_EVERY]
    assumed = tuple(analysis.settings.get("assume", {}).items())
    return replace(analysis, weighed=_weighed(analysis.domain, earlier, assumed))


@lru_cache(maxsize=8)
def _weighed(
    domain: Domain, answers: tuple[tuple[int, Answer], ...], assumed: tuple[tuple[str, str], ...]
) -> Hypotheses:
    return Analysis(domain, dict(answers), {"assume": dict(assumed)}, {}).hypotheses


def _round(analysis: Analysis) -> Sequence[Callable[[Analysis, Candidates], Pick]]:
    """The kinds of question that now take turns. Those about the favourite alone would say little
    of why it is liked."""
    ranking, reasons = learning.about_the_ranking, learning.about_the_reasons
    contenders = learning.about_the_contenders
    short = analysis.domain.finite and analysis.allowed.sum() <= priors.SHORT_TABLE
    if analysis.settings["goal"] == "rank":
        return [ranking] if short else [ranking, reasons, ranking]
    if short:
        return [_knockout]
    if len(analysis.answers) < OPENING and not analysis.warm:
        return [ranking, reasons, contenders]
    if analysis.domain.finite:
        return [_duel, reasons, contenders, _duel, ranking, contenders]
    # In a space only a point that was shown can be the favourite, so duels matter more.
    if analysis.few and not (analysis.chances > LIKELY).any():
        return [_duel, reasons, contenders]
    return [_duel, contenders]


def _duel(analysis: Analysis, candidates: Candidates) -> Pick:
    """The likeliest favourite against the option with the highest expected gain over it."""
    pool = candidates.promising()
    if not analysis.domain.finite and len(pool):  # an untried point may be expected to be better
        pool = distinct(pool[[analysis.posterior.mean(candidates.rows(pool)).argmax()]], pool)
    return _challenge(analysis, candidates, pool, pool[:1])


def _knockout(analysis: Analysis, candidates: Candidates) -> Pick:
    """Pairing the unbeaten finds the best in the fewest answers that can be sure of it."""
    pool, losses = candidates.promising(), analysis.comparisons.losses(len(analysis.options))
    unbeaten = pool[(losses[pool] == 0) & (candidates.rest[pool] == 0)]
    pick = _challenge(analysis, candidates, unbeaten, unbeaten)
    return pick or _challenge(analysis, candidates, pool, pool)


def _challenge(analysis: Analysis, candidates: Candidates, pool: Ints, leaders: Ints) -> Pick:
    """The pair with the highest EUBO. The `leaders` are the first of the pool."""
    if len(pool) < 2:
        return None
    moments = analysis.posterior.moments(candidates.rows(pool), candidates.rows(leaders))
    pair = candidates.best_new_pair(pool, leaders, _eubo(moments))
    return pair and (*pair, f"Two of the likeliest to be the {analysis.wording.favourite}.")


def _gaussian_pair(analysis: Analysis, candidates: Candidates) -> Pick:
    if not (process := getattr(analysis.posterior, "process", None)):
        return None  # no answer has told two sets of features apart yet
    pool = candidates.promising()
    pool = distinct(candidates.optimised(process.best_pair), pool)
    rows = candidates.rows(pool)
    pair = candidates.best_new_pair(pool, pool, _eubo(analysis.posterior.moments(rows, rows)))
    return pair and (*pair, "The pair whose winner the Gaussian process expects to be best (EUBO).")


def _inside_best_leaf(analysis: Analysis, candidates: Candidates) -> Pick:
    """qEUBO cannot tell a leaf's options apart, so on a table the paper compares those first."""
    if not analysis.domain.finite:
        return None
    leaves = analysis.tree.option_leaves[analysis.order]
    inside = analysis.order[leaves == leaves[:1]]
    inside = inside[candidates.rest[inside] == candidates.rest.min()]
    met = np.isin(inside, analysis.pairs.shown[np.isin(analysis.pairs.shown, inside).all(1)])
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
