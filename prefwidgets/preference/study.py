"""A preference study: an interview, and what can be concluded from it."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2s
from itertools import islice
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.features import as_frame, to_codes
from prefwidgets.domain.given import Options, as_domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference import diagnostics, imports
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.answers import Answer, Choice, check_choice
from prefwidgets.preference.confidence import Confidence, confidence
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.questions import next_question
from prefwidgets.preference.shortlist import HasHits, shortlist
from prefwidgets.preference.state import PreferenceState
from prefwidgets.preference.tree.diagram import Diagram, Marks, draw
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.storage.journal import Journal
from prefwidgets.storage.log import Log
from prefwidgets.storage.resuming import Edits, open_log
from prefwidgets.study import Study


@dataclass(frozen=True)
class Pair:
    """Two options to choose between. For a table, each one's `.name` is its key."""

    id: str
    left: pd.Series = field(compare=False)
    right: pd.Series = field(compare=False)
    reason: str = field(compare=False)
    """Why this pair is asked."""
    asker: str = field(compare=False, repr=False)
    """Two kernels on one journal may ask the same pair. Both answers then count."""


class HasPrior(Protocol):
    """What a warm start needs of a `Panel`."""

    def prior(
        self, domain: Domain, attributes: Mapping[str, Any] | None
    ) -> dict[Option, list[float]]: ...


class PreferenceStudy(Study[PreferenceState]):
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
        edited: On resuming, the new name of each row that was edited, or None if it is gone.
    """

    state_type = PreferenceState

    def __init__(
        self,
        options: Options | Log[PreferenceState],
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
        edited: Edits = False,
    ) -> None:
        if not isinstance(log := options, Log):
            domain = as_domain(log, label=label, features=features, constraints=constraints)
            if len(domain.positions) == 1:
                raise ValueError(
                    "The table has only one option. Give it at least two to choose between."
                )
            settings = {"strategy": strategy, "goal": goal, "noise_ratio": noise_ratio}
            log = open_log(
                PreferenceState, domain, settings | {"max_depth": max_depth}, path, seed, edited
            )
        super().__init__(log)
        self.render, self._asker = render, secrets.token_hex(4)
        self._analysed: tuple[int, Analysis] | None = None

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

    # Asking and answering.

    def ask(self, *, at_random: bool = False) -> Pair:
        """The pair to answer now: the same one until it is told. Raises `NothingToAsk`.

        `at_random` picks a new pair with no model, which is the way on if a fit has failed.
        """
        self.refresh()
        question = self.log.state.question or next_question(self.analysis, at_random=at_random)
        self.log.amend(question=question)
        left, right, reason = question
        before = sum(
            1 for a in self.log.state.entries.values() if a.choice and a[:2] == (left, right)
        )
        name = blake2s(repr((left, right, before)).encode(), digest_size=6).hexdigest()
        series = self.domain.series
        return Pair(name, series(left), series(right), reason, self._asker)

    def tell(self, pair: Pair, choice: Choice, rater: Any = None) -> None:
        """Record "left", "right", "tie" or "skip". It is on disk before any model is fitted."""
        if not isinstance(pair, Pair):
            raise ValueError(
                "tell() takes the pair that ask() gave. For a table, see add_comparisons."
            )
        ticket = f"{pair.id}/{pair.asker}"
        with self.log.writing():
            for number, answer in self.log.state.answers.items():
                if answer.ticket == ticket:
                    raise ValueError(
                        f"This pair was already told, as answer {number}. Call ask() for the next "
                        f"pair, or change({number}, ...) to answer this one differently."
                    )
            left, right = self.domain.option(pair.left), self.domain.option(pair.right)
            self._add([Answer(left, right, check_choice(choice), plain(rater), ticket=ticket)])

    def add(self, winner: Any, loser: Any, rater: Any = None, *, tie: bool = False) -> None:
        """Record a comparison made elsewhere: a table's keys, or mappings for a space."""
        with self.log.writing():
            left, right = self.domain.option(winner), self.domain.option(loser)
            if left == right:
                raise ValueError(f"{self.domain.label(left)} cannot be compared with itself.")
            self._add([Answer(left, right, "tie" if tie else "left", plain(rater))])

    def add_comparisons(
        self,
        table: pd.DataFrame | FilePath,
        *,
        winner: str = "winner",
        loser: str = "loser",
        rater: str | None = None,
    ) -> int:
        """Record a table of winners and losers, and return how many of its rows were new."""
        with self.log.writing():
            return self._import(imports.from_table(self.domain, table, winner, loser, rater))

    def add_rankings(self, rankings: imports.Rankings) -> int:
        """Record every pair implied by rankings, best first, and return how many were new.

        Give a table with a row for each rater, a mapping from rater to ranking, or a list.
        """
        with self.log.writing():
            return self._import(imports.from_rankings(self.domain, rankings))

    def change(self, number: int, choice: Choice | None) -> None:
        """Give another answer to the pair at `number` in `answers`. None withdraws it."""
        with self.log.writing():
            if number not in self.log.state.answers:
                raise ValueError(f"There is no answer {number!r}. Use the index of study.answers.")
            choice = None if choice is None else check_choice(choice)
            self.log.append("change", number=int(number), choice=choice)

    def withdraw(self, number: int) -> None:
        self.change(number, None)

    def warm_start(self, panel: HasPrior, attributes: Mapping[str, Any] | None = None) -> None:
        """Start from what a panel, or people with such attributes, liked. Answers overrule it."""
        with self.log.writing():
            prior = panel.prior(self.domain, attributes)
            if prior != self.log.state.warm:
                stored = [(self.domain.stored(option), row) for option, row in prior.items()]
                self.log.append("prior", utilities=stored)

    def with_answers(self, answers: Iterable[Answer]) -> Self:
        """A new study with these options and settings, no path, and only these answers."""
        study = type(self)(Log.new(PreferenceState, self.domain, self.settings))
        if answers := list(answers):
            study._add(answers)
        return study

    def _import(self, answers: list[Answer]) -> int:
        if new := imports.not_yet_imported(answers, self.log.state.entries.values()):
            self._add(new)
        return len(new)

    def _add(self, answers: Sequence[Answer]) -> None:
        stored = self.domain.stored
        rows = [*map(self.log.state.stored, answers)]
        # A pair that is waiting stays the question, here and in a study resumed from the journal.
        waiting = self.log.state.question if not answers[0].ticket else None
        extra = waiting and {
            "waiting": [stored(waiting.left), stored(waiting.right), waiting.reason]
        }
        self.log.append(
            "answers",
            answers=rows,
            rater=answers[0].rater if len(rows) == 1 else None,
            **(extra or {}),
        )

    # What follows from the answers.

    @property
    def analysis(self) -> Analysis:
        """The models for the answers now in force."""
        self.refresh()
        if self._analysed is None or self._analysed[0] != self.log.revision:
            state = self.log.state
            analysis = Analysis(state.domain, state.answers, state.settings, state.warm)
            self._analysed = self.log.revision, analysis
        return self._analysed[1]

    @property
    def tree(self) -> PreferenceTree:
        """The paper's tree for the answers in force, whatever the strategy."""
        return self.analysis.tree

    @property
    def answers(self) -> pd.DataFrame:
        """One row for each answer in force, skips included, by its number."""
        answers, public = self.analysis.answers, self.domain.public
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
        best = self.domain.series(analysis.options[analysis.favourite])
        return best if self.domain.finite else best.rename(analysis.favourite)

    def ranking(self) -> pd.DataFrame:
        """Every option, or in a space those shown so far, best first, with its own columns last."""
        analysis = self.analysis
        count = len(analysis.options)
        options = self.domain.frame_of(analysis.options, pd.RangeIndex(count, name="option"))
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
        analysis, options = self.analysis, [self.domain.option(each) for each in (a, b)]
        ids = [analysis.numbers.get(option, -1 - k) for k, option in enumerate(options)]
        rows = Rows(self.domain.codes_of(options), np.array(ids))
        return diagnostics.explain(analysis, rows, [*map(self.domain.label, options)], self.answers)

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
            [leaf] = analysis.tree.route(self.domain.codes_of([self.domain.option(row)]))
            tags.setdefault(int(leaf), []).append(tag)
        earlier = dict(islice(analysis.answers.items(), max(len(analysis.answers) - 1, 0)))
        before = before or replace(analysis, answers=earlier).tree
        return draw(analysis.tree, Marks(order=analysis.order, tags=tags, before=before))

    def __repr__(self) -> str:
        count = len(self.log.state.answers)
        return f"<PreferenceStudy: {count} answers, strategy {self.settings['strategy']!r}>"
