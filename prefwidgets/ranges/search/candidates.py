"""The designs that a batch may be chosen from: none is measured, failed or pending.

Their `points` are in the unit cube. They come shuffled, so that ties fall by lot, and `explore`
adds more at the end: near the known hits, and near the best so far.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.features import decode, encode
from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Table
from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.diversity import nearest
from prefwidgets.ranges.search import tuning

FEW, MOST_LISTED = 3000, 1_000_000
"""A grid of few points is scored whole. A larger one is listed only when it is nearly used up."""
MOST_PAIRS = 2_000_000
"""Pool rows scored, times results: the cost of a batch follows that product."""

Leaders = Callable[[], list[int]]
"""Gives the positions of the best candidates so far."""


class PoolCandidates:
    """The pool's free rows; or, of very many, a random share and then neighbours of the best."""

    discrete = True

    def __init__(self, table: Table, taken: Collection[Option], rng: np.random.Generator) -> None:
        free = table.allowed.copy()
        free[[table.position(key) for key in taken]] = False
        rows = rng.permutation(np.flatnonzero(free))
        self._table, self.features, self.rng = table, table.features, rng
        self._affordable = max(MOST_PAIRS // max(len(taken), 1), 10_000)
        first = len(rows) if len(rows) <= self._affordable else self._affordable // 2
        self._rows, self._unseen = rows[:first], rows[first:]
        self.points = self._encode(self._rows)

    def design(self, position: int) -> Option:
        return self._table.keys[self._rows[position]]

    def frame(self, positions: Ints) -> pd.DataFrame:
        return self._table.rows.iloc[self._rows[positions]]

    def explore(self, best: Leaders, hits: Floats) -> None:
        for known in (hits, hits[:0]) if len(self._unseen) else ():
            points = self._encode(self._unseen)
            order = np.argsort(nearest(points, np.vstack([self.points[best()], known])))
            near, far = np.split(order, [self._affordable // 4])
            self._rows, self._unseen = np.r_[self._rows, self._unseen[near]], self._unseen[far]
            self.points = np.vstack([self.points, points[near]])

    def _encode(self, rows: Ints) -> Floats:
        return encode(self.features, self._table.codes[rows])


class SpaceCandidates:
    """Random points of a space, and those bred from them. All are on the grid and allowed."""

    def __init__(self, space: Space, taken: Floats, needed: int, rng: np.random.Generator) -> None:
        self._space, self.features, self.rng = space, space.features, rng
        self._seen = {*self._keys(taken)}
        self._codes = np.empty((0, len(space.features)))
        self.points = encode(space.features, self._codes)
        grid = space.listed(FEW)
        self.discrete = grid is not None and len(grid) > 0
        """Whether they are separate designs, and not points that can be moved ever so slightly."""
        if grid is not None and self.discrete:
            self._add(rng.permutation(grid))
            return
        self._add(space.sample(tuning.SAMPLES + 10 * needed, rng))
        if len(self.points) < needed:
            grid, many = space.listed(MOST_LISTED), 20 * (tuning.SAMPLES + needed + len(taken))
            self._add(space.sample(many, rng) if grid is None else rng.permutation(grid))

    def design(self, position: int) -> dict[str, Any]:
        return self._space.values(self._codes[position])

    def frame(self, positions: Ints) -> pd.DataFrame:
        return self._space.frame(self._codes[positions])

    def explore(self, best: Leaders, hits: Floats) -> None:
        if self.discrete:
            return
        if len(hits):
            parents = hits[self.rng.integers(len(hits), size=tuning.SIBLINGS)]
            self._breed(parents, tuning.SIBLING_STEP)
        for step in tuning.STEPS:
            self._breed(self.points[best()].repeat(tuning.CHILDREN, axis=0), step)

    def _breed(self, parents: Floats, step: float) -> None:
        """Add a child of each parent, which differs from it along an axis or two.

        Parents are points of the unit cube, and a number moves by about `step` in it.
        """
        features, rng = self.features, self.rng
        shifted = decode(features, parents + rng.normal(0, step, parents.shape))
        drawn = self._space.from_uniform(rng.random(shifted.shape))
        changed = np.where([feature.kind == "number" for feature in features], shifted, drawn)
        lots = rng.random(changed.shape)
        moves = (lots == lots.min(1, keepdims=True)) | (lots < 1 / len(features))
        codes = self._space.snap(np.where(moves, changed, decode(features, parents)))
        self._add(codes[self._space.allows(codes)])

    def _add(self, codes: Floats) -> None:
        fresh = {key: i for i, key in enumerate(self._keys(codes)) if key not in self._seen}
        self._seen.update(fresh)
        codes = codes[[*fresh.values()]]
        self._codes = np.vstack([self._codes, codes])
        self.points = np.vstack([self.points, encode(self.features, codes)])

    def _keys(self, codes: Floats) -> list[bytes]:
        """The same for 0.3 and for 0.1 + 0.2."""
        spans = [feature.high - feature.low or 1 for feature in self.features]
        return [row.tobytes() for row in (codes / spans).round(12) + 0.0]


Candidates = PoolCandidates | SpaceCandidates


def candidates_for(
    domain: Domain, taken: Sequence[Option], needed: int, rng: np.random.Generator
) -> Candidates:
    if isinstance(domain, Space):
        return SpaceCandidates(domain, domain.codes_of(taken), needed, rng)
    assert isinstance(domain, Table)
    return PoolCandidates(domain, taken, rng)
