"""The default tree, whose splits and leaves follow a finer model of the same answers."""

from functools import cached_property

import numpy as np

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.preference.tree.monotone import monotone_means
from prefwidgets.preference.tree.nodes import Path, reaching
from prefwidgets.preference.tree.reference import SELECTED, Reference
from prefwidgets.preference.tree.splits import Split, SplitFinder

IMPUTED = 10
"""The reference model's comparisons weigh so many times as much as the answers, which crowd round
the favourite and would spend the leaves there."""
PAIRS = 50
"""It orders at most so many pairs in a node."""


class GuidedTree(Tree):
    reference: Reference

    def _best_split(
        self, pairs: Comparisons, options: Ints, path: Path
    ) -> tuple[float, Split] | None:
        """The split on a selected feature that is most consistent with the answers and the
        imputed comparisons, after its net agreement with them. Both must favour the same side."""
        pairs, options = pairs.between(self._compared), self._compared[options]
        inside = self._ranked[reaching(path, self.codes[self._ranked])]
        imputed = self._imputed(inside)
        both = Comparisons(*map(np.append, vars(pairs).values(), vars(imputed).values()))
        involved = np.concatenate([options, imputed.winners, imputed.losers])
        net_wins = np.array([each.net_wins(len(self.codes))[inside] for each in (pairs, imputed)])
        allowed = self.reference.chances > SELECTED
        while split := self._finder_of_all.best(both, involved, allowed):
            agreement = (net_wins @ split.says_yes(self.codes[inside, split.column])).round(9)
            if agreement.prod() > 0 and abs(agreement[1]) >= 1:
                return abs(agreement.sum()), split
            # It parts too little to be worth a leaf, or the few answers across it do not back it.
            allowed[split.column] = False
        if path:
            return None
        # So that a tree grows from the first answer, its root may be a guess.
        likeliest = np.argsort(-self.reference.chances, kind="stable")
        masks = np.eye(len(likeliest), dtype=bool)[likeliest]
        guesses = (self._finder_of_all.best(pairs, options, only) for only in masks)
        return next(((0.0, split) for split in guesses if split), None)

    @cached_property
    def _finder_of_all(self) -> SplitFinder:
        return SplitFinder(self.features, self.codes, self.reference.directions)

    @cached_property
    def _ranked(self) -> Ints:
        """The options, worst first."""
        return np.lexsort([*self.codes.T, self.reference.own_mean.round(9)])

    def _imputed(self, ranked: Ints) -> Comparisons:
        """A node's best options against its worst, each pair weighed by its lead.

        Together they weigh as the node's share of all pairs of options, which is about the share
        of the answers that it keeps.
        """
        half = slice(0, len(ranked) // 2, len(ranked) // (2 * PAIRS) + 1)
        winners, losers = ranked[::-1][half], ranked[half]
        utility = self.reference.own_mean.round(9)
        leads = (utility[winners] - utility[losers]) / (utility.std() or 1)
        answers = self.comparisons.decisive.counts.sum() * (len(ranked) / len(utility)) ** 2
        weights = IMPUTED * answers * leads / max(len(leads), 1)
        return Comparisons(winners, losers, np.zeros(len(leads), dtype=bool), weights)

    def _utilities(self) -> tuple[Floats, Floats]:
        """Each leaf's is the average of its options', but keeps to any assumed directions."""
        if not self.forks:
            return super()._utilities()
        mean, covariance = self.reference.averages(self.option_leaves)
        if any(directions := self.reference.directions):
            mean = monotone_means(mean, covariance, self.paths, self.codes, directions)
        return mean, covariance
