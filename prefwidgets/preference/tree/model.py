"""The tree as users have it: fitted to tables, in scikit-learn's manner but with no need of it."""

import traceback
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.features import as_frame, infer_features, to_codes
from prefwidgets.numerics import Floats
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree.diagram import draw
from prefwidgets.preference.tree.dot import Diagram
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.tables import require_columns
from prefwidgets.words import as_python


class PreferenceTree:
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
        self.noise_ratio, self.max_depth, self.max_leaves = noise_ratio, max_depth, max_leaves
        self._tree: Tree | None = None

    @classmethod
    def _of(cls, tree: Tree) -> Self:
        """One that a study has grown."""
        public = cls(tree.noise_ratio, tree.max_depth, tree.max_leaves)
        public._tree = tree
        return public

    @property
    def _fitted(self) -> Tree:
        if self._tree is None:
            raise ValueError("The tree is not fitted yet. Call fit(winners, losers) first.")
        return self._tree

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
        winners, losers = _paired(winners, losers)
        require_columns(winners.columns, losers.columns)
        require_columns(losers.columns, winners.columns)
        rows = pd.concat([winners, losers])
        named = not pd.api.types.is_numeric_dtype(rows.index)
        option, _ = pd.factorize(pd.util.hash_pandas_object(rows, index=named))
        distinct = rows.iloc[np.unique(option, return_index=True)[1]]
        # Among a few rows, or with no other column, each category may well occur just once.
        columns = infer_features(distinct, names_from=13 if rows.shape[1] > 1 else len(rows) + 1)
        features = [column for column in columns if column.used]
        pairs = Comparisons.tally(option[: len(winners)], option[len(winners) :])
        labels = [str(key) for key in distinct.index] if named else None
        codes, settings = to_codes(features, distinct), self.get_params()
        self._tree = Tree(features, codes, pairs, labels, **settings)
        return self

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
        won, lost = (self.predict(rows).to_numpy() for rows in _paired(winners, losers))
        return float(1 + np.sign((won - lost).round(9)).mean()) / 2

    def apply(self, rows: pd.DataFrame) -> pd.Series:
        """The leaf that each option falls in.

        Args:
            rows: Options with the tree's features. Other columns are ignored.

        Returns:
            Each one's number in `leaves`.

        Raises:
            ValueError: If the tree is not fitted, or the rows lack one of its features.
        """
        rows, tree = as_frame(rows), self._fitted
        return pd.Series(tree.route(to_codes(tree.features, rows)), rows.index, name="leaf")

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
        mean = pd.Series(self._fitted.mean[leaves], leaves.index, name="mean")
        sd = pd.Series(np.sqrt(self.variance[leaves]), leaves.index, name="sd")
        return (mean, sd) if return_std else mean

    @property
    def variance(self) -> Floats:
        """Of each leaf. A lone leaf has 0, which means no evidence yet, not certainty."""
        return self._fitted.variance

    @property
    def leaves(self) -> pd.DataFrame:
        """Each leaf's rule, mean, variance, options, and wins and losses against other leaves."""
        return self._fitted.leaves

    @property
    def splits(self) -> pd.DataFrame:
        """Each split from the root down, with the evidence for it.

        `stability` is the share of resamples of its comparisons in which its feature wins again.
        In the counts, each pair from an answer about n options weighs 3 / (n + 1).
        """
        return self._fitted.splits

    def rules(self) -> list[str]:
        """The tree as if-then sentences, the best leaf first."""
        return self._fitted.rules()

    def to_graphviz(self) -> Diagram:
        """A `graphviz.Digraph` that draws itself with no Graphviz program on the machine."""
        return draw(self._fitted)

    def _repr_svg_(self) -> str | None:
        return self.to_graphviz().svg() if self._tree else None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({as_python(self.get_params())})"

    # What scikit-learn asks of an estimator.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings.

        Args:
            deep: scikit-learn's. It changes nothing, as no setting is an estimator.

        Returns:
            The constructor's arguments by name.
        """
        return {name: getattr(self, name) for name in ("noise_ratio", "max_depth", "max_leaves")}

    def set_params(self, **params: Any) -> Self:
        """Change some settings for the next fit.

        Args:
            **params: Any of the constructor's arguments.

        Returns:
            The tree itself.

        Raises:
            ValueError: If a name is unknown, or a value is one that the constructor refuses.
        """
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ValueError(f"There is no parameter {name!r}. Use one of {[*known]}.")
        type(self)(**known | params)
        vars(self).update(params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._tree is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags  # only scikit-learn calls this

        inputs = InputTags(categorical=True, string=True, allow_nan=True)
        return Tags(None, TargetTags(required=True, multi_output=True), input_tags=inputs)


def _paired(winners: Any, losers: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    _refuse_a_pipeline()
    winners, losers = pd.DataFrame(winners), pd.DataFrame(losers)
    if len(winners) != len(losers):
        raise ValueError(
            f"There are {len(winners)} winners and {len(losers)} losers. Give a row of each "
            "for every comparison."
        )
    return winners, losers


def _refuse_a_pipeline() -> None:
    """A pipeline transforms the winners and not the losers. Neither table need show that, and the
    last step is not told, so only the calls that led here can."""
    for frame, _ in traceback.walk_stack(None):
        if frame.f_globals.get("__name__", "").endswith("learn.pipeline"):
            steps = getattr(frame.f_locals.get("self"), "steps", [("", None)])
            *earlier, last = (step for _, step in steps)
            inner = last.get_params().values() if hasattr(last, "get_params") else ()
            ours = any(isinstance(each, PreferenceTree) for each in (last, *inner))
            if ours and any(step not in (None, "passthrough") for step in earlier):
                raise ValueError(
                    "A Pipeline transforms the winners but not the losers, so they cannot be "
                    "compared. Transform both tables yourself, and give them to the tree. It "
                    "needs no scaling or encoding, and takes blanks as they are."
                )
