"""What a preference study has found so far, in the words and numbers that its widget shows."""

from itertools import islice
from typing import Any

import numpy as np
from scipy.special import ndtr

from prefwidgets.preference import diagnostics
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.diagram import colour, colour_reach

RANKED = 100
"""How many options the widget lists. `study.ranking()` has them all."""


def ranking(study: PreferenceStudy) -> dict[str, Any]:
    """The first options, and the one scale that they share with the leaves."""
    analysis, tree = study.analysis, study.tree
    first = analysis.order[: RANKED if analysis.comparisons or analysis.warm else 0]
    mean, sd = analysis.utilities(analysis.rows.take(first))
    reach = colour_reach(tree)
    rows = [
        {
            "label": study.domain.label(analysis.options[option]),
            "mean": mean[k],
            "sd": sd[k],
            "leaf": int(tree.option_leaves[option]),
            "colour": colour(tree.mean[tree.option_leaves[option]] / reach),
        }
        for k, option in enumerate(first)
    ]
    return {
        "rows": rows,
        "total": len(analysis.options),
        "reach": reach,
        "colours": [colour(end) for end in (-1, 0, 1)],
        "odds": float(ndtr(1 / np.sqrt(2 * tree.noise_ratio))),
    }


def answers(study: PreferenceStudy, count: int) -> list[dict[str, Any]]:
    """The newest answers first."""
    return [_answer(study, number) for number in islice(reversed([*study.analysis.answers]), count)]


def doubts(study: PreferenceStudy) -> dict[str, Any]:
    analysis = study.analysis
    numbers = np.array([*analysis.answers], dtype=int)
    return {
        "circles": [
            [_answer(study, k) for k in circle] for circle in diagnostics.circles(analysis, 3)
        ],
        "contradicted": numbers[diagnostics.contradicted(analysis)][-1000:].tolist(),
    }


def _answer(study: PreferenceStudy, number: int) -> dict[str, Any]:
    answer, label = study.analysis.answers[number], study.domain.label
    sides = {"left": label(answer.left), "right": label(answer.right)}
    return {"number": number, "choice": answer.choice, "rater": answer.rater, **sides}
