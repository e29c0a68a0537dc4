"""Regions as a map draws them: a numbered box around each one's limits on the two axes."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.ranges.explanation.regions import Region
from prefwidgets.ranges.figures import plotting as plot

BADGE = {"bgcolor": plot.RUST, "font": {"color": "#ffffff"}}


def draw_regions(spec: plot.Spec, regions: Mapping[int, Region], features: list[Feature]) -> None:
    """Add them to a map of these two features, the first in bold."""
    numbers = spec["layout"].setdefault("annotations", [])
    for number, region in regions.items():
        boxes = [*product(*(_spans(each, region.limits.get(each.name)) for each in features))]
        x = [[left, right, right, left, left] for (left, right), _ in boxes]
        y = [[low, low, high, high, low] for _, (low, high) in boxes]
        style: Any = {"dash": "dash", "showlegend": False} if numbers else {"width": 2.5}
        spec["data"].append(plot.lines("region", x, y, plot.ORANGE, **style))
        across, up = (np.log10(s) if f.log else s for f, s in zip(features, boxes[0], strict=True))
        along = across[0] + (across[1] - across[0]) * number / (max(regions) + 1)
        numbers.append(plot.note(str(number), along, up[1], **BADGE))


def _spans(feature: Feature, limit: Any) -> list[tuple[float, float]]:
    """The stretches of an axis that a pair of ends, a list of values or no limit takes in."""
    margin = 0.0 if feature.kind in ("number", "date") else 0.45
    codes = [feature.low, feature.high] if limit is None else feature.codes(pd.Series([*limit]))
    runs = [np.sort(codes)]
    if not (margin or np.ptp(codes)):  # one value of a stepped input must still have a width
        return [tuple(feature.from_unit(feature.to_unit(runs[0][0]) + np.array([-0.02, 0.02])))]
    if margin and isinstance(limit, list):
        runs = np.split(runs[0], np.flatnonzero(np.diff(runs[0]) > 1) + 1)
    return [(run[0] - margin, run[-1] + margin) for run in runs]
