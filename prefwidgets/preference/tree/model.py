"""The preference tree of DT-PBO (arXiv 2512.14263)."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature, as_frame, infer_features, to_codes
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.diagram import draw
from prefwidgets.preference.tree.dot import Diagram
from prefwidgets.preference.tree.estimator import Estimator
from prefwidgets.preference.tree.laplace import leaf_posterior
from prefwidgets.preference.tree.monotone import monotone_means
from prefwidgets.preference.tree.nodes import Fork, Leaf, Path, straddling
from prefwidgets.preference.tree.reference import FIRM, GuidedSplits, Reference
from prefwidgets.preference.tree.rules import caveat, question, rule, variance_text
from prefwidgets.preference.tree.splits import Split, SplitFinder
from prefwidgets.tables import require_columns

FIRM_SCORES = (2, 16)
"""The least square of a firm split's lead, in standard errors of a fair coin: where its feature
very probably matters, and whichever feature is its cause."""


class PreferenceTree(Estimator):
    """A small decision tree learned from comparisons, with a Gaussian utility for each leaf.

    It works with scikit-learn's `clone`, `cross_val_score` and `GridSearchCV`, where the winners
    are X and the losers y.

    Args:
        noise_ratio: The variance of the noise in an answer over the prior variance of a leaf.
        max_depth: The most questions on the way to a leaf.
        max_leaves: The most leaves. The splits that most answers agree with are made first.

    Raises:
        ValueError: If an argument is out of its range.

    Example:
        >>> import pandas as pd
        >>> winners, losers = pd.DataFrame({"price": [1, 2]}), pd.DataFrame({"price": [8, 9]})
        >>> pw.PreferenceTree().fit(winners, losers).leaves["rule"].tolist()
        ['price ≤ 5', 'price > 5']
    """

    def __init__(
        self, noise_ratio: float = 0.25, max_depth: int = 5, max_leaves: int | None = None
    ) -> None:
        if not isinstance(noise_ratio, Real) or not 0 < noise_ratio < np.inf:
            raise ValueError(f"noise_ratio must be above 0, such as 0.25, not {noise_ratio!r}.")
        if not isinstance(max_depth, Integral) or max_depth < 0:
            raise ValueError(f"max_depth must be a whole number, such as 5, not {max_depth!r}.")
        if max_leaves is not None and (not isinstance(max_leaves, Integral) or max_leaves < 1):
            raise ValueError(f"max_leaves must be a whole number, such as 8, not {max_leaves!r}.")
        self.noise_ratio: float = noise_ratio
        self.max_depth: int = max_depth
        self.max_leaves: int | None = max_leaves
        self._leaves: pd.DataFrame | None = None
        self._splits: pd.DataFrame | None = None

    def fit(self, winners: pd.DataFrame, losers: pd.DataFrame) -> Self:
        """Learn from comparisons.

        Args:
            winners: The option that won each comparison, with a column for each feature.
            losers: The option that it beat, row for row, with the same columns.

        Returns:
            The tree itself.

        Raises:
            ValueError: If the tables differ in length or columns, or a scikit-learn `Pipeline` has
                transformed only the first.
        """
        winners, losers = self._paired(winners, losers)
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

    def score(self, winners: pd.DataFrame, losers: pd.DataFrame) -> float:
        """The share of comparisons that the tree calls rightly.

        Args:
            winners: As for `fit`.
            losers: As for `fit`.

        Returns:
            From 0 to 1. Two options in one leaf count as half, so a coin would get 0.5.

        Raises:
            ValueError: As for `fit` and `apply`.
        """
        won, lost = (self.predict(rows).to_numpy() for rows in self._paired(winners, losers))
        return float(1 + np.sign((won - lost).round(9)).mean()) / 2

    def _paired(self, winners: Any, losers: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
        self._refuse_a_pipeline()
        winners, losers = pd.DataFrame(winners), pd.DataFrame(losers)
        if len(winners) != len(losers):
            raise ValueError(
                f"There are {len(winners)} winners and {len(losers)} losers. Give a row of each "
                "for every comparison."
            )
        return winners, losers

    def fit_codes(
        self,
        features: Sequence[Feature],
        codes: Floats,
        comparisons: Comparisons,
        labels: Sequence[str] | None = None,
        *,
        reference: Reference | None = None,
        guided: bool = False,
    ) -> Self:
        """Learn from options that a study has encoded. As in the paper, ties are left out.

        Args:
            features: What each column of the codes stands for.
            codes: A row for each option, compared or not.
            comparisons: Between those rows.
            labels: The options' names, for the diagram.
            reference: A finer model, which has a say in which splits are firm.
            guided: Whether it also has a say in which are made, and gives the leaves' utilities.

        Returns:
            The tree itself.
        """
        self._leaves = self._splits = None
        self.features, self.codes, self.labels = features, codes, labels
        compared, pairs = comparisons.decisive.compact()
        self._compared, self._reference = codes[compared], reference
        self._finder = SplitFinder(features, self._compared)
        guide = reference if guided else None
        choose: Callable[..., tuple[float, Split] | None] = self._best_split
        if guide:
            choose = GuidedSplits(features, codes, compared, pairs.counts.sum(), guide).best
        self.paths: list[Path] = []
        self._root = self._node((), self._grow(pairs, choose))
        self.option_leaves = self.route(codes)
        """The leaf of each option that the tree was given, compared or not."""
        self._between = pairs.between(self.option_leaves[compared])
        if guide and len(self.paths) > 1:
            self.mean, self.covariance = guide.averages(self.option_leaves)
            if any(guide.directions):
                fitted = self.mean, self.covariance, self.paths
                self.mean = monotone_means(*fitted, codes, guide.directions)
        else:
            fitted_leaves = leaf_posterior(self._between, len(self.paths), self.noise_ratio)
            self.mean, self.covariance = fitted_leaves
        return self

    def _best_split(self, pairs: Comparisons, options: Ints, _: Path) -> tuple[float, Split] | None:
        """The paper's, and its net agreement with the answers."""
        split = self._finder.best(pairs, options, np.ones(len(self.features), dtype=bool))
        if split is None:
            return None
        yes = split.says_yes(self._compared[:, split.column])
        return abs(float(pairs.net_wins(len(yes)) @ yes)), split

    def _grow(
        self, pairs: Comparisons, choose: Callable[..., tuple[float, Split] | None]
    ) -> dict[Path, tuple[Split, Comparisons]]:
        """Best first: each split that is made, and the comparisons that reach it, by its path."""
        made: dict[Path, tuple[Split, Comparisons]] = {}
        new: list[tuple[Comparisons, Ints, Path]] = [(pairs, np.arange(len(self._compared)), ())]
        waiting = []
        while len(made) + 1 < (self.max_leaves or np.inf):
            for pairs, options, path in new:
                if pairs and len(path) < self.max_depth and (found := choose(pairs, options, path)):
                    waiting.append((*found, pairs, options, path))
            if not waiting:
                break
            waiting.sort(key=lambda each: round(each[0], 9))
            _, split, pairs, options, path = waiting.pop()
            made[path] = split, pairs
            yes = split.says_yes(self._compared[:, split.column])
            new = [
                (
                    pairs[side[pairs.winners] & side[pairs.losers]],  # straddlers are dropped
                    options[side[options]],
                    (*path, (split, answer)),
                )
                for side, answer in ((yes, True), (~yes, False))
            ]
        return made

    def _node(self, path: Path, made: dict[Path, tuple[Split, Comparisons]]) -> Fork | Leaf:
        """With all below it. Leaves are numbered as they are drawn: the side that won is first."""
        if path not in made:
            self.paths.append(path)
            return Leaf(path, len(self.paths) - 1)
        split, pairs = made[path]
        evidence = straddling(split, pairs, self._compared[:, split.column])
        answers = evidence.liked, not evidence.liked
        above, below = (self._node((*path, (split, answer)), made) for answer in answers)
        return Fork(path, split, pairs, *evidence, above, below)

    def is_firm(self, fork: Fork) -> bool:
        """Whether the answers bear a split out.

        Args:
            fork: One of the `nodes`.

        Returns:
            False if it is only a guess so far.
        """
        lead = fork.agreeing - fork.contradicted
        likely = self._reference is None or self._reference.chances[fork.split.column] > FIRM
        return lead**2 >= FIRM_SCORES[not likely] * max(fork.agreeing + fork.contradicted, 1)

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
        """Every node, parents first, and then from the top of the diagram down."""
        waiting = [self.root]
        while waiting:
            yield (node := waiting.pop())
            waiting += [node.below, node.above] if isinstance(node, Fork) else []

    def route(self, codes: Floats) -> Ints:
        """As `apply`, for options that a study has encoded.

        Args:
            codes: A row for each option.

        Returns:
            Each one's leaf.
        """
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

    def apply(self, rows: pd.DataFrame) -> pd.Series:
        """The leaf that each option falls in.

        Args:
            rows: Options with the tree's features. Other columns are ignored.

        Returns:
            Each one's number in `leaves`.

        Raises:
            ValueError: If the tree is not fitted, or the rows lack one of its features.
        """
        rows, _ = as_frame(rows), self.root
        return pd.Series(self.route(to_codes(self.features, rows)), rows.index, name="leaf")

    def predict(self, rows: pd.DataFrame, return_std: bool = False) -> Any:
        """Each option's utility, which is the mean of its leaf.

        Args:
            rows: Options with the tree's features. Other columns are ignored.
            return_std: Whether to give the leaves' standard deviations too.

        Returns:
            A Series of means or, with `return_std`, that and a second Series.

        Raises:
            ValueError: As for `apply`.
        """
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

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_root")
