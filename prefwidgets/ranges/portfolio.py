"""The results that meet a target, and the few of them that differ most."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from prefwidgets.ranges.diversity import most_different
from prefwidgets.ranges.results.match import identity
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import Target
from prefwidgets.tables import numbers, require_columns

Cost = str | Mapping[str, float]
"""A column's name, or a price per unit of some columns."""


def find_hits(data: Measurements, targets: Sequence[Target]) -> tuple[pd.DataFrame, list[int]]:
    """The results that meet one of the targets, and their positions among all the results."""
    met = {target.name: data.meeting(target) for target in targets}
    rows = np.flatnonzero(np.any([*met.values()], axis=0)).tolist()
    names = [", ".join(str(name) for name in met if met[name][row]) for row in rows]
    return data.frame.iloc[rows].assign(target=pd.array(names, dtype="str")), rows


def pick_portfolio(
    data: Measurements, targets: Sequence[Target], count: int | None, cost: Cost | None
) -> pd.DataFrame:
    """Of a design's replicates, the first that is a hit stands for it."""
    hits, rows = find_hits(data, targets)
    repeated = pd.Series([identity(data.designs[row]) for row in rows]).duplicated().to_numpy()
    hits, points = hits[~repeated], data.points[rows][~repeated]
    chosen = hits.iloc[most_different(points, count or len(hits))]
    if cost is None or chosen.empty:
        return chosen
    if isinstance(cost, Mapping):
        require_columns(cost, chosen.columns)
        total = sum(price * numbers(chosen[name]).to_numpy() for name, price in cost.items())
        chosen, cost = chosen.assign(cost=total), "cost"
    require_columns([cost], chosen.columns)
    return chosen.sort_values(cost, key=numbers, kind="stable")
