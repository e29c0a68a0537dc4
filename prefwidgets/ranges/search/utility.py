"""Each candidate's utility to each target, and a greedy pick of the highest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.diversity import nearest, typical_distance
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.search import tuning
from prefwidgets.ranges.search.acquisitions import ACQUISITIONS, Objective
from prefwidgets.ranges.search.candidates import Candidates

OVERHEAD = 0.1
"""Of the typical cost: what any experiment is taken to cost besides, so that none is free."""


@dataclass(frozen=True, eq=False)
class Observations:
    """What a batch is chosen from. Points are in the unit cube."""

    objectives: Sequence[Objective]
    measured: Floats
    pending: Floats
    cost: Callable[[Ints, Forecast], Floats] | None = None
    """Of the candidates at these positions, which have this forecast."""

    @property
    def tried(self) -> Floats:
        return np.vstack([self.measured, self.pending])


class Pick(NamedTuple):
    candidate: int
    objective: int


class Utility:
    """Utility is the acquisition × novelty / cost.

    All are kept as logarithms, in arrays of objectives × candidates.
    """

    def __init__(
        self, candidates: Candidates, surrogate: Surrogate, acquisition: str, observed: Observations
    ) -> None:
        self._candidates, self._surrogate, self._observed = candidates, surrogate, observed
        self._acquisition, self.diverse = ACQUISITIONS[acquisition], acquisition == "diverse"
        hits = max(len(each.hits) for each in observed.objectives)
        least = max(1 - tuning.CROWDING * hits / (len(observed.measured) + 1), 0.05)
        pool = candidates.listed
        self._least_novelty = least if pool else 1e-9
        reach = tuning.REACH_IN_A_POOL if pool else tuning.REACH
        self._reach = max(reach * typical_distance(candidates.points), 1e-9)
        self._scores, self._room = np.empty((2, len(observed.objectives), 0))
        self._costs = np.empty(0)
        self.update()

    def update(self) -> None:
        """Assess the candidates that were added since last time."""
        observed, new = self._observed, np.arange(len(self._costs), len(self._candidates.points))
        if not len(new):
            return
        points = self._candidates.points[new]
        forecast = self._surrogate.forecast(points)
        scores = np.array([self._acquisition(each, forecast) for each in observed.objectives])
        room = np.tile(self._apart(points, observed.pending), (len(scores), 1))
        if self.diverse:
            room = np.minimum(room, [nearest(points, each.hits) for each in observed.objectives])
        else:  # the paper's formulas know nothing of failures
            scores += forecast.log_success
        costs = observed.cost(new, forecast) if observed.cost else np.ones(len(new))
        self._scores, self._room = np.c_[self._scores, scores], np.c_[self._room, room]
        self._costs = np.r_[self._costs, costs]

    def exclude(self, candidates: list[int]) -> None:
        self._scores[:, candidates] = -np.inf

    def alone(self) -> Floats:
        """The utility of each, were it the only one picked."""
        return self._utility(self._scores, self._room) - self._log_costs()

    def leaders(self, turns: Sequence[int]) -> list[int]:
        """The best for each turn, kept apart: the parents of further candidates."""
        utility, room, chosen = self._scores - self._log_costs(), self._room, []
        points = self._candidates.points
        for turn in turns[: len(points)]:
            best = int(self._utility(utility[turn], room[turn]).argmax())
            utility[:, best], room = -np.inf, np.minimum(room, self._apart(points, points[[best]]))
            chosen.append(best)
        return chosen

    def pick(self, turns: Sequence[int], among: Ints, overlap: Floats | None = None) -> list[Pick]:
        """The best for each turn, each marked down for its likeness to those before it.

        `overlap` has a column for each of `among`, and a row for those and then each pending one.
        """
        observed, points = self._observed, self._candidates.points[among]
        scores, room = self._scores[:, among], self._room[:, among]
        costs = self._log_costs()[among]
        left = np.ones(len(among)) if overlap is None else (1 - overlap[len(among) :]).prod(0)
        hits = np.array([len(each.hits) for each in observed.objectives], dtype=float)
        met, picks = hits > 0, []
        sharing = np.flatnonzero(met & self.diverse & self._candidates.listed)
        for turn in turns:
            rivals, left = sharing if turn in sharing else np.array([turn]), left.clip(1e-3)
            # In the tail, a log chance is inversely proportional to the variance that is left.
            utility = self._utility(scores[rivals] / left, room[rivals]) - costs
            utility -= np.log(hits[rivals] + tuning.HEAD_START)[:, None]
            best = int(np.logaddexp.reduce(utility).argmax())
            served = int(rivals[utility[:, best].argmax()])
            picks.append(Pick(int(among[best]), served))

            if overlap is not None:  # its like are a poor second choice only if it misses
                left *= 1 + np.expm1(scores[served, best]) * overlap[best]
            hits[sharing] += np.exp(scores[sharing, best])
            scores[:, best], room = -np.inf, np.minimum(room, self._apart(points, points[[best]]))
        return picks

    def _utility(self, scores: Floats, room: Floats) -> Floats:
        """A hit at a distance from the others adds that much to the area under N(δ)."""
        least = self._least_novelty
        novelty = least + (1 - least) * np.minimum(room / self._reach, 1)
        return scores + np.log(novelty)

    def _log_costs(self) -> Floats:
        """An unknown cost is taken to be typical."""
        known = self._costs[~np.isnan(self._costs)]
        if not len(known) or not np.ptp(known):
            return np.zeros(len(self._costs))
        costs = np.nan_to_num(self._costs, nan=np.median(known)) - min(known.min(), 0)
        return np.log(costs + OVERHEAD * costs.mean())

    def _apart(self, points: Floats, others: Floats) -> Floats:
        return nearest(points, others) / (1 if self.diverse else tuning.DUPLICATE)
