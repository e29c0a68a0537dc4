"""What each tuned constant is worth: it is set to a neutral value, on the tasks that it is for.

These are the tasks on which the constants were chosen.
"""

from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import pandas as pd

from prefwidgets.benchmarks.preference.explanations import ANSWERS, judged
from prefwidgets.benchmarks.preference.interviews import interview
from prefwidgets.benchmarks.preference.stopping import seeking_a_colour
from prefwidgets.benchmarks.preference.tables import find_favourite
from prefwidgets.benchmarks.preference.tastes import person
from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.preference.models import priors
from prefwidgets.preference.questions import strategies
from prefwidgets.preference.tree import earned, model

NEVER, WHOLE = 1e-9, "none"
TASTES = {
    "few reasons": ("laptops", "few", ANSWERS, 0),
    "interacting": ("tips", "interact", ANSWERS, 0),
    "every feature": ("laptops", "every", ANSWERS, 0),
    "coin": ("tips", "coin", ANSWERS, 0),
    "ten options": ("ten laptops", "appeal", 9, 0),
    "slips": ("laptops", "few", ANSWERS, 0.1),
    "space": ("space", "few", ANSWERS, 0),
}
"""The options, the taste, how many answers, and the share of those that are slips."""
LANDSCAPES = {
    "landscapes": ["hartmann", "schwefel", "holder", "ellipsoid-12"],
    "bowls": ["rosenbrock-10", "ellipsoid-12"],
}
PEOPLE = {"few reasons": 80, "slips": 80, "every feature": 60, "space": 30, "colour": 100}
PEOPLE |= {"landscapes": 24, "bowls": 12}
"""For each task, where it is not 40."""


def _table(**changes: Any) -> Any:
    return patch.object(priors, "TABLE", priors.TABLE._replace(**changes))


def _space(**changes: Any) -> Any:
    return patch.object(priors, "SPACE", priors.SPACE._replace(**changes))


CHANGES = {
    "any feature may split": ("few reasons", "true_share", _table(earned=0)),
    "no casting votes": ("few reasons", "tree_pairs", patch.multiple(earned, CASTING_WEIGHT=0)),
    "no opening": ("few reasons", "tree_pairs", patch.multiple(strategies, OPENING=0)),
    "any number of reasons": ("few reasons", "true_share", patch.multiple(priors, COUNT_DECAY=1)),
    "no curves": ("few reasons", "ranking_pairs", _table(curved=NEVER)),
    "duels for contenders": (
        "few reasons",
        "tree_pairs",
        patch.multiple(strategies, about_the_contenders=strategies._duel),
    ),
    "no own appeal": ("sweets", "regret", patch.multiple(priors, OWN_SHARES=(0.004,) * 3)),
    "no interactions": (
        "interacting",
        "ranking_pairs",
        patch.multiple(priors, INTERACTION_SHARE=0),
    ),
    "never every feature": ("every feature", "ranking_pairs", _table(everything=NEVER)),
    "unlikely reasons are written off": ("every feature", "ranking_pairs", _table(openness=0.1)),
    "firm at any chance": ("coin", "any_firm", patch.multiple(model, FIRM=0)),
    "always some reason": ("coin", "any_firm", patch.multiple(priors, NO_REASON=NEVER)),
    "one strength": ("landscapes", "regret", patch.multiple(priors, STRENGTHS=(20, 20, 20))),
    "no table is short": ("ten options", "regret", patch.multiple(priors, SHORT_TABLE=0)),
    "no slips": ("slips", "ranking_pairs", patch.multiple(priors, SLIPS=(NEVER, NEVER))),
    "splits are earned as in a table": ("space", "true_share", _space(earned=0.5)),
    "no moderation": ("bowls", "regret", _space(moderation=0)),
    "no ripples": ("landscapes", "regret", _space(harmonics=4)),
    "no neighbourhood": ("landscapes", "regret", patch.multiple(priors, NEIGHBOURHOOD=0.001)),
    "no exploration": ("colour", "distance", patch.multiple(strategies, EXPLORATION=1)),
    "reasons never wait": ("colour", "distance", patch.multiple(strategies, DEFENCES=0)),
}
"""The task, the measure that the constant is meant to improve, and the change."""


def measure(task: str, change: str, seed: int) -> list[dict[str, Any]]:
    strategies._weighed.cache_clear()
    with CHANGES[change][2] if change in CHANGES else nullcontext():
        if task == "sweets":
            return find_favourite("blend", 1000 + seed)
        if task in LANDSCAPES:
            function = LANDSCAPES[task][seed % len(LANDSCAPES[task])]
            rows = interview(function, "blend", 100 + seed, given=10, asked=40)
            return [{"regret": rows[-1]["regret"]}]
        if task == "colour":
            study, respondent, distance = seeking_a_colour(1000 + seed)
            respondent.answer(study, ANSWERS)
            return [{"distance": distance()}]
        table, taste, answers, flips = TASTES[task]
        who = person(table, taste, seed)
        study, respondent = who.meet(flips)
        respondent.answer(study, answers)
        found = judged(study, who)
        return [found | {"true_share": found["true"] / max(found["splits"], 1)}]


def _jobs(task: str) -> list[dict[str, Any]]:
    changes = [WHOLE, *(name for name, (its, *_) in CHANGES.items() if its == task)]
    return grid(task=[task], change=changes, seed=range(PEOPLE.get(task, 40)))


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Each change's measure beside the default's, on the same people."""
    runs, rows = runs.set_index(["task", "change", "seed"]).sort_index(), {}
    for change, (task, name, _) in CHANGES.items():
        if (task, change) in runs.index:
            default, changed = (
                runs.loc[task, each][name].astype(float) for each in (WHOLE, change)
            )
            rows[change, task, name] = default.mean(), changed.mean(), (changed - default).sem()
    table = pd.DataFrame(rows, ["default", "changed", "error_of_difference"]).T
    return table.rename_axis(["change", "task", "measure"])


BENCHMARKS = [
    Benchmark(
        name="ablation",
        about="what each tuned constant of the preference side is worth",
        jobs=[job for task in [*TASTES, *LANDSCAPES, "sweets", "colour"] for job in _jobs(task)],
        measure=measure,
        summarise=summary,
    )
]
