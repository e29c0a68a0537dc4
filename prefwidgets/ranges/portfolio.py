"""The results that meet a target, and the few of them that differ most."""

from collections.abc import Sequence
from functools import cache
from itertools import compress

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from prefwidgets.numerics import Floats
from prefwidgets.ranges.cost import Cost, costs
from prefwidgets.ranges.results.ledger import identity
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import Target


def find_hits(data: Measurements, targets: Sequence[Target]) -> tuple[pd.DataFrame, list[int]]:
    """The results that meet one of the targets, and their positions among all the results."""
    met = {target.name: data.meeting(target) for target in targets}
    rows = np.flatnonzero(np.any([*met.values()], axis=0)).tolist()
    names = [", ".join(str(name) for name in met if met[name][row]) for row in rows]
    return data.frame.iloc[rows].assign(target=pd.array(names, dtype="str")), rows


def pick_portfolio(
    data: Measurements, targets: Sequence[Target], count: int | None, cost: Cost | None
) -> pd.DataFrame:
    """Hits that the study would still offer. With a cost, the cheapest is among them, and first.

    Of a design's replicates, the first that is a hit stands for it.
    """
    hits, rows = find_hits(data, targets)
    designs, cost = [data.designs[row] for row in rows], data.cost if cost is None else cost
    wanted = data.domain.offers(designs)
    options = [*map(identity, compress(designs, wanted))]
    wanted[wanted] = ~pd.Series(options, dtype=object).duplicated().to_numpy()
    hits, points = hits[wanted], data.points[rows][wanted]
    if cost is None or hits.empty:
        return hits.iloc[most_different(points, count or len(hits))]
    spent = costs(cost, hits)
    order = np.argsort(spent, kind="stable")  # an unknown cost comes last
    hits = hits if isinstance(cost, str) else hits.assign(cost=spent)
    return hits.iloc[order[most_different(points[order], count or len(hits), keep_first=True)]]


def most_different(points: Floats, count: int, keep_first: bool = False) -> list[int]:
    """Positions of `count` points whose closest pair is far apart: greedy, and then by swaps."""
    if count >= len(points):
        return [*range(len(points))]

    apart = cache(lambda i: cdist(points[[i]], points)[0])

    def room(others: list[int]) -> Floats:
        found: Floats = np.min([*map(apart, others)], axis=0)
        found[others] = -1
        return found

    chosen = [0 if keep_first else int(room([0]).argmax())]
    while len(chosen) < count:
        chosen.append(int(room(chosen).argmax()))
    improved = count > 1
    while improved:
        improved = False
        for slot in range(keep_first, count):
            free = room(chosen[:slot] + chosen[slot + 1 :])
            if free.max() > free[chosen[slot]]:
                chosen[slot], improved = int(free.argmax()), True
    return sorted(chosen)
