"""The Dutch rail survey, beside scikit-learn's logit and lcl's latent classes."""

from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_expit, softmax

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets.rail import load_rail
from prefwidgets.numerics import Floats
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy

FEATURES, FOLDS = ["price", "time", "change", "comfort"], 5
UNITS = np.array([1000, 30, 1, 1])
"""The peers get numbers of about the same size."""
PER_HOUR = 60 / 100
"""From cents a minute to guilders an hour."""


def _trips(choices: pd.DataFrame, side: int) -> pd.DataFrame:
    return choices[[f"{name}{side}" for name in FEATURES]].set_axis(FEATURES, axis=1)


def _differences(choices: pd.DataFrame) -> Floats:
    return (_trips(choices, 1) - _trips(choices, 2)).to_numpy() / UNITS


def _leads(choices: pd.DataFrame, utility: Callable[[pd.DataFrame], pd.Series]) -> pd.Series:
    return utility(_trips(choices, 1)) - utility(_trips(choices, 2))


def _study(choices: pd.DataFrame) -> PreferenceStudy:
    return PreferenceStudy.from_choices(choices, rater="id", seed=0)


def _logit_weights(known: pd.DataFrame) -> Floats:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=1e6, fit_intercept=False)
    return model.fit(_differences(known), known["choice"] == "choice1").coef_[0]


def ranking(known: pd.DataFrame, new: pd.DataFrame) -> Any:
    study = _study(known)
    return _leads(new, lambda trips: study.score(trips)["mean"])


def tree(known: pd.DataFrame, new: pd.DataFrame) -> Any:
    return _leads(new, _study(known).tree.predict)


def logit(known: pd.DataFrame, new: pd.DataFrame) -> Any:
    return _differences(new) @ _logit_weights(known)


def borrowing(known: pd.DataFrame, new: pd.DataFrame) -> Any:
    panel = Panel(_study(known))

    def theirs(who: Any, choices: pd.DataFrame) -> pd.Series:
        return _leads(choices, lambda trips: panel.score(trips, who)["mean"])

    return pd.concat(theirs(*each) for each in new.groupby("id"))[new.index]


def own_tree(known: pd.DataFrame, new: pd.DataFrame) -> Any:
    trees = Panel(_study(known)).trees
    return pd.concat(_leads(rows, trees[who].predict) for who, rows in new.groupby("id"))[new.index]


def three_classes(known: pd.DataFrame, new: pd.DataFrame) -> Any:
    import lcl

    sides = [
        (_trips(known, side) / UNITS).assign(
            id=known["id"], case=known.index, side=side, chosen=known["choice"] == f"choice{side}"
        )
        for side in (1, 2)
    ]
    ids = lcl.ChoiceIds(alt="side", case="case", panel="id", choice="chosen")
    spec = lcl.LCLSpec(ids=ids, utility_formula=f"chosen ~ {' + '.join(FEATURES)}", classes=3)
    options = lcl.Options(fit=lcl.FitOptions(seed=0, starts=3))
    fit = lcl.fit(pd.concat(sides).sort_values(["case", "side"]), spec, options=options)
    weights = (
        fit.class_coefficients()
        .to_pandas()
        .pivot(index="variable", columns="class", values="coefficient")
    )
    weights, shares = weights.loc[FEATURES].to_numpy(), fit.class_shares()["share"].to_numpy()
    signs = np.where(known["choice"] == "choice1", 1, -1)[:, None]
    fits = pd.DataFrame(log_expit(signs * _differences(known) @ weights)).groupby(
        known["id"].to_numpy()
    )
    members = softmax(fits.sum().loc[new["id"]].to_numpy() + np.log(shares), 1)
    return (members * np.tanh(_differences(new) @ weights / 2)).sum(1)


METHODS = {
    each.__name__: each for each in (ranking, tree, logit, borrowing, own_tree, three_classes)
}


def measure(task: str, method: str) -> list[dict[str, Any]]:
    choices, start = load_rail(), process_time()
    if task == "guilders an hour" and method == "logit":
        price, time, *_ = _logit_weights(choices) / UNITS
        found = {"value": time / price * PER_HOUR}
    elif task == "guilders an hour":
        worth = _study(choices).trade_off("time", "price")
        ends = {"value": worth.value, "low": worth.high, "high": worth.low}
        found = {name: -each * PER_HOUR for name, each in ends.items()}
    else:
        folds = [choices["id"] % FOLDS == k for k in range(FOLDS)]
        if task == "last three":
            folds = [choices.groupby("id").cumcount(ascending=False) < 3]
        leads = pd.concat(
            pd.Series(METHODS[method](choices[~new], choices[new]), choices.index[new])
            for new in folds
        )
        held = choices.loc[leads.index]
        right = (1 + np.sign(leads.round(9)) * np.where(held["choice"] == "choice1", 1, -1)) / 2
        pulls = (right - right.mean()).groupby(held["id"]).sum()
        found = {"value": right.mean(), "error": np.linalg.norm(pulls) / len(right)}
    return [found | {"seconds": process_time() - start}]


BENCHMARK = Benchmark(
    name="rail",
    about="held-out answers and the value of time; needs scikit-learn and lcl-choice",
    jobs=grid(task=["new people"], method=["ranking", "tree", "logit"])
    + grid(task=["last three"], method=[*METHODS])
    + grid(task=["guilders an hour"], method=["ranking", "logit"]),
    measure=measure,
    peers=["logit", "three_classes"],
    summarise=lambda table: table.set_index(["task", "method"]),
)
