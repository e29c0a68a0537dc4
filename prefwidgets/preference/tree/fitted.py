"""The preference tree of DT-PBO (arXiv 2512.14263), grown on options that are given as codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.laplace import leaf_posterior
from prefwidgets.preference.tree.nodes import Fork, Leaf, Node, Path
from prefwidgets.preference.tree.reference import FIRM, Reference
from prefwidgets.preference.tree.rules import caveat, question, rule, variance_text
from prefwidgets.preference.tree.splits import Split, SplitFinder

FIRM_SCORES = (2, 16)
"""The least square of a firm split's lead, in standard errors of a fair coin: where its feature
very probably matters, and whichever feature is its cause."""


@dataclass(eq=False)
class Tree:
    """Fitted on creation. As in the paper, ties are left out."""

    features: Sequence[Feature]
    codes: Floats
    """A row for each option, compared or not."""
    comparisons: Comparisons
    labels: Sequence[str] | None
    """The options' names, for the diagram."""
    noise_ratio: float
    max_depth: int
    max_leaves: int | None = None
    reference: Reference | None = None
    """It has a say in which splits are firm."""

    def __post_init__(self) -> None:
        self._compared, pairs = self.comparisons.decisive.compact()
        self._compared_codes = self.codes[self._compared]
        self.nodes: list[Node] = []
        """Parents first, and then from the top of the diagram down."""
        self.paths: list[Path] = []
        """Of each leaf."""
        self.root = self._linked((), self._grow(pairs))
        self.forks = [node for node in self.nodes if isinstance(node, Fork)]
        self.option_leaves = self.route(self.codes)
        between = pairs.between(self.option_leaves[self._compared])
        self._between = between[between.winners != between.losers]
        self.mean, self.covariance = self._utilities()
        self.variance = self.covariance.diagonal().clip(0)

    def _grow(self, pairs: Comparisons) -> dict[Path, Fork]:
        """Best first: the splits with the most agreement are made, up to `max_leaves`."""
        forks: dict[Path, Fork] = {}
        new: list[tuple[Comparisons, Ints, Path]] = [(pairs, np.arange(len(self._compared)), ())]
        waiting = []
        while len(forks) + 1 < (self.max_leaves or np.inf):
            for pairs, options, path in new:
                may_split = pairs and len(path) < self.max_depth
                if may_split and (found := self._best_split(pairs, options, path)):
                    waiting.append((*found, pairs, options, path))
            if not waiting:
                break
            waiting.sort(key=lambda each: round(each[0], 9))
            _, split, pairs, options, path = waiting.pop()
            forks[path] = Fork(path, split, pairs, self._compared_codes[:, split.column])
            yes, new = split.says_yes(forks[path].values), []
            for side, answer in ((yes, True), (~yes, False)):
                inside = pairs[side[pairs.winners] & side[pairs.losers]]  # straddlers are dropped
                new.append((inside, options[side[options]], (*path, (split, answer))))
        return forks

    def _best_split(
        self, pairs: Comparisons, options: Ints, path: Path
    ) -> tuple[float, Split] | None:
        """A node's most consistent split, after its net agreement with the answers.

        The node's `pairs` and `options` are numbered among the compared.
        """
        split = self._finder.best(pairs, options, np.ones(len(self.features), dtype=bool))
        if split is None:
            return None
        yes = split.says_yes(self._compared_codes[:, split.column])
        return abs(float(pairs.net_wins(len(yes)) @ yes)), split

    @cached_property
    def _finder(self) -> SplitFinder:
        return SplitFinder(self.features, self._compared_codes)

    def _linked(self, path: Path, forks: dict[Path, Fork]) -> Node:
        """The node at a path, with all below it. Leaves are numbered as they are drawn."""
        node = forks.get(path) or Leaf(path, len(self.paths))
        self.nodes.append(node)
        if isinstance(node, Leaf):
            self.paths.append(path)
        else:
            node.above = self._linked((*path, (node.split, node.liked)), forks)
            node.below = self._linked((*path, (node.split, not node.liked)), forks)
        return node

    def _utilities(self) -> tuple[Floats, Floats]:
        """The leaves' mean and covariance."""
        return leaf_posterior(self._between, len(self.paths), self.noise_ratio)

    def route(self, codes: Floats) -> Ints:
        """The leaf that each row of codes falls in."""
        leaves = np.empty(len(codes), dtype=np.intp)
        waiting = [(self.root, np.arange(len(codes)))]
        while waiting:
            node, rows = waiting.pop()
            if isinstance(node, Leaf):
                leaves[rows] = node.id
            elif len(rows):
                up = node.split.says_yes(codes[rows, node.split.column]) == node.liked
                waiting += [(node.above, rows[up]), (node.below, rows[~up])]
        return leaves

    def is_firm(self, fork: Fork) -> bool:
        """Whether the answers bear a split out. Otherwise it is only a guess so far."""
        lead = fork.agreeing - fork.contradicted
        likely = self.reference is None or self.reference.chances[fork.split.column] > FIRM
        return lead**2 >= FIRM_SCORES[not likely] * max(fork.agreeing + fork.contradicted, 1)

    @cached_property
    def leaves(self) -> pd.DataFrame:
        count = len(self.paths)
        columns = {
            "rule": [rule(path) for path in self.paths],
            "mean": self.mean,
            "variance": self.variance,
            "options": np.bincount(self.option_leaves, minlength=count),
            "wins": self._between.wins(count).round().astype(int),
            "losses": self._between.losses(count).round().astype(int),
        }
        return pd.DataFrame(columns).rename_axis("leaf")

    @cached_property
    def splits(self) -> pd.DataFrame:
        forks = self.forks
        columns = {
            "question": [question(fork.split) for fork in forks],
            "feature": [fork.split.feature.name for fork in forks],
            "depth": [len(fork.path) for fork in forks],
            "consistency": [fork.consistency for fork in forks],
            "agreeing": [fork.agreeing for fork in forks],
            "contradicted": [fork.contradicted for fork in forks],
            "stability": [self._finder.stability(fork.comparisons, fork.split) for fork in forks],
            "firm": np.array([self.is_firm(fork) for fork in forks], dtype=bool),
        }
        return pd.DataFrame(columns)

    def rules(self) -> list[str]:
        if not self.forks:
            return ["No evidence yet: every option is in one leaf."]
        guesses = {fork.path for fork in self.forks if not self.is_firm(fork)}
        return [
            f"If {rule(self.paths[leaf])}, then utility is {self.mean[leaf]:+z.2f} "
            f"(variance {variance_text(self.variance[leaf])}).{caveat(self.paths[leaf], guesses)}"
            for leaf in np.argsort(-self.mean, kind="stable")
        ]
