"""The design that best survives its inputs straying."""

from collections.abc import Mapping
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from prefwidgets.domain.features import Feature, decode, encode
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.chances import lattice
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search.candidates import candidates_for
from prefwidgets.ranges.targets import Target
from prefwidgets.tables import require_columns

SHORTLIST, FINALISTS = 400, 16
FEW_STRAYS, STRAYS = 16, 256
"""The draws by which the shortlist is ranked, and the finalists."""


def find_set_point(
    data: Measurements, surrogate: Surrogate, target: Target, stray: Mapping[Any, float]
) -> pd.Series:
    """Each input strays evenly within its ±, and by itself."""
    features, widths = data.domain.features, _widths(data.domain.features, stray)
    data.domain.check_can_ask()
    if not data.informs(target):
        raise ValueError("A set point takes two results or more. Run a first batch with ask().")
    for name in (name for name in data.never_varied if stray.get(name)):
        raise ValueError(
            f"No result shows what {name!r} does, since it has never been varied. Run some designs "
            "at other values of it, or leave it out."
        )
    candidates = candidates_for(data.offer, [], 1, np.random.default_rng(0))
    # An amount cannot stray below nothing.
    least = [f.low / 1e3 if f.log else 0 if f.low >= 0 else -np.inf for f in features]

    def around(points: Floats, count: int) -> Forecast:
        offsets = np.zeros((count, len(widths)))
        offsets[:, widths > 0] = 2 * lattice(count, len(widths)).T[:, : np.sum(widths > 0)] - 1
        offsets *= widths
        centres = decode(features, points)[:, None]
        strayed = np.where(widths, (centres + offsets).clip(least), centres)
        moved = encode(features, strayed.reshape(-1, len(features)))
        shifts = moved - encode(features, centres[:, 0]).repeat(count, 0)
        return surrogate.forecast(points.repeat(count, 0) + shifts)

    scores = np.empty(0)

    def leaders() -> list[int]:
        nonlocal scores
        points = candidates.points[len(scores) :]
        new = np.full(len(points), -np.inf)
        if len(points):
            rows = np.argsort(-target.log_probability(surrogate.forecast(points)))[:SHORTLIST]
            logs = target.log_probability(around(points[rows], FEW_STRAYS))
            new[rows] = logsumexp(logs.reshape(len(rows), -1), axis=1)
        scores = np.r_[scores, new]
        return np.argsort(-scores)[:FINALISTS].tolist()

    candidates.explore(leaders, data.points[data.meeting(target)])
    finalists = leaders()
    points = candidates.points[finalists]
    chances = target.probability(around(points, STRAYS)).reshape(len(points), -1).mean(1)
    best = int(chances.round(3).argmax())  # of equals, the one that was ranked first
    design = data.domain.series(data.domain.option(candidates.design(finalists[best])))
    return pd.concat([design, pd.Series({"chance": chances[best]})]).rename(design.name)


def _widths(features: list[Feature], stray: Mapping[Any, float]) -> Floats:
    if not isinstance(stray, Mapping | pd.Series):
        raise ValueError(f'Say how far each input may stray, as in {{"temp": 2}}, not {stray!r}.')
    kinds = {feature.name: feature.kind for feature in features}
    require_columns(stray.keys(), kinds)
    for name, width in stray.items():
        if kinds[name] != "number":
            raise ValueError(f"{name!r} is not a number, so it cannot stray. Leave it out.")
        if not isinstance(width, Real) or not isfinite(width) or width < 0:
            raise ValueError(f"{name!r} strays by a number of 0 or more, not {width!r}.")
    return np.array([stray.get(name, 0.0) for name in kinds], dtype=float)
