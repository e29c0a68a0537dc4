"""Each result as it is predicted by a model that has seen neither it nor its like."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements

BAR, QUANTILES = 0.9, (0.05, 0.5, 0.95)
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
            quantiles[:, fold == k] = [*map(forecast.quantile, QUANTILES)]
        _KEPT[surrogate] = family, quantiles
    return _KEPT[surrogate]


def families(codes: Floats, values: Floats) -> Ints:
    """A number for each result, which it shares with the results that would give it away.

    These are its replicates; the rest of a series, such as one mix at several ages; and results
    with mostly the same inputs and the very same value, which was measured once and written twice.
    """
    if not len(kept := _same(codes)):
        return kept
    copies = (_copies(codes, column) for column in values.T[:MOST_OUTPUTS])
    for links in (_series(codes), *_named(codes), *copies):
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


def _named(codes: Floats) -> Iterator[Ints]:
    """Results that share an input which settles most of the others, as a mix's name does."""
    varying = pd.DataFrame(codes[:, (codes != codes[0]).any(axis=0)])
    for _, column in varying.items():
        if column.nunique() <= len(column) / 2:
            settled = varying.groupby(column, dropna=False).nunique().max() <= 1
            if settled.mean() > 0.5:
                yield pd.factorize(column, use_na_sentinel=False)[0]


def _copies(codes: Floats, values: Floats) -> Ints:
    """Each result with those of the same value that are most like it, if in most inputs."""
    copies = np.arange(len(codes))
    for rows in pd.Series(values).groupby(values).indices.values():
        if 1 < len(rows) <= MOST_ALIKE:
            itself = np.eye(len(rows), dtype=bool)
            alike = (codes[rows, None] == codes[rows]).mean(axis=2) * ~itself
            twins = (alike > 0.5) & (alike >= 0.9 * alike.max(axis=1, keepdims=True))
            copies[rows] = rows[(twins | itself).argmax(axis=1)]
    return copies


def _joined(first: Ints, second: Ints) -> Ints:
    """The groups that arise when results together in either grouping stay together."""
    size = len(first)
    links = coo_array((np.ones(size), (first, size + second)), shape=(2 * size, 2 * size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]
