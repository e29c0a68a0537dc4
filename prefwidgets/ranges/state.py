"""What a range study's records add up to."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from prefwidgets.domain.base import Option
from prefwidgets.ranges.results.ledger import Ledger
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search.acquisitions import ACQUISITIONS
from prefwidgets.ranges.targets import target_from_json
from prefwidgets.storage.journal import JournalError, Record
from prefwidgets.storage.state import State
from prefwidgets.tables import require_columns

UNDO_DEPTH = 200


@dataclass(frozen=True, eq=False)
class RangeState(State):
    kind = "range"
    ledger: Ledger = field(default_factory=Ledger)
    batches: int = 0
    run: tuple[Record, int] | None = None
    """The plan of a closed loop that has not ended, and the count of batches at which it will."""
    history: tuple[Ledger | list[Record], ...] = ()
    """The ledger or the targets as they were before each action that can be undone."""

    @cached_property
    def data(self) -> Measurements:
        return Measurements(self.domain, [*self.settings["outputs"]], self.ledger)

    def apply(self, record: Record) -> Self:
        match record["type"]:
            case "ask":
                return replace(self, ledger=self.ledger.after(record), batches=self.batches + 1)
            case "tell" | "cancel" | "remove":
                return replace(self, ledger=self.ledger.after(record))._after(self.ledger)
            case "run":
                return replace(self, run=record["plan"] and (record["plan"], int(record["until"])))
            case "undo":
                state, old = replace(self, history=self.history[:-1]), self.history[-1]
                if isinstance(old, Ledger):
                    return replace(state, ledger=self.ledger.undone_to(old))
                return replace(state, settings={**self.settings, "targets": old})
        state, targets = super().apply(record), self.settings["targets"]
        return state if state.settings["targets"] == targets else state._after(targets)

    def _after(self, old: Ledger | list[Record]) -> Self:
        return replace(self, history=(*self.history, old)[-UNDO_DEPTH:])

    def rekeyed(self, moved: Mapping[Option, Option]) -> Self:
        history = tuple(e.rekeyed(moved) if isinstance(e, Ledger) else e for e in self.history)
        return replace(self, ledger=self.ledger.rekeyed(moved), history=history)

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        super().check_settings(settings)
        known = [*ACQUISITIONS, "random"]
        if settings["acquisition"] not in known:
            raise ValueError(
                f"There is no acquisition {settings['acquisition']!r}. Use one of {known}."
            )
        if not isinstance(settings["correlated"], bool):
            raise ValueError(f"correlated is True or False, not {settings['correlated']!r}.")
        targets = [target_from_json(stored) for stored in settings["targets"]]
        names = [target.name for target in targets]
        for target in targets:
            require_columns(target.outputs, settings["outputs"])
            if not isinstance(target.name, str) or not target.name or names.count(target.name) > 1:
                raise ValueError(
                    f"Each target needs a name of its own, as text: {target.name!r} is not."
                )

    def changed_by_code(self, passed: Mapping[str, Any], source: object) -> dict[str, Any]:
        changed, outputs = super().changed_by_code(passed, source), self.settings["outputs"]
        if set(passed["outputs"]) != set(outputs):
            raise JournalError(
                f"{source} belongs to another study, with the outputs {outputs[:10]}. "
                "Open it with pw.load(path), or choose another path."
            )
        if changed.get("targets") == []:  # leaving the argument out must not wipe them
            del changed["targets"]
        return changed

    def check(self) -> None:
        _ = self.data.frame, self.data.batch([*self.ledger.proposals])

    def keys_in_use(self) -> Collection[Option]:
        waiting = [self.ledger.proposals[number] for number in self.ledger.pending]
        return {each.design for each in waiting} | {r.design for r in self.ledger.results.values()}

    @property
    def can_undo(self) -> bool:
        return bool(self.history)
