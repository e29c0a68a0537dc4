"""Where the hits lie: ranges of the inputs that a lab can write into a procedure."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, zip_longest
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.axes import Box, Limit, inside
from prefwidgets.domain.base import Domain
from prefwidgets.domain.constraints import Fixed
from prefwidgets.domain.features import Feature, as_frame, encode, to_codes
from prefwidgets.domain.space import Space
from prefwidgets.numerics import Bools, Floats
from prefwidgets.ranges.explanation.boxes import FEWEST_DESIGNS, BoxSearch, Cloud
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import Target, target_from_json, targets_to_json

USUAL_CHANCE = 0.8
MOST_REGIONS, MOST_TRIES = 5, 7
MOST_LISTED, SPREAD = 20_000, 4096
"""So many designs are all scored. Of more, so many are drawn."""
FEWEST_SEEN, FEWEST_SEEN_SLOWLY = 250, 60
"""More are drawn inside a box with fewer. The second is for a space in which drawing is slow."""
LEAST_NEW = 0.3
"""The share of a region's hits that must lie in no region before it."""
LEAST_USE = 0.05
"""The hits that a region adds, as a share of those in the first."""


@dataclass(frozen=True, eq=False, repr=False)
class Region:
    target: str
    limits: dict[Any, Any]
    """For each input that matters: its lowest and highest value, or a list of its choices."""
    chance: float
    """That a run picked at random inside it is a hit."""
    share: float
    """Of all the hits that the model expects, those inside it."""
    test: pd.Series
    """The run inside it that would best settle whether it is true."""
    says: str
    _box: Box = field(repr=False)
    _features: Sequence[Feature] = field(repr=False)
    _fixed: Mapping[str, Any] = field(repr=False)

    def __repr__(self) -> str:
        return self.says

    def contains(self, rows: Any) -> pd.Series:
        """Which rows are within the limits, and at the fixed values if they give them."""
        rows = as_frame(rows)
        codes = to_codes([self._features[j] for j in self._box], rows)
        fixed = Fixed({name: value for name, value in self._fixed.items() if name in rows})
        within = inside(dict(enumerate(self._box.values())), codes) & fixed.holds(rows)
        return pd.Series(within, rows.index)


def find_regions(
    data: Measurements, surrogate: Surrogate, targets: Sequence[Target], chance: float
) -> list[Region]:
    """The most useful first, with the targets taking turns."""
    if not isinstance(chance, Real) or not 0 < chance < 1:
        raise ValueError(f"chance lies between 0 and 1, such as 0.8, not {chance!r}.")
    each = [
        [
            (stored["name"], *box)
            for box in _boxes(data.offer, surrogate, json.dumps(stored), chance)
        ]
        for stored in targets_to_json([target for target in targets if data.informs(target)])
    ]
    in_turn = [found for found in chain(*zip_longest(*each)) if found]
    return [_region(data, surrogate, *found) for found in in_turn[:MOST_REGIONS]]


@lru_cache(maxsize=4)
def _spread(offer: Domain) -> tuple[Floats, Space | None]:
    """Designs from all over; and the space, if it has more to draw."""
    rng = np.random.default_rng(0)
    if not isinstance(offer, Space):
        return offer.sample(MOST_LISTED, rng), None
    listed = offer.listed(SPREAD if offer.slow else MOST_LISTED)
    return (offer.sample(SPREAD, rng), offer) if listed is None else (listed, None)


@lru_cache(maxsize=2)
def _forecast(offer: Domain, surrogate: Surrogate) -> Forecast:
    return surrogate.forecast(encode(offer.features, _spread(offer)[0]))


@lru_cache(maxsize=8)
def _boxes(
    offer: Domain, surrogate: Surrogate, stored_target: str, chance: float
) -> list[tuple[Box, Cloud, float]]:
    """Each with its designs and its share of the hits. The target comes as JSON, for the cache."""
    target, rng = target_from_json(json.loads(stored_target)), np.random.default_rng(0)
    codes, space = _spread(offer)

    def cloud_of(codes: Floats, forecast: Forecast) -> Cloud:
        return Cloud(codes, target.probability(forecast), forecast.untried)

    whole = cloud_of(codes, _forecast(offer, surrogate))
    enough = FEWEST_SEEN_SLOWLY if space and space.slow else FEWEST_SEEN
    tried: list[Box] = []

    def look(box: Box, known: Cloud) -> Cloud:
        if len(seen := whole.within(box)) >= enough or not space:
            return seen
        drawn = space.sample_inside(box, known.codes, 3 * enough, rng)
        return cloud_of(drawn, surrogate.forecast(encode(offer.features, drawn)))

    def is_new(designs: Floats) -> Bools:
        return ~np.any([np.zeros(len(designs), bool), *(inside(b, designs) for b in tried)], axis=0)

    search, found = BoxSearch(offer.features, chance, enough, look, is_new), []
    for _ in range(MOST_TRIES):
        box, cloud = search.find(whole)
        new = cloud.chances[is_new(cloud.codes)].sum()
        is_range = len(np.unique(cloud.codes, axis=0)) >= FEWEST_DESIGNS
        if is_range and cloud.reaches(chance) and new >= LEAST_NEW * cloud.chances.sum():
            found.append((box, cloud))
        elif cloud.chances.max() < chance or not new:
            break
        tried.append(box)
    return [
        (box, cloud, float(whole.within(box).chances.sum() / whole.chances.sum()))
        for box, cloud in _most_useful(found, whole)
    ]


def _most_useful(found: list[tuple[Box, Cloud]], whole: Cloud) -> list[tuple[Box, Cloud]]:
    """Each next box is the one that adds the most hits."""
    chosen, left, least = [], whole, 0.0
    while found:
        adds = [left.within(box).chances.sum() for box, _ in found]
        if max(adds) < (least := least or LEAST_USE * max(adds)):
            break
        chosen.append(found.pop(int(np.argmax(adds))))
        left = left[~inside(chosen[-1][0], left.codes)]
    return chosen


def _region(
    data: Measurements, surrogate: Surrogate, target: str, box: Box, cloud: Cloud, share: float
) -> Region:
    offer, box = data.offer, dict(sorted(box.items()))
    features, chance = offer.features, float(cloud.chances.mean())
    limits = {features[j].name: _values(features[j], limit) for j, limit in box.items()}
    parts = [f"{f.name} {_words(f, limits[f.name])}" for f in features if f.name in limits]
    parts += [f"{f.name} {f.show(data.fixed[f.name])}" for f in features if f.name in data.fixed]
    free = [f"any {f.name}" for f in features if f.name not in {*limits, *data.fixed}]
    tied = isinstance(offer, Space) and bool(offer.constraints)
    if len(free) > 2 or (free and tied):
        rest = "the rest as the constraints allow" if tied else "any other settings"
        free = [rest if limits else "any design"]
    odds = "nearly all runs" if chance >= 0.95 else f"about {10 * chance:.0f} runs in 10"
    says = f"{', '.join(parts + free)}: {odds} meet {target!r}"
    test = offer.series(offer.at(_best_test(offer, surrogate, box, cloud)))
    return Region(target, limits, chance, share, test, says, box, features, data.fixed)


def _best_test(offer: Domain, surrogate: Surrogate, box: Box, cloud: Cloud) -> Floats:
    """The new design whose result would remove most of the doubt about the others in the box."""
    cloud = cloud[:: 1 + len(cloud) // FEWEST_SEEN]
    codes = cloud.codes
    if isinstance(offer, Space):  # a close-up has more digits than a lab can set
        rounded = offer.snap(codes)
        codes = np.where((inside(box, rounded) & offer.allows(rounded))[:, None], rounded, codes)
    doubt = cloud.chances * (1 - cloud.chances)
    removed = surrogate.overlap(encode(offer.features, codes)) @ doubt
    return codes[np.lexsort((-removed, ~cloud.untried))[0]]


def _values(feature: Feature, limit: Limit) -> tuple[Any, Any] | list[Any]:
    if feature.kind == "ordered":
        limit = [*np.arange(np.ceil(limit[0]), np.floor(limit[1]) + 1)]
    values = [feature.value(code) for code in limit]
    values = [
        int(v) if isinstance(v, float) and v % 1 == 0 and not feature.levels else v for v in values
    ]
    return values if isinstance(limit, list) else (values[0], values[1])


def _words(feature: Feature, values: tuple[Any, Any] | list[Any]) -> str:
    if isinstance(values, list):
        return " or ".join(map(feature.show, values))
    low, high = map(feature.show, values)
    return high if low == high else f"{low.removesuffix(f' {feature.unit}')} to {high}"
