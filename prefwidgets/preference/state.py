"""What a preference study's records add up to."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import pandas as pd

from prefwidgets.domain.base import Option
from prefwidgets.domain.values import plain
from prefwidgets.preference.answers import Answer, Choice as Choice, check_choice
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.storage.journal import Record
from prefwidgets.storage.state import State

STRATEGIES = ("blend", "tree", "gp", "random")
GOALS = ("best", "rank")


class Question(NamedTuple):
    left: Option
    right: Option
    reason: str


@dataclass(frozen=True, eq=False)
class PreferenceState(State):
    kind = "preferences"
    entries: Mapping[int, Answer] = field(default_factory=dict)
    """By number, withdrawn ones too."""
    last: int = 0
    """Answers are numbered from 1, and no number is given twice."""
    warm: Mapping[Option, list[float]] = field(default_factory=dict)
    """Other people's utilities; see `WarmStart`."""
    question: Question | None = None
    """The pair that was asked, and waits for its answer."""

    @cached_property
    def answers(self) -> dict[int, Answer]:
        """Those in force, by number."""
        return {n: a for n, a in self.entries.items() if a.choice and None not in a[:2]}

    def apply(self, record: Record) -> Self:
        option = self.domain.option
        match record["type"]:
            case "answers":
                new, question = {}, self.question
                for k, row in enumerate(record["answers"], 1):
                    row = {"id": f"{record['id']}.{k}", **row}
                    new[int(row.get("number", self.last + k))] = self._answer(row)
                if "waiting" in record:
                    left, right, reason = record["waiting"]
                    question = Question(option(left), option(right), str(reason))
                if question and any({*question[:2]} == {*a[:2]} for a in new.values()):
                    question = None
                entries, last = {**self.entries, **new}, max([self.last, *new])
                return replace(self, entries=entries, last=last, question=question)
            case "change":
                number, choice = record["number"], record["choice"]
                if not 1 <= number <= self.last:
                    raise IndexError(f"there is no answer {number}")
                entries = dict(self.entries)
                if number in entries:  # or else another writer has undone the answer itself
                    entries[number] = entries[number]._replace(
                        choice=choice and check_choice(choice)
                    )
                return replace(self, entries=entries, question=None)
            case "prior":
                rows = pd.DataFrame([row for _, row in record["utilities"]], dtype=float)
                options = [option(stored) for stored, _ in record["utilities"]]
                warm = dict(zip(options, rows.to_numpy().tolist(), strict=True))
                return replace(self, warm=warm, question=None)
            case "undo" if "ticket" in (row := record["record"].get("answers", [{}])[0]):
                with suppress(ValueError):  # unless an option has since left the table
                    again = "You took back your answer to this."
                    question = Question(option(row["left"]), option(row["right"]), again)
                    return replace(self, question=question)
        return replace(super().apply(record), question=None)

    def pass_over(self, record: Record) -> Self:
        if record["type"] == "answers":
            return replace(self, last=self.last + len(record["answers"]))
        return super().pass_over(record)

    def describe(self, record: Record) -> str:
        match record["type"]:
            case "answers" if len(record["answers"]) == 1:
                return (
                    f"answer {self.last + 1} ({self._in_words(self._answer(record['answers'][0]))})"
                )
            case "answers":
                return f"the import of {len(record['answers']):,} answers"
            case "change" if old := self.entries.get(number := record["number"]):
                if record["choice"] is None:
                    return f"the withdrawal of answer {number} ({self._in_words(old)})"
                new = self._in_words(old._replace(choice=record["choice"]))
                return f"the change of answer {number} from “{self._in_words(old)}” to “{new}”"
            case "change":
                return f"the change of answer {record['number']}"
            case "prior":
                return "the warm start"
        return super().describe(record)

    def _in_words(self, answer: Answer) -> str:
        winner, loser = self.domain.label(answer.winner), self.domain.label(answer.loser)
        if answer.choice == "skip":
            return f"{winner} and {loser} skipped"
        return f"{winner} {'level with' if answer.choice == 'tie' else 'over'} {loser}"

    def snapshot(self, include: Collection[Any]) -> list[Record]:
        rows = [self.stored(answer) | {"number": n} for n, answer in self.answers.items()]
        prior = [(self.domain.stored(option), row) for option, row in self.warm.items()]
        records: list[Record] = [{"type": "prior", "utilities": prior}] if prior else []
        return [*records, {"type": "answers", "answers": rows}]

    def other_text(self) -> dict[str, tuple[list[str], bool]]:
        raters = [*{str(a.rater): 0 for a in self.answers.values() if a.rater is not None}]
        return {"rater": (raters, True)} if raters else {}

    def stored(self, answer: Answer) -> Record:
        """An answer as a row of an "answers" record."""
        sides = {"left": self.domain.stored(answer.left), "right": self.domain.stored(answer.right)}
        return {name: x for name, x in answer._asdict().items() if x not in (None, ())} | sides

    def _answer(self, row: Record) -> Answer:
        left, right = self.domain.option(row["left"]), self.domain.option(row["right"])
        if left == right:
            raise ValueError("an option is compared with itself")
        extras = {name: plain(row[name]) for name in Answer._fields[3:] if name in row}
        return Answer(left, right, check_choice(row["choice"]), **extras)

    def rekeyed(self, moved: Mapping[Option, Option]) -> Self:
        entries = {
            n: a._replace(left=moved.get(a.left, a.left), right=moved.get(a.right, a.right))
            for n, a in self.entries.items()
        }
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

    def summary(self) -> str:
        return f"{len(self.answers):,} answer{'s' * (len(self.answers) != 1)}"
