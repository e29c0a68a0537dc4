"""Each candidate's utility to each target, and a greedy pick of the highest."""

from collections.abc import Sequence

import numpy as np

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.cost import costs
from prefwidgets.ranges.diversity import nearest
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search import tuning
from prefwidgets.ranges.search.acquisitions import ACQUISITIONS, Objective
from prefwidgets.ranges.search.candidates import Candidates, PoolCandidates

OVERHEAD = 0.1
"""Of the typical cost: what any experiment is taken to cost besides, so that none is free."""
MOST_COMPARED, MOST_PENDING_COMPARED = 500, 50
"""The overlap of every two designs is worked out only for a shortlist of at most this many."""

Pick = tuple[int, int]
"""The positions of a candidate, and of the objective that it is for."""


class Utility:
    """Utility is the acquisition × novelty / cost.

    All are kept as logarithms, in arrays of objectives × candidates.
    """

    def __init__(
        self,
        data: Measurements,
        objectives: Sequence[Objective],
        candidates: Candidates,
        pending: Floats,
        surrogate: Surrogate,
        acquisition: str,
    ) -> None:
        self._objectives, self._candidates, self._pending = objectives, candidates, pending
        self._surrogate, self._prices = surrogate, data.cost
        self._acquisition, self._diverse = ACQUISITIONS[acquisition], acquisition == "diverse"
        self._pool = isinstance(candidates, PoolCandidates)
        share_of_hits = max(len(each.hits) for each in objectives) / (len(data.points) + 1)
        self._least_novelty = max(1 - tuning.CROWDING * share_of_hits, 0.05) if self._pool else 1e-9
        typical = np.sqrt(2 * candidates.points.var(0).sum())  # the rms distance between two
        self._reach = max(typical * (tuning.REACH_IN_A_POOL if self._pool else tuning.REACH), 1e-9)
        self._scores, self._room = np.empty((2, len(objectives), 0))
        self._costs = np.empty(0)

    def search(self, turns: list[int], excluded: list[int]) -> list[Pick]:
        """Add candidates near the best, and then pick one for each turn.

        Of separate designs, those that would miss together are marked down.
        """
        self._update()
        self._scores[:, excluded] = -np.inf
        parents = turns * (tuning.PARENTS if len(turns) < 50 else 1)
        hits = np.vstack([each.hits for each in self._objectives])
        self._candidates.explore(lambda: self._leaders(parents), hits)
        self._update()
        size, points = tuning.SHORTLIST * len(turns), self._candidates.points
        if not (self._diverse and self._candidates.discrete and 0 < size <= MOST_COMPARED):
            return self._greedy(turns, np.arange(len(points)))
        alone = self._utility(self._scores, self._room) - self._log_costs()
        ranked = np.argsort(-alone, kind="stable")
        shortlist = np.unique(ranked[:, : max(size // len(ranked) * 2, len(turns))])
        pending = self._pending[-MOST_PENDING_COMPARED:]
        overlap = self._surrogate.overlap(np.vstack([points[shortlist], pending]))
        return self._greedy(turns, shortlist, overlap[:, : len(shortlist)])

    def _leaders(self, turns: list[int]) -> list[int]:
        self._update()
        everything = np.arange(len(self._costs))
        return [candidate for candidate, _ in self._greedy(turns[: len(everything)], everything)]

    def _update(self) -> None:
        """Assess the candidates that were added since last time."""
        new = np.arange(len(self._costs), len(self._candidates.points))
        if not len(new):
            return
        points, objectives = self._candidates.points[new], self._objectives
        forecast = self._surrogate.forecast(points)
        scores = np.array([self._acquisition(each, forecast) for each in objectives])
        room = np.tile(self._apart(points, self._pending), (len(scores), 1))
        if self._diverse:
            room = np.minimum(room, [nearest(points, each.hits) for each in objectives])
        else:  # the paper's formulas know nothing of failures
            scores += forecast.log_success
        self._scores, self._room = np.c_[self._scores, scores], np.c_[self._room, room]
        self._costs = np.r_[self._costs, self._cost_of(new, forecast)]

    def _cost_of(self, candidates: Ints, forecast: Forecast) -> Floats:
        """A cost that is itself measured counts as predicted."""
        if not (prices := self._prices):
            return np.ones(len(candidates))
        priced = {*([prices] if isinstance(prices, str) else prices)} & {*forecast.outputs}
        predicted = {name: forecast.mean[:, forecast.outputs.index(name)] for name in priced}
        return costs(prices, self._candidates.frame(candidates).assign(**predicted))

    def _greedy(self, turns: list[int], among: Ints, overlap: Floats | None = None) -> list[Pick]:
        """The best for each turn, each marked down for its likeness to those before it.

        `overlap` has a column for each of `among`, and a row for those and then each pending one.
        """
        points, log_costs = self._candidates.points[among], self._log_costs()[among]
        scores, room = self._scores[:, among], self._room[:, among]
        left = np.ones(len(among)) if overlap is None else (1 - overlap[len(among) :]).prod(0)
        hits = np.array([len(each.hits) for each in self._objectives], dtype=float)
        sharing, picks = np.flatnonzero((hits > 0) & self._diverse & self._pool), []
        for turn in turns:
            rivals, left = sharing if turn in sharing else np.array([turn]), left.clip(1e-3)
            # In the tail, a log chance is inversely proportional to the variance that is left.
            utility = self._utility(scores[rivals] / left, room[rivals]) - log_costs
            utility -= np.log(hits[rivals] + tuning.HEAD_START)[:, None]
            best = int(np.logaddexp.reduce(utility).argmax())
            served = int(rivals[utility[:, best].argmax()])
            picks.append((int(among[best]), served))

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
        spent = np.nan_to_num(self._costs, nan=np.median(known)) - min(known.min(), 0)
        return np.log(spent + OVERHEAD * spent.mean())

    def _apart(self, points: Floats, others: Floats) -> Floats:
        return nearest(points, others) / (1 if self._diverse else tuning.DUPLICATE)
