"""The chance of one target over all the designs on offer, and the boxes in which it is high."""

from functools import lru_cache

import numpy as np

from prefwidgets.domain.axes import Box, Limit, inside
from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import decode, encode
from prefwidgets.domain.space import Space
from prefwidgets.numerics import Bools, Floats
from prefwidgets.ranges.explanation.boxes import FEWEST_DESIGNS, BoxSearch, Cloud, around
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.targets import Target

MOST_TRIES, MOST_REPAIRS = 6, 25
MOST_LISTED, SPREAD = 20_000, 4096
"""A grid of so many designs is scored whole, as any pool is. Of more, so many are drawn."""
FEWEST_SEEN, FEWEST_SEEN_SLOWLY = 200, 60
"""More are drawn inside a box with fewer. The second is for a space in which drawing is slow."""
LEAST_NEW = 0.3
"""The share of a box's untried hits that must lie in no box before it."""
LEAST_USE = 0.05
"""The hits that a box adds, as a share of those in the first."""

Found = tuple[Box, Cloud]
"""A box, and its designs."""


class DesignSpace:
    def __init__(self, offer: Domain, surrogate: Surrogate, target: Target) -> None:
        self._offer, self._surrogate, self.target = offer, surrogate, target
        codes, self._space = _spread(offer)
        self.listed = self._space is None
        """Whether every design is scored."""
        self._whole = self._cloud(codes, _forecast(offer, surrogate))
        if not self._whole.untried.any():  # all that is left is to describe a finished screen
            self._whole = Cloud(codes, self._whole.chances, self._whole.untried, finished=True)
        self._enough = FEWEST_SEEN_SLOWLY if self._space and self._space.slow else FEWEST_SEEN
        self._found: dict[tuple[float, bool], list[Found]] = {}

    def boxes(self, chance: float, throughout: bool) -> list[Found]:
        """Each next box is the one that adds the most untried hits."""
        if (chance, throughout) not in self._found:
            self._found[chance, throughout] = self._search(chance, throughout)
        return self._found[chance, throughout]

    def nearest_miss(self, chance: float, throughout: bool) -> Found:
        """The box round the likeliest design, at about the highest chance that a box can have."""
        best = np.sort(self._whole.chances[self._whole.open])[-FEWEST_DESIGNS:].mean()
        return self._searcher(0.9 * min(best, chance), throughout, []).find(*self._start(chance))

    def worst(self, box: Box, cloud: Cloud) -> float:
        return float(self._lowest(box, cloud).chances.min())

    def share(self, box: Box) -> float:
        return float(self._whole.within(box).chances.sum() / (self._whole.chances.sum() or 1))

    def best_test(self, box: Box, cloud: Cloud) -> Floats:
        """The new design whose result would remove most of the doubt about the others."""
        cloud = cloud[np.argsort(~cloud.untried, kind="stable")][:: 1 + len(cloud) // FEWEST_SEEN]
        codes = cloud.codes
        if space := self._space:  # a close-up has more digits than a lab can set
            rounded = space.snap(codes)
            codes = np.where(
                (inside(box, rounded) & space.allows(rounded))[:, None], rounded, codes
            )
        doubt = cloud.chances * (1 - cloud.chances)
        removed = self._surrogate.overlap(encode(self._offer.features, codes)) @ doubt
        return codes[np.lexsort((-removed, ~cloud.untried))[0]]

    def _search(self, chance: float, throughout: bool) -> list[Found]:
        tried: list[Box] = []
        search, found, start = self._searcher(chance, throughout, tried), [], self._start(chance)
        for _ in range(MOST_TRIES):
            box, cloud = search.find(*start)
            for _ in range(MOST_REPAIRS * throughout):  # a few draws miss a box's corners
                if not search.reaches(cloud) or search.reaches(low := self._lowest(box, cloud)):
                    break
                box, cloud = search.peel(box, cloud.joined(low))
                cloud = search.look(box, cloud)
            hopes = cloud.chances * cloud.open
            new = hopes[search.is_new(cloud.codes)].sum()
            is_range = len(np.unique(cloud.codes, axis=0)) >= FEWEST_DESIGNS
            if is_range and search.reaches(cloud) and new > LEAST_NEW * hopes.sum():
                if not throughout or self.worst(box, cloud) >= chance:
                    found.append((box, cloud))
            elif hopes.max() < chance or not new:
                break
            tried.append(box)
        return _most_useful(found, self._whole[self._whole.open])

    def _start(self, chance: float) -> Found:
        """Everything; or, where hits are too rare to be drawn, the box round a result's design."""
        space, whole = self._space, self._whole
        if space and np.sum(whole.chances >= chance) < FEWEST_DESIGNS:
            codes = space.snap(decode(space.features, self._surrogate.data.x[:, :-1]))
            known = self._cloud(codes[space.allows(codes)])
            if known.chances.max(initial=0) > np.sort(whole.chances)[-FEWEST_DESIGNS:].min():
                best = known.codes[[known.chances.argmax()]]
                box, rng = around(space.features, best[0]), np.random.default_rng(0)
                box = {j: limit for j, limit in box.items() if np.ptp(whole.codes[:, j])}
                return box, self._cloud(space.sample_inside(box, best, 4 * self._enough, rng))
        return {}, whole

    def _searcher(self, chance: float, throughout: bool, tried: list[Box]) -> BoxSearch:
        rng = np.random.default_rng(0)
        drawn: list[Found] = [({}, self._whole)]

        def look(box: Box, known: Cloud) -> Cloud:
            """Designs that were drawn evenly in a wider box are even in this one too."""
            for cloud in (cloud for wider, cloud in drawn if _holds(wider, box)):
                if len(seen := cloud.within(box)) >= self._enough or not self._space:
                    return seen
            assert self._space
            codes = self._space.sample_inside(box, known.codes, 2 * self._enough, rng)
            drawn.append((box, self._cloud(codes)))
            return drawn[-1][1]

        def is_new(designs: Floats) -> Bools:
            return ~np.any([np.zeros(len(designs), bool), *(inside(b, designs) for b in tried)], 0)

        return BoxSearch(self._offer.features, chance, throughout, self._enough, look, is_new)

    def _lowest(self, box: Box, cloud: Cloud) -> Cloud:
        """The few least likely designs in a box, from its corners and then an input at a time."""
        if space := self._space:
            rng, ticks = np.random.default_rng(0), _ticks(space, box)
            ends = [
                t if f.levels else t[[0, -1]] for f, t in zip(space.features, ticks, strict=True)
            ]
            moved = np.column_stack([rng.choice(each, self._enough) for each in ends])
            for _ in range(4):
                moved = np.unique(space.snap(moved), axis=0)
                moved = np.where(inside(box, moved)[:, None], moved, _clipped(moved, ticks))
                cloud = cloud.joined(self._cloud(moved[inside(box, moved) & space.allows(moved)]))
                cloud = cloud[np.unique(cloud.chances, return_index=True)[1][:4]]
                moved = np.vstack([_along(cloud.codes, j, each) for j, each in enumerate(ticks)])
        return cloud[np.argsort(cloud.chances)[:4]]

    def _cloud(self, codes: Floats, forecast: Forecast | None = None) -> Cloud:
        points, surrogate = encode(self._offer.features, codes), self._surrogate
        forecast = surrogate.forecast(points) if forecast is None else forecast
        return Cloud(codes, self.target.probability(forecast), ~surrogate.has_result(points))


@lru_cache(maxsize=4)
def _spread(offer: Domain) -> tuple[Floats, Space | None]:
    """Designs from all over; and the space, if it has more to draw."""
    rng = np.random.default_rng(0)
    if not isinstance(offer, Space):
        return offer.sample(len(offer.positions), rng), None
    listed = offer.listed(SPREAD if offer.slow else MOST_LISTED)
    return (offer.sample(SPREAD, rng), offer) if listed is None else (listed, None)


@lru_cache(maxsize=2)
def _forecast(offer: Domain, surrogate: Surrogate) -> Forecast:
    return surrogate.forecast(encode(offer.features, _spread(offer)[0]))


def _most_useful(found: list[Found], left: Cloud) -> list[Found]:
    chosen, least = [], 0.0
    while found:
        adds = [left.within(box).chances.sum() for box, _ in found]
        if max(adds) < (least := least or LEAST_USE * max(adds)):
            break
        chosen.append(found.pop(int(np.argmax(adds))))
        left = left[~inside(chosen[-1][0], left.codes)]
    return chosen


def _holds(wider: Box, box: Box) -> bool:
    def within(own: Limit, limit: Limit) -> bool:
        if isinstance(limit, list):
            return {*own} <= {*limit}
        return limit[0] <= own[0] and own[1] <= limit[1]

    return all(j in box and within(box[j], limit) for j, limit in wider.items())


def _ticks(space: Space, box: Box) -> list[Floats]:
    """For each input, some values from one side of the box to the other."""
    ticks = []
    for j, (feature, axis) in enumerate(zip(space.features, space.axes, strict=True)):
        levels = axis.listed(MOST_LISTED) if feature.levels else None
        limit = box.get(j, (axis.lo, axis.hi) if levels is None else [*levels])
        ticks.append(np.array(limit) if isinstance(limit, list) else np.linspace(*limit, 9))
    return ticks


def _clipped(codes: Floats, ticks: list[Floats]) -> Floats:
    return codes.clip([*map(min, ticks)], [*map(max, ticks)])


def _along(codes: Floats, j: int, values: Floats) -> Floats:
    moved = codes.repeat(len(values), axis=0)
    moved[:, j] = np.tile(values, len(codes))
    return moved
