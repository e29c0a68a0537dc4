"""What a range study's records add up to."""

from collections import defaultdict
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


@dataclass(frozen=True, eq=False)
class RangeState(State):
    kind = "range"
    ledger: Ledger = field(default_factory=Ledger)
    batches: int = 0
    run: tuple[Record, int] | None = None
    """The plan of a closed loop that has not ended, and the count of batches at which it will."""

    @cached_property
    def data(self) -> Measurements:
        return Measurements(self.domain, [*self.settings["outputs"]], self.ledger)

    def apply(self, record: Record) -> Self:
        match record["type"]:
            case "ask":
                return replace(self, ledger=self.ledger.after(record), batches=self.batches + 1)
            case "tell" | "cancel" | "remove":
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
                return f"the proposals {[number for number, _ in record['proposals']]}"
            case "cancel":
                return f"the cancelling of the proposals {record['proposals']}"
            case "tell":
                return f"the telling of {len(record['results']):,} results"
            case "remove":
                return f"the removal of the results {record['results']}"
        return super().describe(record)

    def snapshot(self, include: Collection[Any]) -> list[Record]:
        ledger = self.ledger
        asked = [(number, vars(proposal)) for number, proposal in ledger.proposals.items()]
        told = [
            (
                n,
                vars(r)
                | {"source": None, "notes": {k: r.notes[k] for k in r.notes.keys() & include}},
            )
            for n, r in ledger.results.items()
        ]
        records: list[Record] = [{"type": "ask", "proposals": asked}] if asked else []
        records.append({"type": "cancel", "proposals": sorted(ledger.cancelled)})
        return [*records, {"type": "tell", "results": told, "reserved": ledger.last_proposal}]

    def other_text(self) -> dict[str, tuple[list[str], bool]]:
        notes = defaultdict(list)
        for result in self.ledger.results.values():
            for name, note in result.notes.items():
                notes[name].append(str(note))
        return {name: (values, False) for name, values in notes.items()}

    def rekeyed(self, moved: Mapping[Option, Option]) -> Self:
        return replace(self, ledger=self.ledger.rekeyed(moved))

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

    def summary(self) -> str:
        return f"{len(self.ledger.results):,} results, {len(self.ledger.pending):,} pending"
