"""What a range study's records add up to."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.space import Space
from prefwidgets.ranges import settings as rules
from prefwidgets.ranges.growth import grown
from prefwidgets.ranges.model.descriptors import descriptors_from_json
from prefwidgets.ranges.results.ledger import Ledger, told_in
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.snapshot import snapshot
from prefwidgets.ranges.results.told import in_words, shown
from prefwidgets.ranges.targets import target_from_json
from prefwidgets.storage.journal import JournalError, Record
from prefwidgets.storage.state import State
from prefwidgets.words import counted, listed


@dataclass(frozen=True, eq=False)
class RangeState(State):
    kind = "range"
    defaults: ClassVar[Mapping[str, Any]] = {"molecules": None}
    ledger: Ledger = field(default_factory=Ledger)
    warm_starts: tuple[Ledger, ...] = ()
    added: tuple[str, ...] = ()
    """The inputs that `add_input` gave a space."""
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
            settings.get("molecules") or [],
            self.warm_starts,
        )

    def apply(self, record: Record) -> Self:
        match record["type"]:
            case "ask":
                ledger = self.ledger.proposing(record, self.settings["targets"])
                return replace(self, ledger=ledger, batches=self.batches + 1)
            case "tell" | "cancel" | "remove" | "confirm":
                return replace(self, ledger=self.ledger.after(record))
            case "warm_start":
                units = {**record.get("units", {}), **self.ledger.units}
                ledger, told = replace(self.ledger, units=units), Ledger(results=told_in(record))
                return replace(self, ledger=ledger, warm_starts=(*self.warm_starts, told))
            case "options" | "settings":
                return super().apply(record)._grown_from(self, record.get("so_far", {}))
            case "run":
                return replace(self, run=record["plan"] and (record["plan"], int(record["until"])))
        return super().apply(record)

    def _grown_from(self, old: Self, so_far: Mapping[str, Any]) -> Self:
        """With any new input or output in the results so far: as noted, or else `so_far`."""
        had = {*old.settings["outputs"], *(column.name for column in old.domain.columns)}
        inputs = [f for f in self.domain.features if f.name not in had and not self.domain.finite]
        outputs = [name for name in self.settings["outputs"] if name not in had]
        if not (inputs or outputs):
            return self
        ledger = grown(self.ledger, inputs, outputs, so_far)
        return replace(self, ledger=ledger, added=(*self.added, *so_far))

    def completed(self, domain: Domain) -> Domain:
        if not (self.added and isinstance(domain, Space) and isinstance(self.domain, Space)):
            return domain
        added = {k: self.domain.dimensions[k] for k in self.added if k not in domain.dimensions}
        return Space(domain.dimensions | added, domain.constraints)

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
            case "warm_start":
                return f"the warm start from {counted(len(record['results']), 'result')}"
            case "options" if "so_far" in record:
                return f"the new input {listed(record['so_far'])}"
        return super().describe(record)

    def show_setting(self, name: str, value: Any) -> str:
        return rules.in_words(name, value)

    def snapshot(self, include: Collection[Any]) -> list[Record]:
        data = replace(self.data, domain=self.domain)
        earlier = [record for each in data.earlier for record in snapshot(each, include)]
        return [*snapshot(data, include), *(each | {"type": "warm_start"} for each in earlier)]

    def shared_settings(self) -> Mapping[str, Any]:
        """Descriptors may be a lab's whole library, of which the study uses a few rows."""
        tables = descriptors_from_json(self.settings.get("descriptors"))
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
        if not set(passed["outputs"]) >= set(self.passed["outputs"]):
            raise JournalError(
                f"{source} belongs to another study, with the outputs {outputs[:10]}. "
                "Open it with pw.load(path), or choose another path."
            )
        if "outputs" in changed:
            changed["outputs"] = [*dict.fromkeys([*passed["outputs"], *outputs])]
        # Leaving an argument out must not wipe what was saved.
        return {name: new for name, new in changed.items() if new not in (None, [])}

    def check(self) -> None:
        _ = self.data.frame, self.data.batch([*self.ledger.proposals])
        _ = [each.codes for each in self.data.earlier]

    def keys_in_use(self) -> Collection[Option]:
        waiting = [self.ledger.proposals[number].design for number in self.ledger.pending]
        return [*self.data.taken, *waiting] if self.domain.finite else []

    def summary(self) -> str:
        told, earlier = len(self.ledger.results), sum(len(c.results) for c in self.warm_starts)
        warm = f", and a warm start from {counted(earlier, 'result')}" * bool(earlier)
        return f"{counted(told, 'result')}, {len(self.ledger.pending):,} pending{warm}"


def _proposals(numbers: Sequence[int]) -> str:
    return f"the proposal{'s' * (len(numbers) != 1)} {listed(numbers, between=', ')}"
