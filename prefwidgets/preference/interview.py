"""Asking and answering: the half of a preference study that writes to its journal."""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2s
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference import imports
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.catalogue import Catalogue, catalogue_of
from prefwidgets.preference.questions import GOALS, STRATEGIES, Question, next_question
from prefwidgets.preference.state import Answer, AnswerLog, Choice, Option, check_choice
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.storage.journal import Record
from prefwidgets.storage.log import moved_keys
from prefwidgets.study import Study

if TYPE_CHECKING:
    from prefwidgets.preference.panel import Panel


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


class Interview(Study):
    kind = "preferences"
    _catalogue: Catalogue
    _analysis: Analysis | None
    _question: Question | None
    _asker: str

    def ask(self, *, at_random: bool = False) -> Pair:
        """The pair to answer now: the same one until it is told. Raises `NothingToAsk`.

        `at_random` picks a new pair with no model, which is the way on if a fit has failed.
        """
        self.refresh()
        if self._question is None:
            self._question = next_question(self.analysis, at_random=at_random)
        left, right, reason = self._question
        before = sum(
            1 for answer in self._log.entries if answer.choice and answer[:2] == (left, right)
        )
        name = blake2s(repr((left, right, before)).encode(), digest_size=6).hexdigest()
        series = self.catalogue.series
        return Pair(name, series(left), series(right), reason, self._asker)

    def tell(self, pair: Pair, choice: Choice, rater: Any = None) -> None:
        """Record "left", "right", "tie" or "skip". It is on disk before any model is fitted."""
        if not isinstance(pair, Pair):
            raise ValueError(
                "tell() takes the pair that ask() gave. For a table, see add_comparisons."
            )
        ticket = f"{pair.id}/{pair.asker}"
        with self._writing():
            for number, answer in self._log.in_force().items():
                if answer.ticket == ticket:
                    raise ValueError(
                        f"This pair was already told, as answer {number}. Call ask() for the next "
                        f"pair, or change({number}, ...) to answer this one differently."
                    )
            left, right = self.catalogue.option(pair.left), self.catalogue.option(pair.right)
            self._add([Answer(left, right, check_choice(choice), plain(rater), ticket)])

    def add(self, winner: Any, loser: Any, rater: Any = None, *, tie: bool = False) -> None:
        """Record a comparison made elsewhere: a table's keys, or mappings for a space."""
        with self._writing():
            left, right = self.catalogue.option(winner), self.catalogue.option(loser)
            if left == right:
                raise ValueError(f"{self.catalogue.label(left)} cannot be compared with itself.")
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
        with self._writing():
            return self._import(imports.from_table(self.catalogue, table, winner, loser, rater))

    def add_rankings(self, rankings: imports.Rankings) -> int:
        """Record every pair implied by rankings, best first, and return how many were new.

        Give a table with a row for each rater, a mapping from rater to ranking, or a list.
        """
        with self._writing():
            return self._import(imports.from_rankings(self.catalogue, rankings))

    def change(self, number: int, choice: Choice | None) -> None:
        """Give another answer to the pair at `number` in `answers`. None withdraws it."""
        with self._writing():
            if number not in self._log.in_force():
                raise ValueError(f"There is no answer {number!r}. Use the index of study.answers.")
            choice = None if choice is None else check_choice(choice)
            self._record("change", number=int(number), choice=choice)

    def withdraw(self, number: int) -> None:
        self.change(number, None)

    @property
    def can_undo(self) -> bool:
        """An answer, a change or an import can be undone. An undone pair is asked again."""
        return self._log.can_undo

    def warm_start(self, panel: "Panel", attributes: Mapping[str, Any] | None = None) -> None:
        """Start from what a panel, or people with such attributes, liked. Answers overrule it."""
        with self._writing():
            prior = panel.prior(self.catalogue, attributes)
            if prior != self._warm:
                stored = [(self.catalogue.stored(option), row) for option, row in prior.items()]
                self._record("prior", utilities=stored)

    def with_answers(self, answers: Iterable[Answer]) -> Self:
        """A new study with these options and settings, no path, and only these answers."""
        study = type(self).__new__(type(self))
        study._open(self.domain, self.settings, None, self.seed)
        if answers := list(answers):
            study._add(answers)
        return study

    @property
    def catalogue(self) -> Catalogue:
        if self._catalogue.domain is not self.domain:
            self._catalogue, self._analysis = catalogue_of(self.domain), None
        return self._catalogue

    @property
    def analysis(self) -> Analysis:
        """The models for the answers now in force."""
        self.refresh()
        catalogue = self.catalogue
        if self._analysis is None:
            self._analysis = Analysis(catalogue, self._log.in_force(), self.settings, self._warm)
        return self._analysis

    def _import(self, answers: list[Answer]) -> int:
        if new := imports.not_yet_imported(answers, self._log.entries):
            self._add(new)
        return len(new)

    def _add(self, answers: Sequence[Answer]) -> None:
        stored = self.catalogue.stored
        rows = [
            {"left": stored(answer.left), "right": stored(answer.right)}
            | {name: x for name, x in [*answer._asdict().items()][2:] if x is not None}
            for answer in answers
        ]
        # A pair that is waiting stays the question, here and in a study resumed from the journal.
        waiting = self._question if not answers[0].ticket else None
        extra = waiting and {
            "waiting": [stored(waiting.left), stored(waiting.right), waiting.reason]
        }
        self._record("answers", answers=rows, **(extra or {}))

    # The journal's records, and the state that they build.

    def _start(self) -> None:
        self._log, self._catalogue = AnswerLog(), catalogue_of(self.domain)
        self._warm: dict[Option, list[float]] = {}
        self._question = self._analysis = None
        self._asker = secrets.token_hex(4)

    def _apply(self, record: Record) -> None:
        waiting, self._question, self._analysis = self._question, None, None
        option = self.catalogue.option
        match record["type"]:
            case "answers":
                answers = [self._answer(row) for row in record["answers"]]
                self._log.extend(answers)
                if "waiting" in record:
                    left, right, reason = record["waiting"]
                    waiting = Question(option(left), option(right), str(reason))
                if waiting and all({*waiting[:2]} != {*answer[:2]} for answer in answers):
                    self._question = waiting
            case "change":
                choice = record["choice"]
                self._log.change(record["number"], None if choice is None else check_choice(choice))
            case "undo":
                for answer in self._log.undo():
                    if answer.ticket and None not in answer[:2]:
                        self._question = Question(*answer[:2], "You took back your answer to this.")
            case "prior":
                rows = pd.DataFrame([row for _, row in record["utilities"]], dtype=float)
                options = [option(stored) for stored, _ in record["utilities"]]
                self._warm = dict(zip(options, rows.to_numpy().tolist(), strict=True))
            case "options":
                super()._apply(record)
                moved = moved_keys(record)
                self._log.rename(lambda old: moved.get(old, old))
                self._warm = {moved.get(old, old): row for old, row in self._warm.items()}
                self._warm.pop(None, None)
            case _:
                super()._apply(record)

    def _answer(self, row: Record) -> Answer:
        left, right = self.catalogue.option(row["left"]), self.catalogue.option(row["right"])
        if left == right:
            raise ValueError("an option is compared with itself")
        extras = (plain(row.get(name)) for name in Answer._fields[3:])
        return Answer(left, right, check_choice(row["choice"]), *extras)

    def _check_settings(self, settings: Mapping[str, Any]) -> None:
        PreferenceTree(settings["noise_ratio"], settings["max_depth"])
        for name, allowed in (("strategy", STRATEGIES), ("goal", GOALS)):
            if settings[name] not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {settings[name]!r}.")

    def _check_state(self) -> None:
        named = {option for answer in self._log.in_force().values() for option in answer[:2]}
        self.catalogue.codes([*named, *self._warm])

    def keys_in_use(self) -> Collection[Any]:
        judged = (answer for answer in self._log.in_force().values() if answer.choice != "skip")
        return {option for answer in judged for option in answer[:2]}
