"""The chance of one target over all the designs on offer, and over those in any box."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from prefwidgets.domain.axes import Box, inside, narrowed
from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import decode, encode
from prefwidgets.domain.space import Space
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.targets import Target

MOST_LISTED, SPREAD = 20_000, 4096
"""A grid of so many designs is scored whole, as any pool is. Of more, so many are drawn."""
ENOUGH, ENOUGH_SLOWLY = 200, 60
"""More are drawn inside a box with fewer. The second is for a space in which drawing is slow."""
TICKS, WALKERS, STEPS = 9, 4, 4
"""Of the search for the lowest chance: the values tried of a number, from so many designs."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Designs spread evenly over a box, and the chance that each is a hit."""

    codes: Floats
    chances: Floats
    open: Bools
    """Those that a box is of use for: the untried, or all of them once none is left."""

    def __len__(self) -> int:
        return len(self.chances)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(self.codes[rows], self.chances[rows], self.open[rows])

    def within(self, box: Box) -> Self:
        return self[inside(box, self.codes)]

    def joined(self, other: Self) -> Self:
        return type(self)(*(np.r_[ours, vars(other)[name]] for name, ours in vars(self).items()))


class DesignSpace:
    def __init__(self, offer: Domain, surrogate: Surrogate, target: Target) -> None:
        self.features, self._surrogate, self.target = offer.features, surrogate, target
        codes, self.space = _spread(offer)
        """None if every design is scored."""
        self.whole = self.scored(codes, _forecast(offer, surrogate))
        self.finished = not self.whole.open.any()
        if self.finished:  # all that is left is to describe the screen
            self.whole = replace(self.whole, open=~self.whole.open)
        self.enough = ENOUGH_SLOWLY if self.space and self.space.slow else ENOUGH

    def scored(self, codes: Floats, forecast: Forecast | None = None) -> Cloud:
        points, surrogate = encode(self.features, codes), self._surrogate
        forecast = surrogate.forecast(points) if forecast is None else forecast
        return Cloud(codes, self.target.probability(forecast), ~surrogate.has_result(points))

    def look(self, box: Box, known: Cloud) -> Cloud:
        """Enough designs to judge a box by, if it has so many, given some that are inside it."""
        seen = self.whole.within(box)
        if len(seen) >= self.enough or not self.space:
            return seen
        rng = np.random.default_rng(0)
        return self.scored(self.space.sample_inside(box, known.codes, 2 * self.enough, rng))

    def results(self, space: Space) -> Cloud:
        """The designs that have been run, as far as the space allows them."""
        codes = space.snap(decode(self.features, self._surrogate.data.x[:, :-1]))
        return self.scored(codes[space.allows(codes)])

    def lowest(self, box: Box, cloud: Cloud) -> Cloud:
        """The few least likely designs in a box, from its corners and then an input at a time."""
        if space := self.space:
            axes = [narrowed(a, box[j]) if j in box else a for j, a in enumerate(space.axes)]
            rng, ticks, corners = np.random.default_rng(0), [], []
            for feature, axis in zip(self.features, axes, strict=True):
                evenly = np.linspace(0, 1, max(TICKS, len(feature.levels)))
                ticks.append(np.unique(axis.draw(evenly, axis.lo, axis.hi)))
                ends = ticks[-1] if feature.levels else [axis.lo, axis.hi]
                corners.append(rng.choice(ends, self.enough))
            moved = np.column_stack(corners)
            for _ in range(STEPS):
                moved = space.snap(moved).clip([a.lo for a in axes], [a.hi for a in axes])
                moved = np.unique(moved[inside(box, moved)], axis=0)
                cloud = cloud.joined(self.scored(moved[space.allows(moved)]))
                cloud = cloud[np.unique(cloud.chances, return_index=True)[1][:WALKERS]]
                moved = np.vstack(
                    [swept(cloud.codes, [j], t[:, None]) for j, t in enumerate(ticks)]
                )
        return cloud[np.argsort(cloud.chances)[:WALKERS]]

    def best_test(self, box: Box, cloud: Cloud) -> Floats:
        """The new design whose result would remove most of the doubt about the others."""
        cloud = cloud[np.argsort(~cloud.open, kind="stable")][:: 1 + len(cloud) // ENOUGH]
        codes = cloud.codes
        if space := self.space:  # a close-up has more digits than a lab can set
            rounded = space.snap(codes)
            possible = inside(box, rounded) & space.allows(rounded)
            codes = np.where(possible[:, None], rounded, codes)
        doubt = cloud.chances * (1 - cloud.chances)
        removed = self._surrogate.overlap(encode(self.features, codes)) @ doubt
        return codes[np.lexsort((-removed, ~cloud.open))[0]]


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


def swept(codes: Floats, columns: Sequence[int], values: Floats) -> Floats:
    """Each design in turn, with each row of `values` in these columns."""
    moved = codes.repeat(len(values), axis=0)
    moved[:, columns] = np.tile(values, (len(codes), 1))
    return moved
