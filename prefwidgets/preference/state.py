"""What a preference study's records add up to."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, get_args

import pandas as pd

from prefwidgets.domain.base import Option
from prefwidgets.domain.values import plain
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.storage.journal import Record
from prefwidgets.storage.state import State

Choice = Literal["left", "right", "tie", "skip"]
STRATEGIES = ("blend", "tree", "gp", "random")
GOALS = ("best", "rank")


class Answer(NamedTuple):
    left: Option
    right: Option
    choice: Choice | None
    """None once withdrawn."""
    rater: Any = None
    ticket: str | None = None
    """Which asking of which pair it answers, if it was asked for."""
    imported: Choice | None = None
    """The choice as it came in a table, by which the same row is known if it comes again."""

    @property
    def decisive(self) -> bool:
        return self.choice in ("left", "right")

    @property
    def winner(self) -> Option:
        return self.right if self.choice == "right" else self.left

    @property
    def loser(self) -> Option:
        return self.left if self.choice == "right" else self.right


def check_choice(choice: Any) -> Choice:
    if not isinstance(choice, str) or choice not in get_args(Choice):
        raise ValueError(f"An answer is one of {get_args(Choice)}, not {choice!r}.")
    return choice  # type: ignore[return-value]


class Question(NamedTuple):
    left: Option
    right: Option
    reason: str


@dataclass(frozen=True, eq=False)
class PreferenceState(State):
    kind = "preferences"
    entries: tuple[Answer, ...] = ()
    """Answers are numbered from 1, and keep their numbers when others are withdrawn."""
    warm: Mapping[Option, list[float]] = field(default_factory=dict)
    """Other people's utilities; see `WarmStart`."""
    question: Question | None = None
    """The pair that was asked, and waits for its answer."""
    history: tuple[tuple[int, int | None, Choice | None], ...] = ()
    """For each action: how many entries came before it, and the number and choice it replaced."""

    @cached_property
    def answers(self) -> dict[int, Answer]:
        """Those in force, by number."""
        return {
            number: answer
            for number, answer in enumerate(self.entries, 1)
            if answer.choice and answer.left is not None and answer.right is not None
        }

    def apply(self, record: Record) -> Self:
        option, count = self.domain.option, len(self.entries)
        match record["type"]:
            case "answers":
                new, question = [*map(self._answer, record["answers"])], self.question
                if "waiting" in record:
                    left, right, reason = record["waiting"]
                    question = Question(option(left), option(right), str(reason))
                if question and any({*question[:2]} == {*answer[:2]} for answer in new):
                    question = None
                history = (*self.history, (count, None, None))
                entries = (*self.entries, *new)
                return replace(self, entries=entries, question=question, history=history)
            case "change":
                number, choice = record["number"], record["choice"]
                state = self._with_choice(number, None if choice is None else check_choice(choice))
                was = count, number, self.entries[number - 1].choice
                return replace(state, question=None, history=(*self.history, was))
            case "undo":
                count, number, choice = self.history[-1]
                state = self if number is None else self._with_choice(number, choice)
                asked = [a for a in self.entries[count:] if a.ticket and None not in a[:2]]
                again = "You took back your answer to this."
                question = Question(*asked[-1][:2], again) if asked else None
                entries, history = state.entries[:count], self.history[:-1]
                return replace(state, entries=entries, question=question, history=history)
            case "prior":
                rows = pd.DataFrame([row for _, row in record["utilities"]], dtype=float)
                options = [option(stored) for stored, _ in record["utilities"]]
                warm = dict(zip(options, rows.to_numpy().tolist(), strict=True))
                return replace(self, warm=warm, question=None)
        return replace(super().apply(record), question=None)

    def _answer(self, row: Record) -> Answer:
        left, right = self.domain.option(row["left"]), self.domain.option(row["right"])
        if left == right:
            raise ValueError("an option is compared with itself")
        extras = (plain(row.get(name)) for name in Answer._fields[3:])
        return Answer(left, right, check_choice(row["choice"]), *extras)

    def _with_choice(self, number: int, choice: Choice | None) -> Self:
        if not 1 <= number <= len(self.entries):
            raise IndexError(f"there is no answer {number}")
        entries = [*self.entries]
        entries[number - 1] = entries[number - 1]._replace(choice=choice)
        return replace(self, entries=tuple(entries))

    def rekeyed(self, moved: Mapping[Option, Option]) -> Self:
        entries = tuple(
            a._replace(left=moved.get(a.left, a.left), right=moved.get(a.right, a.right))
            for a in self.entries
        )
        warm = {moved.get(old, old): row for old, row in self.warm.items()}
        warm.pop(None, None)
        return replace(self, entries=entries, warm=warm)

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        super().check_settings(settings)
        PreferenceTree(settings["noise_ratio"], settings["max_depth"])
        for name, allowed in (("strategy", STRATEGIES), ("goal", GOALS)):
            if settings[name] not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {settings[name]!r}.")

    def check(self) -> None:
        named = {option for answer in self.answers.values() for option in answer[:2]}
        self.domain.codes_of([*named, *self.warm])

    def keys_in_use(self) -> Collection[Option]:
        judged = (answer for answer in self.answers.values() if answer.choice != "skip")
        return {option for answer in judged for option in answer[:2]}

    @property
    def can_undo(self) -> bool:
        return bool(self.history)
