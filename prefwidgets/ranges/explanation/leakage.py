"""Inputs of a pool that are really measurements of an output, and unknown before a run."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincc

from prefwidgets.domain.features import encode
from prefwidgets.numerics import Floats
from prefwidgets.ranges.results.measurements import Measurements

SAME_NUMBERS, SAME_ORDER = 0.9, 0.98
"""The share of an output's variation that one input explains: as it stands, or by its ranks."""
FEWEST_VALUES, AS_VARIED = 8, 0.8
"""A setting repeats, where a measurement has nearly as many different values as the output."""
CHANCE_ALONE = 0.01


def leaking_inputs(data: Measurements, column: int) -> tuple[list[Any], list[Any]]:
    """The inputs that give an output away, and those that may as well be its one true cause.

    An input in step with the output is a measurement if it has the same numbers, or if it depends
    on the other inputs, as a free setting does not. A space's inputs are all set by hand.
    """
    features, output = data.domain.features, data.values[:, column]
    copies, in_step = [], []
    for j, feature in enumerate(features if data.domain.finite else []):
        pair = pd.DataFrame({"input": data.codes[:, j], "output": output}).dropna()
        settings, readings = pair.nunique()
        varied = readings >= FEWEST_VALUES and settings >= AS_VARIED * readings
        if varied and feature.kind == "number":
            gap = ((pair["input"] - pair["output"]) ** 2).mean() / pair["output"].var()
            copies += [j] * bool(gap <= 1 - SAME_NUMBERS)
            in_step += [j] * bool(np.corrcoef(pair.rank().T)[0, 1] ** 2 >= SAME_ORDER)
    others, known = [j for j in range(len(features)) if j not in in_step], ~np.isnan(output)
    if in_step and _depends(
        pd.Series(output[known]).rank().to_numpy(),
        encode([features[j] for j in others], data.codes[known][:, others]),
    ):
        copies = sorted({*copies, *in_step})
    return [features[j].name for j in copies], [features[j].name for j in in_step]


def _depends(y: Floats, x: Floats) -> bool:
    """The F test of a linear fit: by chance alone, R² has a beta distribution."""
    y, x = y - y.mean(), x - x.mean(axis=0)
    slopes, _, rank, _ = np.linalg.lstsq(x, y)
    explained = np.clip((x @ slopes) @ y / (y @ y), 0, 1)
    spare = len(y) - 1 - rank
    return bool(rank and spare > 0 and betaincc(rank / 2, spare / 2, explained) < CHANCE_ALONE)
