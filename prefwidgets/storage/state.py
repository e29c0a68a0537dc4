"""What the state of either kind of study has, and the records that both share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.given import domain_from_json
from prefwidgets.domain.values import plain
from prefwidgets.storage.journal import Record


@dataclass(frozen=True, eq=False)
class State:
    """What a study's records add up to. It is a value: `apply` gives the next one."""

    kind: ClassVar[str]
    defaults: ClassVar[Mapping[str, Any]] = {}
    """The settings that a journal in an earlier format may lack."""
    domain: Domain
    settings: Mapping[str, Any]
    passed: Mapping[str, Any]
    """The settings as code last gave them, whatever was changed by hand since."""

    def apply(self, record: Record) -> Self:
        """The state after one more record. A subclass takes its own types and passes on these.

        An "undo" or "redo" changes nothing here, for the log replays the records without those
        that are undone. It comes with its target, as "record", for a subclass to take note of.
        """
        match record["type"]:
            case "settings":
                self.check_settings(settings := {**self.settings, **record["values"]})
                return replace(self.pass_over(record), settings=settings)
            case "options":
                domain = domain_from_json(record["options"], self.domain.folder)
                moved = {plain(old): plain(new) for old, new in record["moved"]}
                state = replace(self, domain=domain)
                was = {plain(key): dict(plain(cells)) for key, cells in record.get("was", ())}
                return state.rekeyed(moved, was) if moved or was else state
            case "undo" | "redo":
                return self
        raise ValueError(f"unknown record type {record['type']!r}")

    def pass_over(self, record: Record) -> Self:
        """The state after a record that is undone. The numbers that it used stay taken."""
        if record["type"] == "settings" and record["by"] == "code":
            return replace(self, passed={**self.passed, **record["values"]})
        return self

    def describe(self, record: Record) -> str:
        """What a record does to this state, old and new, as words that can follow "Took back"."""
        if record["type"] == "options":
            return "the edits to the table"
        changes = (
            f"{name} from {self.show_setting(name, self.settings.get(name))} to "
            f"{self.show_setting(name, new)}"
            for name, new in record["values"].items()
        )
        return f"the change of {', and of '.join(changes)}"

    def show_setting(self, name: str, value: Any) -> str:
        return "none" if value in (None, {}, []) else str(value)

    def snapshot(self, include: Collection[Any]) -> list[Record]:
        """The fewest records that give this state, with no past and no notes but `include`."""
        raise NotImplementedError

    def shared_settings(self) -> Mapping[str, Any]:
        """The settings, without any part that the study makes no use of."""
        return self.settings

    def other_text(self) -> dict[str, tuple[list[str], bool]]:
        """Text that records hold beside the options, by name: its values, and if it was chosen."""
        return {}

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        if not isinstance(seed := settings["seed"], int) or seed < 0:
            raise ValueError(f"seed must be a whole number of 0 or more, or None, not {seed!r}.")

    @classmethod
    def migrated(cls, record: Record) -> Record:
        """A record of format version 1, as it is written today."""
        return record

    def completed(self, domain: Domain) -> Domain:
        """The options that a resuming call passes, with any that the records have added."""
        return domain

    def changed_by_code(self, passed: Mapping[str, Any], source: object) -> dict[str, Any]:
        """Of the settings that a resuming call passes, those to record."""
        return {name: new for name, new in passed.items() if new != self.passed.get(name)}

    def repeats(self, record: Record) -> bool:
        """Whether the rows of an undone record have been recorded again since."""
        return False

    def rekeyed(
        self, moved: Mapping[Option, Option], was: Mapping[Option, Mapping[Any, Any]]
    ) -> Self:
        """The state once some options have new keys. None is for one that has left the table.

        `was` has, by old key, the values that edited rows had. Records stay about those values.
        """
        raise NotImplementedError

    def check(self) -> None:
        """Raise unless the records add up to a study that can be shown."""
        raise NotImplementedError

    def keys_in_use(self) -> Collection[Option]:
        """The table's keys that have an answer or a result."""
        raise NotImplementedError

    def summary(self) -> str:
        """How much it holds, such as "12 answers"."""
        raise NotImplementedError
