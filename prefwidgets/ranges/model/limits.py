"""Readings that are not what they seem: at a floor, past a limit, rounded, or placeholders."""

from typing import NamedTuple

import numpy as np

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model.scales import Scale

_COINCIDENCE = 1e-3
MOST_STEPS = 10
"""An output with more steps than this between its ends is taken to be continuous."""


class Placeholder(NamedTuple):
    """An output reads `value` whenever another, its `owner`, is at its floor.

    The position of an absorption band whose height is 0 is one.
    """

    owner: int
    value: float


def find_limits(x: Floats, y: Floats, censored: Ints) -> Scale:
    """A linear scale for one output, with any floor, ceiling and steps that its readings show."""
    exact = ~np.isnan(y) & (censored == 0)
    if (own := exact & (x[:, -1] < 2)).sum() > 1:  # a warm start's limits may be its own
        exact = own
    values = y[exact][first_copies(x[exact], y[exact])]
    (floor, ceiling), step = _piles(values), _step(values)
    if (censored < 0).any() and np.nanmin(y) >= 0:
        floor = max(floor, 0)  # what has a detection limit is an amount
    return Scale(floor=floor, ceiling=ceiling, step=step, origin=values[0] if step else 0)


def find_placeholders(y: Floats, at_floor: Bools, columns: Ints) -> dict[int, Placeholder]:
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


def originals(*columns: Floats | Ints) -> Ints:
    """For each row of these columns, side by side, the first row that is exactly the same."""
    first: dict[bytes, int] = {}
    rows = enumerate(np.column_stack(columns) + 0.0)
    return np.array([first.setdefault(cells.tobytes(), row) for row, cells in rows], dtype=np.intp)


def first_copies(*columns: Floats | Ints) -> Ints:
    return np.unique(originals(*columns))


def repeated(*columns: Floats | Ints) -> Bools:
    """Which rows have a copy."""
    original = originals(*columns)
    return np.bincount(original)[original] > 1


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
    step = np.diff(distinct).min()
    places = (distinct - distinct[0]) / step
    even = np.allclose(places, places.round()) and places[-1] < MOST_STEPS + 0.5
    return float(step) if even else 0.0
