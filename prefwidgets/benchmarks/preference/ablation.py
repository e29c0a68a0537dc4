"""What each tuned constant is worth: it is set to a neutral value, on the tasks that it is for.

These are the tasks on which the constants were chosen.
"""

from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import pandas as pd

from prefwidgets.benchmarks.preference.explanations import ANSWERS, MEASURES, judged, shares
from prefwidgets.benchmarks.preference.interviews import interview
from prefwidgets.benchmarks.preference.tastes import person
from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.preference.models import priors
from prefwidgets.preference.questions import strategies as questions
from prefwidgets.preference.tree import earned, model

NEVER = 1e-9
TASKS = {
    "few reasons": ("laptops", "few", ANSWERS, 0),
    "interacting": ("tips", "interact", ANSWERS, 0),
    "every feature": ("laptops", "every", ANSWERS, 0),
    "own appeal": ("laptops", "appeal", ANSWERS, 0),
    "coin": ("tips", "coin", ANSWERS, 0),
    "ten options": ("ten laptops", "appeal", 9, 0),
    "slips": ("ten laptops", "appeal", 20, 0.1),
}
"""The options, the taste, how many answers, and the share of those that are slips."""
LANDSCAPES = ["hartmann", "schwefel", "rosenbrock-10", "ellipsoid-12"]


def _table(**changes: Any) -> Any:
    return patch.object(priors, "TABLE", priors.TABLE._replace(**changes))


def _space(**changes: Any) -> Any:
    return patch.object(priors, "SPACE", priors.SPACE._replace(**changes))


CHANGES = {
    "any feature may split": ("few reasons", _table(earned=0)),
    "no casting votes": ("few reasons", patch.object(earned, "CASTING_WEIGHT", 0)),
    "no opening": ("few reasons", patch.object(questions, "OPENING", 0)),
    "any number of reasons": ("few reasons", patch.object(priors, "COUNT_DECAY", 1)),
    "one strength": ("few reasons", patch.object(priors, "STRENGTHS", (20, 20, 20))),
    "no curves": ("few reasons", _table(curved=NEVER)),
    "no exploration": ("own appeal", patch.object(questions, "EXPLORATION", 1)),
    "no own appeal": ("own appeal", patch.object(priors, "OWN_SHARES", (0.004,) * 3)),
    "no interactions": ("interacting", patch.object(priors, "INTERACTION_SHARE", 0)),
    "never every feature": ("every feature", _table(everything=NEVER)),
    "firm at any chance": ("coin", patch.object(model, "FIRM", 0)),
    "always some reason": ("coin", patch.object(priors, "NO_REASON", NEVER)),
    "no table is short": ("ten options", patch.object(priors, "SHORT_TABLE", 0)),
    "no slips": ("slips", patch.object(priors, "SLIPS", (NEVER, NEVER))),
    "no moderation": ("landscapes", _space(moderation=0)),
    "dimensions are written off": ("landscapes", _space(openness=0.5)),
    "no ripples": ("landscapes", _space(harmonics=4)),
    "no neighbourhood": ("landscapes", patch.object(priors, "NEIGHBOURHOOD", 0.001)),
}


def measure(task: str, change: str, seed: int) -> list[dict[str, Any]]:
    with CHANGES[change][1] if change in CHANGES else nullcontext():
        if task == "landscapes":
            function = LANDSCAPES[seed % len(LANDSCAPES)]
            return [
                {
                    "regret": interview(function, "blend", 100 + seed, given=10, asked=40)[-1][
                        "regret"
                    ]
                }
            ]
        table, taste, answers, flips = TASKS[task]
        who = person(table, taste, seed)
        study, respondent = who.meet(flips)
        respondent.answer(study, answers)
        return [judged(study, who)]


def _jobs(task: str) -> list[dict[str, Any]]:
    changes = ["none", *(name for name, (its, _) in CHANGES.items() if its == task)]
    return grid(task=[task], change=changes, seed=range(8 if task == "landscapes" else 16))


def _summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.groupby(["task", "change"], sort=False)[MEASURES].apply(shares)


BENCHMARKS = [
    Benchmark(
        name="ablation",
        about="what each tuned constant of the preference side is worth",
        jobs=[job for task in [*TASKS, "landscapes"] for job in _jobs(task)],
        measure=measure,
        summarise=_summary,
    )
]
