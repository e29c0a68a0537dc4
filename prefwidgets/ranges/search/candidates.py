"""The designs that a batch may be chosen from: none is measured, failed or pending."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.features import decode, encode
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.table import Table
from prefwidgets.numerics import Floats
from prefwidgets.ranges.diversity import nearest

SAMPLES = 300
DONATED = 0.4
"""The share of children that take a donor's value."""
MOST_LISTED = 1_000_000
MOST_PAIRS = 10_000_000
"""Pool rows scored, times results: the cost of a batch follows that product."""


class PoolCandidates:
    """The pool's free rows; or, of very many, a random share and then neighbours of the best."""

    def __init__(self, table: Table, taken: Collection[Option], rng: np.random.Generator) -> None:
        free = np.ones(len(table), dtype=bool)
        free[[table.position(key) for key in taken]] = False
        rows = rng.permutation(np.flatnonzero(free))  # so that ties fall by lot
        self._table, self.rng = table, rng
        self._affordable = max(MOST_PAIRS // max(len(taken), 1), 10_000)
        first = len(rows) if len(rows) <= self._affordable else self._affordable // 2
        self._rows, self.unseen = rows[:first], rows[first:]
        self.points = self._encode(self._rows)

    def design(self, position: int) -> Option:
        return self._table.keys[self._rows[position]]

    def add_neighbours(self, parents: Floats) -> Floats:
        """Add the unseen rows nearest to these points of the unit cube, and return them."""
        points = self._encode(self.unseen)
        near, far = np.split(np.argsort(nearest(points, parents)), [self._affordable // 4])
        self._rows, self.unseen = np.r_[self._rows, self.unseen[near]], self.unseen[far]
        self.points = np.vstack([self.points, points[near]])
        return points[near]

    def _encode(self, rows: NDArray[np.intp]) -> Floats:
        return encode(self._table.features, self._table.codes[rows])


class SpaceCandidates:
    """Random points of a space, and those bred from them. All are on the grid and allowed."""

    def __init__(self, space: Space, taken: Floats, needed: int, rng: np.random.Generator) -> None:
        self._space, self.rng = space, rng
        self._seen = {row.tobytes() for row in taken + 0.0}
        self._codes = np.empty((0, len(space.features)))
        self.points = encode(space.features, self._codes)
        self._add(space.sample(SAMPLES + 10 * needed, rng))
        if len(self.points) < needed:
            self._add(rng.permutation(self._last_designs(needed)))

    def design(self, position: int) -> Option:
        return self._space.values(self._codes[position])

    def breed(self, parents: Floats, children: int, step: float, donors: Floats) -> Floats:
        """Add points that differ from a parent along an axis or two, and return the new ones.

        Along such an axis a child moves by about `step`, or else takes a donor's value, whose main
        effect the model already knows. Parents and donors are points of the unit cube.
        """
        features, rng = self._space.features, self.rng
        points = parents.repeat(children, axis=0)
        shifted = decode(features, points + rng.normal(0, step, points.shape))
        drawn = self._space.from_uniform(rng.random(shifted.shape))
        changed = np.where([feature.kind == "number" for feature in features], shifted, drawn)
        donated = decode(features, donors[rng.integers(len(donors), size=len(points))])
        changed = np.where(rng.random((len(points), 1)) < DONATED, donated, changed)
        lots = rng.random(changed.shape)
        moves = (lots == lots.min(1, keepdims=True)) | (lots < 1 / len(features))
        codes = self._space.snap(np.where(moves, changed, decode(features, points)))
        return self._add(codes[self._space.allows(codes)])

    def _add(self, codes: Floats) -> Floats:
        fresh = {row.tobytes(): i for i, row in enumerate(codes) if row.tobytes() not in self._seen}
        self._seen.update(fresh)
        codes = codes[[*fresh.values()]]
        points = encode(self._space.features, codes)
        self._codes, self.points = np.vstack([self._codes, codes]), np.vstack([self.points, points])
        return points

    def _last_designs(self, needed: int) -> Floats:
        """Sampling finds too few, so list the whole grid if there is one."""
        starts, steps, sizes = [], [], []
        for feature, each in zip(
            self._space.features, self._space.dimensions.values(), strict=True
        ):
            step = each.step if isinstance(each, Interval) else 1.0
            starts.append(feature.low)
            steps.append(step)
            sizes.append(
                round((feature.high - feature.low) / step) + 1 if step else MOST_LISTED + 1
            )
        if math.prod(sizes) > MOST_LISTED:
            return self._space.sample(20 * (SAMPLES + needed + len(self._seen)), self.rng)
        grid = np.indices(sizes).reshape(len(sizes), -1).T * np.array(steps, float) + starts
        codes = self._space.snap(grid)
        return codes[self._space.allows(codes)]


Candidates = PoolCandidates | SpaceCandidates


def candidates_for(
    domain: Domain, taken: Sequence[Option], needed: int, rng: np.random.Generator
) -> Candidates:
    if isinstance(domain, Space):
        return SpaceCandidates(domain, domain.codes_of(taken), needed, rng)
    assert isinstance(domain, Table)
    return PoolCandidates(domain, taken, rng)
