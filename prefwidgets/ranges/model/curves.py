"""Which outputs form a curve, and the few components that stand for a group of outputs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from prefwidgets.numerics import Floats, Ints

CURVE_FROM = 12
MOST_COMPONENTS = 10
"""Of a curve."""
MOST_ALONE = 24
"""More outputs than this are reduced to this many components, even if they form no curve."""
_NUMBERED = re.compile(r"(.*?)((?:(?<![\w.])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(\D*)", re.DOTALL)


def find_curves(outputs: Sequence[str]) -> dict[str, pd.Series]:
    """Twelve or more outputs that differ only by a number: "bin 1", "bin 2", or "240 nm", ...

    Each curve is named by what they share, and maps its outputs to their numbers.
    """
    families: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for output in outputs:
        if match := _NUMBERED.fullmatch(output):
            families[match[1], match[3]][output] = float(match[2])
    curves = {}
    for (before, after), positions in families.items():
        if len(positions) >= CURVE_FROM:
            name = f"{before.strip(' _-')} {after.strip()}".strip() or "curve"
            while name in curves or name in outputs:
                name += " curve"
            curves[name] = pd.Series(positions, name=name)
    return curves


def runs_smoothly(values: Floats) -> bool:
    """Whether neighbouring columns are alike in size and move together, as a curve's points do."""
    centred = np.nan_to_num(values - np.nanmean(values, 0))
    size = np.linalg.norm(centred, axis=0)
    if len(values) < 3:  # too few to show how they move
        size = np.abs(np.nanmean(values, 0))
        return bool(np.abs(np.diff(size)).max() <= size.max() / 2)
    together = (centred[:, 1:] * centred[:, :-1]).sum(0) >= size[1:] * size[:-1] / 2
    return bool(together.mean() > 0.6 and np.abs(np.diff(size)).max() <= size.max() / 2)


def spread(values: Floats, flat: float | None = None) -> Floats:
    """Each column's sd. Where all values are equal: `flat`, or a quarter of that value, or 1."""
    count = np.maximum((~np.isnan(values)).sum(0), 1)
    mean = np.nansum(values, 0) / count
    sd, size = np.sqrt(np.nansum((values - mean) ** 2, 0) / count), np.abs(mean)
    otherwise = np.where(size > 0, size / 4, 1) if flat is None else flat
    return np.where(sd > 1e-12 * size, sd, otherwise)


@dataclass(frozen=True, eq=False)
class Components:
    """Outputs ≈ centre + scores · loadingsᵀ, where each score has variance 1."""

    curve: bool
    centre: Floats
    loadings: Floats
    residual: Floats
    """The variance of each output that the components leave."""
    scores: Floats
    score_noise: Floats
    """The variance that a row's blanks leave in each of its scores."""

    @classmethod
    def of(cls, values: Floats, curve: bool, count: int | None = None) -> Self:
        """Principal components. A curve keeps its one unit; other outputs are standardised."""
        rows, columns = values.shape
        centre, unit = np.nanmean(values, 0), spread(values)
        if curve:
            ranges = np.nanmax(values, 0) - np.nanmin(values, 0)
            unit[:] = unit[(ranges if ranges.any() else np.abs(centre)).argmax()]
        filled, doubt = _fill_blanks((values - centre) / unit)
        variances, axes = np.linalg.eigh(filled.T @ filled / rows)
        variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1]
        if count is None:
            needed = np.searchsorted(variances.cumsum(), 0.999 * variances.sum()) + 1
            count = min(int(needed), MOST_COMPONENTS) if curve else min(columns, MOST_ALONE)
        varies, kept = variances[:count] > 1e-12, axes[:, :count]
        sd = np.sqrt(np.where(varies, variances[:count], 1 / rows**2 if varies[0] else 1))
        residual = axes[:, count:] ** 2 @ variances[count:]
        if count < columns:  # a few results span few directions, which says little of the others
            residual += (np.mean(filled**2, 0) + 1 / rows) / rows**2 if varies[0] else 1
        return cls(
            curve,
            centre,
            loadings=unit[:, None] * kept * sd,
            residual=residual * unit**2,
            scores=np.where(varies, filled @ kept / sd, 0),
            score_noise=doubt @ (kept / sd) ** 2,
        )


Group = tuple[Ints, Ints, Components]
"""The rows and the columns that some components stand for."""


def group_outputs(y: Floats, outputs: list[str]) -> tuple[Ints, list[Group]]:
    """The outputs that are modelled alone, and those that are modelled together.

    A group is a long curve, or all the other outputs if they are too many. Names only suggest a
    curve, since "y1" to "y30" may well differ in their units: the readings decide.
    """
    measured, groups = ~np.isnan(y), []
    free, position = measured.sum(0) > 0, {name: j for j, name in enumerate(outputs)}

    def reduce(columns: Ints, curve: bool) -> None:
        rows = np.flatnonzero(measured[:, columns].any(1))
        groups.append((rows, columns, Components.of(y[np.ix_(rows, columns)], curve)))
        free[columns] = False

    for curve in find_curves(outputs).values():
        columns = np.array([position[name] for name in curve.sort_values().index])
        columns = columns[free[columns]]
        if len(columns) > MOST_ALONE and runs_smoothly(y[:, columns]):
            reduce(columns, curve=True)
    if free.sum() > MOST_ALONE:
        reduce(np.flatnonzero(free), curve=False)
    return np.flatnonzero(free), groups


def _fill_blanks(values: Floats) -> tuple[Floats, Floats]:
    """Each blank's expected value given the rest of its row, and its variance (Gaussian EM)."""
    blank = np.isnan(values)
    filled, doubt = np.where(blank, 0, values), np.zeros_like(values)
    patterns = np.unique(blank[blank.any(1)], axis=0)
    ridge = 0.1 * np.eye(values.shape[1])
    unexplained = np.diag(blank.sum(0) * np.nanvar(values, 0))
    for _ in range(8 if len(patterns) else 0):
        covariance = (filled.T @ filled + unexplained + ridge) / len(values)
        precision, unexplained = np.linalg.inv(covariance), np.zeros_like(ridge)
        for missing in patterns:
            rows = (blank == missing).all(1)
            conditional = np.linalg.inv(precision[np.ix_(missing, missing)])
            pull = filled[np.ix_(rows, ~missing)] @ precision[np.ix_(~missing, missing)]
            filled[np.ix_(rows, missing)] = -pull @ conditional
            doubt[np.ix_(rows, missing)] = conditional.diagonal()
            unexplained[np.ix_(missing, missing)] += rows.sum() * conditional
    return filled, doubt
