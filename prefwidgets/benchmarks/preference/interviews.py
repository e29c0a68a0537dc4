"""A simulated respondent interviewed about a landscape."""

from functools import cache, partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets.landscapes import LANDSCAPES, Landscape
from prefwidgets.numerics import Floats
from prefwidgets.preference.study import PreferenceStudy

PEER = "PairwiseGP"
NOISE = 0.1
UNSEEN: dict[str, dict[str, int]] = {
    **{name: {} for name in ("Beale", "DropWave", "EggHolder", "ThreeHumpCamel", "Shekel")},
    **{"Hartmann": {"dim": 3}, "DixonPrice": {"dim": 4}, "Griewank": {"dim": 5}},
    **{"Powell": {"dim": 8}, "Cosine8": {}, "bowl": {}},
}
"""BoTorch's test functions and a bowl, on which no setting was chosen."""


@cache
def landscape_of(name: str) -> Landscape:
    """One of ours, or one of the `UNSEEN`. These lose the lowest part of each range, up to a fifth,
    so that an optimum is not in the very middle."""
    if name in LANDSCAPES:
        return LANDSCAPES[name]
    if name == "bowl":
        bottom = np.random.default_rng(10).uniform(0.2, 0.8, 10)
        return Landscape(lambda x: ((x - bottom) ** 2).sum(1), 10, 0, 1)
    import torch
    from botorch import test_functions

    problem = getattr(test_functions, name)(**UNSEEN[name])
    (low, high), best = problem.bounds.numpy(), problem.optimizers[0].numpy()
    sign = 1 if problem.is_minimization_problem else -1
    box = len(low), low + 0.4 * (best - low).clip(max=(high - low) / 2), high

    def function(x: Floats) -> Floats:
        return sign * problem.evaluate_true(torch.tensor(x.clip(low, high))).numpy()

    return Landscape(function, *box, sign * problem.optimal_value)


class Peer:
    """A plain BoTorch loop: refit after each answer, and optimise EUBO."""

    def __init__(self, seed: int) -> None:
        from prefwidgets.preference.models import pairwise_gp  # before the clock starts

        self._fit, self._seed = pairwise_gp.GaussianProcess, seed
        self._pairs: list[Floats] = []

    def tell(self, pair: Floats) -> None:
        self._pairs.append(pair)

    def ask(self) -> Floats:
        winners, losers = np.swapaxes(self._pairs, 0, 1)
        self._model = self._fit(winners, losers, 1000 * self._seed + len(winners))
        return self._model.best_pair()

    def best(self) -> Floats:
        shown = np.unique(np.vstack(self._pairs), axis=0)
        return shown[self._model.moments(shown)[0].argmax()]


class Ours:
    """A study of the unit cube, through its public interface."""

    def __init__(self, dimensions: int, strategy: str, seed: int) -> None:
        self._names = [f"x{j + 1}" for j in range(dimensions)]
        cube = dict.fromkeys(self._names, (0.0, 1.0))
        self._study = PreferenceStudy(cube, strategy=strategy, seed=seed)

    def tell(self, pair: Floats) -> None:
        self._study.add(*(dict(zip(self._names, point, strict=True)) for point in pair))

    def ask(self) -> Floats:
        pair = self._study.ask()
        return np.array([pair.left.to_numpy(), pair.right.to_numpy()])

    def best(self) -> Floats:
        return np.array(self._study.best())


def interview(
    function: str, method: str, seed: int, *, given: int, asked: int
) -> list[dict[str, Any]]:
    """The regret of the favourite and of the best point shown, and each question's CPU time.

    Every method is given the same first answers.
    """
    landscape = landscape_of(function)
    rng = np.random.default_rng(seed)
    interviewer = Peer(seed) if method == PEER else Ours(landscape.dimensions, method, seed)

    shown: list[float] = []

    def winner_first(pair: Floats) -> Floats:
        shown.extend(landscape.regret(pair))
        return pair[np.argsort(shown[-2:] + rng.normal(0, NOISE, 2))]

    for pair in rng.random((given, 2, landscape.dimensions)):
        interviewer.tell(winner_first(pair))
    pair = interviewer.ask()
    rows = []
    for question in range(1, asked + 1):
        answer = winner_first(pair)
        start = process_time()
        interviewer.tell(answer)
        pair = interviewer.ask()
        cpu = process_time() - start
        looked = question % max(asked // 4, 1) == 0  # finding the favourite takes a fit of its own
        regret = landscape.regret(interviewer.best())[0] if looked else np.nan
        rows.append({"question": question, "regret": regret, "best_shown": min(shown), "cpu": cpu})
    return rows


def against_peer(table: pd.DataFrame) -> pd.DataFrame:
    """Final regret, its ratio to the peer's with 0.05 added to both, and the median CPU time."""
    final = table[table["question"] == table["question"].max()].groupby(["method", "function"])
    summary = final["regret"].agg(seeds="count", regret="mean", standard_error="sem")
    summary = summary.join(final["best_shown"].agg(best_shown="mean", best_shown_error="sem"))
    summary["cpu_ms"] = 1000 * table.groupby(["method", "function"])["cpu"].median()
    if PEER in summary.index:
        peer = summary.loc[PEER].reindex(summary.index, level="function")
        summary["ratio"] = (summary["regret"] + 0.05) / (peer["regret"] + 0.05)
        summary["times_quicker"] = peer["cpu_ms"] / summary["cpu_ms"]
        overall = np.exp(np.log(summary[["ratio", "times_quicker"]]).groupby("method").mean())
        overall = overall.assign(function="geometric mean").set_index("function", append=True)
        summary = pd.concat([summary, overall])
    return summary


def regret_curves(table: pd.DataFrame) -> Figure:
    """Mean regret, with a band of two standard errors."""
    count = table["function"].nunique()
    rows, columns = -(-count // 4), min(count, 4)
    figure = Figure((3.2 * columns, 2.7 * rows + 0.5), layout="constrained")
    colours = {name: f"C{k}" for k, name in enumerate(sorted(table["method"].unique()))}
    lines = {}
    for k, (function, runs) in enumerate(table.groupby("function", sort=False), 1):
        axes = figure.add_subplot(rows, columns, k, title=function, xlabel="questions")
        for name, part in runs.groupby("method"):
            curve = part.groupby("question")["regret"].agg(["mean", "sem"]).dropna(subset="mean")
            [lines[name]] = axes.plot(curve["mean"], color=colours[name])
            low, high = (curve["mean"] + sign * 2 * curve["sem"] for sign in (-1, 1))
            axes.fill_between(curve.index, low, high, color=colours[name], alpha=0.15, linewidth=0)
        axes.set_ylim(bottom=0)
    figure.supylabel("regret, in standard deviations", fontsize="medium")
    figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=len(lines))
    return figure


def _interviews(
    name: str, about: str, jobs: list[Any], given: int = 10, asked: int = 40
) -> Benchmark:
    measure = partial(interview, given=given, asked=asked)
    return Benchmark(
        name=name,
        about=about,
        jobs=jobs,
        measure=measure,
        summarise=against_peer,
        plot=regret_curves,
        peers=[PEER],
    )


BENCHMARKS = [
    _interviews(
        "short-interview",
        "10 answers given and 40 asked, on functions that were not used for tuning",
        grid(function=[*UNSEEN], method=["blend"], seed=range(6))
        + grid(function=[*UNSEEN], method=["tree", PEER], seed=range(2)),
    ),
    _interviews(
        "long-interview",
        "the paper's protocol: 20 answers given and 200 asked",
        grid(function=[*LANDSCAPES], method=["tree", "random"], seed=range(3))
        + grid(function=["hartmann", "holder"], method=[PEER], seed=range(2)),
        given=20,
        asked=200,
    ),
]
