"""Which splits the default tree may make: those that a finer model of the same answers backs."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Protocol

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.nodes import Path, reaching
from prefwidgets.preference.tree.splits import Split, SplitFinder

FIRM = 0.87
"""The chance of mattering above which a feature's splits can be firm."""
FIRM_LEAD = 2
"""A firm split also has this many more answers for it than against it."""
CASTING_VOTES, CASTING_WEIGHT = 50, 1e-4
"""How many pairs the judge orders in a node, and what they weigh together: less than any answer."""


class Judge(Protocol):
    """A finer model of the same answers."""

    @property
    def chances(self) -> Floats:
        """That each feature matters."""

    @property
    def earned(self) -> Bools:
        """Which features may be split on."""

    @property
    def directions(self) -> Sequence[int]:
        """Of each feature: +1 or −1 if one is assumed, or else 0."""

    @property
    def own_mean(self) -> Floats:
        """The utility of each option that the tree is given."""


class EarnedSplits:
    """Finds splits among all the rows of `codes`, of which some were `compared`."""

    def __init__(
        self, features: Sequence[Feature], codes: Floats, compared: Ints, judge: Judge
    ) -> None:
        self._codes, self._compared, self._judge = codes, compared, judge
        self._finder = SplitFinder(features, codes, judge.directions)

    def best(self, pairs: Comparisons, options: Ints, path: Path) -> Split | None:
        """The most consistent split on a feature that has earned one. The judge breaks ties.

        The node's `pairs` and `options` are numbered among the compared.
        """
        pairs, options = pairs.between(self._compared), self._compared[options]
        chances, inside = self._judge.chances, reaching(path, self._codes)
        utility, votes = self._judge.own_mean[inside], self._casting_votes(inside)
        both = Comparisons(*map(np.append, astuple(pairs), astuple(votes)))
        voted_on = np.concatenate([options, votes.winners, votes.losers])
        net_wins, allowed = pairs.net_wins(len(self._codes))[inside], self._judge.earned.copy()
        while split := self._finder.best(both, voted_on, allowed):
            yes = split.says_yes(self._codes[inside, split.column])
            if round(float(net_wins @ yes), 9) * ((utility - utility.mean()) @ yes) > 0:
                return split
            # No answer backs it, or its few go against the rest, most likely for another reason.
            allowed[split.column] = False
        # So that a tree grows from the first answer, its root may be a guess.
        likeliest = np.eye(len(chances), dtype=bool)[np.argsort(-chances, kind="stable")]
        guesses = (self._finder.best(pairs, options, only) for only in likeliest)
        return None if path else next(filter(None, guesses), None)

    def _casting_votes(self, inside: Ints) -> Comparisons:
        """The node's best options against its worst, each pair weighed by its lead.

        Few answers leave many splits equally consistent. These favour the one that parts the
        node's options most as the judge does.
        """
        utility = self._judge.own_mean.round(9)
        ranked = inside[np.lexsort([*self._codes[inside].T, utility[inside]])]
        half = slice(0, len(ranked) // 2, len(ranked) // (2 * CASTING_VOTES) + 1)
        winners, losers = ranked[::-1][half], ranked[half]
        leads = utility[winners] - utility[losers]
        weights = CASTING_WEIGHT * leads / (leads.sum() or 1)
        return Comparisons(winners, losers, np.zeros(len(leads), dtype=bool), weights)
