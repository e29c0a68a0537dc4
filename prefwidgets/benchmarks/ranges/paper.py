"""Ten of the range paper's 14 tasks, and how a campaign on each is scored."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy import cos, exp, pi, sin, sqrt
from scipy.stats import gmean, qmc

from prefwidgets.benchmarks.runner import Row, benchmark, grid
from prefwidgets.datasets import pools
from prefwidgets.datasets.landscapes import LANDSCAPES, Landscape
from prefwidgets.datasets.sources import DataUnavailable
from prefwidgets.numerics import Floats
from prefwidgets.ranges import diversity_score
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball

ROUNDS = 50


def hartmann3(x: Floats) -> Floats:
    widths = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
    centres = 1e-4 * np.array(
        [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    )
    return -exp(-(widths * (x[:, None] - centres) ** 2).sum(2)) @ np.array([1, 1.2, 3, 3.2])


def ackley(x: Floats) -> Floats:
    return 20 + exp(1) - 20 * exp(-0.2 * sqrt((x**2).mean(1))) - exp(cos(2 * pi * x).mean(1))


def layeb06(x: Floats) -> Floats:
    a, b = x[:, :-1], x[:, 1:]
    return (abs(cos(np.hypot(a, b)) * sin(b) + cos(b) + 1) ** 0.1).sum(1)


@dataclass(frozen=True)
class Surface:
    """A test function on the unit cube, scored by the diversity of each target's hits."""

    landscape: Landscape
    starts: int
    first_counted: int | None = None
    reach: float | None = None
    outputs = ("y",)

    @property
    def options(self) -> dict[str, Any]:
        return {f"x{j + 1}": (0.0, 1.0) for j in range(self.landscape.dimensions)}

    def start(self, seed: int) -> pd.DataFrame:
        points = qmc.LatinHypercube(self.landscape.dimensions, rng=seed).random(self.starts)
        return pd.DataFrame(points, columns=[*self.options])

    def measure(self, batch: pd.DataFrame) -> pd.DataFrame:
        return batch.assign(y=self.landscape.value(batch[[*self.options]].to_numpy()))

    def scores(self, results: pd.DataFrame, targets: list[Ball], rounds: int) -> list[float]:
        first = self.first_counted or self.starts
        counted = results.iloc[first : first + len(results) - self.starts]
        hits = (counted.loc[target.contains(counted), [*self.options]] for target in targets)
        return [diversity_score(each, rounds, reach=self.reach) for each in hits]


@dataclass(frozen=True, eq=False)
class Pool:
    """A table of candidates, scored by the hits found over those that could have been."""

    options: pd.DataFrame
    truth: pd.DataFrame
    allow_for_rarity: bool = True
    credit_starting_hits: bool = True
    starts = 50

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self.truth)

    def start(self, seed: int) -> pd.DataFrame:
        return self.options.sample(self.starts, random_state=np.random.default_rng(seed))

    def measure(self, batch: pd.DataFrame) -> pd.DataFrame:
        return batch.join(self.truth)

    def scores(self, results: pd.DataFrame, targets: list[Ball], rounds: int) -> list[float]:
        """The authors' loop picks each starting hit again, for a turn, and counts it.

        So ours is credited with those too, and gives up as many of its last proposals.
        """
        met = np.array([target.contains(results) for target in targets])
        again = met[:, : self.starts] * self.credit_starting_hits
        found = again.sum(1) + met[:, self.starts : len(results) - again.any(0).sum()].sum(1)
        valid = [each.contains(self.truth).sum() for each in targets]
        return [*found / (np.minimum(valid, rounds) if self.allow_for_rarity else rounds)]


SURFACES = {
    "branin": Surface(LANDSCAPES["branin"], 20),
    "hartmann": Surface(Landscape(hartmann3, 3, 0, 1), 30),
    "ackley": Surface(Landscape(ackley, 5, -5, 5), 50),
    # Scored as published: with √6 for √d, and from row 60, so that 40 starting designs count.
    "layeb06": Surface(Landscape(layeb06, 10, -10, 10), 100, 60, 0.1 * sqrt(6)),
}
TOLERANCES = dict.fromkeys([*SURFACES, *pools.POOLS], 0.4) | {"tddft": 0.6}
"""For each task, the share of its tolerance that is used. tddft is published only at 0.6."""


@cache
def load_task(name: str) -> Surface | Pool:
    if name in SURFACES:
        return SURFACES[name]
    pool = pools.load_three_bands()[0] if name == "tddft" else pools.load_pool(name)
    return Pool(pool.features, pool.outputs, allow_for_rarity=name != "tddft")


def balls(name: str) -> list[Ball]:
    """The task's five targets."""
    published = pools.load_three_bands()[1] if name == "tddft" else pools.load_targets(name)
    epsilon = published.epsilon * TOLERANCES[name]
    return [Ball(row, epsilon, name=f"target {k + 1}") for k, row in published.centres.iterrows()]


def published() -> pd.DataFrame:
    """The authors' mean scores at our tolerances."""
    table = pools.load_published_scores()
    return table[table["tolerance_ratio"] == table["task"].map(TOLERANCES)]


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each task and, with the published scores at hand, the ratios' geometric mean."""
    rows = table.groupby("task", sort=False)["score"].agg(score="mean", standard_error="sem")
    with suppress(DataUnavailable):
        rows["over_best_published"] = rows["score"] / published().groupby("task")["mean"].max()
        rows.loc["all", "over_best_published"] = gmean(rows["over_best_published"])
    return rows


@benchmark("range-scores", grid(task=[*TOLERANCES], seed=range(2)), summarise=summary)
def scores(task: str, seed: int, rounds: int = ROUNDS) -> Row:
    """The mean and the lowest score over the targets of one of the range paper's tasks."""
    problem, targets = load_task(task), balls(task)
    study = RangeStudy(problem.options, problem.outputs, targets, seed=seed)
    study.tell(problem.measure(problem.start(seed)))
    for _ in range(rounds):
        study.tell(problem.measure(study.ask(len(targets))))
    score = problem.scores(study.results, targets, rounds)
    return {"score": np.mean(score), "hardest": min(score)}
