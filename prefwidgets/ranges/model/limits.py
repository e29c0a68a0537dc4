"""Readings that are not what they seem: at a floor, past a limit, rounded, or placeholders."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from prefwidgets.numerics import Bools, Floats, Ints

_COINCIDENCE = 1e-3
MOST_STEPS = 10
"""An output with more steps than this between its ends is taken to be continuous."""


class Placeholder(NamedTuple):
    """An output reads `value` whenever another, its `owner`, is at its floor.

    The position of an absorption band whose height is 0 is one.
    """

    owner: int
    value: float


@dataclass(frozen=True, eq=False)
class Limits:
    """Results × outputs, as they are learned from."""

    y: Floats
    """Blank where a reading is a placeholder."""
    side: Ints
    """−1 or 1 where the latent value lies below or above `y`, and 0 where it is exact."""
    floors: Floats
    ceilings: Floats
    steps: Floats
    """Between the values of a score, or of pass and fail. 0 for a continuous output."""
    placeholders: dict[int, Placeholder]

    @classmethod
    def find(cls, x: Floats, y: Floats, censored: Ints, columns: Ints) -> Self:
        """In these `columns`."""
        y, side = y.copy(), np.zeros_like(censored)
        floors, ceilings, steps = np.full((3, y.shape[1]), [[-np.inf], [np.inf], [0]])
        for j in columns:
            exact = ~np.isnan(y[:, j]) & (censored[:, j] == 0)
            if (own := exact & (x[:, -1] < 2)).sum() > 1:  # a warm start's limits may be its own
                exact = own
            values = y[exact, j][first_copies(x[exact], y[exact, j])]
            (floors[j], ceilings[j]), steps[j] = _piles(values), _step(values)
            side[:, j] = (y[:, j] >= ceilings[j]).astype(int) - (y[:, j] <= floors[j])
            side[:, j] = np.where(censored[:, j], censored[:, j], side[:, j])
            if (censored[:, j] < 0).any() and np.nanmin(y[:, j]) >= 0:
                floors[j] = max(floors[j], 0)  # what has a detection limit is an amount
        at_floor = y == floors
        placeholders = _placeholders(y, at_floor, columns)
        for j, (owner, _) in placeholders.items():
            y[at_floor[:, owner], j] = np.nan
        return cls(y, side, floors, ceilings, steps, placeholders)


def with_detection_limits(y: Floats, censored: Ints) -> Floats:
    """A blank that is censored was not detected, so it lies below the least that was, or at 0."""
    least = np.fmin.reduce(y, axis=0, initial=np.inf)
    return np.where(np.isnan(y) & (censored < 0), np.where(np.isinf(least), 0, least), y)


def originals(*columns: Floats | Ints) -> Ints:
    """For each row of these columns, side by side, the first row that is exactly the same."""
    first: dict[bytes, int] = {}
    rows = enumerate(np.column_stack(columns) + 0.0)
    return np.array([first.setdefault(cells.tobytes(), row) for row, cells in rows], dtype=np.intp)


def first_copies(*columns: Floats | Ints) -> Ints:
    return np.unique(originals(*columns))


def _piles(values: Floats) -> tuple[float, float]:
    """The floor and the ceiling on which these readings pile up; infinite where they do not.

    A pile is three readings or more, and twice as many as rounding gives any value between the
    ends. Among a few values the highest is no ceiling: a search has hardly begun.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return -np.inf, np.inf
    piled = counts >= max(3, 2 * counts[1:-1].max(initial=0))
    ceiling = distinct[-1] if piled[-1] and len(distinct) > 3 else np.inf
    return distinct[0] if piled[0] else -np.inf, ceiling


def _step(values: Floats) -> float:
    """The spacing of a few evenly spaced values, if several recur and most readings are ties."""
    distinct, counts = np.unique(values, return_counts=True)
    if (counts > 1).sum() < 2 or len(values) < max(2 * len(distinct), 8):
        return 0.0
    places = (distinct - distinct[0]) / (step := np.diff(distinct).min())
    return (
        float(step)
        if np.allclose(places, places.round()) and places[-1] < MOST_STEPS + 0.5
        else 0.0
    )


def _placeholders(y: Floats, at_floor: Bools, columns: Ints) -> dict[int, Placeholder]:
    """Each output's likeliest owner. An owner comes earlier in one order, so there is no circle."""
    counts = at_floor.sum(0)
    order = sorted(columns.tolist(), key=lambda j: counts[j] or np.inf)
    found = {}
    for place, j in enumerate(order):
        measured = ~np.isnan(y[:, j])
        for owner in order[:place]:
            there = y[at_floor[:, owner] & measured, j]
            if len(there) and not np.ptp(there):
                share = np.mean(y[measured, j] == there[0])
                if share ** len(there) < _COINCIDENCE:
                    found[j] = Placeholder(owner, float(there[0]))
    return found
