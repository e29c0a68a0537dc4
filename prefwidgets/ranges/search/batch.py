"""Choosing a batch: score candidates for each target, and take the best that differ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from prefwidgets.ranges.diversity import nearest
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.search import tuning
from prefwidgets.ranges.search.candidates import Candidates
from prefwidgets.ranges.search.progress import Levels
from prefwidgets.ranges.search.utility import Observations, Pick, Utility

MOST_COMPARED, MOST_PENDING_COMPARED = 500, 50
"""The overlap of every two designs is worked out only for a shortlist of at most this many."""


def choose(
    candidates: Candidates,
    turns: Sequence[int],
    observed: Observations,
    surrogate: Surrogate,
    acquisition: str,
) -> list[Pick]:
    """A different candidate for each turn, which is the position of an objective."""
    if acquisition == "random":
        return [Pick(*pair) for pair in enumerate(turns)]  # candidates come shuffled
    informed = [k for k, objective in enumerate(observed.objectives) if objective.informed]
    blind = _spread_out(candidates, sum(k not in informed for k in turns), observed)
    aimed = []
    if len(blind) < len(turns):
        observed = replace(observed, objectives=[observed.objectives[k] for k in informed])
        utility = Utility(candidates, surrogate, acquisition, observed)
        utility.exclude(blind)
        own_turns = [informed.index(k) for k in turns if k in informed]
        picks = _search(candidates, own_turns, observed, surrogate, utility)
        aimed = [Pick(candidate, informed[k]) for candidate, k in picks]
    return [aimed.pop(0) if k in informed else Pick(blind.pop(0), k) for k in turns]


def _spread_out(candidates: Candidates, count: int, observed: Observations) -> list[int]:
    """Space-filling: among a few drawn at random, the one farthest from all before it.

    The farthest of all would always lie in a corner. Levels not yet tried come first.
    """
    if not count:
        return []
    points, chosen = candidates.points, []
    room = nearest(points, observed.tried)
    levels = Levels(candidates.features, points, observed.tried)
    for _ in range(count):
        fresh = np.where(room >= 0, levels.untried_in_each(), -1)
        drawn = candidates.rng.permutation(np.flatnonzero(fresh == fresh.max()))[: tuning.DRAWN]
        chosen.append(int(drawn[room[drawn].argmax()]))
        room = np.minimum(room, nearest(points, points[chosen[-1:]]))
        room[chosen[-1]] = -1
        levels.mark_tried(chosen[-1])
    return chosen


def _search(
    candidates: Candidates,
    turns: list[int],
    observed: Observations,
    surrogate: Surrogate,
    utility: Utility,
) -> list[Pick]:
    hits = np.vstack([objective.hits for objective in observed.objectives])
    parents = turns * (tuning.PARENTS if len(turns) < 50 else 1)
    for _ in candidates.explore(lambda: utility.leaders(parents), hits):
        utility.update()
    size = tuning.SHORTLIST * len(turns)
    if not (utility.diverse and candidates.discrete and 0 < size <= MOST_COMPARED):
        return utility.pick(turns, np.arange(len(candidates.points)))

    ranked = np.argsort(-utility.alone(), kind="stable")
    shortlist = np.unique(ranked[:, : max(size // len(ranked) * 2, len(turns))])
    pending = observed.pending[-MOST_PENDING_COMPARED:]
    overlap = surrogate.overlap(np.vstack([candidates.points[shortlist], pending]))
    return utility.pick(turns, shortlist, overlap[:, : len(shortlist)])
