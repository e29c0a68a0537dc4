"""How sure the favourite is, whether to stop, and how far to believe the tree."""

from dataclasses import dataclass

import numpy as np
import scipy

from prefwidgets.numerics import Floats
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.questions.candidates import candidates_for, distinct
from prefwidgets.threads import one_thread

DRAWS, CONTENDERS = 1000, 150
NOTICEABLE = 0.25
"""A gain, in standard deviations of the taste, that would be worth more questions."""
RISK = 0.13
"""The chance of missing such a gain, below which the study says that one can stop."""


@dataclass(frozen=True)
class Confidence:
    chance: float
    """That the favourite is the best in the table or, in a space, of the options shown so far."""
    settled: bool
    """Whether more answers are unlikely to find anything noticeably better."""
    tree_accuracy: float
    """The share of all pairs that the tree is expected to order rightly, with a draw as half."""
    tree_share: float
    """The share of the ranking's variance that the leaves' means account for."""


@one_thread()
def confidence(analysis: Analysis) -> Confidence | None:
    """None until there is a favourite. Whatever the strategy, the default model judges it."""
    if analysis.favourite is None:
        return None
    tree, typical = analysis.tree, analysis.typical
    moments = analysis.model.moments(typical, typical)
    leads, apart = moments.mean[:, None] - moments.mean, moments.apart.clip(1e-12)
    by_leaf = tree.mean[tree.route(typical.codes)].round(9)
    right = scipy.special.ndtr(np.sign(by_leaf[:, None] - by_leaf) * leads / np.sqrt(apart))
    spread = np.sqrt(np.mean(leads**2 + apart) / 2)

    draws, known = _draws(analysis)
    risk = np.mean(draws.max(1) - draws[:, 0] > NOTICEABLE * spread)

    leaves = tree.mean[tree.option_leaves]
    varies = min(np.ptp(leaves), np.ptp(analysis.mean)) > 1e-4
    correlation = np.corrcoef(leaves, analysis.mean)[0, 1] if varies else 0.0
    return Confidence(
        chance=float(np.mean(draws[:, :known].argmax(1) == 0)),
        settled=bool(risk < RISK),
        tree_accuracy=float(right[np.triu_indices(len(right), 1)].mean()),
        tree_share=float(max(correlation, 0) ** 2),
    )


def _draws(analysis: Analysis) -> tuple[Floats, int]:
    """Utilities of the favourite, its likeliest rivals, and then a space's untried points; and how
    many come before those."""
    candidates = candidates_for(analysis, np.random.default_rng(0))
    pool = distinct(analysis.order[:300], candidates.promising())  # the favourite is first
    known, untried = pool[pool < len(analysis.options)], pool[pool >= len(analysis.options)]
    if len(known) > CONTENDERS:
        rows = candidates.rows(known)
        moments = analysis.model.moments(rows, rows.take(slice(1)))
        behind = (moments.mean[0] - moments.mean) / np.sqrt(moments.apart[:, 0].clip(1e-12))
        known = np.append(known[0], known[1:][np.argsort(behind[1:])])[:CONTENDERS]
    rows = candidates.rows(np.append(known, untried))
    return analysis.model.moments(rows, rows).draws(DRAWS), len(known)
