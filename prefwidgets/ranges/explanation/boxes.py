"""Large boxes of designs whose mean chance is high: PRIM (Friedman and Fisher, 1999).

Slices are peeled off until the mean is high enough. Then each limit is set afresh, which pastes
back what was peeled in vain. The next box is sought among the designs that are not covered yet.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from prefwidgets.domain.axes import Box, inside
from prefwidgets.numerics import Bools, Floats
from prefwidgets.ranges.explanation import limits
from prefwidgets.ranges.explanation.design_space import Cloud, DesignSpace

PEELED = (0.15, 0.5, 0.8)
"""The shares that one peel may remove. A thick one gets past a second island of hits."""
POOREST_EDGE = 0.75
"""Of the chance that is wanted: a slice with less is left out, even if the mean could bear it."""
LEAST_GAIN = 0.04
"""A limit that gains a smaller share than this is not worth writing down."""
LEAST_USE = 0.05
"""The hits that a box adds, as a share of those in the first. With fewer it is a mere sliver."""
SMALLEST, SMALLEST_IN_HOPE = 1e-6, 1e-3
"""The share to which a box may shrink: at all, and while no design in it is likely enough."""
FEWEST_DESIGNS, MOST_TRIES, MOST_REPAIRS = 3, 5, 25
NARROW = 0.2
"""The share of an input's range that is seen close up."""

Found = tuple[Box, Cloud]
"""A box, and its designs."""


@lru_cache(maxsize=32)
def find_boxes(space: DesignSpace, chance: float, throughout: bool) -> list[Found]:
    """Each next box is the one that adds the most untried hits."""
    search, found = BoxSearch(space, chance, throughout), []
    start = search.start(chance)
    for _ in range(MOST_TRIES):
        box, cloud = search.find(*start)
        if throughout:
            box, cloud = search.repair(box, cloud)
        new = cloud.chances[cloud.open & ~search.covered(cloud)]
        is_range = len(np.unique(cloud.codes, axis=0)) >= FEWEST_DESIGNS
        if is_range and len(new) and search.reaches(cloud):
            if not throughout or search.reaches(space.lowest(box, cloud)):
                found.append((box, cloud))
        elif new.max(initial=0) < chance:
            break
        search.tried.append(box)
    return _most_useful(found, space.whole[space.whole.open])


def _most_useful(found: list[Found], left: Cloud) -> list[Found]:
    chosen: list[Found] = []
    least = LEAST_USE * max((left.within(box).chances.sum() for box, _ in found), default=0)
    while found:
        adds = [left.within(box).chances.sum() for box, _ in found]
        if chosen and max(adds) <= least:
            break
        chosen.append(found.pop(int(np.argmax(adds))))
        left = left[~inside(chosen[-1][0], left.codes)]
    return chosen


def nearest_miss(space: DesignSpace, chance: float, throughout: bool) -> Found:
    """The box round the likeliest design, at about the highest chance that a box can have."""
    best = np.sort(space.whole.chances[space.whole.open])[-FEWEST_DESIGNS:].mean()
    search = BoxSearch(space, 0.9 * min(best, chance), throughout)
    return search.find(*search.start(chance))


@dataclass(frozen=True)
class BoxSearch:
    space: DesignSpace
    wanted: float
    throughout: bool
    """Whether each design must have that chance, and not only their mean."""
    tried: list[Box] = field(default_factory=list)

    def covered(self, cloud: Cloud) -> Bools:
        """Which designs lie in a box that was tried."""
        return np.any([np.zeros(len(cloud)), *(inside(box, cloud.codes) for box in self.tried)], 0)

    def reaches(self, cloud: Cloud, members: Bools | None = None) -> Bools:
        """Whether the chance is high enough, or that of each row of `members`.

        It must be so among the untried designs too, or known hits would carry doubtful ones.
        """
        members = np.ones(len(cloud), dtype=bool) if members is None else members
        surplus = self._surplus(cloud)
        return (members @ surplus >= 0) & (members @ (surplus * cloud.open) >= 0)

    def start(self, chance: float) -> Found:
        """Everything; or, where hits are too rare to be drawn, the box round a result's design."""
        whole, space = self.space.whole, self.space.space
        third = np.sort(whole.chances)[-FEWEST_DESIGNS:].min()
        if not space or third >= chance:
            return {}, whole
        known = self.space.results(space)
        if known.chances.max(initial=0) <= third:
            return {}, whole
        best, box = known[known.chances.argmax(0, keepdims=True)], {}
        for j in np.flatnonzero(np.ptp(whole.codes, axis=0)).tolist():
            box[j] = limits.stretched(space.features[j], [best.codes[0, j]], NARROW / 2)
        return box, self.space.look(box, best)

    def find(self, box: Box, cloud: Cloud) -> Found:
        """From this one, the box round the likeliest new design. It may fall short."""
        box, cloud = self._peel(box, cloud)
        if not self.reaches(cloud):
            return box, cloud
        for j in reversed([*box]):  # the last to be peeled is the likeliest to be in vain
            box, cloud = self._paste(box, cloud, j)
        box, cloud = self._peel(box, self.space.look(box, cloud))
        return {j: limits.taken_up(limit, cloud.codes[:, j]) for j, limit in box.items()}, cloud

    def repair(self, box: Box, cloud: Cloud) -> Found:
        """Peel off the corners that fall short, which a few draws miss."""
        for _ in range(MOST_REPAIRS):
            if not self.reaches(cloud) or self.reaches(lowest := self.space.lowest(box, cloud)):
                break
            box, cloud = self._peel(box, cloud.joined(lowest))
            cloud = self.space.look(box, cloud)
        return box, cloud

    def _peel(self, box: Box, cloud: Cloud) -> Found:
        """Keep the likeliest new design, and raise the mean most for each design that is lost."""
        share, features = 1.0, self.space.features
        while not self.reaches(cloud):
            # To steer away from the boxes so far, their designs count as misses.
            fresh = replace(cloud, chances=cloud.chances * ~self.covered(cloud))
            best, surplus = np.argmax(fresh.chances * fresh.open), self._surplus(fresh)
            kept = self._peelings(fresh)
            counts = kept.sum(axis=0)
            possible = kept[best] & (counts >= FEWEST_DESIGNS) & (counts < len(cloud))
            smallest = SMALLEST_IN_HOPE if cloud.chances[best] < self.wanted else SMALLEST
            if share < smallest or not possible.any():
                break
            rise = surplus @ kept / counts.clip(1) - surplus.mean()
            k = int(np.where(possible, rise / (len(cloud) - counts).clip(1), -np.inf).argmax())
            j = k % len(features)
            limit, values = box.get(j, (features[j].low, features[j].high)), cloud.codes[:, j]
            smaller = {**box, j: limits.keeping(features[j], limit, values, values[kept[:, k]])}
            if not FEWEST_DESIGNS <= len(left := cloud.within(smaller)) < len(cloud):
                break
            share *= len(left) / len(cloud)
            box = smaller
            cloud = left if len(left) >= self.space.enough else self.space.look(box, left)
        return box, cloud

    def _peelings(self, cloud: Cloud) -> Bools:
        """The designs that each way to peel keeps, with the inputs in turn. Blanks go first."""
        places = np.column_stack([self._in_order(cloud, j) for j in range(cloud.codes.shape[1])])
        places = np.fmax(np.hstack([places, -places]), -np.inf)  # from either end
        top, cuts = places.max(axis=0), np.quantile(places, PEELED, axis=0, method="lower")
        # Where most designs share an end, the others are what can be peeled.
        return np.hstack([np.where(cut < top, places > cut, places == top) for cut in cuts])

    def _paste(self, box: Box, cloud: Cloud, j: int) -> Found:
        """Give one input the limit that takes in the most chance above the edge, or none at all."""
        feature, others = self.space.features[j], {k: limit for k, limit in box.items() if k != j}
        # Slices of the whole range would be too thick for a narrow limit, so that gets a close-up.
        width = 1 if limits.has_levels(feature) else np.ptp(feature.to_unit(np.array(box[j])))
        reach = {j: limits.stretched(feature, box[j], width)} if 0 < width < NARROW else {}
        wide = self.space.look(others | reach, cloud)
        places = self._in_order(wide, j)
        low, high = limits.options(feature, places, reach.get(j, (feature.low, feature.high)))
        above, below = places >= low[:, None], places <= high[:, None]
        members, closed_sides = above & below, np.sum([~above.all(1), ~below.all(1)], axis=0)
        possible = (members.sum(axis=1) >= FEWEST_DESIGNS) & self.reaches(wide, members)
        if not possible.any():
            return box, cloud
        new = wide.open & ~self.covered(wide)
        gains = members @ ((wide.chances - POOREST_EDGE * self.wanted) * new)
        most = gains[possible].max()
        good = possible & (gains >= most - LEAST_GAIN * abs(most))
        k = np.lexsort([-gains, closed_sides, ~good])[0]
        if not (closed_sides[k] or reach):
            return others, wide
        cloud = wide[members[k]]
        if limits.has_levels(feature):
            return {**box, j: np.unique(cloud.codes[:, j]).tolist()}, cloud
        return {**box, j: (float(low[k]), float(high[k]))}, cloud

    def _in_order(self, cloud: Cloud, j: int) -> Floats:
        """Each design's place along an input. Levels are put in order of their mean chance."""
        values = cloud.codes[:, j]
        if not limits.has_levels(self.space.features[j]):
            return values
        _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks = (np.bincount(level, cloud.chances) / counts).argsort().argsort()
        return np.where(np.isnan(values), np.nan, ranks[level])

    def _surplus(self, cloud: Cloud) -> Floats:
        return (cloud.chances - self.wanted).clip(max=0 if self.throughout else 1)
