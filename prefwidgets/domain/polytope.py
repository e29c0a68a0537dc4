"""What bounds, grids, weighted sums and limits on the number of parts leave of a space."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from prefwidgets.domain.axes import Axis, Box, Choices, Interval, narrowed
from prefwidgets.domain.constraints import Cardinality, Linear, Rule, within
from prefwidgets.numerics import Bools, Floats

EXACT = 9
"""So many digits more than the readable grid's keep a total to within binary rounding."""


@dataclass(eq=False)
class Polytope:
    """Points are rows of codes, a column for each axis."""

    axes: list[Axis]
    weights: Floats
    """Sums × axes."""
    at_least: Floats
    at_most: Floats
    groups: list[tuple[Bools, int]]
    """Some of the axes, and how many of them may be other than 0."""
    zero_weights: Floats
    """For a stepless part in a group: the length of its axis that is drawn as often as 0 is."""

    def __post_init__(self) -> None:
        self.low = np.array([axis.lo for axis in self.axes], dtype=float)
        self.high = np.array([axis.hi for axis in self.axes], dtype=float)
        self.stepless = np.array([axis.step is None for axis in self.axes], dtype=bool)
        self.spans_zero = (self.low <= 0) & (self.high >= 0)
        self.grouped = np.zeros(len(self.axes), dtype=bool)
        for parts, _ in self.groups:
            self.grouped |= parts
        self.linked = self.weights.any(axis=0) | self.grouped
        """The axes that some sum or group ties to others."""
        self._log = np.array([axis.log for axis in self.axes], dtype=bool)
        equal = self.at_least == self.at_most
        self._equalities = self.weights[equal], self.at_most[equal]

    @classmethod
    def of(cls, axes: dict[str, Axis], rules: Sequence[Rule]) -> Self:
        sums = [rule for rule in rules if isinstance(rule, Linear)]
        limits = [rule for rule in rules if isinstance(rule, Cardinality)]
        weights = np.array([[s.weights.get(name, 0) for name in axes] for s in sums], dtype=float)
        at_least, at_most = np.array([s.ends for s in sums], dtype=float).reshape(-1, 2).T
        groups = [(np.array([n in each.parts for n in axes]), each.at_most) for each in limits]
        weights, unknown = weights.reshape(-1, len(axes)), np.empty(len(axes))
        tight = cls([*axes.values()], weights, at_least, at_most, groups, unknown)._tightened()
        return replace(tight, zero_weights=tight.high - tight.low)

    def only(self, columns: Bools) -> Self:
        """On these axes alone, which must include all that are linked."""
        axes = [axis for axis, wanted in zip(self.axes, columns, strict=True) if wanted]
        groups = [(parts[columns], most) for parts, most in self.groups]
        weights, zeros = self.weights[:, columns], self.zero_weights[columns]
        return replace(self, axes=axes, weights=weights, groups=groups, zero_weights=zeros)

    def inside(self, box: Box) -> Self:
        axes = [narrowed(axis, box[j]) if j in box else axis for j, axis in enumerate(self.axes)]
        return replace(self, axes=axes)

    def contains(self, points: Floats) -> Bools:
        """Which of some points on the axes meet the sums and the groups."""
        inside = within(points, self.weights, self.at_least, self.at_most)
        for parts, most in self.groups:
            inside &= np.count_nonzero(points[:, parts], axis=1) <= most
        return inside

    def from_uniform(self, uniform: Floats) -> Floats:
        """Even draws from each axis alone, for numbers in [0, 1)."""
        points = np.empty_like(uniform)
        for j, axis in enumerate(self.axes):
            points[:, j] = axis.draw(uniform[:, j], axis.lo, axis.hi)
        return points

    def snap(self, points: Floats, keep: Sequence[int] = (), finer: int = 0) -> Floats:
        """Nearby points on the grid, with few enough parts and with each total made up."""
        kept = np.isin(np.arange(len(self.axes)), keep)
        points = np.where(kept, points, np.clip(points, self.low, self.high))
        free = ~self._drop_smallest(points, kept) & ~kept
        points = self._project(points, free)
        for j in np.flatnonzero(~kept).tolist():
            points[:, j] = self.axes[j].snap(points[:, j], finer)
        self._hand_on_rounding(points, free)
        return self._project(points, free & self.stepless) + 0.0  # no negative zero

    def _drop_smallest(self, points: Floats, kept: Bools) -> Bools:
        """Set to 0 the parts that each group has no room for, and say which they are."""
        dropped = np.zeros(points.shape, dtype=bool)
        for parts, most in self.groups:
            size = np.abs(points) / np.maximum(self.high - self.low, 1e-300)
            size[(points != 0) & (kept | ~self.spans_zero)] = np.inf
            size[dropped | ~parts | ((points == 0) & kept)] = -1
            place = np.argsort(-size, axis=1, kind="stable").argsort(axis=1)
            dropped |= parts & (place >= most) & self.spans_zero & ~kept
            points[dropped] = 0
        return dropped

    def _project(self, points: Floats, free: Bools) -> Floats:
        """The least change to the free cells that makes up the totals, within the bounds.

        A change counts against its axis's own scale, so a trace ingredient hardly moves.
        """
        (weights, totals), free = self._equalities, free.copy()
        for _ in range(len(self.axes) if len(totals) else 0):
            rows = np.flatnonzero(~within(points, weights, totals, totals) & free.any(axis=1))
            if not len(rows):
                break
            scale = free[rows] * np.where(self._log, points[rows], self.high - self.low)
            scaled, short = weights * scale[:, None], totals - points[rows] @ weights.T
            moved = points[rows] + scale * (np.linalg.pinv(scaled) @ short[..., None])[..., 0]
            points[rows] = np.where(free[rows], moved.clip(self.low, self.high), points[rows])
            stopped = free[rows] & (points[rows] != moved)
            free[rows] &= ~stopped & stopped.any(axis=1, keepdims=True)
        return points

    def _hand_on_rounding(self, points: Floats, free: Bools) -> None:
        """Give what rounding lost of each total to the widest part that can take it."""
        settled = np.zeros(len(self.axes), dtype=bool)
        for weights, total in zip(*self._equalities, strict=True):
            width = np.abs(weights) * (self.high - self.low)
            order = np.lexsort((-width, self._log, settled)).tolist()
            for takers in (free & (points != 0), free):
                for j in (j for j in order if width[j]):
                    rows = takers[:, j] & ~within(points, weights[None], total, total)
                    if rows.any():
                        wanted = points[rows, j] + (total - points[rows] @ weights) / weights[j]
                        points[rows, j] = self.axes[j].snap(wanted, EXACT)
            settled |= weights != 0

    def _tightened(self) -> Self:
        """With each stepless axis cut to what the sums leave, so that its grid is fine enough."""
        low, high = self.low.copy(), self.high.copy()
        sums = [*zip(self.weights, self.at_least, self.at_most, strict=True)]
        for weights, least, most in sums * 2:  # a later sum may let an earlier one cut more
            j = np.flatnonzero(weights)
            smallest, largest = np.sort([weights[j] * low[j], weights[j] * high[j]], axis=0)
            left = [least - (largest.sum() - largest), most - (smallest.sum() - smallest)]
            ends = np.sort(left / weights[j], axis=0)
            low[j], high[j] = np.maximum(low[j], ends[0]), np.minimum(high[j], ends[1])
        axes = [*self.axes]
        for k, axis in enumerate(axes):
            if isinstance(axis, Interval) and axis.step is None:
                lo, hi = axis.snap(np.array([low[k], high[k]]), EXACT).tolist()
                axes[k] = replace(axis, lo=lo, hi=hi) if lo < hi else Choices(np.array([lo]))
        return replace(self, axes=axes)
