"""Finding the rows of a table again in a copy that shows fewer digits, or more."""

from decimal import Decimal

import numpy as np
import pandas as pd
import scipy

REPLICATES = 100
"""This bounds the work."""
FEWEST_DIGITS = 3
"""A price of 200 was chosen, and is no rounding of 204."""


def rounded_alike(
    new: pd.DataFrame, old: pd.DataFrame, *, measured: bool = False
) -> dict[int, int]:
    """By position, the old row that each new one equals to the digits that both tables show.

    A few may be so by chance, so there are none unless half of the shorter table is. Rows that
    were `measured` may round alike, and are paired one to one. Exact halves are a finer grid,
    unless something that was measured is the very same.
    """
    axes, rounded = [], 0
    for _, column in pd.concat([new, old]).items():
        numeric = column.dtype.kind in "iuf"
        shown = {_shown(part) for part in np.split(column.to_numpy(), [len(new)]) if numeric}
        if len(shown) > 1:
            last, digits = zip(*shown, strict=True)
            axes.append(_in_steps(column.to_numpy(float), max(last), min(digits)))
            rounded += 1
        else:
            axes.append(pd.factorize(column)[0])
    if not rounded:
        return {}
    ours, theirs = np.split(np.nan_to_num(np.column_stack(axes), nan=-1e30), [len(new)])
    tree, ranks = (
        scipy.spatial.KDTree(theirs),
        [*range(1, 2 + measured * min(len(old), REPLICATES))],
    )
    gaps, near = tree.query(ours, ranks, p=np.inf, distance_upper_bound=0.501)
    rows, rank = np.nonzero(np.isfinite(gaps))
    if measured:
        graph = scipy.sparse.csr_array((rank + 1, (rows, near[rows, rank])), (len(new), len(old)))
        near = scipy.sparse.csgraph.maximum_bipartite_matching(graph, "column")[:, None]
    pairs = {i: int(near[i, 0]) for i in rows.tolist() if near[i, 0] >= 0}
    many = len({*pairs.values()}) >= max(min(len(new), len(old)) / 2, 2)
    finer_grid = gaps.min() > 0.499 and (rounded == len(axes) or not measured)
    return pairs if many and not finer_grid else {}


def _shown(values: np.ndarray) -> tuple[int, int]:
    """The power of ten of the finest digit, and the most significant digits in any value."""
    values = np.unique(values[np.isfinite(values)])
    sample = values[:: len(values) // 200 + 1]
    written = [Decimal(f"{value:.12g}").normalize().as_tuple() for value in sample]
    last = min([0, *(int(each.exponent) for each in written)])
    return last, max([FEWEST_DIGITS, *(len(each.digits) for each in written)])


def _in_steps(values: np.ndarray, last: int, digits: int) -> np.ndarray:
    """How many numbers with no finer digit, and no more digits, lie between zero and each value."""
    power = np.maximum(np.floor(np.log10(abs(values).clip(1e-300))) - digits + 1, last)
    return np.sign(values) * (abs(values) / 10**power + (power - last) * 9 * 10.0 ** (digits - 1))
