"""What a range study's records add up to."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from prefwidgets.domain.base import Option
from prefwidgets.ranges import settings as rules
from prefwidgets.ranges.results.ledger import Ledger, told_in
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.snapshot import snapshot
from prefwidgets.ranges.results.told import in_words, listed, shown
from prefwidgets.ranges.targets import target_from_json
from prefwidgets.storage.journal import JournalError, Record
from prefwidgets.storage.state import State
from prefwidgets.words import counted


@dataclass(frozen=True, eq=False)
class RangeState(State):
    kind = "range"
    ledger: Ledger = field(default_factory=Ledger)
    batches: int = 0
    run: tuple[Record, int] | None = None
    """The plan of a closed loop that has not ended, and the count of batches at which it will."""

    @cached_property
    def data(self) -> Measurements:
        settings = self.settings
        return Measurements(
            self.domain.learning(settings.get("fixed") or ()),
            [*settings["outputs"]],
            self.ledger,
            [target_from_json(stored) for stored in settings["targets"]],
            settings.get("fixed") or {},
            settings.get("cost") or None,
            settings.get("descriptors") or {},
            settings["correlated"],
        )

    def apply(self, record: Record) -> Self:
        match record["type"]:
            case "ask":
                ledger = self.ledger.proposing(record, self.settings["targets"])
                return replace(self, ledger=ledger, batches=self.batches + 1)
            case "tell" | "cancel" | "remove" | "confirm":
                return replace(self, ledger=self.ledger.after(record))
            case "run":
                return replace(self, run=record["plan"] and (record["plan"], int(record["until"])))
        return super().apply(record)

    def pass_over(self, record: Record) -> Self:
        if record["type"] == "ask":  # its sheet may be in the lab already, and can still be told
            numbers = [number for number, _ in record["proposals"]]
            return self.apply(record).apply({"type": "cancel", "proposals": numbers})
        if record["type"] == "tell":
            return replace(self, ledger=self.ledger.reserving(record))
        return super().pass_over(record)

    def describe(self, record: Record) -> str:
        match record["type"]:
            case "ask":
                return _proposals([number for number, _ in record["proposals"]])
            case "cancel":
                return f"the cancelling of {_proposals(record['proposals'])}"
            case "tell":
                removed = record.get("removed", ())
                return in_words(self.domain, self.ledger, told_in(record), removed)
            case "remove":
                return in_words(self.domain, self.ledger, {}, record["results"])
            case "confirm":
                cells = (f"{output} = {shown(cell)}" for _, output, cell in record["values"])
                return f"the confirming of {listed(cells)}"
        return super().describe(record)

    def show_setting(self, name: str, value: Any) -> str:
        return rules.in_words(name, value)

    def snapshot(self, include: Collection[Any]) -> list[Record]:
        return snapshot(replace(self.data, domain=self.domain), include)

    def shared_settings(self) -> Mapping[str, Any]:
        """Descriptors may be a lab's whole library, of which the study uses a few rows."""
        tables = rules.descriptors_from_json(self.settings.get("descriptors"))
        levels = {str(feature.name): feature.levels for feature in self.data.domain.features}
        used = {name: rows[rows.index.isin(levels.get(name, ()))] for name, rows in tables.items()}
        return {**self.settings, **rules.to_json({"descriptors": used} if used else {})}

    def other_text(self) -> dict[str, tuple[list[str], bool]]:
        notes = defaultdict(list)
        for result in self.ledger.results.values():
            for name, note in result.notes.items():
                notes[name].append(str(note))
        return {name: (values, False) for name, values in notes.items()}

    def rekeyed(
        self, moved: Mapping[Option, Option], was: Mapping[Option, Mapping[Any, Any]] = {}
    ) -> Self:
        return replace(self, ledger=self.ledger.rekeyed(moved, self.domain.key_column, was))

    def repeats(self, record: Record) -> bool:
        return record["type"] == "tell" and self.ledger.holds(record)

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        super().check_settings(settings)
        rules.check(settings)

    def changed_by_code(self, passed: Mapping[str, Any], source: object) -> dict[str, Any]:
        changed, outputs = super().changed_by_code(passed, source), self.settings["outputs"]
        if set(passed["outputs"]) != set(outputs):
            raise JournalError(
                f"{source} belongs to another study, with the outputs {outputs[:10]}. "
                "Open it with pw.load(path), or choose another path."
            )
        # Leaving an argument out must not wipe what was saved.
        return {name: new for name, new in changed.items() if new not in (None, [])}

    def check(self) -> None:
        _ = self.data.frame, self.data.batch([*self.ledger.proposals])

    def keys_in_use(self) -> Collection[Option]:
        waiting = [self.ledger.proposals[number].design for number in self.ledger.pending]
        return [*self.data.taken, *waiting] if self.domain.finite else self.data.designs

    def summary(self) -> str:
        return (
            f"{counted(len(self.ledger.results), 'result')}, {len(self.ledger.pending):,} pending"
        )


def _proposals(numbers: Sequence[int]) -> str:
    return f"the proposal{'s' * (len(numbers) != 1)} {listed(numbers, between=', ')}"
