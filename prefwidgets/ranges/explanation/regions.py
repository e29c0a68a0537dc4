"""Where the hits lie: ranges of the inputs that a lab can write into a procedure."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice, zip_longest
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.axes import Box, Limit, inside
from prefwidgets.domain.base import Domain
from prefwidgets.domain.constraints import Fixed
from prefwidgets.domain.features import Feature, as_frame, to_codes
from prefwidgets.domain.space import Space
from prefwidgets.ranges.explanation.boxes import find_boxes, nearest_miss
from prefwidgets.ranges.explanation.design_space import Cloud, DesignSpace
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import Target, target_from_json, targets_to_json
from prefwidgets.words import counted

USUAL_CHANCE, MOST_REGIONS = 0.8, 5
MOST_NAMED = 20  # of an input's choices, in a sentence


class Region:
    """A range of each input that matters. Printing it gives `says`."""

    def __init__(self, data: Measurements, space: DesignSpace, box: Box, cloud: Cloud) -> None:
        self._data, self._space, self._cloud = data, space, cloud
        self._box, features, whole = dict(sorted(box.items())), space.features, space.whole
        self.target = str(space.target.name)
        """The name of the target that runs inside it meet."""
        self.limits = {features[j].name: _values(features[j], b) for j, b in self._box.items()}
        """For each input that matters: its lowest and highest value, or a list of its choices."""
        self.chance = float(cloud.chances.mean())
        """That a run picked at random inside it is a hit."""
        self.untried = np.inf if space.space else 0 if space.finished else int(cloud.open.sum())
        """How many of its designs have no result. Infinite where they are too many to list."""
        self.share = float(whole.within(box).chances.sum() / (whole.chances.sum() or 1))
        """Of all the hits that the model expects, those inside it."""

    @cached_property
    def worst(self) -> float:
        """The lowest chance of any design inside it."""
        return float(self._space.lowest(self._box, self._cloud).chances.min())

    @cached_property
    def test(self) -> pd.Series:
        """The run inside it that would best settle whether it is true."""
        offer = self._data.offer
        return offer.series(offer.at(self._space.best_test(self._box, self._cloud)))

    @property
    def _test_in_words(self) -> str:
        run = self._data.domain.label(self._data.domain.option(self.test))
        return run if self.untried else f"{run} again"

    @property
    def says(self) -> str:
        """Its limits, its chance, its worst chance and its untried designs, in a sentence."""
        limits = _limits_in_words(self._data, self.limits)
        if self.chance <= 0.05:
            return f"{limits}: hardly any runs meet {self.target!r}"
        odds = f"about {counted(round(10 * self.chance), 'run')} in 10"
        says = (
            f"{limits}: {'nearly all runs' if self.chance >= 0.95 else odds} meet {self.target!r}"
        )
        says += f", and the chance is {min(self.worst, 0.99):.0%} at worst"
        untried = f" ({self.untried:,} of {counted(len(self._cloud), 'design')} untried)"
        return says if np.isinf(self.untried) else says + untried

    def __repr__(self) -> str:
        return self.says

    def contains(self, rows: Any) -> pd.Series:
        """Say which rows are within the limits, and at the fixed values if they give them.

        Args:
            rows: Designs, as a DataFrame or one row.

        Returns:
            True or False for each row.

        Raises:
            ValueError: If an input that has a limit is missing.
        """
        rows = as_frame(rows)
        codes = to_codes([self._space.features[j] for j in self._box], rows)
        fixed = Fixed({name: value for name, value in self._data.fixed.items() if name in rows})
        within = inside(dict(enumerate(self._box.values())), codes) & fixed.holds(rows)
        return pd.Series(within, rows.index)


class Regions(list[Region]):
    """A list of regions. An empty one prints the nearest miss, and what to run."""

    def __init__(self, found: list[Region], misses: Callable[[], Iterable[Region]]) -> None:
        super().__init__(found)
        self._misses = misses
        """One for each target, which is sought only when it is asked for."""

    def __repr__(self) -> str:
        return "\n".join(map(str, self)) if self else self.advice

    @cached_property
    def nearest(self) -> Region | None:
        """If there is no region, the ranges that come closest. Its `test` is the run to make."""
        return None if self else max(self._misses(), key=lambda each: each.chance, default=None)

    @property
    def advice(self) -> str:
        """If there is no region, what comes closest and what to do."""
        if (nearest := self.nearest) is None:
            return "" if self else "There is no region yet: that takes a target and more results."
        action = f"Run {nearest._test_in_words} next, or widen" if nearest.untried else "Widen"
        cloud, miss = nearest._cloud, str(nearest)
        if 0 < nearest.untried < len(cloud):  # known hits may make it look sure enough
            miss += f", but only {cloud.chances[cloud.open].mean():.0%} for the untried"
        return f"No region is sure enough yet. The nearest miss is {miss}. {action} the target."


def find_regions(
    data: Measurements,
    surrogate: Surrogate,
    targets: Sequence[Target],
    chance: float = USUAL_CHANCE,
    throughout: bool = False,
) -> Regions:
    """The most useful first, with the targets taking turns."""
    if not isinstance(chance, Real) or not 0 < chance < 1:
        raise ValueError(f"chance lies between 0 and 1, such as 0.8, not {chance!r}.")
    data.domain.check_can_ask()
    stored = [*map(json.dumps, targets_to_json(filter(data.informs, targets)))]
    spaces = [_design_space(data.offer, surrogate, each) for each in stored]
    found = filter(None, ([(s, *box) for box in find_boxes(s, chance, throughout)] for s in spaces))
    in_turn = filter(None, chain(*zip_longest(*islice(found, MOST_REGIONS))))
    regions = [Region(data, *each) for each in islice(in_turn, MOST_REGIONS)]
    return Regions(
        regions, lambda: (Region(data, s, *nearest_miss(s, chance, throughout)) for s in spaces)
    )


@lru_cache(maxsize=16)
def _design_space(offer: Domain, surrogate: Surrogate, stored_target: str) -> DesignSpace:
    """The target comes as JSON, for the cache."""
    return DesignSpace(offer, surrogate, target_from_json(json.loads(stored_target)))


def _limits_in_words(data: Measurements, limits: Mapping[Any, Any]) -> str:
    offer, features = data.offer, data.offer.features
    parts = [f"{f.name} {_words(f, limits[f.name])}" for f in features if f.name in limits]
    parts += [f"{f.name} {f.show(data.fixed[f.name])}" for f in features if f.name in data.fixed]
    free = [f"any {f.name}" for f in features if f.name not in {*limits, *data.fixed}]
    tied = isinstance(offer, Space) and bool(offer.constraints)
    if len(free) > 2 or (free and tied):
        rest = "the rest as the constraints allow" if tied else "any other settings"
        free = [rest if limits else "any design"]
    elif tied:
        free = ["as the constraints allow"]
    return ", ".join(parts + free)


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
        more = f" or {len(values) - MOST_NAMED:,} more" * (len(values) > MOST_NAMED)
        return " or ".join(map(feature.show, values[:MOST_NAMED])) + more
    low, high = map(feature.show, values)
    return high if low == high else f"{low.removesuffix(f' {feature.unit}')} to {high}"
