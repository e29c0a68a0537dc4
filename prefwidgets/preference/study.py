"""A preference study: an interview, and what can be concluded from it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.features import as_frame, to_codes
from prefwidgets.domain.table import Options, Table, as_domain
from prefwidgets.files import FilePath
from prefwidgets.preference import diagnostics
from prefwidgets.preference.confidence import Confidence, confidence
from prefwidgets.preference.interview import Interview, Pair
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.shortlist import HasHits, shortlist
from prefwidgets.preference.tree.diagram import Diagram, Marks, draw
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.storage.journal import Journal


class PreferenceStudy(Interview):
    """Finds a person's favourite, or their whole ranking, by asking about pairs.

    Args:
        options: A DataFrame or a file's path for a fixed table, or a dict for a space.
        label: The table's column of keys.
        features: The table's columns to learn from. By default, all that describe an option.
        path: The journal. If it exists, the study resumes.
        seed: With the answers, it fixes the questions. None draws one and stores it.
        strategy: "blend", "tree" (the paper's), "gp" (BoTorch's PairwiseGP) or "random".
        noise_ratio: The variance of the noise in an answer over the prior variance of a leaf.
        max_depth: Of the tree.
        goal: "best" to find the favourite, or "rank" to order everything.
        constraints: What an option in a space must obey to be shown.
        render: Shows an option on its card, as anything that Jupyter can display.
    """

    render: Callable[[pd.Series], Any] | None = None

    def __init__(
        self,
        options: Options,
        label: Any = None,
        features: Sequence[Any] | None = None,
        path: FilePath | None = None,
        seed: int | None = None,
        strategy: str = "blend",
        noise_ratio: float = 0.25,
        max_depth: int = 5,
        *,
        goal: str = "best",
        constraints: Sequence[Constraint] = (),
        render: Callable[[pd.Series], Any] | None = None,
    ) -> None:
        domain = as_domain(options, label=label, features=features, constraints=constraints)
        if isinstance(domain, Table) and len(domain) < 2:
            raise ValueError(
                "The table has only one option. Give it at least two to choose between."
            )
        settings = {"strategy": strategy, "goal": goal, "noise_ratio": noise_ratio}
        self._open(domain, settings | {"max_depth": max_depth}, path, seed)
        self.render = render

    @classmethod
    def from_hits(
        cls, study: HasHits, k: int | None = None, *, target: str | None = None, **settings: Any
    ) -> Self:
        """Choose among a range study's hits, or the k that differ most, for one target or any.

        The tree explains the choice by their designs and any cost. Outputs are only shown.
        """
        path = settings.get("path")
        earlier = cls.load(path) if path and Journal(path).exists else None
        hits, features = shortlist(study, k, target, earlier)
        return cls(hits, **{"features": features, **settings})

    @property
    def tree(self) -> PreferenceTree:
        """The paper's tree for the answers in force, whatever the strategy."""
        return self.analysis.tree

    @property
    def answers(self) -> pd.DataFrame:
        """One row for each answer in force, skips included, by its number."""
        answers, public = self.analysis.answers, self.catalogue.public
        rows = [
            (public(a.left), public(a.right), a.choice)
            + ((public(a.winner), public(a.loser)) if a.decisive else (None, None))
            + (a.rater,)
            for a in answers.values()
        ]
        columns = ["left", "right", "choice", "winner", "loser", "rater"]
        return pd.DataFrame(rows, pd.Index([*answers], name="answer"), columns, dtype=object)

    def best(self) -> pd.Series | None:
        """The favourite, or None until the answers put some option ahead."""
        analysis = self.analysis
        if analysis.favourite is None:
            return None
        best = self.catalogue.series(analysis.options[analysis.favourite])
        return best if isinstance(self.domain, Table) else best.rename(analysis.favourite)

    def ranking(self) -> pd.DataFrame:
        """Every option, or in a space those shown so far, best first, with its own columns last."""
        analysis = self.analysis
        options, count = self.catalogue.frame(analysis.options), len(analysis.options)
        scores = self._scores(analysis.rows, options.index).assign(
            wins=analysis.comparisons.wins(count).astype(int),
            losses=analysis.comparisons.losses(count).astype(int),
        )
        clashes = {name: f"{name} (option)" for name in scores}
        ranked = pd.concat([scores, options.rename(columns=clashes)], axis=1).iloc[analysis.order]
        return ranked.assign(mean=ranked["mean"].cummin())  # equals may differ in the last digit

    def score(self, options: pd.DataFrame) -> pd.DataFrame:
        """The mean, sd and leaf of new options, from their features alone."""
        options = as_frame(options)
        codes = to_codes(self.analysis.tree.features, options)
        return self._scores(Rows(codes, -1 - np.arange(len(codes))), options.index)

    def _scores(self, rows: Rows, index: pd.Index) -> pd.DataFrame:
        mean, sd = self.analysis.utilities(rows)
        return pd.DataFrame({"mean": mean, "sd": sd, "leaf": self.tree.route(rows.codes)}, index)

    def confidence(self) -> Confidence | None:
        """How likely the favourite is to be the best, and whether to stop. None if none leads."""
        return confidence(self.analysis)

    def explain(self, a: Any, b: Any) -> diagnostics.Explanation:
        """The split that parts two options, with the answers behind it."""
        analysis, options = self.analysis, [self.catalogue.option(each) for each in (a, b)]
        ids = [analysis.numbers.get(option, -1 - k) for k, option in enumerate(options)]
        rows = Rows(self.catalogue.codes(options), np.array(ids))
        return diagnostics.explain(
            analysis, rows, [*map(self.catalogue.label, options)], self.answers
        )

    def circles(self) -> list[pd.DataFrame]:
        """Answers that go round in a circle, such as A over B, B over C and C over A."""
        answers = self.answers
        return [answers.loc[numbers] for numbers in diagnostics.circles(self.analysis)]

    def contradictions(self) -> pd.DataFrame:
        """The answers that the ranking, on the strength of the others, goes against."""
        return self.answers[diagnostics.contradicted(self.analysis)]

    def accuracy(self, folds: int = 5) -> pd.Series:
        """The share of held-out answers that the tree and the ranking each predict."""
        return diagnostics.accuracy(self.analysis, folds)

    def diagram(self, pair: Pair | None = None, before: PreferenceTree | None = None) -> Diagram:
        """The tree, marked with the favourite, a pair's options, and what differs from `before`.

        By default that is the tree before the last answer.
        """
        analysis, tags = self.analysis, {}
        if analysis.favourite is not None:
            tags[int(analysis.tree.option_leaves[analysis.favourite])] = ["★ favourite"]
        for tag, row in (("◀ left card", pair.left), ("right card ▶", pair.right)) if pair else ():
            [leaf] = analysis.tree.route(self.catalogue.codes([self.catalogue.option(row)]))
            tags.setdefault(int(leaf), []).append(tag)
        earlier = dict(islice(analysis.answers.items(), max(len(analysis.answers) - 1, 0)))
        before = before or replace(analysis, answers=earlier).tree
        return draw(analysis.tree, Marks(order=analysis.order, tags=tags, before=before))

    def __repr__(self) -> str:
        count = len(self._log.in_force())
        return f"<PreferenceStudy: {count} answers, strategy {self.settings['strategy']!r}>"
