"""What a preference study's records add up to.

An "answers" record has what was answered here, a row each. A "table" record has many answers at
once, column by column: an import, a merge, or the whole of a shared copy.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import pandas as pd

from prefwidgets.domain.base import Domain, Former, Option, key_now
from prefwidgets.domain.given import domain_from_json
from prefwidgets.domain.withholding import shared_cells
from prefwidgets.preference.answers.answer import Answer, Choice, check_choice
from prefwidgets.preference.answers.matching import match
from prefwidgets.preference.answers.stored import answers_in, as_table, ids_in
from prefwidgets.preference.knowledge import requirements_of
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.preference.wording import wording_of
from prefwidgets.storage.journal import Record
from prefwidgets.storage.state import State
from prefwidgets.tables import UnclearRows
from prefwidgets.words import counted

STRATEGIES = ("blend", "tree", "gp", "random")
GOALS = ("best", "rank")
KNOWLEDGE = ("assume", "require")
"""The settings that methods of these names change, and a constructor never does."""


class Question(NamedTuple):
    left: Option
    right: Option
    reason: str


@dataclass(frozen=True, eq=False)
class PreferenceState(State):
    kind = "preferences"
    defaults = MappingProxyType({"winner_is": None, "max_leaves": 8})
    entries: Mapping[int, Answer] = field(default_factory=dict)
    """By number, withdrawn ones too."""
    last: int = 0
    """Answers are numbered from 1, and no number is given twice."""
    undone: tuple[str, ...] = ()
    """The ids of answers that are not among the entries, and that no older copy may bring back."""
    first: Mapping[int, Choice | None] = field(default_factory=dict)
    """Of answers that were changed or withdrawn, the choice that they came with."""
    passed_over: Mapping[str, int] = field(default_factory=dict)
    """For each record of answers that is undone, the last number before it."""
    added: tuple[Option, ...] = ()
    """The options that came with such a table, and not with the study."""
    warm: Mapping[Option, list[float]] = field(default_factory=dict)
    """Other people's utilities; see `WarmStart`."""
    question: Question | None = None
    """The pair that was asked, and waits for its answer."""

    @cached_property
    def answers(self) -> dict[int, Answer]:
        """Those in force, by number."""
        return {n: a for n, a in self.entries.items() if a.choice and None not in a.options}

    @property
    def retracted(self) -> list[str]:
        """The ids of all answers that were undone or withdrawn."""
        return [*self.undone, *(a.id for n, a in self.entries.items() if n not in self.answers)]

    @property
    def imported(self) -> dict[int, tuple[Answer, bool]]:
        """Each answer that came in a table, as it came, and whether it is still in force."""
        tabled = {n: a for n, a in self.entries.items() if a.imported and not a.ticket}
        tabled |= {n: tabled[n]._replace(choice=self.first[n]) for n in self.first if n in tabled}
        if self.shown is not self.domain:
            tabled = {n: answer.about(key_now) for n, answer in tabled.items()}
        return {n: (answer, n in self.answers) for n, answer in tabled.items()}

    @cached_property
    def shown(self) -> Domain:
        """The options, and with them each edited row as it was when it was answered about."""
        return self.domain.with_formers(each for a in self.answers.values() for each in a.options)

    # Applying records.

    def apply(self, record: Record) -> Self:
        option = self.domain.option
        match record["type"]:
            case "answers" | "table":
                return self._with_answers(record)
            case "change":
                choice = record["choice"] and check_choice(record["choice"])
                return replace(self._changed([record["number"]], choice), question=None)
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

    def _with_answers(self, record: Record) -> Self:
        domain, question = self.domain, self.question
        if "options" in record:
            domain = domain_from_json(record["options"], domain.folder)
        new = answers_in(record, domain, self.last)
        if "waiting" in record:
            left, right, reason = record["waiting"]
            question = Question(domain.option(left), domain.option(right), str(reason))
        if question and any({*question[:2]} <= {*a.options} for a in new.values()):
            question = None
        state = self._changed(record.get("replaced", []), None)
        state = replace(
            state,
            domain=domain,
            entries={**state.entries, **new},
            last=max([self.last, *new]),
            undone=(*self.undone, *map(str, record.get("retracted", []))),
            added=(*self.added, *map(domain.option, record.get("added", []))),
            question=question,
        )
        return state.apply({"type": "options", **record["then"]}) if "then" in record else state

    def _changed(self, numbers: Iterable[int], choice: Any) -> Self:
        if not numbers:
            return self
        entries, first = dict(self.entries), dict(self.first)
        for number in numbers:
            if not 1 <= number <= self.last:
                raise IndexError(f"there is no answer {number}")
            if number in entries:  # or else another writer has undone the answer itself
                first.setdefault(number, entries[number].choice)
                entries[number] = entries[number]._replace(choice=choice)
        return replace(self, entries=entries, first=first)

    def pass_over(self, record: Record) -> Self:
        if record["type"] not in ("answers", "table"):
            return super().pass_over(record)
        ids, passed_over = ids_in(record), {**self.passed_over, record["id"]: self.last}
        undone = *self.undone, *ids
        return replace(self, last=self.last + len(ids), undone=undone, passed_over=passed_over)

    def repeats(self, record: Record) -> bool:
        if record["type"] != "table":
            return False
        domain = domain_from_json(record["options"]) if "options" in record else self.domain
        answers = [*answers_in(record, domain, 0).values()]
        since = {n: held for n, held in self.imported.items() if n > self.passed_over[record["id"]]}
        try:
            return len(match(since, answers, answers, None)[0]) < len(answers)
        except UnclearRows:
            return True

    def rekeyed(
        self, moved: Mapping[Option, Option], was: Mapping[Option, Mapping[Any, Any]]
    ) -> Self:
        def now(option: Option) -> Option:
            return moved.get(option, option)

        @cache
        def as_shown(option: Option) -> Option:
            key = key_now(option)
            return self.domain.moved(option, {key: now(key)}, was.get(key, {}))

        return replace(
            self,
            entries={number: answer.about(as_shown) for number, answer in self.entries.items()},
            added=tuple(key for key in map(now, self.added) if key is not None),
            warm={now(old): row for old, row in self.warm.items() if now(old) is not None},
        )

    def completed(self, domain: Domain) -> Domain:
        keys = self.domain.matches(domain) if self.added else None
        if not (missing := [key for key in self.added if keys and keys[key] is None]):
            return domain
        return grown(domain, self.domain.frame_of(missing, pd.RangeIndex(len(missing))))

    # Saying what they do.

    def describe(self, record: Record) -> str:
        match record["type"]:
            case "answers" if len(record["answers"]) == 1:
                [(number, answer)] = answers_in(record, self.domain, self.last).items()
                return f"answer {number} ({self.in_words(answer)})"
            case "answers" | "table":
                replaced = record.get("replaced")
                instead = f" in place of {len(replaced):,}" if replaced else ""
                return f"the import of {counted(len(ids_in(record)), 'answer')}{instead}"
            case "change" if old := self.entries.get(number := record["number"]):
                if record["choice"] is None:
                    return f"the withdrawal of answer {number} ({self.in_words(old)})"
                new = self.in_words(old._replace(choice=record["choice"]))
                return f"the change of answer {number} from “{self.in_words(old)}” to “{new}”"
            case "change":
                return f"the change of answer {record['number']}"
            case "prior":
                return "the new warm start" if self.warm else "the warm start"
        return super().describe(record)

    def show_setting(self, name: str, value: Any) -> str:
        if name == "require" and value:
            required = requirements_of(self.domain.features, {name: value}).each
            return f"“{'; '.join(map(str, required))}”"
        if name == "assume" and value:
            return f"“{', '.join(f'{word} {feature}' for feature, word in value.items())}”"
        return super().show_setting(name, value)

    def in_words(self, answer: Answer) -> str:
        winner, loser = self.domain.label(answer.winner), self.domain.label(answer.loser)
        if answer.choice in ("skip", "none"):
            said = "skipped" if answer.choice == "skip" else "turned down"
            return f"{' and '.join(map(self.domain.label, answer.options))} {said}"
        if answer.ranking or answer.offered:
            return answer.in_order(self.domain.label)
        return f"{winner} {'level with' if answer.choice == 'tie' else 'over'} {loser}"

    def summary(self) -> str:
        return counted(len(self.answers), "answer")

    # Sharing.

    def snapshot(self, include: Collection[Any]) -> list[Record]:
        prior = [(self.domain.stored(option), row) for option, row in self.warm.items()]
        records: list[Record] = [{"type": "prior", "utilities": prior}] if prior else []
        numbers = self._numbers_for_raters() if "rater" not in include else {}

        @cache
        def option(each: Option) -> Option:
            if not isinstance(each, Former):
                return each
            cells = shared_cells(self.domain, dict(each.was), include)
            return Former(each.key, tuple(cells.items())) if cells else each.key

        def shared(answer: Answer) -> Answer:
            if answer.rater in numbers:
                answer = answer._replace(rater=numbers[answer.rater], rater_from="count")
            answer = answer._replace(row=None)
            return answer if self.shown is self.domain else answer.about(option)

        table = as_table(map(shared, self.answers.values()), self.domain)
        past = {"numbers": [*self.answers], "retracted": self.retracted, "added": self.added}
        return [*records, {"type": "table", **table, **past}]

    def _numbers_for_raters(self) -> dict[Any, int]:
        """For those whose names nobody typed."""
        typed = {a.rater for a in self.answers.values() if a.signed} | {None}
        others = dict.fromkeys(a.rater for a in self.answers.values() if a.rater not in typed)
        return dict(zip(others, (k for k in count(1) if k not in typed), strict=False))

    def other_text(self) -> dict[str, tuple[list[str], bool]]:
        others = [*self._numbers_for_raters()]
        raters = others or [*{a.rater: 0 for a in self.answers.values() if a.rater is not None}]
        return {"rater": ([*map(str, raters)], not others)} if raters else {}

    # Checking.

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        super().check_settings(settings)
        PreferenceTree(settings["noise_ratio"], settings["max_depth"])
        wording_of(settings)
        if not isinstance(leaves := settings["max_leaves"], int) or leaves < 1:
            raise ValueError(f"max_leaves must be a whole number above 0, not {leaves!r}.")
        for name, allowed in (("strategy", STRATEGIES), ("goal", GOALS)):
            if settings[name] not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {settings[name]!r}.")
        if not all(isinstance(settings.get(name, {}), Mapping) for name in KNOWLEDGE):
            raise ValueError("Set assume and require with the study's methods of those names.")

    def changed_by_code(self, passed: Mapping[str, Any], source: object) -> dict[str, Any]:
        passed = {name: value for name, value in passed.items() if name not in KNOWLEDGE}
        return super().changed_by_code(passed, source)

    def check(self) -> None:
        named = {option for answer in self.answers.values() for option in answer.options}
        self.domain.codes_of([*named, *self.warm])

    def keys_in_use(self) -> Collection[Option]:
        judged = (answer for answer in self.answers.values() if answer.choice != "skip")
        return {key_now(option) for answer in judged for option in answer.options}


def grown(table: Domain, new: pd.DataFrame) -> Domain:
    """The table with more rows. Those that are only a name have it in their index."""
    rows = table.frame_of([*table.positions], new.index)
    if table.naming is not None and new.columns.empty:
        new = pd.DataFrame({table.naming: new.index})
    renumber = not table.keyed and not new.columns.empty
    both = pd.concat([rows, new[new.columns.intersection(rows.columns)]], ignore_index=renumber)
    both.attrs = rows.attrs
    return table.with_rows(both.rename_axis(rows.index.name))
