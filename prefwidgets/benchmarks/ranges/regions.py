"""The chances that regions state, beside what comes true and beside the box round the hits."""

from collections.abc import Mapping
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.ranges.labs import TASKS
from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.domain.space import Space

DRAWS = 100_000


def measure(task: str, seed: int) -> list[dict[str, Any]]:
    problem, rng = TASKS[task](), np.random.default_rng([1, seed])
    study = problem.campaign(seed)
    study.fit()
    start = process_time()
    regions = study.regions()
    said = [(region.chance, region.worst) for region in regions]
    seconds = process_time() - start

    offer = study._domain.holding(study.fixed)
    if isinstance(offer, Space):
        designs = offer.frame(offer.sample(DRAWS, rng))
    else:
        designs = pd.DataFrame(problem.options)[offer.offers([*offer.positions])]
    hit = study.targets[0].contains(problem.measure(designs, rng))
    new = ~designs.index.isin(study.results.index) | (not offer.finite)
    inside = [region.contains(designs) for region in regions]
    hits = study.hits()
    around = {
        name: (hits[name].min(), hits[name].max())
        if designs[name].dtype.kind in "if"
        else [*hits[name]]
        for name in designs
    }
    campaign = {
        "seconds": seconds,
        "hits inside": hit[new & np.any(inside, axis=0)].sum() / max(hit[new].sum(), 1),
        "box round the hits": hit[_within(around, designs)].mean(),
    }
    return [
        campaign | {"rank": k, "stated": chance, "worst": worst, "true": hit[rows & new].mean()}
        for k, ((chance, worst), rows) in enumerate(zip(said, inside, strict=True), 1)
    ] or [campaign | {"rank": 0}]


def _within(limits: Mapping[str, Any], rows: pd.DataFrame) -> pd.Series:
    """Of a box that is given as a region's limits are."""
    within = pd.Series(True, rows.index)
    for name, limit in limits.items():
        within &= rows[name].isin(limit) if isinstance(limit, list) else rows[name].between(*limit)
    return within


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    tasks, campaigns = table.groupby("task", sort=False), table[table["rank"] <= 1].groupby("task")
    summary = tasks[["stated", "true", "worst"]].mean()
    return summary.assign(
        error=tasks["true"].sem(),
        regions=tasks["stated"].count() / campaigns.size(),
        found=campaigns["rank"].mean(),
        **campaigns[["hits inside", "box round the hits", "seconds"]].mean(),
    )


REGIONS = Benchmark(
    name="regions",
    about="Whether the chances that regions state come true",
    jobs=grid(task=[*TASKS], seed=range(8)),
    measure=measure,
    summarise=summarise,
)
