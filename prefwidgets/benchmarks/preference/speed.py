"""Time and memory on large inputs, and the cost of a question beside the peer's."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.preference.interviews import PEER, interview
from prefwidgets.benchmarks.preference.tastes import person
from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets.landscapes import LANDSCAPES
from prefwidgets.preference.explanation.findings import findings
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.preference.verdict import verdict


def _cost(case: str, work: Callable[[], object], repeats: int) -> dict[str, Any]:
    times = []
    for _ in range(repeats):
        start = process_time()
        work()
        times.append(process_time() - start)
    tracemalloc.start()  # apart from the timing, which it would slow
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"case": case, "cpu_ms": 1000 * np.median(times), "allocated_mb": peak / 1e6}


def _options(count: int) -> tuple[pd.DataFrame, pd.Series]:
    """Eight numbers, a boolean and a category."""
    rng = np.random.default_rng(0)
    options = pd.DataFrame(rng.random((count, 8))).add_prefix("x")
    options = options.assign(flag=rng.random(count) < 0.5, kind=rng.choice([*"abcde"], count))
    utility = options.x0 - 4 * (options.x1 - 0.5) ** 2 + options.flag / 2 + (options.kind == "b")
    return options, utility + rng.normal(0, 0.1, count)


def beside_the_peer() -> list[dict[str, Any]]:
    """In the middle of the short interview, on each of its functions in turn."""
    times: dict[str, list[float]] = {"tree": [], "blend": [], PEER: []}
    for function, method in product(LANDSCAPES, times):
        times[method] += [row["cpu"] for row in interview(function, method, 0, given=24, asked=8)]
    return [
        {"case": f"tell and ask, {name}: {method}", "cpu_ms": 1000 * average(each)}
        for name, average in (("median", np.median), ("mean", np.mean))
        for method, each in times.items()
    ]


def reasons() -> list[dict[str, Any]]:
    """What the widget works out after an answer: a pair, the tree and every finding."""
    rows = []
    for table in ("flats", "40 features"):
        study, respondent = person(table, "few", 0).meet()

        def turn(study: PreferenceStudy = study, respondent: Respondent = respondent) -> None:
            respondent.answer(study)
            verdict(study), findings(study._analysis)

        respondent.answer(study, 25)
        rows.append(_cost(f"an answer and all its findings: {table}", turn, repeats=8))
    return rows


def long_table() -> list[dict[str, Any]]:
    """Random answers are the worst case, for they involve the most options."""
    (options, utility), rows = _options(10_000), []
    study, respondent = PreferenceStudy(options, seed=0, strategy="random"), Respondent(utility)
    respondent.answer(study, 500)
    for strategy in ("tree", "blend"):
        study.change_settings(strategy=strategy)
        case = f"a question, 10,000 options and 500 random answers: {strategy}"
        rows.append(_cost(case, partial(respondent.answer, study), repeats=7))
    return rows


def many_comparisons() -> list[dict[str, Any]]:
    rows = []
    for count in (20_000, 200_000):
        options, utility = _options(2 * count)
        pairs = np.arange(2 * count).reshape(count, 2)
        losers, winners = np.take_along_axis(pairs, utility.to_numpy()[pairs].argsort(1), 1).T
        fit = partial(PreferenceTree().fit, options.iloc[winners], options.iloc[losers])
        rows.append(_cost(f"a tree on {count:,} comparisons", fit, repeats=3))
    return rows


PARTS = {part.__name__: part for part in (beside_the_peer, reasons, long_table, many_comparisons)}


def measure(part: str) -> list[dict[str, Any]]:
    return PARTS[part]()


BENCHMARKS = [
    Benchmark(
        name="preference-speed",
        about="CPU and memory for a question and for a tree",
        jobs=grid(part=[*PARTS]),
        measure=measure,
        summarise=lambda table: table.drop(columns="part").set_index("case"),
    )
]
