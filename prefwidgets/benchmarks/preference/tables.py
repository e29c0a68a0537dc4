"""Simulated respondents on the real candy table."""

from time import process_time
from typing import Any

import pandas as pd

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets import load_candy
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy


def _candy(seed: int, **settings: Any) -> tuple[PreferenceStudy, Respondent, pd.Series]:
    candy = load_candy()
    utility = (candy.winpercent - candy.winpercent.mean()) / candy.winpercent.std()
    study = PreferenceStudy(candy.items, seed=seed, **settings)
    return study, Respondent(utility, noise=0.2, seed=seed), utility


def find_favourite(method: str, seed: int) -> list[dict[str, Any]]:
    study, respondent, utility = _candy(seed, strategy=method)
    start = process_time()
    respondent.answer(study, 25)
    regret = utility.max() - utility[study.ranking().index[0]]
    return [{"regret": regret, "cpu_ms": 1000 * (process_time() - start) / 25}]


def rank_everything(method: str, seed: int) -> list[dict[str, Any]]:
    settings = {"strategy": "random"} if method == "random" else {"goal": method}
    study, respondent, utility = _candy(seed, **settings)
    rows = []
    for answers in (20, 40, 60):
        respondent.answer(study, 20)
        spearman = study.ranking()["mean"].corr(utility, method="spearman")
        rows.append({"answers": answers, "spearman": spearman})
    return rows


BENCHMARKS = [
    Benchmark(
        name="candy",
        about="regret after 25 questions about 85 sweets; gp is the peer, PairwiseGP",
        jobs=grid(method=["blend"], seed=range(150))
        + grid(method=["tree", "random", "gp"], seed=range(40)),
        measure=find_favourite,
        peers=["gp"],
        summarise=lambda t: t.groupby("method")[["regret", "cpu_ms"]].agg(["mean", "sem"]),
    ),
    Benchmark(
        name="ranking",
        about="rank correlation on the sweets, by goal, against random questions",
        jobs=grid(method=["rank", "best", "random"], seed=range(20)),
        measure=rank_everything,
        summarise=lambda t: t.groupby(["answers", "method"])["spearman"].agg(["mean", "sem"]),
    ),
]
