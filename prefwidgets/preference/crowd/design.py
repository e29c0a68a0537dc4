"""The design matrix of a survey: a line for each number or level, then curves, then products."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats, Ints

LINE, CURVE, PRODUCT, SIDE, OWN = range(5)
"""The kinds of weight. Those of one kind share a prior variance."""
# These bound the work, whatever the table.
MOST_LEVELS, WAVES, MOST_COLUMNS, MOST_CELLS, SAMPLE = 60, 5, 250, 3_000_000, 5000


class Term:
    """One feature's columns, each centred over the options. A number's curves are what its line
    leaves of some waves over its ranks, the weightiest first."""

    def __init__(self, feature: Feature, codes: Floats, *, curved: bool) -> None:
        self.feature, self.sample = feature, codes[~np.isnan(codes)]
        self.values, counts = np.unique(self.sample, return_counts=True)
        self._ranks = (counts.cumsum() - counts / 2) / counts.sum()
        self.levels = np.sort(self.values[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])
        self._blanks, self._mixing = np.isnan(codes).mean(), np.zeros((WAVES + 1, 0))
        self._centre = self._raw(self.sample).sum(0) / max(len(self.sample), 1)
        self.lines = len(self.levels) if feature.kind == "category" else 1
        if curved and feature.kind != "category" and len(self.values) > 2:
            raw = self._raw(self.sample) - self._centre
            slopes = raw[:, 0] @ raw[:, 1:] / (raw[:, 0] @ raw[:, 0])
            residual = np.vstack([-slopes, np.eye(WAVES)])
            _, sizes, axes = np.linalg.svd(raw @ residual, full_matrices=False)
            self._mixing = residual @ axes[sizes > 1e-6 * sizes[0]].T
        self.kinds = [LINE] * self.lines + [CURVE] * (self._mixing.shape[1] + feature.has_blanks)

    def __call__(self, codes: Floats) -> Floats:
        blank = np.isnan(codes)[:, None]
        raw = np.where(blank, 0, self._raw(codes) - self._centre)
        curves = [raw @ self._mixing] if self._mixing.size else []
        blanks = [blank - self._blanks] if self.feature.has_blanks else []
        return np.hstack([raw[:, : self.lines], *curves, *blanks])

    def _raw(self, codes: Floats) -> Floats:
        if self.feature.kind == "category":
            return (codes[:, None] == self.levels).astype(float)
        ranks = np.interp(codes, self.values, self._ranks) if len(self.values) else 0 * codes
        waves = np.arange(1, WAVES + 1)
        return np.column_stack([codes, np.cos(np.pi * ranks[:, None] * waves) / waves**2])


class Design:
    """A feature with a known direction is a line alone, and takes part in no product."""

    def __init__(
        self, features: Sequence[Feature], codes: Floats, directions: Sequence[int]
    ) -> None:
        spread = np.linspace(0, len(codes) - 1, min(len(codes), SAMPLE)).astype(int)
        sample = np.sort(codes, 0)[spread]
        self.terms = [
            Term(feature, column, curved=not direction)
            for feature, column, direction in zip(features, sample.T, directions, strict=True)
        ]
        feature = np.repeat(np.arange(len(features)), [len(term.kinds) for term in self.terms])
        kind = np.array([each for term in self.terms for each in term.kinds], np.intp)
        free = [k for k in np.flatnonzero(kind == LINE) if not directions[feature[k]]]
        pairs = combinations(free[:MOST_COLUMNS], 2)
        products = [(a, b) for a, b in pairs if feature[a] != feature[b]]
        room = min(MOST_COLUMNS, MOST_CELLS // max(len(codes), 1)) - len(kind)
        self._factors = np.array(products if len(products) <= room else [], int).reshape(-1, 2).T
        self.first = np.searchsorted(feature, np.arange(len(features))).tolist()
        """For each feature, its first column."""
        self.kind = np.append(kind, np.full(self._factors.shape[1], PRODUCT))
        self.features = np.hstack([[feature, feature], feature[self._factors]])
        """For each column, its two features. They are the same, except in a product."""

    def __call__(self, codes: Floats) -> Floats:
        columns = (term(column) for term, column in zip(self.terms, codes.T, strict=True))
        main = np.hstack([np.zeros((len(codes), 0)), *columns])
        return np.hstack([main, main[:, self._factors[0]] * main[:, self._factors[1]]])

    def columns_of(self, feature: int) -> Ints:
        return np.flatnonzero((self.features == feature).all(0))
