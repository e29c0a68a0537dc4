"""The limits that a box may put on one input: some of its levels, or two round numbers."""

import numpy as np

from prefwidgets.domain.axes import Limit
from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats

SLICES = 24
"""How finely the designs in view are parted along a number."""


def has_levels(feature: Feature) -> bool:
    return feature.kind in ("category", "boolean")


def options(feature: Feature, places: Floats, reach: Limit) -> Floats:
    """The low and the high ends of the limits to try. Of levels in order, the best are kept."""
    if has_levels(feature):
        return np.array(np.broadcast_arrays(np.unique(places), np.inf))
    cuts = _cuts(places, *reach)
    return cuts[np.array(np.triu_indices(len(cuts)))]


def keeping(feature: Feature, limit: Limit, values: Floats, kept: Floats) -> Limit:
    """The widest part of a limit that lets in none of the values but those `kept`, at one end."""
    if has_levels(feature):
        return np.unique(kept).tolist()
    low, high = limit
    cuts = _cuts(values, low, high)
    below, above = values[values < kept.min()], values[values > kept.max()]
    if len(below):
        return float(cuts[cuts > below.max()].min(initial=high)), high
    return low, float(cuts[cuts < above.min(initial=np.inf)].max(initial=low))


def stretched(feature: Feature, limit: Limit, margin: float) -> Limit:
    """A number's limit, with this share of its range added on either side. Levels stay."""
    if has_levels(feature):
        return limit
    ends = feature.from_unit(feature.to_unit(np.array(limit)) + np.array([-margin, margin]))
    low, high = _rounded_outwards(*ends).clip(feature.low, feature.high).tolist()
    return low, high


def taken_up(limit: Limit, values: Floats) -> Limit:
    """A limit without the stretch that constraints, or a pool's rows, leave empty anyway."""
    if isinstance(limit, list):
        return limit
    ends = _rounded_outwards(values.min(), values.max())
    low, high = np.where(np.abs(ends - limit) > np.ptp(values) / 4, ends, limit).tolist()
    return low, high


def _cuts(values: Floats, low: float, high: float) -> Floats:
    """Round numbers from `low` to `high` that part the values into slices of about equal counts."""
    values = values[~np.isnan(values)]
    each = np.unique(values)
    if len(each) == 1 or (len(each) <= SLICES and (each == _tidy(each, 6)).all()):
        return each
    each = np.unique(np.quantile(values, np.linspace(0, 1, SLICES + 1), method="nearest"))
    steps = _round_steps(np.gradient(each))
    return np.unique(np.r_[low, _tidy(np.round(each / steps) * steps), high].clip(low, high))


def _rounded_outwards(low: float, high: float) -> Floats:
    if low == high:
        return np.array([low, high])
    step = _round_steps(np.array((high - low) / SLICES))
    return _tidy(np.array([np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9)]) * step)


def _round_steps(gaps: Floats) -> Floats:
    """1, 2 or 5 times a power of ten, near each gap."""
    power = 10 ** np.floor(np.log10(gaps))
    return power * np.array([1, 2, 5, 10])[np.searchsorted([1.4, 3.2, 7], gaps / power)]


def _tidy(numbers: Floats, digits: int = 12) -> Floats:
    return np.array([float(f"{number:.{digits}g}") for number in numbers])
