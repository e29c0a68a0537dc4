"""Simulated respondents on the real candy table."""

from time import process_time
from typing import Any

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets import load_candy
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy


def find_favourite(method: str, seed: int) -> list[dict[str, Any]]:
    candy = load_candy()
    utility = (candy.winpercent - candy.winpercent.mean()) / candy.winpercent.std()
    study = PreferenceStudy(candy.items, seed=seed, strategy=method)
    start = process_time()
    Respondent(utility, noise=0.2, seed=seed).answer(study, 25)
    regret = utility.max() - utility[study.ranking().index[0]]
    return [{"regret": regret, "cpu_ms": 1000 * (process_time() - start) / 25}]


BENCHMARKS = [
    Benchmark(
        name="candy",
        about="regret after 25 questions about 85 sweets; gp is the peer, PairwiseGP",
        jobs=grid(method=["blend"], seed=range(150))
        + grid(method=["tree", "random"], seed=range(40))
        + grid(method=["gp"], seed=range(20)),
        measure=find_favourite,
        peers=["gp"],
        summarise=lambda t: t.groupby("method")[["regret", "cpu_ms"]].agg(["mean", "sem"]),
    ),
]
