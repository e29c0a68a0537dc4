"""The options that the next question may use, and which pairs of them are still open."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prefwidgets.domain.base import Option
from prefwidgets.domain.features import decode
from prefwidgets.domain.space import Space
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.models.posterior import Rows

SPREAD = 64
"""How many new points of a space are drawn of each kind."""
SCANNED = 120
"""How many points lie on the lines through the favourite, one along each dimension."""
SHORTLIST = 600
"""How many rows of a long table are weighed: half the highest ranked, and half at random."""
SMALLEST, LARGEST = 0.02, 0.35
"""Of the steps from the favourite, as shares of a dimension's range."""

Pick = tuple[int, int, str] | None
"""Two candidates and the reason to ask about them, or None if a method has no new pair."""


class Candidates:
    """A table's rows, under their own numbers."""

    def __init__(self, analysis: Analysis, rng: np.random.Generator) -> None:
        self._analysis, self._rng = analysis, rng
        self._codes, self._known = analysis.rows.codes, len(analysis.options)
        self._asked = np.unique(_packed(*analysis.pairs.shown.T))
        # A skipped option rests until the others have caught up, for the person may not know it.
        # One that they have judged is forgiven once, as it was probably the other that was unknown.
        skips, pairs = np.zeros(self._known), analysis.pairs
        pairs = pairs[np.isin(pairs.shown, pairs.shown[pairs.skipped]).any(1)]
        for pair, skipped in zip(pairs.shown, pairs.skipped, strict=True):
            skips[pair] = skips[pair] + 1 if skipped else -1
        self.rest = np.where(analysis.allowed, skips.clip(0), np.inf)

    def rows(self, numbers: Ints) -> Rows:
        return Rows(self._codes[numbers], np.where(numbers < self._known, numbers, -1 - numbers))

    def option(self, number: int) -> Option:
        return self._analysis.options[number]

    def spread(self) -> Ints:
        """Candidates from everywhere, in random order."""
        return self._rng.permutation(np.flatnonzero(self.rest < np.inf))

    def promising(self) -> Ints:
        """Candidates for the best, starting with the highest ranked that is not resting."""
        order = self._analysis.order
        order = order[np.argsort(self.rest[order], kind="stable")]
        top, others = order[: SHORTLIST // 2], order[SHORTLIST // 2 :]
        return np.append(top, self._rng.permutation(others)[: SHORTLIST // 2])

    def optimised(self, optimiser: Callable[[], Floats]) -> Ints:
        """Candidates at the points of the unit cube that an optimiser finds, where any exists."""
        return np.zeros(0, dtype=np.intp)

    def in_leaf(self, leaf: int) -> Ints:
        """Candidates in a leaf that are not resting."""
        numbers = self._near_leaf(leaf)
        rested = self.rest[numbers] == self.rest.min(initial=len(self._analysis.answers))
        return numbers[rested & (self._analysis.tree.route(self._codes[numbers]) == leaf)]

    def _near_leaf(self, leaf: int) -> Ints:
        return np.arange(self._known)

    def best_new_pair(self, first: Ints, second: Ints, scores: Floats) -> tuple[int, int] | None:
        """The highest score among the open pairs whose options have rested most."""
        rest = np.where(self._open(first[:, None], second), 0, np.inf)
        rest += self.rest[first, None] + self.rest[second]
        if rest.min(initial=np.inf) == np.inf:
            return None
        row, column = divmod(np.where(rest == rest.min(), scores, -np.inf).argmax(), len(second))
        # In order, or else a score's last digit could decide which side each is shown on.
        return min(first[row], second[column]), max(first[row], second[column])

    def any_new_pair(self, first: Ints, second: Ints | None = None) -> tuple[int, int] | None:
        """A random open pair with one from each set, or both from one, resting options last."""
        others = self._rested_first(first if second is None else second)
        for one in self._rested_first(first):
            if len(partners := others[self._open(one, others)]):
                return int(one), int(partners[0])
        return None

    def _rested_first(self, numbers: Ints) -> Ints:
        shuffled = self._rng.permutation(numbers)
        return shuffled[np.argsort(self.rest[shuffled], kind="stable")]

    def _open(self, first: Ints, second: Ints) -> Bools:
        return (first != second) & ~np.isin(_packed(first, second), self._asked)


class SpaceCandidates(Candidates):
    """The points shown so far, followed by new ones as they are drawn."""

    def __init__(self, analysis: Analysis, space: Space, rng: np.random.Generator) -> None:
        super().__init__(analysis, rng)
        self._space = space
        self._numbers = {tuple(point): k for k, point in enumerate(self._codes.tolist())}
        # A comparison made elsewhere may hold a point that this space would never show.
        low, high = np.array([(feature.low, feature.high) for feature in space.features]).T
        inside = ((self._codes >= low) & (self._codes <= high)).all(1)
        self.rest[~(inside & space.allows(self._codes))] = np.inf

    def option(self, number: int) -> Option:
        return self._space.at(self._codes[number])

    def spread(self) -> Ints:
        self._add(self._sample(2 * SPREAD))
        return super().spread()

    def promising(self) -> Ints:
        order = self._analysis.order
        if len(order := order[self.rest[order] == 0]):
            best, anywhere = self._codes[order[0]], self._sample(SPREAD // 4)
            near = self._space.snap(np.vstack([self._maxima(best), self._nearby(best)]))
            new = np.vstack([near, anywhere])
        else:  # nothing to go on but a warm start, if that
            new = self._sample(SPREAD)
            new = new[np.argsort(-self._analysis.posterior.mean(Rows.untried(new)))]
        return distinct(order[:10], self._add(new))

    def optimised(self, optimiser: Callable[[], Floats]) -> Ints:
        return self._add(self._space.snap(decode(self._space.features, optimiser())))

    def _near_leaf(self, leaf: int) -> Ints:
        space = self._space
        box = np.tile([0.0, 1.0], (len(space.features), 1))
        for split, answer in self._analysis.tree.paths[leaf]:
            if split.feature.kind == "number":
                edge = split.feature.to_unit(np.array(split.threshold))
                box[split.column, int(answer)] = edge.clip(0, 1)
        uniform = self._rng.uniform(box[:, 0], box[:, 1], size=(SPREAD, len(box)))
        return self._add(np.vstack([space.from_uniform(uniform), self._sample(SPREAD)]))

    def _sample(self, count: int) -> Floats:
        return self._analysis.requirements.sample(self._space, count, self._rng)

    def _add(self, points: Floats) -> Ints:
        """The numbers of those points of the space that are possible, without repeats."""
        points = points[self._space.allows(points) & self._analysis.requirements.allows(points)]
        numbers = [self._numbers.setdefault(tuple(x), len(self._numbers)) for x in points.tolist()]
        found, first = np.unique(np.array(numbers, dtype=np.intp), return_index=True)
        new = points[first[found >= len(self._codes)]]
        self._codes = np.vstack([self._codes, new])
        self.rest = np.append(self.rest, np.zeros(len(new)))
        return distinct(numbers)

    def _maxima(self, point: Floats) -> Floats:
        """Where the taste may peak, by Thompson sampling along each dimension through a point.

        A draw strays from the posterior mean in some dimensions, and the first draw in none.
        """
        rng, count = self._rng, len(point)
        steps = int(np.clip(SCANNED // count, 6, 24))
        evenly = (np.arange(steps)[:, None] - 0.5 + rng.random((steps, count))) / (steps - 1)
        values = np.vstack([point, self._space.from_uniform(evenly.clip(0, 1 - 1e-9))])
        lines = np.where(np.eye(count, dtype=bool)[:, None], values, point)
        rows = Rows.untried(lines.reshape(-1, count))
        moments = self._analysis.posterior.moments(rows, rows)
        strays = rng.random((SPREAD, count)) < rng.choice([1.5 / count, 0.5, 1], (SPREAD, 1))
        temperature = (strays * np.linspace(0, 1.5, SPREAD)[:, None]).repeat(len(values), 1)
        draws = moments.mean + temperature * (moments.draws(SPREAD) - moments.mean)
        return values[draws.reshape(SPREAD, count, -1).argmax(2), np.arange(count)]

    def _nearby(self, point: Floats) -> Floats:
        """Steps of many sizes, and jumps. Half of them move along one or two dimensions only."""
        space, rng, shape = self._space, self._rng, (SPREAD, len(point))
        moves = rng.random(shape) < np.where(rng.random((SPREAD, 1)) < 0.5, 0.5 / len(point), 1)
        moves[np.arange(SPREAD), rng.integers(len(point), size=SPREAD)] = True
        sizes = np.exp(rng.uniform(np.log(SMALLEST), np.log(LARGEST), (SPREAD, 1)))
        steps, points = sizes * rng.normal(size=shape), np.empty(shape)
        for j, feature in enumerate(space.features):
            if feature.kind in ("category", "boolean"):
                anywhere = rng.integers(int(feature.low), int(feature.high) + 1, SPREAD)
                points[:, j] = np.where(rng.random(SPREAD) < 0.5, anywhere, point[j])
            else:
                points[:, j] = feature.from_unit(feature.to_unit(point[j]) + steps[:, j])
        jumps = (moves.sum(1) == 1) & (rng.random(SPREAD) < 0.6)
        points[jumps] = space.from_uniform(rng.random((jumps.sum(), len(point))))
        return np.where(moves, points, point)


def candidates_for(analysis: Analysis, rng: np.random.Generator) -> Candidates:
    if isinstance(space := analysis.domain, Space):
        return SpaceCandidates(analysis, space, rng)
    return Candidates(analysis, rng)


def _packed(first: Ints, second: Ints) -> Ints:
    """One number for each unordered pair."""
    return np.minimum(first, second) << 32 | np.maximum(first, second)


def distinct(*groups: ArrayLike) -> Ints:
    """The numbers in order, without repeats."""
    return pd.unique(np.hstack(groups).astype(np.intp))
