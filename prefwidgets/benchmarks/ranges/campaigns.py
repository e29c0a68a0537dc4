"""Whole campaigns on the published protocol, through `RangeStudy`."""

from dataclasses import replace
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.ranges.tasks import ROUNDS, Pool, balls, load_task
from prefwidgets.datasets import load_pool, load_slump
from prefwidgets.ranges import target_fidelity
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window


def campaign(
    task: str,
    acquisition: str,
    seed: int,
    rounds: int = ROUNDS,
) -> RangeStudy:
    problem, targets = load_task(task), balls(task)
    study = RangeStudy(problem.options, problem.outputs, targets, acquisition, seed=seed)
    study.tell(problem.measure(problem.start(seed)))
    for _ in range(rounds):
        study.tell(problem.measure(study.ask(len(targets))))
    return study


def scores(task: str, acquisition: str, seed: int, rounds: int = ROUNDS) -> list[dict[str, Any]]:
    """The mean and the lowest score over the targets, the off-target rate, and the CPU seconds."""
    problem, start = load_task(task), process_time()
    study = campaign(task, acquisition, seed, rounds)
    cpu = process_time() - start
    if acquisition == "random" and isinstance(problem, Pool):  # theirs seeks no starting hits
        problem = replace(problem, credit_starting_hits=False)
    score = problem.scores(study.results, balls(task), rounds)
    fidelity = [
        target_fidelity(study.hits(target.name)["proposed_for"].dropna(), target.name)
        for target in study.targets
    ]
    off_target = 1 - pd.Series(fidelity).mean()
    return [{"score": np.mean(score), "hardest": min(score), "off_target": off_target, "cpu": cpu}]


def chances(task: str, seed: int, rounds: int = ROUNDS) -> list[dict[str, Any]]:
    """Each proposal's stated chance, and whether it then met the target it was proposed for."""
    study = campaign(task, "diverse", seed, rounds=rounds)
    results = study.results.dropna(subset="proposal").set_index("proposal")
    met = {target.name: target.contains(results) for target in study.targets}
    return [
        {"probability": row.probability, "hit": int(met[row.target][row.proposal])}
        for row in study.proposals[["proposal", "target", "probability"]].itertuples()
    ]


def held_out(task: str, blank: float, correlated: bool, seed: int) -> list[dict[str, Any]]:
    """Predictions for unmeasured rows from 70 results, with a share of the second output blank.

    `error` is that output's RMSE in sds. `brier` scores the chance of a window (each of the first
    two outputs above its median) against what was measured. Lower is better for both.
    """
    if task == "slump":
        slump = load_slump()
        options, truth = slump.designs, slump.outputs
    else:
        pool = load_pool(task)
        options, truth = pool.features, pool.outputs
    told = truth.sample(70, random_state=seed)
    rest, second = truth.drop(told.index).head(1000), truth.columns[1]
    told.loc[told.index[: round(blank * len(told))], second] = np.nan
    window = Window({name: (truth[name].median(), None) for name in truth.columns[:2]}, "window")
    study = RangeStudy(options, truth.columns, window, seed=seed, correlated=correlated)
    study.tell(told)
    rows = options.loc[rest.index]
    error = (study.predict(rows)[0][second] - rest[second]) / truth[second].std()
    brier = (study.probability(rows)["window"] - window.contains(rest)) ** 2
    correlation = truth.corr()[second].drop(second).abs().max()
    return [
        {"correlation": correlation, "error": np.sqrt((error**2).mean()), "brier": brier.mean()}
    ]
