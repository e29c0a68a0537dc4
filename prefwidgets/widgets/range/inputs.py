"""A study's inputs, as the controls that hold, fix and price them need to know them."""

from functools import lru_cache
from typing import Any

import numpy as np

from prefwidgets.domain.base import Domain
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.table import Table
from prefwidgets.domain.values import plain
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Target
from prefwidgets.widgets.base import Json

MOST_CHOICES = 30  # a pool's column with more numbers than this is typed, and not picked


@lru_cache(maxsize=4)
def controls(domain: Domain) -> list[Json]:
    """For each input, its `choices` as values with their text, or else its slider's scale."""
    found = []
    for position, feature in enumerate(domain.features):
        about = {"name": feature.name, "label": feature.label, "number": feature.kind == "number"}
        offered: Any
        if isinstance(domain, Table):
            codes = np.unique(domain.codes[:, position])
            codes = codes[~np.isnan(codes)]
            typed = about["number"] and len(codes) > MOST_CHOICES
            offered = Interval(feature.low, feature.high) if typed else map(feature.value, codes)
        else:
            assert isinstance(domain, Space)
            offered = domain.dimensions[feature.name]
        if isinstance(offered, Interval):
            ends = {"low": feature.low, "high": feature.high}
            about["scale"] = ends | {"log": feature.log, "step": offered.step}
        else:
            about["choices"] = [(plain(each), feature.show(each)) for each in offered]
        found.append(about)
    return found


def check_fixed(domain: Domain, fixed: Json) -> None:
    """A number that is typed outside its input's range is more likely a slip than meant."""
    for each in domain.features:
        value = fixed.get(each.name)
        if each.kind == "number" and value is not None and not each.low <= value <= each.high:
            ends = f"{each.show(each.low)} to {each.show(each.high)}"
            raise ValueError(f"{each.name} goes from {ends}, so it cannot be held at {value:g}.")


def cost_columns(study: RangeStudy) -> list[Any]:
    """The numbers that could be a cost: those of a design, and the lab's notes on its results."""
    ours = {*study.outputs, "proposal"}
    return [name for name in study._data.frame.select_dtypes("number") if name not in ours]


def nearest_design(study: RangeStudy, target: Target) -> Json:
    """Where to hold a space's inputs at first: at the result nearest the target, if any."""
    data = study._data
    space = data.offer
    assert isinstance(space, Space)
    misses = target.miss(target.select(data.values, data.outputs), data.spread)
    if np.isnan(misses).all():
        return space.values(space.sample(1, np.random.default_rng(0))[0])
    return space.values(space.snap(data.codes[[np.nanargmin(misses)]])[0])
