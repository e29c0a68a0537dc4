"""The default tree's splits, which a finer model of the same answers guides."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.nodes import Path, reaching
from prefwidgets.preference.tree.splits import Split, SplitFinder

SELECTED, LIKELY, FIRM = 0.5, 0.6, 0.87
"""The chances of mattering above which a feature may be split on, is put into words as a reason,
and can have firm splits."""
IMPUTED = 10
"""The reference model's comparisons weigh so many times as much as the answers, which crowd round
the favourite and would spend the leaves there."""
PAIRS = 50
"""It orders at most so many pairs in a node."""


class Reference(Protocol):
    """A finer model of the same answers."""

    @property
    def chances(self) -> Floats:
        """That each feature matters: its posterior inclusion probability."""

    @property
    def directions(self) -> Sequence[int]:
        """Of each feature: +1 or −1 if one is assumed, or else 0."""

    @property
    def own_mean(self) -> Floats:
        """The utility of each option that the tree is given."""

    def averages(self, groups: Ints) -> tuple[Floats, Floats]:
        """The mean and covariance of each group's average utility, given each option's group."""


class GuidedSplits:
    """Finds splits among the rows of `codes`, of which so many `answers` `compared` some."""

    def __init__(
        self,
        features: Sequence[Feature],
        codes: Floats,
        compared: Ints,
        answers: float,
        reference: Reference,
    ) -> None:
        self._weight = IMPUTED * answers
        self._codes, self._compared, self._reference = codes, compared, reference
        self._finder = SplitFinder(features, codes, reference.directions)
        utility = reference.own_mean.round(9)
        self._utility = utility / ((len(utility) and utility.std()) or 1)
        self._ranked = np.lexsort([*codes.T, utility])

    def best(self, pairs: Comparisons, options: Ints, path: Path) -> tuple[float, Split] | None:
        """The split on a selected feature that is most consistent with the answers and the
        imputed comparisons, and its net agreement with them. Both must favour the same side.

        The node's `pairs` and `options` are numbered among the compared.
        """
        pairs, options = pairs.between(self._compared), self._compared[options]
        inside = self._ranked[reaching(path, self._codes[self._ranked])]
        imputed = self._imputed(inside)
        both = Comparisons(*map(np.append, vars(pairs).values(), vars(imputed).values()))
        involved = np.concatenate([options, imputed.winners, imputed.losers])
        net_wins = np.array([each.net_wins(len(self._codes))[inside] for each in (pairs, imputed)])
        allowed = self._reference.chances > SELECTED
        while split := self._finder.best(both, involved, allowed):
            agreement = (net_wins @ split.says_yes(self._codes[inside, split.column])).round(9)
            if agreement.prod() > 0 and abs(agreement[1]) >= 1:
                return abs(agreement.sum()), split
            # It parts too little to be worth a leaf, or the few answers across it do not back it.
            allowed[split.column] = False
        if path:
            return None
        # So that a tree grows from the first answer, its root may be a guess.
        likeliest = np.argsort(-self._reference.chances, kind="stable")
        masks = np.eye(len(likeliest), dtype=bool)[likeliest]
        guesses = (self._finder.best(pairs, options, only) for only in masks)
        return next(((0.0, split) for split in guesses if split), None)

    def _imputed(self, ranked: Ints) -> Comparisons:
        """A node's best options against its worst, each pair weighed by its lead.

        Together they weigh as the node's share of all pairs of options, which is about the share
        of the answers that it keeps.
        """
        half = slice(0, len(ranked) // 2, len(ranked) // (2 * PAIRS) + 1)
        winners, losers = ranked[::-1][half], ranked[half]
        leads = self._utility[winners] - self._utility[losers]
        weights = self._weight * (len(ranked) / len(self._codes)) ** 2 * leads / max(len(leads), 1)
        return Comparisons(winners, losers, np.zeros(len(leads), dtype=bool), weights)
