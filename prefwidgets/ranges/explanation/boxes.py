"""A large box of designs whose mean chance is high: PRIM (Friedman and Fisher, 1999).

Slices are peeled off until the mean is high enough. Then each limit is set afresh, which pastes
back what was peeled in vain. A limit is always a round number.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from prefwidgets.domain.axes import Box, Limit, inside
from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Bools, Floats, Ints

PEELED = (0.15, 0.5, 0.8)
"""The shares that one peel may remove. A thick one gets past a second island of hits."""
SMALLEST, SMALLEST_IN_HOPE = 1e-6, 1e-3
"""The share to which a box may shrink: at all, and while no design in it is likely enough."""
SLICES = 24
FEWEST_DESIGNS = 3
POOREST_EDGE = 0.75
"""Of the chance that is wanted: a slice with less is left out, even if the mean could bear it."""
LEAST_GAIN = 0.04
"""A limit that gains a smaller share than this is not worth writing down."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Designs spread evenly over a box, and the chance that each is a hit."""

    codes: Floats
    chances: Floats
    untried: Bools
    """Which have no result."""
    finished: bool = False
    """Whether every design on offer has one."""

    def __len__(self) -> int:
        return len(self.chances)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(self.codes[rows], self.chances[rows], self.untried[rows], self.finished)

    @property
    def open(self) -> Bools:
        """The designs that a box is of use for."""
        return self.untried | self.finished

    def within(self, box: Box) -> Self:
        return self[inside(box, self.codes)]

    def joined(self, other: Self) -> Self:
        parts = ((each.codes, each.chances, each.untried) for each in (self, other))
        codes, chances, untried = map(np.concatenate, zip(*parts, strict=True))
        return type(self)(codes, chances, untried)


@dataclass(frozen=True)
class BoxSearch:
    features: Sequence[Feature]
    wanted: float
    throughout: bool
    """Whether each design must have that chance, and not only their mean."""
    enough: int
    """The number of designs that a box is judged by, if it has so many."""
    look: Callable[[Box, Cloud], Cloud]
    """Enough designs inside a box, given some that are known to be."""
    is_new: Callable[[Floats], Bools]
    """Which designs lie in no earlier box."""

    def reaches(self, cloud: Cloud, members: Bools | None = None) -> Bools:
        """Whether the chance is high enough, or that of each row of `members`.

        It must be so among the untried designs too, or known hits would carry doubtful ones.
        """
        members = np.ones(len(cloud), dtype=bool) if members is None else members
        surplus = self._surplus(cloud)
        return (members @ surplus >= 0) & (members @ (surplus * cloud.open) >= 0)

    def _surplus(self, cloud: Cloud) -> Floats:
        return (cloud.chances - self.wanted).clip(max=0 if self.throughout else 1)

    def find(self, box: Box, cloud: Cloud) -> tuple[Box, Cloud]:
        """From this one, the box round the likeliest new design. It may fall short."""
        box, cloud = self.peel(box, cloud)
        if not self.reaches(cloud):
            return box, cloud
        for edge in (self.wanted, POOREST_EDGE * self.wanted, POOREST_EDGE * self.wanted):
            for j in reversed([*box]):  # the last to be peeled is the likeliest to be in vain
                box, cloud = self._refit(box, cloud, j, edge)
        box, cloud = self.peel(box, self.look(box, cloud))
        return {j: _taken_up(limit, cloud.codes[:, j]) for j, limit in box.items()}, cloud

    def peel(self, box: Box, cloud: Cloud) -> tuple[Box, Cloud]:
        share = 1.0
        while not self.reaches(cloud):
            best = int(np.argmax(cloud.chances * cloud.open * self.is_new(cloud.codes)))
            if share < (SMALLEST_IN_HOPE if cloud.chances[best] < self.wanted else SMALLEST):
                break
            columns, kept = self._peelings(cloud)
            counts = kept.sum(axis=0)
            possible = kept[best] & (counts >= FEWEST_DESIGNS) & (counts < len(cloud))
            if not possible.any():
                break
            surplus = self._surplus(cloud)
            rise = surplus @ kept / counts.clip(1) - surplus.mean()
            k = np.where(possible, rise / (len(cloud) - counts).clip(1), -np.inf).argmax()
            j, values = int(columns[k]), cloud.codes[:, columns[k]]
            smaller = {**box, j: self._limit(j, box, values, kept[:, k])}
            if not FEWEST_DESIGNS <= len(left := cloud.within(smaller)) < len(cloud):
                break
            share *= len(left) / len(cloud)
            box, cloud = smaller, left if len(left) >= self.enough else self.look(smaller, left)
        return box, cloud

    def _peelings(self, cloud: Cloud) -> tuple[Ints, Bools]:
        """Each way to peel: its column, and the designs that it keeps."""
        codes = cloud.codes
        ordered = np.flatnonzero([not _has_levels(feature) for feature in self.features])
        numbers = codes[:, ordered]
        ranked, known = np.sort(numbers, axis=0), (~np.isnan(numbers)).sum(axis=0)
        bottom, top = np.take_along_axis(ranked, np.array([0 * known, known - 1]), axis=0)
        columns, kept = [ordered] * 2 * len(PEELED), []
        for cut in np.outer(PEELED, known).astype(int):
            low, high = np.take_along_axis(ranked, np.array([cut, known - 1 - cut]), axis=0)
            # Where most designs share an end, the others are what can be peeled.
            kept.append(np.where(low < top, numbers > low, numbers == top))
            kept.append(np.where(high > bottom, numbers < high, numbers == bottom))
        for j in np.setdiff1d(np.arange(len(self.features)), ordered):
            levels = _best_levels_first(cloud, j)
            has = codes[:, [j]] == levels
            thick = (
                np.logical_or.accumulate(has, 1)[:, (np.array(PEELED) * len(levels)).astype(int)]
                if len(levels)
                else has
            )
            kept.append(np.hstack([has.any(1)[:, None] & ~has, thick]))
            columns.append(np.full(kept[-1].shape[1], j))
        return np.concatenate(columns), np.hstack(kept)

    def _limit(self, j: int, box: Box, values: Floats, kept: Bools) -> Limit:
        """The widest round limit that lets in none but the kept values."""
        if _has_levels(self.features[j]):
            return [*map(float, np.unique(values[kept]))]
        low, high = box.get(j, (self.features[j].low, self.features[j].high))
        cuts, first, last = _cuts(values, low, high), values[kept].min(), values[kept].max()
        if (values < first).any():
            return float(cuts[cuts > values[values < first].max()].min(initial=high)), high
        return low, float(cuts[cuts < values[values > last].min(initial=np.inf)].max(initial=low))

    def _refit(self, box: Box, cloud: Cloud, j: int, edge: float) -> tuple[Box, Cloud]:
        """The limit of one input that takes in the most chance above `edge`, or none at all."""
        feature, others = self.features[j], {k: limit for k, limit in box.items() if k != j}
        reach = _widened(feature, box[j])
        wide = self.look(others if reach is None else {**box, j: reach}, cloud)
        limits, members, sides = _options(feature, wide, j, reach)
        new = np.where(self.is_new(wide.codes) & wide.open, 1, 0.1)
        counts, gains = members.sum(axis=1), members @ ((wide.chances - edge) * new)
        possible = (counts >= FEWEST_DESIGNS) & self.reaches(wide, members)
        if not possible.any():
            return box, cloud
        most = gains[possible].max()
        good = possible & (gains >= most - LEAST_GAIN * abs(most))
        k = int(np.lexsort([-gains, sides, ~good])[0])
        everything = reach is None and counts[k] == len(wide)
        return others if everything else {**box, j: limits[k]}, wide[members[k]]


def around(features: Sequence[Feature], design: Floats) -> Box:
    """A design's own levels, and a tenth of each number's range on either side of it."""
    box: dict[int, Limit] = {}
    for j, (feature, code) in enumerate(zip(features, design.tolist(), strict=True)):
        ends = feature.from_unit(feature.to_unit(np.array(code)) + np.array([-0.1, 0.1]))
        step = _round_steps(np.array([(code - ends[0] or 1) / 4]))
        low, high = _tidy((ends / step).round() * step, 12).clip(feature.low, feature.high).tolist()
        box[j] = [code] if _has_levels(feature) else (min(low, code), max(high, code))
    return box


def _has_levels(feature: Feature) -> bool:
    return feature.kind in ("category", "boolean")


def _best_levels_first(cloud: Cloud, j: int) -> Floats:
    known = ~np.isnan(cloud.codes[:, j])
    levels, which, counts = np.unique(
        cloud.codes[known, j], return_inverse=True, return_counts=True
    )
    return levels[np.argsort(-np.bincount(which, cloud.chances[known]) / counts, kind="stable")]


def _widened(feature: Feature, limit: Limit) -> Limit | None:
    """A narrow limit, three times as wide. For any other, None: all of the input is in reach."""
    if isinstance(limit, list):
        return None
    low, high = feature.to_unit(np.array(limit))
    if not 0 < high - low < 0.2:
        return None
    ends = feature.from_unit(np.array([2 * low - high, 2 * high - low]))
    first, last = _tidy(ends, 3 if feature.log else 12).clip(feature.low, feature.high).tolist()
    return min(first, limit[0]), max(last, limit[1])


def _options(
    feature: Feature, cloud: Cloud, j: int, reach: Limit | None
) -> tuple[list[Limit], Bools, Ints]:
    """The limits that one input could have, the designs in each, and how many sides it closes."""
    values = cloud.codes[:, j]
    if _has_levels(feature):
        levels = _best_levels_first(cloud, j)
        members = np.logical_or.accumulate(values == levels[:, None])
        sets: list[Limit] = [sorted(levels[: k + 1].tolist()) for k in range(len(levels))]
        return sets, members, np.where(members.all(axis=1), 0, 1)
    cuts = _cuts(values, *(reach or (feature.low, feature.high)))
    low, high = (cuts[each] for each in np.triu_indices(len(cuts)))
    above, below = values >= low[:, None], values <= high[:, None]
    sides = np.sum([~above.all(axis=1), ~below.all(axis=1)], axis=0)
    return [*zip(low.tolist(), high.tolist(), strict=True)], above & below, sides


def _cuts(values: Floats, low: float, high: float) -> Floats:
    """Round numbers from `low` to `high` that part the values into slices of about equal counts."""
    values = values[~np.isnan(values)]
    cuts = np.unique(values)
    if len(cuts) == 1 or (len(cuts) <= SLICES and (cuts == _tidy(cuts, 6)).all()):
        return cuts
    cuts = np.unique(np.quantile(values, np.linspace(0, 1, SLICES + 1), method="nearest"))
    steps = _round_steps(np.gradient(cuts))
    return np.unique(np.r_[low, _tidy(np.round(cuts / steps) * steps, 12), high].clip(low, high))


def _taken_up(limit: Limit, values: Floats) -> Limit:
    """A limit without the stretch that constraints, or a pool's rows, leave empty anyway."""
    if isinstance(limit, list):
        return limit
    ends = np.array([values.min(), values.max()])
    if span := ends[1] - ends[0]:
        step = _round_steps(np.array([span / SLICES]))[0]
        rounded = _tidy(
            np.array([np.floor(ends[0] / step + 1e-9), np.ceil(ends[1] / step - 1e-9)]) * step, 12
        )
        ends = np.where(np.abs(rounded - limit) > span / 4, rounded, limit)
    return float(ends[0]), float(ends[1])


def _round_steps(gaps: Floats) -> Floats:
    """1, 2 or 5 times a power of ten, near each gap."""
    power = 10 ** np.floor(np.log10(gaps))
    return power * np.array([1, 2, 5, 10])[np.searchsorted([1.4, 3.2, 7], gaps / power)]


def _tidy(numbers: Floats, digits: int) -> Floats:
    return np.array([float(f"{number:.{digits}g}") for number in numbers])
