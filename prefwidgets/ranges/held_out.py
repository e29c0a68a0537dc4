"""Each result as it is predicted by a model that has seen neither it nor its like."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements

BAR = 0.9
FOLDS, FOLDS_OF_FEW, FEW = 5, 10, 60
"""With few results, a fold is small, so that the model is nearly the one that the study uses."""
FEWEST_FAMILIES, LARGEST_SHARE = 5, 0.25
"""Families that are fewer or larger than this leave too little to learn from."""
MOST_OUTPUTS, MOST_ALIKE = 12, 50
"""A value that more results share is a floor or a rating, and no sign of one sample."""

_KEPT: WeakKeyDictionary[Surrogate, tuple[Ints, Floats]] = WeakKeyDictionary()


def held_out(data: Measurements, surrogate: Surrogate) -> tuple[Ints, Floats]:
    """Each result's family; and the low end of its bar, its median and the high end, stacked.

    The model is fitted afresh for each fold, so its scales and kernels have not seen it either.
    """
    if surrogate not in _KEPT:
        family = families(data.codes, data.values)
        fold = _folds(family, FOLDS if len(family) > FEW else FOLDS_OF_FEW)
        quantiles = np.full((3, *data.values.shape), np.nan)
        for k in np.unique(fold) if len(set(family)) >= FEWEST_FAMILIES else ():
            forecast = surrogate.without((fold == k)[data.order]).forecast(data.points[fold == k])
            quantiles[:, fold == k] = [
                forecast.quantile(0.5 + side * BAR / 2) for side in (-1, 0, 1)
            ]
        _KEPT[surrogate] = family, quantiles
    return _KEPT[surrogate]


def families(codes: Floats, values: Floats) -> Ints:
    """A number for each result, which it shares with the results that would give it away.

    These are its replicates; the rest of a series, such as one mix at several ages; and results
    with mostly the same inputs and the very same value, which was measured once and written twice.
    """
    if not len(kept := _same(codes)):
        return kept
    for links in (_series(codes), *(_copies(codes, v) for v in values.T[:MOST_OUTPUTS])):
        joined = _joined(kept, links)
        sizes = np.bincount(joined)
        if len(sizes) >= FEWEST_FAMILIES and sizes.max() <= LARGEST_SHARE * len(codes):
            kept = joined
    return kept


def _folds(family: Ints, count: int) -> Ints:
    """A fold for each result. Families are dealt out whole, the largest first."""
    sizes = np.bincount(family)
    order = np.lexsort([np.random.default_rng(0).random(len(sizes)), -sizes])
    return (np.argsort(order) % count)[family]


def _same(codes: Floats) -> Ints:
    return pd.factorize(np.array([row.tobytes() for row in codes + 0.0], dtype=object))[0]


def _series(codes: Floats) -> Ints:
    """Results that differ in one input alone: the one along which there are fewest series."""
    best = np.arange(len(codes))
    for j, column in enumerate(codes.T):
        series = _same(np.delete(codes, j, axis=1))
        if len(np.unique(column)) <= series.max() < best.max():
            best = series
    return best


def _copies(codes: Floats, values: Floats) -> Ints:
    copies = np.arange(len(codes))
    for rows in pd.Series(values).groupby(values).indices.values():
        if 1 < len(rows) <= MOST_ALIKE:
            alike = (codes[rows, None] == codes[rows]).mean(axis=2) > 0.5
            copies[rows] = rows[(alike | np.eye(len(rows), dtype=bool)).argmax(axis=1)]
    return copies


def _joined(first: Ints, second: Ints) -> Ints:
    """The groups that arise when results together in either grouping stay together."""
    size = len(first)
    links = coo_array((np.ones(size), (first, size + second)), shape=(2 * size, 2 * size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]
