"""How a search is getting on: which levels it has yet to try, and whether it has stalled."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.search.acquisitions import Objective

PATIENCE = 20
"""Results without progress, after which a search has stalled."""
_MOST_NAMED = 5
_ONE_HOT = 0.7  # a level's own column holds 1/√2, and a mix of levels less


class Levels:
    """Which levels of the categories some points of the unit cube have, and which were tried."""

    def __init__(self, features: Sequence[Feature], points: Floats, tried: Floats) -> None:
        starts = np.cumsum([0, *(feature.width for feature in features)])
        self._names = {
            start + code: (feature.name, level)
            for feature, start in zip(features, starts, strict=False)
            if feature.kind == "category"
            for code, level in enumerate(feature.levels)
        }
        self._has = points[:, [*self._names]] > _ONE_HOT
        self._untried = ~(tried[:, [*self._names]] > _ONE_HOT).any(0)

    def untried_in_each(self) -> Ints:
        return self._has[:, self._untried].sum(1)

    def untried(self) -> dict[Any, list[Any]]:
        """By input, the untried levels that are among the points."""
        found: dict[Any, list[Any]] = {}
        offered = self._untried & (self._has.sum(0) > 0)
        for (name, level), waiting in zip(self._names.values(), offered, strict=True):
            if waiting:
                found.setdefault(name, []).append(level)
        return found

    def mark_tried(self, point: int) -> None:
        self._untried &= ~self._has[point]


def describe_stall(
    objectives: Sequence[Objective], proposed: int, untried: Callable[[], Mapping[Any, list[Any]]]
) -> str | None:
    """What to tell a user whose latest results brought neither a hit nor a closer miss.

    Old runs are no search, so no more results count than were `proposed`.
    """
    said = []
    for objective in objectives:
        misses = objective.target.miss(objective.values, objective.spread)
        best = np.flatnonzero(misses <= max(misses.min(initial=np.inf), 0))
        met = len(objective.hits) > 0
        since = min(len(misses) - 1 - best[-1 if met else 0], proposed) if len(best) else 0
        if since >= PATIENCE:
            gain = "brought a new hit for" if met else "come any closer to"
            said.append(f"None of the last {since} results has {gain} {objective.target.name!r}.")
    if not said:
        return None
    names = [f"{name} {level}" for name, levels in untried().items() for level in levels]
    if not names:
        return " ".join([*said, "Consider a wider target, or other inputs."])
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return " ".join([*said, f"Not yet tried: {', '.join(names[:_MOST_NAMED])}{more}."])
