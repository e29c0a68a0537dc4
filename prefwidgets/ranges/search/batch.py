"""Choosing a batch: score candidates for each target, and take the best that are apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prefwidgets.numerics import Floats
from prefwidgets.ranges.diversity import nearest, typical_distance
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.search.acquisitions import ACQUISITIONS, Objective
from prefwidgets.ranges.search.candidates import Candidates, PoolCandidates, SpaceCandidates

REACH = 0.25
"""Of the typical distance between designs: beyond it a design is wholly new. In a cube, 0.1·√d."""
DUPLICATE = 0.1
"""Of the reach: the paper's acquisitions keep a batch's designs this far apart where they can."""
LEAST_NOVELTY_OF_A_ROW = 0.7
"""A pool's row is a thing of its own, so even a close neighbour of a hit is worth finding."""
ANOTHER_TARGET = 0.2
"""In a pool, the worth of a hit for another target, which matters once a target's rows run out."""
SIBLINGS, SIBLING_STEP = 1000, 0.4
"""In a space, the search starts from random points and from this many variations on known hits."""
STEPS, PARENTS, CHILDREN = (0.15, 0.04, 0.01), 3, 16
"""It then takes ever smaller steps, in the unit cube, from the best few points for each slot."""


@dataclass(frozen=True, eq=False)
class Observations:
    """What a batch is chosen from. Points are in the unit cube."""

    objectives: Sequence[Objective]
    measured: Floats
    pending: Floats
    failed: Floats


def choose(
    candidates: Candidates,
    slots: Sequence[int],
    observed: Observations,
    surrogate: Surrogate,
    acquisition: str,
) -> list[int]:
    """A different candidate's position for each slot, which is the position of an objective."""
    if acquisition == "random":
        return [*range(len(slots))]  # candidates come shuffled
    informed = [k for k, objective in enumerate(observed.objectives) if objective.informed]
    blind = _spread_out(candidates, sum(k not in informed for k in slots), observed)
    aimed = []
    if len(blind) < len(slots):
        observed = replace(observed, objectives=[observed.objectives[k] for k in informed])
        search = _Search(candidates, surrogate, acquisition, observed, without=blind)
        aimed = search.batch([informed.index(k) for k in slots if k in informed])
    return [(aimed if k in informed else blind).pop(0) for k in slots]


def _spread_out(candidates: Candidates, count: int, observed: Observations) -> list[int]:
    """Space-filling: each is the farthest from all before it, among a few drawn at random.

    The farthest of all would always lie in a corner.
    """
    if not count:
        return []
    points, chosen = candidates.points, []
    room = nearest(points, np.vstack([observed.measured, observed.pending]))
    for _ in range(count):
        drawn = candidates.rng.permutation(np.flatnonzero(room >= 0))[:30]
        chosen.append(int(drawn[room[drawn].argmax()]))
        room = np.minimum(room, nearest(points, points[chosen[-1:]]))
        room[chosen[-1]] = -1
    return chosen


class _Search:
    """Scores the candidates, breeds better ones where the domain is a space, and picks."""

    def __init__(
        self,
        candidates: Candidates,
        surrogate: Surrogate,
        acquisition: str,
        observed: Observations,
        without: list[int],
    ) -> None:
        self._candidates, self._surrogate, self._observed = candidates, surrogate, observed
        self._acquisition, self._diverse = ACQUISITIONS[acquisition], acquisition == "diverse"
        self._in_pool = isinstance(candidates, PoolCandidates)
        self._least = LEAST_NOVELTY_OF_A_ROW if self._in_pool else 1e-9
        self._reach = max(REACH * typical_distance(candidates.points), 1e-9)
        self._scores, self._room = self._assess(candidates.points)
        self._scores[:, without] = -np.inf

    def batch(self, slots: Sequence[int]) -> list[int]:
        candidates, measured = self._candidates, self._observed.measured
        hits = np.vstack([objective.hits for objective in self._observed.objectives])
        leaders = [*slots] * PARENTS if len(slots) < 50 else slots
        if isinstance(candidates, SpaceCandidates):
            if len(hits):
                parents = hits[candidates.rng.integers(len(hits), size=SIBLINGS)]
                self._extend(candidates.breed(parents, 1, SIBLING_STEP, measured))
            for step in STEPS:
                best = candidates.points[self._pick(leaders)]
                self._extend(candidates.breed(best, CHILDREN, step, measured))
        elif len(candidates.unseen):
            for known in (hits, hits[:0]):
                best = candidates.points[self._pick(leaders)]
                self._extend(candidates.add_neighbours(np.vstack([best, known])))
        return self._pick(slots)

    def _extend(self, points: Floats) -> None:
        if len(points):
            scores, room = self._assess(points)
            self._scores, self._room = np.c_[self._scores, scores], np.c_[self._room, room]

    def _assess(self, points: Floats) -> tuple[Floats, Floats]:
        """By objective and point: its score, and its distance from what it should differ from."""
        observed, objectives = self._observed, self._observed.objectives
        forecast = self._surrogate.forecast(points)
        scores = np.array([self._acquisition(objective, forecast) for objective in objectives])
        met = [k for k, objective in enumerate(objectives) if len(objective.hits)]
        if self._diverse and self._in_pool and met:
            any_hit = np.logaddexp.reduce(scores[met]) + np.log(ANOTHER_TARGET)
            scores[met] = np.logaddexp(scores[met] + np.log1p(-ANOTHER_TARGET), any_hit)
        # The model learns nothing from a failure, so it would go on proposing the neighbours.
        near_failure = np.clip(nearest(points, observed.failed) / self._reach, 1e-9, 1)
        scores += 2 * np.log(near_failure)
        room = np.tile(self._apart(points, observed.pending), (len(objectives), 1))
        if self._diverse:
            room = np.minimum(room, [nearest(points, objective.hits) for objective in objectives])
        return scores, room

    def _pick(self, slots: Sequence[int]) -> list[int]:
        points, room = self._candidates.points, self._room
        chosen: list[int] = []
        for objective in slots[: len(points)]:
            value = self._scores[objective] + self._log_novelty(room[objective])
            value[chosen] = -np.inf
            chosen.append(int(value.argmax()))
            room = np.minimum(room, self._apart(points, points[chosen[-1:]]))
        return chosen

    def _apart(self, points: Floats, others: Floats) -> Floats:
        return nearest(points, others) / (1 if self._diverse else DUPLICATE)

    def _log_novelty(self, distance: Floats) -> Floats:
        """A hit at this distance from the others adds that much to the area under N(δ)."""
        return np.log(self._least + (1 - self._least) * np.minimum(distance / self._reach, 1))
