"""How a search is getting on: which levels it has yet to try, and whether it has stalled."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search.acquisitions import Objective
from prefwidgets.ranges.targets import Target
from prefwidgets.words import listed

PATIENCE = 20
"""Results without progress, after which a search has stalled."""


def untried(data: Measurements) -> dict[Any, list[Any]]:
    """For each category, the levels that could be proposed and have no result."""
    offer, found = data.offer, {}
    offered = offer.sample(len(offer.positions) or 2000, np.random.default_rng(0))
    for feature, possible, tried in zip(offer.features, offered.T, data.codes.T, strict=True):
        codes = np.setdiff1d(possible[possible >= 0], tried)
        if feature.kind == "category" and len(codes):
            found[feature.name] = [feature.levels[int(code)] for code in codes]
    return found


def stalled(data: Measurements, targets: Sequence[Target]) -> str | None:
    """In words, the targets to which the latest results brought neither a hit nor a closer miss.

    Old runs are no search, so no more results count than were proposed.
    """
    said, proposed = [], sum(result.proposal is not None for result in data.results)
    for target in targets:
        objective = Objective.of(data, target)
        misses, met = target.miss(objective.values, data.spread), len(objective.hits) > 0
        best = np.flatnonzero(misses <= max(misses.min(initial=np.inf), 0))
        since = min(len(misses) - 1 - best[-1 if met else 0], proposed) if len(best) else 0
        if since >= PATIENCE:
            gain = "brought a new hit for" if met else "come any closer to"
            said.append(f"None of the last {since} results has {gain} {target.name!r}.")
    if not said:
        return None
    if names := [f"{name} {level}" for name, levels in untried(data).items() for level in levels]:
        return " ".join([*said, f"Not yet tried: {listed(names, 5, ', ')}."])
    return " ".join([*said, "Consider a wider target, or other inputs."])
