"""What each tuned constant is worth: it is set to a neutral value, on the task that it is for."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.preference import explanations, interviews, people, stopping, tables
from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets.landscapes import LANDSCAPES

NEVER = 1e-9
CHANGES: dict[str, tuple[str, str, Any]] = {}
"""The task, the measure that the constant is meant to improve, and the change."""
PEOPLE = {"real people": 200, "functions": 88}
"""For each task, where it is not 60."""


def _run(task: str, seed: int) -> dict[str, Any]:
    if task == "real people":
        return people.later_choices("table", 25, people.people("tuning")[seed % 10], seed)
    if task == "sweets":
        return tables.find_favourite("blend", seed)[0]
    if task == "colour":
        study, respondent, distance = stopping.seeking_a_colour(seed)
        respondent.answer(study, 30)
        return {"distance": distance(), "told": (study.reasons()["chance"] > 0.6).any()}
    if task == "functions":
        rows = interviews.interview([*LANDSCAPES][seed % 11], "blend", seed, given=10, asked=40)
        return {"log_regret": np.log(rows[-1]["regret"] + 0.05)}
    table, taste, *slips = task.split(", ")
    found = explanations.explanation(table, taste, seed, flips=0.1 * len(slips))[0]
    return found | {"true_share": found["true"] / max(found["splits"], 1)}


def measure(task: str, change: str, seed: int) -> list[dict[str, Any]]:
    with CHANGES[change][2] if change in CHANGES else nullcontext():
        return [_run(task, 1000 + seed)]


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Each change's measure beside the default's, on the same people."""
    runs, rows = runs.set_index(["task", "change", "seed"]).sort_index(), {}
    for change, (task, name, _) in CHANGES.items():
        if (task, change) in runs.index:
            default, changed = (runs.loc[task, k][name].astype(float) for k in ("none", change))
            rows[change, task, name] = default.mean(), changed.mean(), (changed - default).sem()
    table = pd.DataFrame(rows, ["default", "changed", "error_of_difference"]).T
    return table.rename_axis(["change", "task", "measure"])


_CASES = [(task, each) for change, (task, *_) in CHANGES.items() for each in ("none", change)]
BENCHMARKS = [
    Benchmark(
        name="ablation",
        about="what each tuned constant of the preference side is worth",
        jobs=[
            job
            for task, change in dict.fromkeys(_CASES)
            for job in grid(task=[task], change=[change], seed=range(PEOPLE.get(task, 60)))
        ],
        measure=measure,
        summarise=summary,
    )
]
