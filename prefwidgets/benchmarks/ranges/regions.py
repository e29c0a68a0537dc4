"""The chances that regions state, beside what comes true and beside the box round the hits."""

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.ranges.labs import TASKS
from prefwidgets.benchmarks.runner import Row, benchmark, grid, timed
from prefwidgets.domain.space import Space

DRAWS = 100_000


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """Means over the regions, and over the campaigns. `found` is the share that have a region."""
    campaigns = table[table["rank"] <= 1].rename(columns={"rank": "found"}).groupby("task")
    regions = table.groupby("task", sort=False)[["stated", "true", "worst"]].mean()
    return regions.join(campaigns[["found", "hits inside", "box round the hits", "seconds"]].mean())


@benchmark("regions", grid(task=[*TASKS], seed=range(8)), summarise=summary)
def measure(task: str, seed: int) -> list[Row]:
    """Whether the chances that regions state come true."""
    problem, rng = TASKS[task](), np.random.default_rng([1, seed])
    study = problem.campaign(seed)
    study.fit()
    said, seconds = timed(lambda: [(r, r.chance, r.worst) for r in study.regions()])

    offer = study._data.offer
    if isinstance(offer, Space):
        designs = offer.frame(offer.sample(DRAWS, rng))
    else:
        designs = pd.DataFrame(problem.options)[offer.offers([*offer.positions])]
    hit = study.targets[0].contains(problem.measure(designs, rng))
    new = ~designs.index.isin(study.results.index) | (not offer.finite)
    inside = [region.contains(designs) for region, _, _ in said]
    hits = study.hits()
    around = [
        column.between(hits[name].min(), hits[name].max())
        if column.dtype.kind in "if"
        else column.isin(hits[name])
        for name, column in designs.items()
    ]
    campaign = {
        "seconds": seconds,
        "hits inside": hit[new & np.any(inside, axis=0)].sum() / max(hit[new].sum(), 1),
        "box round the hits": hit[np.all(around, axis=0)].mean(),
    }
    return [
        campaign | {"rank": k, "stated": chance, "worst": worst, "true": hit[rows & new].mean()}
        for k, ((_, chance, worst), rows) in enumerate(zip(said, inside, strict=True), 1)
    ] or [campaign | {"rank": 0}]
