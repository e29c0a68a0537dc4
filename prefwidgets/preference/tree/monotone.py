"""Leaves that keep to assumed directions, which splits alone cannot ensure."""

from collections.abc import Sequence

import numpy as np
import scipy

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.tree.nodes import Path, reaching


def monotone_means(
    mean: Floats,
    covariance: Floats,
    paths: Sequence[Path],
    codes: Floats,
    directions: Sequence[int],
) -> Floats:
    """The likeliest means at which no step in an assumed direction leads to a worse leaf."""
    worse, better = _steps(paths, codes, directions)
    if (mean[better] >= mean[worse]).all():
        return mean
    gains = np.eye(len(mean))[better] - np.eye(len(mean))[worse]
    root = np.linalg.cholesky(covariance + 1 / len(mean))  # it has no variance in their level
    # The nearest point of a cone, by its dual: least squares with no negative coefficient.
    pushes, _ = scipy.optimize.nnls((gains @ root).T, -np.linalg.solve(root, mean))
    return (mean + root @ (pushes @ gains @ root)).round(10)


def _steps(paths: Sequence[Path], codes: Floats, directions: Sequence[int]) -> tuple[Ints, Ints]:
    """Pairs of leaves such that changing one assumed feature for the better leads from the first to
    the second: those whose conditions conflict on that feature alone."""
    conflicts, rising = np.zeros((2, len(paths), len(paths)), dtype=np.intp)
    for column in {split.column for path in paths for split, _ in path}:
        rows = codes[np.unique(codes[:, column], return_index=True)[1]]
        meets = np.zeros((len(paths), len(rows)), dtype=bool)
        for row, path in zip(meets, paths, strict=True):
            row[reaching(tuple(step for step in path if step[0].column == column), rows)] = True
        apart = ~(meets @ meets.T)
        value = directions[column] * np.fmax.reduce(np.where(meets, rows[:, column], np.nan), 1)
        conflicts += apart
        rising += apart & (value[:, None] < value)
    worse, better = np.nonzero((conflicts == 1) & (rising == 1))
    return worse, better
