"""Choosing a split by DT-PBO's consistency score.

A comparison has Z = +1 if only its winner says yes to a split, −1 if only its loser does, and
otherwise 0. The consistency is |mean Z|. As ΣZ = (winners saying yes) − (losers saying yes), one
sort and a cumulative sum score every threshold of a feature.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons


@dataclass(frozen=True)
class Split:
    """A yes-or-no question about one column of codes."""

    column: int
    feature: Feature
    threshold: float = math.nan
    """Yes is at or below it, or true for a boolean. Infinity asks only if the value is known."""
    levels: tuple[int, ...] = ()
    """The categories that say yes."""
    blank: bool = False
    """What a blank says."""

    def says_yes(self, values: Floats) -> Bools:
        if self.feature.kind == "category":
            yes = np.isin(values, self.levels)
        elif self.feature.kind == "boolean" and self.threshold < math.inf:
            yes = values > self.threshold
        else:
            yes = values <= self.threshold
        return yes | np.isnan(values) if self.blank else yes


class _Merit(NamedTuple):
    """Splits are compared in this order. What is still equal goes to the earlier column."""

    net_agreeing: float
    minus_straddlers: float  # at an equal score, fewer straddlers is fewer contradicted answers
    gap: float
    minus_column: int


class SplitFinder:
    """Finds splits among options that are given as rows of codes.

    A feature whose direction is +1 or −1 is split only where its higher or lower side won.
    """

    def __init__(
        self, features: Sequence[Feature], codes: Floats, directions: Sequence[int] = ()
    ) -> None:
        self._features, self._codes = features, codes
        self._categories = [j for j, feature in enumerate(features) if feature.kind == "category"]
        # An axis is a column to sort by, with its blanks at one end: (column, blanks say yes).
        blanks = np.isnan(codes)
        ordered = [j for j in range(len(features)) if j not in self._categories]
        self._axes = [(j, False) for j in ordered] + [
            (j, True) for j in ordered if blanks[:, j].any()
        ]
        columns = [j for j, _ in self._axes]
        signs = np.array([-1 if features[j].kind == "boolean" else 1 for j in columns])
        self._rising = signs * [directions[j] if directions else 0 for j in columns]
        ends = np.array([-np.inf if blank else np.inf for _, blank in self._axes])
        self._values = np.where(blanks[:, columns], ends, codes[:, columns] * signs).T.copy()
        highest = np.fmax.reduce(codes, axis=0, initial=-np.inf)
        self._ranges = (highest - np.fmin.reduce(codes, axis=0, initial=np.inf))[columns]

    def best(self, comparisons: Comparisons, options: Ints, allowed: Bools) -> Split | None:
        """The most consistent split on an allowed feature, if any scores above 0.

        `options` are all those in the node.
        """
        found = [self._best_subset(comparisons, j) for j in self._categories if allowed[j]]
        if axes := [k for k, (column, _) in enumerate(self._axes) if allowed[column]]:
            found.append(self._best_threshold(comparisons, options, axes))
        return max(filter(None, found), key=lambda each: each[0], default=(None, None))[1]

    def stability(self, comparisons: Comparisons, split: Split) -> float:
        """How often the split's feature wins when the node's comparisons are resampled.

        This is a Poisson bootstrap. Features that tie share the win.
        """
        resamples = 100 if len(comparisons) <= 10_000 else 10
        counts = np.random.default_rng(0).poisson(comparisons.counts, (resamples, len(comparisons)))
        scores = np.zeros((len(self._features), resamples))
        order, values = _sorted(self._values, comparisons)
        signed = np.hstack([counts, -counts])
        for (column, _), rank, row in zip(self._axes, order, values, strict=True):
            net = np.abs(signed[:, rank].cumsum(1)[:, :-1]) * (row[1:] > row[:-1])
            scores[column] = np.maximum(scores[column], net.max(1))
        for column in self._categories:
            levels = comparisons.between(self._levels(column))
            net_wins = np.zeros((len(self._features[column].levels) + 1, resamples))
            np.add.at(net_wins, np.append(levels.winners, levels.losers), signed.T)
            scores[column] = net_wins.clip(0).sum(0)
        wins = (scores == scores.max(0)) & (scores > 0)
        return float(np.mean(wins[split.column] / np.maximum(wins.sum(0), 1)))

    def _best_threshold(
        self, pairs: Comparisons, options: Ints, axes: list[int]
    ) -> tuple[_Merit, Split] | None:
        table = self._values[axes]
        order, values = _sorted(table, pairs)
        below, above = values[:, :-1], values[:, 1:]
        # Rounded, since answers can weigh fractions, whose sums would break ties at random.
        net = np.append(pairs.counts, -pairs.counts)[order].cumsum(1)[:, :-1].round(9)
        net *= (below < above) & (below > -np.inf) & (net * self._rising[axes, None] <= 0)
        net = np.abs(net)
        if not (top := net.max()):
            return None
        # A comparison straddles from its lower option's value up to its higher one's.
        winners, losers = table[:, pairs.winners], table[:, pairs.losers]
        opens = np.where(winners < losers, pairs.counts, -pairs.counts)
        straddlers = np.take_along_axis(np.hstack([opens, -opens]), order, 1).cumsum(1)
        merits = []
        for row, cut in zip(*np.nonzero(net == top), strict=True):
            axis, low, high = axes[row], float(below[row, cut]), float(above[row, cut])
            # Rounded, so that a change of unit cannot decide between gaps that are equal.
            gap = round((high - low) / self._ranges[axis], 9) if high < math.inf else 0.0
            merit = _Merit(top, -round(straddlers[row, cut], 9), gap, -self._axes[axis][0])
            merits.append((merit, axis, low, high))
        merit, axis, low, high = max(merits, key=lambda each: each[0])
        column, blank = self._axes[axis]
        threshold = _threshold(low, high, self._values[axis, options])
        if self._features[column].kind == "boolean" and threshold < math.inf:
            threshold = 0.5
        return merit, Split(column, self._features[column], threshold, blank=blank)

    def _levels(self, column: int) -> Ints:
        """Each option's category, with blank as one more."""
        blank = len(self._features[column].levels)
        return np.nan_to_num(self._codes[:, column], nan=blank).astype(np.intp)

    def _best_subset(self, comparisons: Comparisons, column: int) -> tuple[_Merit, Split] | None:
        """The categories with more wins than losses say yes."""
        feature, levels = self._features[column], comparisons.between(self._levels(column))
        net = levels.net_wins(len(feature.levels) + 1).round(9)
        yes = net > 0
        if not yes.any():
            return None
        straddlers = levels.counts[yes[levels.winners] != yes[levels.losers]].sum()
        chosen = tuple(np.flatnonzero(yes[:-1]).tolist())
        split = Split(column, feature, levels=chosen, blank=bool(yes[-1]))
        return _Merit(net[yes].sum(), -straddlers, 1.0, -column), split


def _sorted(table: Floats, comparisons: Comparisons) -> tuple[Ints, Floats]:
    """Along each row of the table: the order of the winners and losers, and their values in it."""
    values = table[:, np.append(comparisons.winners, comparisons.losers)]
    order = values.argsort(1)
    return order, np.take_along_axis(values, order, 1)


def _threshold(low: float, high: float, values: Floats) -> float:
    """A round number in the gap, which parts the compared options as the gap's middle would.

    The options of dropped straddlers can lie in the gap, and they still count in the leaves. Their
    side must not depend on which numbers are round in the feature's unit.
    """
    if high == math.inf:
        return high
    lower = values <= low + (high - low) * (0.5 + 1e-9)
    lower &= values < high
    return roundest(float(values[lower].max()), float(values[~lower].min()))


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits strictly between two, and of those the most central."""
    if low < 0 < high:
        return 0.0
    coarsest = -math.floor(math.log10(max(abs(low), abs(high))))
    for places in range(coarsest, coarsest + 17):
        if low < (number := round(low / 2 + high / 2, places)) < high:
            return number
    return low  # neighbouring floats
