"""The columns in which a taste is linear: each feature's line, parabola and cosines, then products.

A *part* is a group of columns whose weights share a variance. Each is centred over the options,
and scaled so that with weights of variance 1 it varies by 1.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from math import isqrt

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.models import priors
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.models.priors import Priors

LINEAR, QUADRATIC, COSINE, PRODUCT = range(4)
"""The kinds of column. A category's levels count as linear."""

# These bound the work, whatever the table.
MOST_ROWS, MOST_LEVELS, MOST_FEATURES, PRODUCTS = 2000, 40, 45, 250
LEAST_VARIANCE = 0.04
"""A rare trait is scaled as if it varied this much, or it would be expected to matter hugely."""


class Shape:
    """One feature's columns. `direction` is +1 or −1 if more is known to be better or worse."""

    def __init__(
        self, feature: Feature, sample: Floats, prior: Priors, direction: int, *, by_rank: bool
    ) -> None:
        self.feature, self.direction, self._by_rank = feature, direction, by_rank
        self.sample = sample[~np.isnan(sample)]
        """Its codes among the options."""
        self.values, counts = np.unique(self.sample, return_counts=True)
        self._levels = self.values[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
        self._ranks = (counts.cumsum() - counts / 2) / counts.sum()
        self._frequencies = np.arange(2, min(prior.harmonics + 1, len(self.values)))
        parts = self._parts(self.sample) if len(self.values) > 1 else []
        self.kinds = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        self._centre = np.concatenate([[], *(part.mean(0) for part in parts)])
        variances = np.array([part.var(0).sum() for part in parts])
        self._scale = (direction or 1) / np.sqrt(variances.clip(LEAST_VARIANCE))[self.kinds]
        self.prior_z = np.full(len(self.kinds), abs(direction) / np.sqrt(max(len(self.kinds), 1)))
        """Each weight's prior mean over its prior sd. If it is above 0, so is the weight."""
        self.prior_z[self.kinds == QUADRATIC] = -prior.concavity
        self._scale[self.kinds == QUADRATIC] /= np.hypot(1, prior.concavity)
        if feature.has_blanks:  # a blank is average, but for a column of its own
            self.kinds, self.prior_z = np.append(self.kinds, LINEAR), np.append(self.prior_z, 0)
            self._blanks = np.isnan(sample).mean()

    def __call__(self, codes: Floats) -> Floats:
        blank = np.isnan(codes)[:, None]
        columns = np.zeros((len(codes), 0))
        if len(self._centre):
            columns = np.where(blank, 0, np.hstack(self._parts(codes)) - self._centre) * self._scale
        return np.hstack([columns, blank - self._blanks]) if self.feature.has_blanks else columns

    @cached_property
    def at_sample(self) -> Floats:
        return self(self.sample)

    def leading(self, count: int) -> list[tuple[int, float]]:
        """The columns that take part in products, and scales by which together they vary by 1.

        They are the commonest levels, or the first line and the parabola, at half its variance.
        """
        if self.direction or not len(self._centre):  # a product could turn the direction round
            return []
        if self.feature.kind == "category":
            return [(column, 1) for column in range(min(len(self._levels), count + 4))]
        columns = np.append(0, np.flatnonzero(self.kinds == QUADRATIC))[:count]
        shares = np.array([2, 1])[: len(columns)]
        variances = self.at_sample[:, columns].var(0).clip(LEAST_VARIANCE)
        return [*zip(columns, np.sqrt(shares / shares.sum() / variances), strict=True)]

    def _parts(self, codes: Floats) -> list[Floats]:
        if self.feature.kind == "category":
            return [(codes[:, None] == self._levels).astype(float)]
        ends = self.values[[0, -1]]
        low, high = np.log(ends) if self.feature.log else ends
        size = np.log(np.maximum(codes, ends[0] / 10)) if self.feature.log else codes
        lines = (size[:, None] - low) / (high - low)
        if len(self.values) == 2:
            return [lines]
        place = lines.clip(0, 1)
        if self._by_rank:
            place = np.interp(codes, self.values, self._ranks)[:, None]
            lines = np.hstack([place, lines])
        if self.direction:  # ramps, so that any weights above zero give a rising curve
            return [np.hstack([lines[:, -1:], (3 * place - np.arange(3)).clip(0, 1) / 2])]
        if not len(self._frequencies):
            return [lines]
        cosines = np.cos(np.pi * place * self._frequencies) / self._frequencies**0.5
        parts = lines, 8 * (place - 0.5) ** 2, cosines[:, 1:]  # the parabola stands for the first
        return [part for part in parts if part.shape[1]]


class Basis:
    """For a table, given its codes, or else for a space. Main effects come before products.

    Rows that are versions of one option have the same number in `identities`.
    """

    def __init__(
        self,
        features: Sequence[Feature],
        table: Floats | None,
        directions: Sequence[int] = (),
        identities: Ints | None = None,
    ) -> None:
        self._identities, self.in_space = identities, table is None
        self.priors = priors.SPACE if table is None else priors.TABLE
        if table is not None and len(table) <= priors.SHORT_TABLE:
            self.priors = self.priors._replace(own=priors.SHORT_TABLE_OWN)
        self.numbers = [j for j, feature in enumerate(features) if feature.kind == "number"]
        count = len(features)
        plain = count > MOST_FEATURES
        prior = self.priors._replace(harmonics=0) if plain else self.priors
        self.shapes: list[Shape] = []
        for j, feature in enumerate(features):
            direction = directions[j] if directions else 0
            sample = _evenly(feature) if table is None else _thinned(table[:, j])
            self.shapes.append(Shape(feature, sample, prior, direction, by_rank=table is not None))
        widths = [len(shape.kinds) for shape in self.shapes]
        self.feature = np.repeat(np.arange(count), widths)
        """Of each main column."""
        self.pairs = np.transpose(np.triu_indices(0 if plain else count, 1))
        pair, self._factors, self._product_scale = self._products(np.cumsum([0, *widths]))
        kinds = np.concatenate([np.zeros(0, np.intp), *(shape.kinds for shape in self.shapes)])
        self.kind = np.append(kinds, np.full(len(pair), PRODUCT))
        self.part = np.append(PRODUCT * self.feature + kinds, PRODUCT * count + pair)
        """Of each column: three numbers are set aside for each feature, and then one for a pair."""
        self.parts = PRODUCT * count + len(self.pairs)
        self.prior_z = np.hstack([*(shape.prior_z for shape in self.shapes), np.zeros(len(pair))])
        each_product = priors.INTERACTION_SHARE * self.priors.interacting / max(len(self.pairs), 1)
        shares = np.append(np.divide(priors.CURVE_SHARES, max(count, 1)), each_product)
        self.default_variances = priors.STRENGTHS[1] * shares[self.kind]
        """Each weight's variance in a clear taste where every feature matters."""
        self.default_own = priors.STRENGTHS[1] * float(np.dot(self.priors.own, priors.OWN_SHARES))
        self._table = self(table) if table is not None and len(table) <= MOST_ROWS else None

    def __call__(self, codes: Floats) -> Floats:
        columns = (shape(column) for shape, column in zip(self.shapes, codes.T, strict=True))
        main = np.hstack([np.zeros((len(codes), 0)), *columns])
        first, second = self._factors
        return np.hstack([main, main[:, first] * main[:, second] * self._product_scale])

    def at(self, rows: Rows) -> Floats:
        """The same for options by number, which in a short table are worked out only once."""
        if self._table is not None and rows.ids.min(initial=0) >= 0:
            return self._table[rows.ids]
        return self(rows.codes)

    def identify(self, rows: Rows) -> Ints:
        """A number for each row, the same for those that have one own appeal."""
        if self._identities is None:
            return rows.ids
        return np.where(rows.ids < 0, rows.ids, self._identities[rows.ids.clip(0)])

    def correlation(self, a: Rows, b: Rows) -> Floats:
        """The correlation of own appeal. A table's rows each have their own. In a space it is
        shared with points nearby, and stands for whatever the columns are too simple for."""
        if not self.in_space:
            return (self.identify(a)[:, None] == self.identify(b)).astype(float)
        first, second = (self._places(each.codes) for each in (a, b))
        squares = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
        broad = np.exp(-squares / (2 * (priors.LENGTHSCALE * max(first.shape[1], 1)) ** 2))
        return (broad + (broad * broad) ** 2) / 2  # and at half that distance

    def covariance(self, a: Rows, b: Rows) -> Floats:
        """Of the utilities of two sets of options, under the default variances."""
        own = self.default_own * self.correlation(a, b)
        return (self.at(a) * self.default_variances) @ self.at(b).T + own

    def _places(self, codes: Floats) -> Floats:
        """Along each number of a space, from 0 to 1. Other dimensions need no help."""
        places = [self.shapes[j].feature.to_unit(codes[:, j]) for j in self.numbers]
        return np.reshape(places, (len(places), len(codes))).T

    def _products(self, starts: Ints) -> tuple[Ints, Ints, Floats]:
        """For each product: its pair of features, its two main columns, and its scale."""
        depth = max(isqrt(PRODUCTS // max(len(self.pairs), 1)), 1)
        leading, rows = [shape.leading(depth) for shape in self.shapes], []
        for pair, (i, j) in enumerate(self.pairs.tolist()):
            for (first, a), (second, b) in product(leading[i], leading[j]):
                rows.append((pair, starts[i] + first, starts[j] + second, a * b))
        table = np.array(rows).reshape(-1, 4).T
        return table[0].astype(np.intp), table[1:3].astype(np.intp), table[3]


def _evenly(feature: Feature) -> Floats:
    """Codes spread over a dimension of a space."""
    if feature.kind == "number":
        return feature.from_unit(np.linspace(0, 1, 101))
    return np.arange(feature.low, feature.high + 1)


def _thinned(column: Floats) -> Floats:
    """Evenly spaced quantiles, which do not depend on the order of the rows."""
    places = np.linspace(0, len(column) - 1, min(len(column), MOST_ROWS))
    return np.sort(column)[places.round().astype(np.intp)]
