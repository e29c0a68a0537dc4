"""Real people's later choices between kidney patients, predicted from their first ones."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from prefwidgets.benchmarks.runner import Row, benchmark, grid, means
from prefwidgets.datasets.kidney import load_kidney
from prefwidgets.numerics import Floats
from prefwidgets.preference.study import PreferenceStudy

LEAST, LATER = 300, 200
"""A person needs so many choices, and those after so many are predicted."""

_choices = cache(load_kidney)


def ridge_logit(leads: Floats) -> Floats:
    """The likeliest weights under a unit normal prior, from each winner's lead on each feature."""
    start = np.zeros(leads.shape[1])
    return minimize(lambda w: np.logaddexp(0, -leads @ w).sum() + w @ w / 2, start).x


def later_choices(options: str, answers: int, person: int, seed: int) -> Row:
    """The patients are the rows of a "table", or the points of a "space"."""
    won, lost = (each.loc[person].sample(frac=1, random_state=seed) for each in _choices())
    patients = pd.concat([won, lost])
    if options == "table":
        table = patients.drop_duplicates()
        study = PreferenceStudy(table.set_axis([str(row) for row in table.to_numpy()]), seed=0)
        given: Any = np.apply_along_axis(str, 2, np.stack([won, lost], 1)[:answers])
    else:
        study = PreferenceStudy({k: (int(x.min()), int(x.max())) for k, x in patients.items()})
        given = zip(*(each[:answers].to_dict("records") for each in (won, lost)), strict=True)
    for pair in given:
        study.add(*pair)
    weights = ridge_logit(((won - lost) / patients.std()).to_numpy()[:answers]) / patients.std()
    models = {
        "ranking": lambda rows: study.score(rows)["mean"],
        "logit": lambda rows: rows @ weights,
        "tree": study.tree.predict,
    }
    leads = {k: np.subtract(f(won[LATER:]), f(lost[LATER:]).to_numpy()) for k, f in models.items()}
    right = {name: (1 + np.sign(lead.round(9)).mean()) / 2 for name, lead in leads.items()}
    return right | {"lead": right["ranking"] - right["logit"], "leaves": len(study.tree.leaves)}


def people(half: str) -> list[int]:
    """Every other person was used to choose the settings, and the rest were "held out"."""
    counts = _choices()[0].index.value_counts().sort_index()
    return counts.index[counts >= LEAST][int(half == "held out") :: 2].tolist()


def _over_people(runs: pd.DataFrame) -> pd.DataFrame:
    """The error is over people, whose shuffles are not independent."""
    keys = ["options", "answers"]
    return means(runs.groupby([*keys, "person"]).mean(), keys)


@benchmark(
    "real-people",
    grid(options=["table", "space"], answers=[25], seed=range(20)),
    grid(options=["table", "space"], answers=[200], seed=range(2)),
    summarise=_over_people,
)
def measure(options: str, answers: int, seed: int) -> list[Row]:
    """Real people's later choices, beside a ridge logit."""
    held_out = people("held out")
    return [{"person": who} | later_choices(options, answers, who, seed) for who in held_out]
