"""What each tuned part of the model and the search is worth, by the measure that it is for."""

from collections.abc import Callable
from functools import cache
from unittest.mock import patch

import numpy as np

from prefwidgets.benchmarks.ranges import costs, labs, paper, regions
from prefwidgets.benchmarks.ranges.screens import Screen, proposals, table_of
from prefwidgets.benchmarks.runner import Row, benchmark, grid, means
from prefwidgets.datasets.screens import SCREENS
from prefwidgets.ranges.model.priors import LogNormal
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window


def log_score(screen: str, seed: int) -> float:
    """After 12 or 40 results: the mean log chance that was given to what other rows really do.

    That is whether each is among the best 80%, 60%, 40%, 20%, 10% and 2%.
    """
    table, count = table_of(screen), 40 if seed % 2 else 12
    study = RangeStudy(table, "y", seed=seed)
    study.tell(table.sample(count, random_state=seed))
    others = table.drop(study.results.index).sample(frac=1, random_state=0).head(1000)
    forecast, given = study.forecast(others), []
    for bound in table["y"].quantile([0.2, 0.4, 0.6, 0.8, 0.9, 0.98]):
        chance = Window({"y": (bound, None)}).probability(forecast)
        given.append(np.where(others["y"] >= bound, chance, 1 - chance))
    return np.log(np.clip(given, 1e-3, 1)).mean()


def honesty(screen: str, seed: int) -> float:
    """The share of a campaign's proposals that were hits, less their mean stated chance."""
    rows = proposals(screen, seed)
    return (rows["hit"] - rows["probability"]).mean()


def explained(task: str, seed: int) -> float:
    """After a first batch of 12: the share of the variance elsewhere that is predicted."""
    problem, rng = labs.TASKS[task](), np.random.default_rng(seed)
    study = RangeStudy(problem.options, problem.bounds, seed=seed, **problem.settings)
    study.tell(problem.measure(study.ask(12), rng))
    study.change_settings(acquisition="random")
    others = problem.measure(study.ask(300), rng)
    truth = others[study.outputs]
    return 1 - ((study.predict(others)[0] - truth).var() / truth.var()).mean()


def any_hit(screen: str, seed: int) -> float:
    """Whether a batch of 5, after 20 random results, has one of the best 10%."""
    task = Screen(table_of(screen), share=0.1)
    study = RangeStudy(task.table, "y", task.target, seed=seed)
    study.tell(task.table.sample(20, random_state=seed))
    return float(task.hits(study.ask(5)).any())


def mean_chance(_: str, seed: int) -> float:
    return costs.made_up(60, 0, 3, seed).ask(5)["probability"].mean()


def hits_inside(task: str, seed: int) -> float:
    return regions.measure(task, seed)[0]["hits inside"]


def lowest_score(task: str, seed: int) -> float:
    return paper.scores(task, seed, rounds=20)["hardest"]


def varied_hits(task: str, seed: int) -> float:
    return paper.scores(task, seed, rounds=20)["score"]


PARTS = {
    "averaging": ("model.fit.DRAWS", 1, log_score),
    "output scales": ("model.fit.FEWEST_TO_JUDGE", 10**9, log_score),
    "main effects": ("model.priors.MAIN_EFFECTS", LogNormal(1e-9, 0), log_score),
    "input warps": ("model.inputs._warp_prior", lambda *_: (0.0, 0.0), log_score),
    "the null model": ("model.priors.NULL_WEIGHT", 0, honesty),
    "a spread-out start": ("search.tuning.DRAWN", 1, explained),
    "overlap": ("search.tuning.SHORTLIST", 0, any_hit),
    "steps from the best": ("search.tuning.STEPS", (), mean_chance),
    "crowding": ("search.tuning.CROWDING", 0, hits_inside),
    "novelty": ("search.tuning.REACH", 0, varied_hits),
    "variations on hits": ("search.tuning.SIBLINGS", 1, varied_hits),
    "sharing by need": ("search.tuning.HEAD_START", 1e9, lowest_score),
}
"""For each part: the setting that switches it off, that setting's value, and its measure."""


@benchmark(
    "range-ablation",
    grid(part=[*PARTS][:4], task=[*SCREENS], seed=range(100, 110)),
    grid(part=["the null model"], task=[*SCREENS], seed=range(100, 105)),
    grid(part=["a spread-out start"], task=["espresso", "paint"], seed=range(100, 116)),
    grid(part=["overlap"], task=[*SCREENS], seed=range(100, 120)),
    grid(part=["steps from the best"], task=["made up"], seed=range(100, 112)),
    grid(part=["crowding"], task=["lipids"], seed=range(100, 112)),
    grid(part=["novelty", "variations on hits"], task=["ackley", "layeb06"], seed=range(100, 103)),
    grid(part=["sharing by need"], task=["esol", "propensity"], seed=range(100, 102)),
    summarise=lambda table: means(table.drop(columns="task"), "part"),
)
def ablate(part: str, task: str, seed: int) -> Row:
    """What each tuned part is worth: the same run with and without it. Higher is better."""
    setting, off, measure = PARTS[part]
    whole = _whole(measure, task, seed)
    with patch(f"prefwidgets.ranges.{setting}", off):
        without = measure(task, seed)
    return {"with": whole, "without": without, "change": without - whole}


@cache
def _whole(measure: Callable[[str, int], float], task: str, seed: int) -> float:
    return measure(task, seed)
