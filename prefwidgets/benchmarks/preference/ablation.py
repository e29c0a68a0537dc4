"""What each tuned part of the default model is worth, on real people's held-out answers."""

from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import ndtr

from prefwidgets.benchmarks.preference.people import LATER, people
from prefwidgets.benchmarks.runner import Row, benchmark, grid, means
from prefwidgets.datasets import load_sushi
from prefwidgets.datasets.kidney import load_kidney
from prefwidgets.preference import analysis
from prefwidgets.preference.models.priors import TABLE
from prefwidgets.preference.study import PreferenceStudy

WITHOUT: dict[str, tuple[str, Any]] = {
    "nothing": ("priors.TABLE", TABLE),
    "hypotheses": ("evidence.FEW", 0),
    "own appeal": ("priors.OWN_SHARES", (0.004,) * 3),
    "slips": ("priors.SLIPS", (1e-6, 1e-6)),
    "learned variances": ("priors.PRIOR_STRENGTH", 1e9),
    "every feature": ("priors.EVERYTHING", 1e-12),
    "power mean": ("priors.TABLE", TABLE._replace(power=1)),
    "strengths": ("priors.STRENGTHS", (20,) * 3),
    "few reasons": ("priors.COUNT_DECAY", 1),
    "curves": ("priors.TABLE", TABLE._replace(harmonics=0)),
    "products": ("priors.INTERACTION_SHARE", 0),
}
"""The constant that takes each part out, and its value."""
Case = tuple[int, PreferenceStudy, list[Any]]


def _patients(answers: int) -> list[Case]:
    """Each person, a study of their first choices, and their later ones."""
    choices, cases = load_kidney(), []
    for person in people("held out"):
        won, lost = (each.loc[person] for each in choices)
        table = pd.concat([won, lost]).drop_duplicates()
        pairs = np.apply_along_axis(str, 2, np.stack([won, lost], 1))
        table.index = pd.Index([str(row) for row in table.to_numpy()])
        for seed in range(LATER // answers):
            shuffled = np.random.default_rng(seed).permutation(pairs).tolist()
            cases.append((person, _told(table, shuffled[:answers]), shuffled[LATER:]))
    return cases


def _diners() -> list[Case]:
    """Each diner, a study of 25 pairs of their order of set A, and their pairs of set B."""
    sushi, cases = load_sushi(), []
    for diner in range(100):
        a, b = ([*combinations(each.loc[diner], 2)] for each in (sushi.orders_a, sushi.orders_b))
        given = np.random.default_rng(diner).permutation(a)[:25].tolist()
        cases.append((diner, _told(sushi.items, given), b))
    return cases


def _told(options: pd.DataFrame, pairs: list[Any]) -> PreferenceStudy:
    study = PreferenceStudy(options, seed=0)
    for pair in pairs:
        study.add(*pair)
    return study


@cache
def _cases(task: str) -> list[Case]:
    return _diners() if task == "sushi" else _patients(int(task.removeprefix("kidney ")))


def _beside_the_whole(runs: pd.DataFrame) -> pd.DataFrame:
    """The whole model's figures, and how each other's differ. The error is over people."""
    each = runs.groupby(["without", "task", "person"], sort=False).mean()
    whole = each.loc["nothing"].reindex(each.index.droplevel("without")).to_numpy()
    changed = each.index.get_level_values("without") != "nothing"
    return means(each - whole * changed[:, None], ["without", "task"])


@benchmark(
    "preference-ablation",
    grid(without=[*WITHOUT], task=["kidney 25", "kidney 200", "sushi"]),
    summarise=_beside_the_whole,
)
def held_out(without: str, task: str) -> list[Row]:
    """The log loss and the accuracy on real people's other answers, with one part taken out."""
    (name, value), rows = WITHOUT[without], []
    analysis._basis.cache_clear()
    with patch(f"prefwidgets.preference.models.{name}", value):
        for person, study, later in _cases(task):
            fitted = replace(study._analysis)  # with nothing worked out yet
            won, lost = np.vectorize(fitted.numbers.get)(later).T
            moments = fitted.model.moments(fitted.rows, fitted.rows)
            z = (moments.mean[won] - moments.mean[lost]) / np.sqrt(1 + moments.apart[won, lost])
            loss, right = -np.log(0.02 + 0.96 * ndtr(z)), (1 + np.sign(z.round(9))) / 2
            rows.append({"person": person, "log_loss": loss.mean(), "right": right.mean()})
    return rows
