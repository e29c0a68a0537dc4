"""A preference study: an interview, and what can be concluded from it."""

import secrets
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2s
from typing import Any, Protocol, Self, Unpack, cast

import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.given import Options, as_domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference import frames, knowledge
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.answers.answer import Answer, Choice, check_choice
from prefwidgets.preference.answers.stored import as_row, as_table
from prefwidgets.preference.explanation import diagnostics, reasons
from prefwidgets.preference.explanation.confidence import Confidence, confidence
from prefwidgets.preference.explanation.pictures import tree_diagram
from prefwidgets.preference.explanation.reasons import TradeOff
from prefwidgets.preference.imports import layouts
from prefwidgets.preference.imports.adding import Added, table_record
from prefwidgets.preference.imports.options import options_in
from prefwidgets.preference.imports.votes import Votes
from prefwidgets.preference.questions.strategies import next_question
from prefwidgets.preference.shortlist import HasHits, shortlist
from prefwidgets.preference.state import PreferenceState
from prefwidgets.preference.tree.dot import Diagram
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.storage.journal import Journal, Record, as_stored
from prefwidgets.storage.log import Log
from prefwidgets.storage.resuming import Edits, open_log
from prefwidgets.study import Study
from prefwidgets.tables import Reading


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


CLEAR = 0.95
"""A feature that was not chosen is shared from this chance on. An idle one seldom gets there."""


class HasPrior(Protocol):
    """What a warm start needs of a `Panel`."""

    def _prior(
        self, domain: Domain, attributes: Mapping[str, Any] | None
    ) -> dict[Option, list[float]]: ...


class PreferenceStudy(Study[PreferenceState]):
    """Finds a person's favourite, or their whole ranking, by asking about pairs.

    Args:
        options: A DataFrame or a file's path for a table, a list of names, or a dict for a space.
            A space's dimension is a (low, high) tuple, a `range`, a list or an `Interval`.
        label: The table's column of keys. By default, its index.
        features: The table's columns to learn from. By default, all that describe an option.
        path: The journal. If it exists, the study resumes.
        seed: With the answers, it fixes the questions. None draws one and stores it.
        strategy: How pairs are chosen. "blend" takes turns between the favourite, the reasons and
            the ranking. "tree" is the DT-PBO paper's qEUBO, and ranks by the tree. "gp" is
            BoTorch's PairwiseGP, which needs the `botorch` extra, is far slower and ignores ties.
            "random" draws pairs at random, and ranks by the default model.
        noise_ratio: The variance of the noise in an answer over the prior variance of a leaf.
        max_depth: The most questions on the way to a leaf of the tree.
        goal: "best" to find the favourite, or "rank" to order everything.
        winner_is: What the chosen option is, such as "more urgent". By default it is liked more.
        max_leaves: Of the default tree. The paper's tree has no such limit.
        constraints: What an option in a space must obey to be shown.
        render: Shows an option on its card, as anything that Jupyter can display.
        edited: On resuming, the new name of each row that was edited, or None if it is gone.
        reading: For a file, the arguments of `read_table`.

    Raises:
        ValueError: If there are fewer than two options, or a setting is not allowed.
        JournalError: If `path` holds another study, or cannot be read.

    Example:
        >>> countries = pw.datasets.load_gapminder()
        >>> study = pw.PreferenceStudy(countries, seed=0)
        >>> pw.Respondent(countries["life expectancy"]).answer(study, 15)
        >>> study.reasons()["says"]["life expectancy"]
        'more is better'
    """

    _state_type = PreferenceState

    def __init__(
        self,
        options: Options | list[Any] | Domain | Log[PreferenceState],
        label: Any = None,
        features: Sequence[Any] | None = None,
        path: FilePath | None = None,
        seed: int | None = None,
        strategy: str = "blend",
        noise_ratio: float = 0.25,
        max_depth: int = 5,
        *,
        goal: str = "best",
        winner_is: str | None = None,
        max_leaves: int = 8,
        constraints: Sequence[Constraint] = (),
        render: Callable[[pd.Series], Any] | None = None,
        edited: Edits = False,
        **reading: Unpack[Reading],
    ) -> None:
        if isinstance(options, list):
            options = pd.DataFrame(index=pd.Index(options, name="option"))
        if not isinstance(options, Domain | Log):
            options = as_domain(
                options, label=label, features=features, constraints=constraints, **reading
            )
        if isinstance(options, Domain):
            if len(options.positions) == 1:
                raise ValueError("The table has only one option. Give it at least two.")
            settings = {"strategy": strategy, "goal": goal, "noise_ratio": noise_ratio}
            settings |= {"max_depth": max_depth, "assume": {}, "require": {}}
            settings |= {"winner_is": winner_is, "max_leaves": max_leaves}
            header = {"rendered": True} if render else {}
            options = open_log(PreferenceState, options, settings, path, seed, edited, **header)
        super().__init__(options)
        self.render, self._asker = render, secrets.token_hex(4)
        self._analysed: tuple[int, Analysis] | None = None

    @classmethod
    def from_choices(cls, table: layouts.Comparisons, rater: Any = None, **more: Any) -> Self:
        """A study of choices made elsewhere, whose options are those in the table.

        Args:
            table: A DataFrame or a file, in any layout that `add_comparisons` takes.
            rater: The column that says who answered, or False if none does.
            more: The other arguments of `add_comparisons`, and any setting of a study.

        Returns:
            The study. Its `reading` says which role each column got.

        Raises:
            UnclearTable: If the table can be read in several ways. Nothing is saved.

        Example:
            >>> import prefwidgets as pw
            >>> study = pw.PreferenceStudy.from_choices([("tea", "coffee"), ("tea", "cocoa")])
            >>> study.best().name
            'tea'
        """
        return cls._from_table(table, "choices", more | {"rater": rater})

    @classmethod
    def from_rankings(cls, rankings: layouts.Rankings, rater: Any = None, **more: Any) -> Self:
        """A study of rankings made elsewhere, whose options are those in them.

        Args:
            rankings: Anything that `add_rankings` takes.
            rater: The column that says who answered. Without one, each row is another person.
            more: The other arguments of `add_rankings`, and any setting of a study.

        Returns:
            The study. Its `reading` says which role each column got.

        Raises:
            UnclearTable: If the table can be read in several ways. Nothing is saved.
        """
        return cls._from_table(rankings, "rankings", more | {"rater": rater})

    @classmethod
    def _from_table(
        cls, table: layouts.Rankings, kind: layouts.Kind, settings: dict[str, Any]
    ) -> Self:
        names = settings.keys() & layouts.Arguments.__annotations__
        arguments = {name: settings.pop(name) for name in names}
        replace, new = settings.pop("replace", None), settings.pop("new_options", None)
        votes = layouts.read(table, kind, None, cast(layouts.Arguments, arguments))
        earlier = cls._saved_at(settings.get("path"))
        # A new study is saved last, so that a table that is refused leaves no journal behind.
        path = None if earlier else settings.pop("path", None)
        study = cls(options_in(votes, earlier._domain if earlier else None), **settings)
        study._import(votes, replace, new, own=not earlier)
        if path:
            study.save_to(path)
        return study

    @classmethod
    def _saved_at(cls, path: FilePath | None) -> Self | None:
        return cls.load(path) if path and Journal(path).exists else None

    @classmethod
    def from_hits(
        cls,
        study: HasHits,
        k: int | None = None,
        *,
        target: str | None = None,
        cost: Any = None,
        **settings: Any,
    ) -> Self:
        """Choose among a range study's hits. Their designs and cost are the features.

        Args:
            study: The `RangeStudy`. Its outputs are shown on the cards, and not learned from.
            k: Keep only so many hits, those that differ most. By default, all.
            target: The name of the target to be hit. By default, any.
            cost: As for `RangeStudy.portfolio`. By default, the range study's own.
            settings: Any other argument of a `PreferenceStudy`.

        Returns:
            The study. One that is resumed from `path` gains the hits that are new.

        Raises:
            ValueError: If there are fewer than two hits, or an answered one is no longer a hit.
        """
        earlier, features = cls._saved_at(settings.get("path")), settings.pop("features", None)
        return cls(shortlist(study, k, target, cost, features, earlier), **settings)

    # Asking and answering.

    def ask(self, *, at_random: bool = False) -> Pair:
        """The pair to answer now. It stays the same until it is told, and is never asked again.

        Args:
            at_random: Pick a new pair with no model, which is the way on if a fit has failed.

        Returns:
            The pair, with its `left` and `right` options and the `reason` for asking it.

        Raises:
            NothingToAsk: If every pair has been asked.

        Example:
            >>> study = pw.PreferenceStudy(["tea", "coffee"])
            >>> pair = study.ask()
            >>> study.tell(pair, "left" if pair.left.name == "tea" else "right")
            >>> study.best().name
            'tea'
        """
        self.refresh()
        self._domain.check_can_ask()
        question = self._log.state.question or next_question(self._analysis, at_random=at_random)
        self._log.amend(question=question)
        left, right, reason = question
        before = sum(a[:2] == (left, right) for a in self._log.state.entries.values() if a.choice)
        name = blake2s(repr((left, right, before)).encode(), digest_size=6).hexdigest()
        series = self._domain.series
        return Pair(name, series(left), series(right), reason, self._asker)

    def tell(self, pair: Pair, choice: Choice, rater: Any = None) -> None:
        """Record the answer to a pair. It is on disk before any model is fitted.

        Args:
            pair: What `ask` gave.
            choice: "left", "right", "tie" or "skip".
            rater: Who answered, if several people do.

        Raises:
            ValueError: If the choice is none of those, or the pair was already told.
        """
        if not isinstance(pair, Pair):
            raise ValueError(
                "tell() takes the pair that ask() gave. For a table, see add_comparisons."
            )
        ticket = f"{pair.id}/{pair.asker}"
        with self._log.writing():
            for number, answer in self._log.state.answers.items():
                if answer.ticket == ticket:
                    raise ValueError(
                        f"This pair was already told, as answer {number}. Call ask() for the next "
                        f"pair, or change({number}, ...) to answer this one differently."
                    )
            left, right = self._domain.option(pair.left), self._domain.option(pair.right)
            self._add(Answer(left, right, check_choice(choice), plain(rater), ticket=ticket))

    def add(self, winner: Any, loser: Any, rater: Any = None, *, tie: bool = False) -> None:
        """Record a comparison that was made elsewhere.

        Args:
            winner: A table's key or, in a space, a mapping with a value for each dimension.
            loser: The option that it beat, in the same form.
            rater: Who answered, if several people do.
            tie: True if the two were about the same.

        Raises:
            ValueError: If an option is unknown, or both are the same one.
        """
        with self._log.writing():
            left, right = self._domain.option(winner), self._domain.option(loser)
            if left == right:
                raise ValueError(f"{self._domain.label(left)} cannot be compared with itself.")
            self._add(Answer(left, right, "tie" if tie else "left", plain(rater)))

    def add_comparisons(
        self,
        table: layouts.Comparisons,
        *,
        replace: bool | None = None,
        new_options: bool | None = None,
        **arguments: Unpack[layouts.Arguments],
    ) -> Added:
        """Record a table of choices. Rows that the study has already count once.

        Args:
            table: A DataFrame, a file or a list of (winner, loser). It has a row for each question,
                or for each option offered.
            replace: True if it is the corrected version of an earlier table, False to count every
                row whatever the study has.
            new_options: Whether options that the study lacks are added to it.
            arguments: What the table leaves unclear, and the arguments of `read_table`.
                `rater`, `question`, `choice`, `winner`, `loser` and `count` each name a column,
                and `roles` gives any column's role. `sides` names the options' columns, or the
                words that mark them. `codes` says what cells mean, as in {0: "left", 3: "none"}.
                `cells` says whether a choice gives one of the "sides" or of the "options".

        Returns:
            How many answers were new. It prints what was done, and how the table was read.

        Raises:
            UnclearTable: If the table can be read in several ways, or may be an earlier one with
                changes. Nothing is added.
        """
        self.refresh()
        votes = layouts.read(table, "choices", self._domain, arguments)
        return self._import(votes, replace, new_options)

    def add_rankings(
        self,
        rankings: layouts.Rankings,
        *,
        replace: bool | None = None,
        new_options: bool | None = None,
        **arguments: Unpack[layouts.Arguments],
    ) -> Added:
        """Record rankings, each as one answer. Those that the study has already count once.

        Args:
            rankings: Lists of options, best first; a mapping from rater to list; or a table or a
                file, such as a form's export or one of PrefLib's.
            replace: As for `add_comparisons`.
            new_options: As for `add_comparisons`.
            arguments: As for `add_comparisons`. Here `cells` says whether the cells are "ranks"
                or "options", and `codes` gives a cell's rank, or "skip" for "not ranked".

        Returns:
            How many answers were new. It prints what was done, and how the table was read.

        Raises:
            UnclearTable: As for `add_comparisons`.
        """
        self.refresh()
        votes = layouts.read(rankings, "rankings", self._domain, arguments)
        return self._import(votes, replace, new_options)

    def change(self, number: int, choice: Choice | None) -> str:
        """Give another answer to a pair. It can be undone.

        Args:
            number: The answer's number, from the index of `answers`.
            choice: "left", "right", "tie" or "skip", or None to withdraw it.

        Returns:
            What changed, in words.

        Raises:
            ValueError: If there is no such answer, or it is about more than two options.
        """
        with self._log.writing() as state:
            if number not in state.answers:
                raise ValueError(f"There is no answer {number!r}. Use the index of study.answers.")
            if choice is not None and check_choice(choice) and state.answers[number].options[2:]:
                raise ValueError(
                    f"Answer {number} is a ranking, or of several options. Withdraw it."
                )
            self._log.append("change", number=int(number), choice=choice)
            return f"Recorded {state.describe(self._log.records[-1])}."

    def withdraw(self, number: int) -> str:
        """Take an answer out of the study. It can be undone.

        Args:
            number: The answer's number, from the index of `answers`.

        Returns:
            What changed, in words.

        Raises:
            ValueError: If there is no such answer.
        """
        return self.change(number, None)

    def warm_start(self, panel: HasPrior, attributes: Mapping[str, Any] | None = None) -> None:
        """Start from what other people liked. Answers overrule it, and the reasons never use it.

        Args:
            panel: A `Panel` that judged these options, or others with the same features.
            attributes: What is known of this person, such as {"age": "20-29"}, by the panel's
                columns of attributes. People who are alike then count for more.

        Raises:
            ValueError: If the panel has no such attribute.
        """
        with self._log.writing():
            prior = panel._prior(self._domain, attributes)
            if prior != self._log.state.warm:
                stored = [(self._domain.stored(option), row) for option, row in prior.items()]
                self._log.append("prior", utilities=stored)

    def assume(self, directions: Mapping[Any, Any]) -> None:
        """Say that more of a feature, or less, is never worse. The ranking and tree keep to it.

        Args:
            directions: "more" or "less" by feature, or True where yes is better. It replaces what
                was assumed, so {} takes it all away.

        Raises:
            ValueError: If a feature is unknown or has no order, or a direction is another word.
        """
        self._know("assume", knowledge.checked_directions(self._domain, directions))

    def require(self, limits: Mapping[Any, Any]) -> None:
        """Show and rank only the options that meet some limits. Earlier answers still count.

        Args:
            limits: By feature: (low, high) for a number, a date or an ordered category, with both
                ends included and None for an open one; True or False; or a category's value, or
                a list of them. A blank meets no limit. It replaces what was required.

        Raises:
            ValueError: If a limit does not suit its feature, or fewer than two options are left.
        """
        self._know("require", knowledge.checked_requirements(self._domain, limits))

    def _know(self, name: str, value: Mapping[str, Any]) -> None:
        with self._log.writing() as state:
            if as_stored(value) != state.settings.get(name, {}):
                self._log.append("settings", values={name: value}, by="hand")

    def _with_answers(
        self, answers: Iterable[Answer], retracted: Iterable[str] = (), domain: Domain | None = None
    ) -> Self:
        """A new study with these options and settings, no path, and only these answers."""
        log = Log.new(PreferenceState, domain or self._domain, self.settings)
        log.append("table", **as_table(answers, self._domain), retracted=[*retracted], final=True)
        return type(self)(log)

    def _add(self, answer: Answer) -> None:
        row, waiting = as_row(answer, self._domain), {} if answer.ticket else self._waiting()
        self._log.append("answers", answers=[row], rater=answer.rater, **waiting)

    def _import(
        self, votes: Votes, replace: bool | None, new: bool | None, own: bool = False
    ) -> Added:
        with self._log.writing() as state:
            record, added = table_record(state, votes, replace, new, own)
            if record:
                self._log.append("table", **record, **({} if "then" in record else self._waiting()))
        self._reading = votes.reading
        for remark in votes.reading.remarks:
            warnings.warn(remark, stacklevel=3)
        return added

    def _waiting(self) -> Record:
        """A pair that was asked stays the question, here and in a study that is resumed."""
        asked, stored = self._log.state.question, self._domain.stored
        return {"waiting": [stored(asked.left), stored(asked.right), asked.reason]} if asked else {}

    # What follows from the answers.

    @property
    def _analysis(self) -> Analysis:
        """The models for the answers now in force."""
        self.refresh()
        if self._analysed is None or self._analysed[0] != self._log.revision:
            state = self._log.state
            analysis = Analysis(state.shown, state.answers, state.settings, state.warm)
            self._analysed = self._log.revision, analysis
        return self._analysed[1]

    @property
    def tree(self) -> PreferenceTree:
        """The tree of the answers, which splits only on features that probably matter."""
        return PreferenceTree._of(self._analysis.tree)

    @property
    def unrestricted_tree(self) -> PreferenceTree:
        """The paper's tree for the same answers, which may split on any feature."""
        return PreferenceTree._of(self._analysis.unrestricted_tree)

    @property
    def answers(self) -> pd.DataFrame:
        """One row for each answer in force, skips included, by its number."""
        return frames.answers(self._analysis)

    @property
    def raters(self) -> list[Any]:
        """Those who are named in the answers."""
        return self._analysis.pairs.raters

    def best(self) -> pd.Series | None:
        """The favourite, or None until the answers put some option ahead."""
        analysis = self._analysis
        if analysis.favourite is None:
            return None
        best = self._domain.series(analysis.options[analysis.favourite])
        return best if self._domain.finite else best.rename(analysis.favourite)

    def ranking(self) -> pd.DataFrame:
        """Every option, or in a space those shown so far, best first.

        Returns:
            Each one's `mean` utility and its `sd`, its `leaf`, `wins` and `losses`, and then its
            own columns. Zero is the average option, and the unit is that of the tree's leaves.
        """
        return frames.ranking(self._analysis)

    def score(self, options: pd.DataFrame | Sequence[Any]) -> pd.DataFrame:
        """The utility of any options. New ones are judged by their features alone.

        Args:
            options: Rows with the study's features, or a list of its keys.

        Returns:
            Each one's `mean`, `sd` and `leaf`, as in `ranking`.

        Raises:
            ValueError: If a feature is missing, or a key is unknown.
        """
        return frames.scores(self._analysis, options)

    def probability(self, options: pd.DataFrame | Sequence[Any], rater: Any = None) -> pd.Series:
        """The chance that each option is chosen, when these are offered together.

        Args:
            options: Rows with the study's features, or a list of keys. They may be new. In a survey
                that had "none of these", a row of blanks stands for it, or else a row of zeros.
            rater: Whose choice it is. Without one, a survey gives the shares of new people.

        Returns:
            A chance for each option. They add up to 1.

        Raises:
            ValueError: If there is no such rater, a feature is missing, or a row of zeros could be
                an option as well as "none of these".

        Example:
            >>> import prefwidgets as pw
            >>> study = pw.PreferenceStudy.from_choices([("tea", "coffee")] * 9)
            >>> study.probability(["coffee", "tea"]).idxmax()
            'tea'
        """
        return frames.probability(self._analysis, options, rater)

    def reasons(self) -> pd.DataFrame:
        """Which features matter, and how.

        Returns:
            A row for each feature, weightiest first. `chance` is the probability that it matters at
            all, and `weight` its share of the variance that the features explain. `says` is how it
            matters, such as "less is better", "best near 70" or "depends on district".
        """
        return reasons.reasons(self._analysis)

    def effect(self, feature: Any) -> pd.DataFrame:
        """What a feature adds to an option's utility, with the others held as they are.

        Args:
            feature: Its name.

        Returns:
            For each `value`, the `mean` and a 90% interval from `low` to `high`. Zero is the
            average option, and the unit is the ranking's.

        Raises:
            ValueError: If the study does not learn from such a feature.
        """
        return reasons.effect(self._analysis, feature)

    def trade_off(self, feature: Any, per: Any) -> TradeOff:
        """What one more unit of a feature is worth in another: the ratio of their average slopes.

        Args:
            feature: What is gained, such as "area".
            per: What it is paid in, such as "rent".

        Returns:
            The `value`, which is negative if more is disliked, and a 90% interval from `low` to
            `high`. An end is infinite while `per` may not matter. It prints as a sentence.

        Raises:
            ValueError: If either is unknown or an unordered category, or both are the same.
        """
        return reasons.trade_off(self._analysis, feature, per)

    def confidence(self) -> Confidence | None:
        """How sure the favourite is, and whether to stop.

        Returns:
            None until some option leads. `chance` is the probability that the favourite is the best
            in the table or, in a space, of those shown. `settled` says that more answers are
            unlikely to find anything noticeably better. `tree_accuracy` is the share of all pairs
            that the tree is expected to order rightly.
        """
        return confidence(self._analysis)

    def explain(self, a: Any, b: Any) -> diagnostics.Explanation:
        """Why the tree places two options as it does.

        Args:
            a: A table's key or, in a space, a mapping with a value for each dimension.
            b: The other option, in the same form.

        Returns:
            The `question` that parts them, and the `answers` behind it. It prints as a paragraph.

        Raises:
            ValueError: If an option is unknown.
        """
        analysis, options = self._analysis, [self._domain.option(each) for each in (a, b)]
        return diagnostics.explain(analysis, options, self.answers)

    def circles(self) -> list[pd.DataFrame]:
        """Answers that go round in a circle, such as A over B, B over C and C over A."""
        answers = self.answers
        return [answers.loc[numbers] for numbers in diagnostics.circles(self._analysis)]

    def contradictions(self) -> pd.DataFrame:
        """The answers that the ranking, on the strength of the others, goes against."""
        return self.answers[diagnostics.contradicted(self._analysis)]

    def accuracy(self, folds: int = 5) -> pd.Series:
        """How well answers are predicted when they are held out. A draw counts as half.

        Args:
            folds: Into how many parts the answers are split. Each is held out in turn.

        Returns:
            The share that the "tree" and the "ranking" each call rightly.

        Raises:
            ValueError: If fewer than two answers have a winner.
        """
        return diagnostics.accuracy(self._analysis, folds)

    def diagram(
        self,
        pair: Pair | None = None,
        before: PreferenceTree | None = None,
        *,
        unrestricted: bool = False,
    ) -> Diagram:
        """The tree as a picture, with the favourite and the last change marked.

        Args:
            pair: What `ask` gave, to mark the leaves that hold its options.
            before: The tree to mark changes from. By default, that before the last answer.
            unrestricted: Draw the paper's tree, which may split on any feature.

        Returns:
            A `graphviz.Digraph`. Jupyter shows it, and its `svg()` needs no Graphviz program.
        """
        cards = [self._domain.option(row) for row in (pair.left, pair.right)] if pair else []
        earlier = before._fitted if before else None
        return tree_diagram(self._analysis, cards, earlier, unrestricted=unrestricted)

    def _firm_features(self) -> list[Any]:
        chances = zip(self._domain.features, self._analysis.chances, strict=True)
        return [feature.name for feature, chance in chances if chance > CLEAR]

    def __repr__(self) -> str:
        count = len(self._log.state.answers)
        return f"<PreferenceStudy: {count} answers, strategy {self.settings['strategy']!r}>"
