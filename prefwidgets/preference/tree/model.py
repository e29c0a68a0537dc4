"""The preference tree of DT-PBO (arXiv 2512.14263)."""

from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature, as_frame, infer_features, to_codes
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.diagram import draw
from prefwidgets.preference.tree.dot import Diagram
from prefwidgets.preference.tree.earned import FIRM, FIRM_LEAD, EarnedSplits, Judge
from prefwidgets.preference.tree.laplace import leaf_posterior
from prefwidgets.preference.tree.monotone import monotone_means
from prefwidgets.preference.tree.nodes import Fork, Leaf, Path
from prefwidgets.preference.tree.rules import caveat, question, rule, variance_text
from prefwidgets.preference.tree.splits import Split, SplitFinder
from prefwidgets.tables import require_columns


class PreferenceTree:
    """A small decision tree learned from comparisons, with a Gaussian utility for each leaf.

    `noise_ratio` is the variance of the noise in an answer over the prior variance of a leaf.
    """

    def __init__(self, noise_ratio: float = 0.25, max_depth: int = 5) -> None:
        if not isinstance(noise_ratio, Real) or not 0 < noise_ratio < np.inf:
            raise ValueError(f"noise_ratio must be above 0, such as 0.25, not {noise_ratio!r}.")
        if not isinstance(max_depth, Integral) or max_depth < 0:
            raise ValueError(f"max_depth must be a whole number, such as 5, not {max_depth!r}.")
        self.noise_ratio: float = noise_ratio
        self.max_depth: int = max_depth
        self._leaves: pd.DataFrame | None = None
        self._splits: pd.DataFrame | None = None

    def fit(self, winners: pd.DataFrame, losers: pd.DataFrame) -> Self:
        """Learn from two tables, in which row i of `winners` beat row i of `losers`."""
        winners, losers = pd.DataFrame(winners), pd.DataFrame(losers)
        if len(winners) != len(losers):
            raise ValueError(
                f"There are {len(winners)} winners and {len(losers)} losers. Give a row of each "
                "for every comparison."
            )
        require_columns(winners.columns, losers.columns)
        require_columns(losers.columns, winners.columns)
        rows = pd.concat([winners, losers])
        named = not pd.api.types.is_numeric_dtype(rows.index)
        option, _ = pd.factorize(pd.util.hash_pandas_object(rows, index=named))
        distinct = rows.iloc[np.unique(option, return_index=True)[1]]
        # Among a few rows, or with no other column, each category may well occur just once.
        columns = infer_features(distinct, names_from=13 if rows.shape[1] > 1 else len(rows) + 1)
        features = [column for column in columns if column.used]
        comparisons = Comparisons.tally(option[: len(winners)], option[len(winners) :])
        labels = [str(key) for key in distinct.index] if named else None
        return self.fit_codes(features, to_codes(features, distinct), comparisons, labels)

    def fit_codes(
        self,
        features: Sequence[Feature],
        codes: Floats,
        comparisons: Comparisons,
        labels: Sequence[str] | None = None,
        *,
        judge: Judge | None = None,
        restricted: bool = False,
    ) -> Self:
        """Learn from comparisons between rows of `codes`. As in the paper, ties are left out.

        A `judge` has a say in which splits are firm and, if `restricted`, in which are made.
        """
        self._leaves = self._splits = None
        self.features, self.codes, self.labels = features, codes, labels
        compared, self._comparisons = comparisons.decisive.compact()
        self._compared = codes[compared]
        self._finder, self._judge = SplitFinder(features, self._compared), judge
        limit = judge if restricted else None
        self._earned = limit and EarnedSplits(features, codes, compared, limit)
        self.paths: list[Path] = []
        leaf_of = np.zeros(len(compared), dtype=np.intp)
        self._root = self._grow(self._comparisons, np.arange(len(compared)), (), leaf_of)
        self._between = self._comparisons.between(leaf_of)
        self.mean, self.covariance = leaf_posterior(
            self._between, len(self.paths), self.noise_ratio
        )
        if limit and any(limit.directions):
            fitted = self.mean, self.covariance, self.paths
            self.mean = monotone_means(*fitted, codes, limit.directions)
        self.option_leaves = self.route(codes)
        """The leaf of each option that the tree was given, compared or not."""
        return self

    def _grow(self, pairs: Comparisons, options: Ints, path: Path, leaf_of: Ints) -> Fork | Leaf:
        split = self._choose(pairs, options, path) if pairs and len(path) < self.max_depth else None
        if split is None:
            leaf_of[options] = len(self.paths)
            self.paths.append(path)
            return Leaf(path, len(self.paths) - 1)
        yes = split.says_yes(self._compared[:, split.column])
        winner, loser = yes[pairs.winners], yes[pairs.losers]
        for_yes, for_no = (pairs.counts[side].sum() for side in (winner > loser, winner < loser))
        contradicted, agreeing = sorted([round(for_yes), round(for_no)])
        yes_branch, no_branch = (
            self._grow(
                pairs[(winner == answer) & (loser == answer)],  # straddlers are dropped
                options[yes[options] == answer],
                (*path, (split, answer)),
                leaf_of,
            )
            for answer in (True, False)
        )
        liked = bool(for_yes > for_no)
        return Fork(path, split, pairs, agreeing, contradicted, liked, yes_branch, no_branch)

    def _choose(self, pairs: Comparisons, options: Ints, path: Path) -> Split | None:
        """The most consistent split: on any feature, or on one that has earned it."""
        if self._earned:
            return self._earned.best(pairs, options, path)
        return self._finder.best(pairs, options, np.ones(len(self.features), dtype=bool))

    def is_firm(self, fork: Fork) -> bool:
        """False for a split that is only a guess so far."""
        if fork.agreeing - fork.contradicted < FIRM_LEAD:
            return False
        return self._judge is None or bool(self._judge.chances[fork.split.column] > FIRM)

    @property
    def noise(self) -> float:
        """The standard deviation of the noise in a lead, in the unit of the leaves."""
        return float(np.sqrt(2 * self.noise_ratio))

    @property
    def root(self) -> Fork | Leaf:
        if not hasattr(self, "_root"):
            raise ValueError("The tree is not fitted yet. Call fit(winners, losers) first.")
        return self._root

    def nodes(self) -> Iterator[Fork | Leaf]:
        """Every node, parents first and yes before no."""
        waiting = [self.root]
        while waiting:
            yield (node := waiting.pop())
            waiting += [node.no, node.yes] if isinstance(node, Fork) else []

    def route(self, codes: Floats) -> Ints:
        """The leaf of each row of codes."""
        leaves = np.empty(len(codes), dtype=np.intp)
        waiting = [(self.root, np.arange(len(codes)))]
        while waiting:
            node, rows = waiting.pop()
            if isinstance(node, Leaf):
                leaves[rows] = node.id
            elif len(rows):
                yes = node.split.says_yes(codes[rows, node.split.column])
                waiting += [(node.yes, rows[yes]), (node.no, rows[~yes])]
        return leaves

    def apply(self, rows: pd.DataFrame) -> pd.Series:
        """The leaf id of each row."""
        rows, _ = as_frame(rows), self.root
        return pd.Series(self.route(to_codes(self.features, rows)), rows.index, name="leaf")

    def predict(self, rows: pd.DataFrame, return_std: bool = False) -> Any:
        """Each row's utility as a Series, or that and its standard deviation."""
        leaves = self.apply(rows)
        mean = pd.Series(self.mean[leaves], leaves.index, name="mean")
        sd = pd.Series(np.sqrt(self.variance[leaves]), leaves.index, name="sd")
        return (mean, sd) if return_std else mean

    @property
    def variance(self) -> Floats:
        """Of each leaf. A lone leaf has 0, which means no evidence yet, not certainty."""
        return self.covariance.diagonal().clip(0)

    @property
    def leaves(self) -> pd.DataFrame:
        """Each leaf's rule, mean, variance, options, and wins and losses against other leaves."""
        if self._leaves is None:
            self._leaves = self._leaf_table()
        return self._leaves

    def _leaf_table(self) -> pd.DataFrame:
        rules = [rule(node.path) for node in self.nodes() if isinstance(node, Leaf)]
        between = self._between[self._between.winners != self._between.losers]
        return pd.DataFrame(
            {
                "rule": rules,
                "mean": self.mean,
                "variance": self.variance,
                "options": np.bincount(self.option_leaves, minlength=len(rules)),
                "wins": between.wins(len(rules)).round().astype(int),
                "losses": between.losses(len(rules)).round().astype(int),
            }
        ).rename_axis("leaf")

    @property
    def splits(self) -> pd.DataFrame:
        """Each split from the root down, with the evidence for it.

        `stability` is the share of resamples of its comparisons in which its feature wins again.
        """
        if self._splits is None:
            self._splits = self._split_table()
        return self._splits

    def _split_table(self) -> pd.DataFrame:
        rows = [
            (
                question(node.split),
                node.split.feature.name,
                len(node.path),
                node.consistency,
                node.agreeing,
                node.contradicted,
                self._finder.stability(node.comparisons, node.split),
                self.is_firm(node),
            )
            for node in self.nodes()
            if isinstance(node, Fork)
        ]
        names = ["question", "feature", "depth", "consistency", "agreeing", "contradicted"]
        return pd.DataFrame(rows, columns=[*names, "stability", "firm"]).astype({"firm": bool})

    def rules(self) -> list[str]:
        """The tree as if-then sentences, the best leaf first."""
        if len(self.leaves) == 1:
            return ["No evidence yet: every option is in one leaf."]
        guesses = {n.path for n in self.nodes() if isinstance(n, Fork) and not self.is_firm(n)}
        return [
            f"If {rule(self.paths[leaf])}, then utility is {self.mean[leaf]:+z.2f} "
            f"(variance {variance_text(self.variance[leaf])}).{caveat(self.paths[leaf], guesses)}"
            for leaf in np.argsort(-self.mean, kind="stable")
        ]

    def to_graphviz(self) -> Diagram:
        """A `graphviz.Digraph` that draws itself with no Graphviz program on the machine."""
        return draw(self)

    def _repr_svg_(self) -> str | None:
        return self.to_graphviz().svg() if hasattr(self, "_root") else None

    def __repr__(self) -> str:
        return f"PreferenceTree(noise_ratio={self.noise_ratio}, max_depth={self.max_depth})"
