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
    domain: Domain
    settings: Mapping[str, Any]
    passed: Mapping[str, Any]
    """The settings as code last gave them, whatever was changed by hand since."""

    def apply(self, record: Record) -> Self:
        """The state after one more record. A subclass takes its own types and passes on these."""
        match record["type"]:
            case "settings":
                self.check_settings(settings := {**self.settings, **record["values"]})
                passed = {**self.passed, **record["values"]} if record["by"] == "code" else None
                return replace(self, settings=settings, passed=passed or self.passed)
            case "options":
                domain = domain_from_json(record["options"], self.domain.folder)
                moved = {plain(old): plain(new) for old, new in record["moved"]}
                state = replace(self, domain=domain)
                return state.rekeyed(moved) if moved else state
        raise ValueError(f"unknown record type {record['type']!r}")

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        if not isinstance(seed := settings["seed"], int) or seed < 0:
            raise ValueError(f"seed must be a whole number of 0 or more, or None, not {seed!r}.")

    def changed_by_code(self, passed: Mapping[str, Any], source: object) -> dict[str, Any]:
        """Of the settings that a resuming call passes, those to record."""
        return {name: new for name, new in passed.items() if new != self.passed.get(name)}

    def rekeyed(self, moved: Mapping[Option, Option]) -> Self:
        """The state once some options have new keys. None is for one that has left the table."""
        raise NotImplementedError

    def check(self) -> None:
        """Raise unless the records add up to a study that can be shown."""
        raise NotImplementedError

    def keys_in_use(self) -> Collection[Option]:
        """The table's keys that have an answer or a result."""
        raise NotImplementedError

    @property
    def can_undo(self) -> bool:
        raise NotImplementedError
