"""Whole campaigns on the published protocol, through `RangeStudy`."""

from dataclasses import replace
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.ranges.tasks import ROUNDS, Pool, balls, load_task
from prefwidgets.ranges import target_fidelity
from prefwidgets.ranges.study import RangeStudy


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
