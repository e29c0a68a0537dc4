"""How different a set of designs is: the paper's measures, and distances.

Points are rows in the unit cube.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from prefwidgets.numerics import Floats


def delta_uniqueness(points: ArrayLike, delta: float) -> int:
    """Count N(δ): the points that are kept, in order, when each must be over δ from those kept.

    Args:
        points: A row for each design, as `study.to_unit` gives them.
        delta: The distance δ.

    Returns:
        How many are kept.

    Raises:
        ValueError: If `delta` is below 0, or a point is not finite.
    """
    if not delta >= 0:
        raise ValueError(f"delta is a distance, so it must be 0 or more, not {delta!r}.")
    left, kept = _as_points(points), 0
    while len(left):
        left, kept = left[cdist(left[:1], left)[0] > delta], kept + 1
    return kept


def diversity_score(points: ArrayLike, budget: int, *, reach: float | None = None) -> float:
    """Give the area under N(δ) for δ = 0, 0.1, ... below `reach`, over `budget` · `reach`.

    Args:
        points: One target's hits, as `study.to_unit` gives them.
        budget: The number of designs that were proposed for it.
        reach: By default 0.1·√d. In one dimension that leaves no step, so δ is 0 and 0.1.

    Returns:
        The paper's score, from 0 to 1.

    Raises:
        ValueError: If `budget` or `reach` is not above 0, or a point is not finite.
    """
    hits = _as_points(points)
    if budget <= 0 or (reach is not None and reach <= 0):
        raise ValueError(f"budget and reach must be above 0, not {budget!r} and {reach!r}.")
    reach = reach or 0.1 * np.sqrt(max(hits.shape[1], 1))
    deltas = np.arange(0, reach, 0.1) if reach > 0.1 else np.array([0, reach])
    area = np.trapezoid([delta_uniqueness(hits, delta) for delta in deltas], deltas)
    return float(area / (budget * reach))


def target_fidelity(proposed_for: Sequence[Any], target: Any) -> float:
    """Give the share of a target's hits that were proposed for it: 1 − the off-target rate.

    Args:
        proposed_for: For each of the target's hits, the target that proposed it.
        target: Its name.

    Returns:
        That share, or NaN with no hits.
    """
    own = [each == target for each in proposed_for]
    return sum(own) / len(own) if own else np.nan


def nearest(points: Floats, others: Floats) -> Floats:
    """Each point's distance to the nearest of the others; infinite if there are none.

    It goes by a matrix product, which in many dimensions is far the quickest.
    """
    squares, lengths = np.einsum("ij,ij->i", points, points), (others**2).sum(1, keepdims=True)
    for rows in chunks(len(points), len(others)):
        squares[rows] += (others @ (-2 * points[rows].T) + lengths).min(0, initial=np.inf)
    return np.sqrt(squares.clip(0))


def chunks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of a rows × columns computation that are small enough to stay in the CPU's cache."""
    size = max(64, 2**14 // max(columns, 1))
    return (slice(start, start + size) for start in range(0, rows, size))


def _as_points(points: ArrayLike) -> Floats:
    array = np.asarray(points, dtype=float)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not np.isfinite(array).all():
        raise ValueError("points must be a table of finite numbers, with a row for each design.")
    return array
