"""A simulated respondent interviewed about a landscape."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from prefwidgets.benchmarks.runner import Row, benchmark, grid, means, timed
from prefwidgets.datasets.landscapes import LANDSCAPES, Landscape
from prefwidgets.numerics import Floats
from prefwidgets.preference.study import PreferenceStudy

PEER = "PairwiseGP"
NOISE = 0.1
PAPERS = [*LANDSCAPES, "rosenbrock", "michalewicz", "schwefel", "hartmann"]
"""The paper's functions. Its hartmann has six dimensions, and the unseen Hartmann three."""
UNSEEN = ["Beale", "DropWave", "EggHolder", "ThreeHumpCamel", "Shekel", "Hartmann"]
UNSEEN += ["DixonPrice", "Griewank", "Powell", "Cosine8", "bowl"]
"""No setting was chosen on these."""
BOTORCH_ARGUMENTS: dict[str, dict[str, Any]] = {
    "rosenbrock": {"dim": 5, "bounds": [(-2.048, 2.048)] * 5},
    "michalewicz": {"dim": 5},
    "Hartmann": {"dim": 3},
    "DixonPrice": {"dim": 4},
    "Griewank": {"dim": 5},
    "Powell": {"dim": 8},
}
_BOTTOM = np.random.default_rng(10).uniform(0.2, 0.8, 10)
OUR_OWN = LANDSCAPES | {
    "schwefel": Landscape(lambda x: (418.9829 - x * np.sin(abs(x) ** 0.5)).sum(1), 5, -500, 500),
    "bowl": Landscape(lambda x: ((x - _BOTTOM) ** 2).sum(1), 10, 0, 1),
}


@cache
def landscape_of(name: str) -> Landscape:
    """One of our own, or else BoTorch's test function of that name."""
    if name in OUR_OWN:
        return OUR_OWN[name]
    import torch
    from botorch import test_functions

    problem = getattr(test_functions, name[0].upper() + name[1:])(**BOTORCH_ARGUMENTS.get(name, {}))
    low, high = problem.bounds.numpy()
    if name in UNSEEN:  # up to a fifth of each range goes, so that no optimum is in the very middle
        low = low + 0.4 * (problem.optimizers[0].numpy() - low).clip(max=(high - low) / 2)
    sign = 1 if problem.is_minimization_problem else -1

    def function(x: Floats) -> Floats:
        return sign * problem.evaluate_true(torch.tensor(x.clip(low, high))).numpy()

    return Landscape(function, len(low), low, high, sign * problem.optimal_value)


class Peer:
    """A plain BoTorch loop: refit after each answer, and optimise EUBO."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._answers: list[Floats] = []

    def next_pair(self, *answers: Floats) -> Floats:
        from prefwidgets.preference.models.pairwise_gp import GaussianProcess

        self._answers += answers
        winners, losers = np.swapaxes(self._answers, 0, 1)
        self._model = GaussianProcess(winners, losers, 1000 * self._seed + len(winners))
        return self._model.best_pair()

    def best(self) -> Floats:
        shown = np.unique(np.vstack(self._answers), axis=0)
        return shown[self._model.moments(shown)[0].argmax()]


class Ours:
    """A study of the unit cube, through its public interface."""

    def __init__(self, dimensions: int, strategy: str, seed: int) -> None:
        self._cube = {f"x{j + 1}": (0.0, 1.0) for j in range(dimensions)}
        self._study = PreferenceStudy(self._cube, strategy=strategy, seed=seed)

    def next_pair(self, *answers: Floats) -> Floats:
        for answer in answers:
            self._study.add(*(dict(zip(self._cube, point, strict=True)) for point in answer))
        pair = self._study.ask()
        return np.array([pair.left, pair.right])

    def best(self) -> Floats:
        return np.array(self._study.best())


def interview(function: str, method: str, seed: int, *, given: int, asked: int) -> list[Row]:
    """The regret of the favourite and of the best point shown, and each question's CPU time.

    Every method is given the same first answers.
    """
    landscape, rng = landscape_of(function), np.random.default_rng(seed)
    interviewer = Peer(seed) if method == PEER else Ours(landscape.dimensions, method, seed)
    shown: list[float] = []

    def winner_first(pair: Floats) -> Floats:
        shown.extend(landscape.regret(pair))
        return pair[np.argsort(shown[-2:] + rng.normal(0, NOISE, 2))]

    pair = interviewer.next_pair(*map(winner_first, rng.random((given, 2, landscape.dimensions))))
    rows = []
    for question in range(1, asked + 1):
        pair, cpu = timed(interviewer.next_pair, winner_first(pair))
        looked = question % max(asked // 4, 1) == 0  # finding the favourite takes a fit of its own
        regret = landscape.regret(interviewer.best())[0] if looked else np.nan
        rows.append({"question": question, "regret": regret, "best_shown": min(shown), "cpu": cpu})
    return rows


def against_peer(table: pd.DataFrame) -> pd.DataFrame:
    """Final regret, its ratio to the peer's with 0.05 added to both, and the median CPU time."""
    final, keys = table[table["question"] == table["question"].max()], ["method", "function"]
    summary = means(final.filter([*keys, "regret", "best_shown"]), keys)
    summary["cpu_ms"] = 1000 * table.groupby(keys)["cpu"].median()
    if PEER not in summary.index:
        return summary
    peer = summary.loc[PEER].reindex(summary.index, level="function")
    summary["ratio"] = (summary["regret"] + 0.05) / (peer["regret"] + 0.05)
    summary["times_quicker"] = peer["cpu_ms"] / summary["cpu_ms"]
    overall = summary[["ratio", "times_quicker"]].dropna().groupby("method").agg(gmean)
    overall = overall.assign(function="geometric mean").set_index("function", append=True)
    return pd.concat([summary, overall])


def regret_curves(table: pd.DataFrame) -> Figure:
    """Mean regret, give or take two standard errors."""
    regrets = table.dropna(subset="regret").groupby(["function", "question", "method"])["regret"]
    mean, error = regrets.mean().unstack(), regrets.sem().unstack()
    figure = Figure((12.8, 8.6), layout="constrained")
    for k, name in enumerate(table["function"].unique(), 1):
        axes = figure.add_subplot(3, 4, k, title=name)
        mean.loc[name].plot(ax=axes, yerr=2 * error.loc[name], ylim=(0, None), legend=k == 1)
    figure.supylabel("regret, in standard deviations", fontsize="medium")
    return figure


@benchmark(
    "short-interview",
    grid(function=UNSEEN, method=["blend"], seed=range(6)),
    grid(function=UNSEEN, method=["tree", PEER], seed=range(2)),
    summarise=against_peer,
    plot=regret_curves,
    peers=[PEER],
)
def short_interview(function: str, method: str, seed: int) -> list[Row]:
    """10 answers given and 40 asked, on functions that were not used for tuning."""
    return interview(function, method, seed, given=10, asked=40)


@benchmark(
    "long-interview",
    grid(function=PAPERS, method=["tree", "random"], seed=range(3)),
    grid(function=["hartmann", "holder"], method=[PEER], seed=range(2)),
    summarise=against_peer,
    peers=[PEER],
)
def long_interview(function: str, method: str, seed: int) -> list[Row]:
    """The paper's protocol: 20 answers given and 200 asked."""
    return interview(function, method, seed, given=20, asked=200)
