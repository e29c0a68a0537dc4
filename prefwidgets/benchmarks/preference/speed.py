"""Time and memory on large inputs, and the cost of a question beside the peer's."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.preference.interviews import PAPERS, PEER, interview
from prefwidgets.benchmarks.preference.tastes import person
from prefwidgets.benchmarks.runner import Row, benchmark, grid, timed
from prefwidgets.preference.explanation.pictures import reasons_in_pictures
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.preference.verdict import verdict


def _cost(work: Callable[[], object], repeats: int) -> Row:
    seconds = [timed(work)[1] for _ in range(repeats)]
    tracemalloc.start()  # apart from the timing, which it would slow
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"cpu_ms": 1000 * np.median(seconds), "allocated_mb": peak / 1e6}


def _options(count: int) -> tuple[pd.DataFrame, pd.Series]:
    """Eight numbers, a boolean and a category; and each option's utility."""
    rng = np.random.default_rng(0)
    options = pd.DataFrame(rng.random((count, 8))).add_prefix("x")
    options = options.assign(flag=rng.random(count) < 0.5, kind=rng.choice([*"abcde"], count))
    utility = options.x0 - 4 * (options.x1 - 0.5) ** 2 + options.flag / 2 + (options.kind == "b")
    return options, utility + rng.normal(0, 0.1, count)


def tell_and_ask(method: str) -> Row:
    """In the middle of a short interview, on each of the paper's functions."""
    rows = [row for name in PAPERS for row in interview(name, method, 0, given=24, asked=8)]
    return {"cpu_ms": 1000 * np.median([row["cpu"] for row in rows])}


def answer_and_findings(table: str) -> Row:
    """What the widget works out after an answer: a pair, the tree and every finding."""
    study, respondent = person(table, "few", 0).meet()

    def turn() -> None:
        respondent.answer(study)
        verdict(study), reasons_in_pictures(study._analysis)

    respondent.answer(study, 25)
    return _cost(turn, repeats=8)


def question_among(count: int) -> Row:
    """After 500 random answers, which are the worst case, for they involve the most options."""
    options, utility = _options(count)
    study, respondent = PreferenceStudy(options, seed=0, strategy="random"), Respondent(utility)
    respondent.answer(study, 500)
    study.change_settings(strategy="blend")
    return _cost(lambda: respondent.answer(study), repeats=7)


def tree_on(comparisons: int) -> Row:
    options, utility = _options(2 * comparisons)
    pairs = np.arange(2 * comparisons).reshape(comparisons, 2)
    ordered = np.take_along_axis(pairs, utility.to_numpy()[pairs].argsort(1), 1)
    losers, winners = (options.iloc[rows] for rows in ordered.T)
    return _cost(lambda: PreferenceTree().fit(winners, losers), repeats=3)


STEPS: dict[str, Callable[[Any], Row]] = {
    step.__name__: step for step in (tell_and_ask, answer_and_findings, question_among, tree_on)
}


@benchmark(
    "preference-speed",
    grid(step=["tell_and_ask"], case=["blend", "tree", PEER]),
    grid(step=["answer_and_findings"], case=["flats", "40 features"]),
    grid(step=["question_among"], case=[10_000]),
    grid(step=["tree_on"], case=[20_000, 200_000]),
)
def measure(step: str, case: str | int) -> Row:
    """CPU and memory for a question and for a tree."""
    return STEPS[step](case)
