"""Finding the rows of a table again in a copy that shows fewer digits, or more."""

from decimal import Decimal

import numpy as np
import pandas as pd
import scipy


def rounded_alike(new: pd.DataFrame, old: pd.DataFrame) -> dict[int, int]:
    """By position, the old row that each new one equals to the digits that both tables show.

    A few may be so by chance, so there are none unless half of the shorter table is.
    """
    axes, rounded = [], False
    for _, column in pd.concat([new, old]).items():
        numeric = column.dtype.kind in "iuf"
        steps = {_step(part) for part in np.split(column.to_numpy(), [len(new)]) if numeric}
        rounded |= len(steps) > 1
        axes.append(column / max(steps) if len(steps) > 1 else pd.factorize(column)[0])
    if not rounded:
        return {}
    ours, theirs = np.split(np.nan_to_num(np.column_stack(axes), nan=-1e30), [len(new)])
    gaps, nearest = scipy.spatial.KDTree(theirs).query(ours, p=np.inf, distance_upper_bound=0.501)
    pairs = {i: int(nearest[i]) for i in np.flatnonzero(np.isfinite(gaps)).tolist()}
    many = len({*pairs.values()}) >= max(min(len(new), len(old)) / 2, 2)
    return pairs if many and gaps.min() < 0.499 else {}  # exact halves are a finer grid


def _step(values: np.ndarray) -> float:
    """The last digit's worth, whether they were rounded to decimals or to significant digits."""
    values = values[np.isfinite(values)]
    written = [Decimal(f"{value:.12g}").normalize().as_tuple() for value in values[:200]]
    finest = min((int(each.exponent) for each in written), default=0)
    digits = max((len(each.digits) for each in written), default=0)
    largest = Decimal(float(abs(values).max(initial=0))).adjusted()
    return 10.0 ** min(max(finest, largest - digits + 1), 0)
