"""The records of a shared copy: the ledger as it is now, with only the text that was chosen."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from prefwidgets.domain.withholding import shared_cells
from prefwidgets.ranges.results.ledger import Proposal, ask_record, tell_record
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import target_from_json
from prefwidgets.storage.journal import Record


def snapshot(data: Measurements, chosen: Collection[Any]) -> list[Record]:
    """Withdrawn proposals, earlier values and earlier targets stay behind."""
    ledger = data.ledger
    standing = sorted([*ledger.pending, *ledger.answered.keys() & ledger.proposals.keys()])
    asked = {number: _at_present(ledger.proposals[number], data) for number in standing}
    told = {
        number: replace(
            result,
            design=shared_cells(data.domain, result.design, chosen)
            if isinstance(result.design, Mapping)
            else result.design,
            notes={name: note for name, note in result.notes.items() if name in chosen},
        )
        for number, result in ledger.results.items()
    }
    numbers, outputs = [*ledger.results], data.outputs
    vouched = zip(*data.confirmed.nonzero(), strict=True)
    confirmed = [(numbers[i], outputs[j], data.results[i].outputs[outputs[j]]) for i, j in vouched]
    ours = {*outputs, *(str(feature.name) for feature in data.domain.features)}
    units = {name: unit for name, unit in ledger.units.items() if name in ours}
    tell = tell_record(told, units=units, reserved=ledger.last_proposal, issued=ledger.next_result)
    return [
        *([{"type": "ask", **ask_record(asked)}] if asked else []),
        {"type": "tell", **tell},
        *([{"type": "confirm", "values": confirmed}] if confirmed else []),
    ]


def _at_present(proposal: Proposal, data: Measurements) -> Proposal:
    """Without the name of a target that has gone, or a chance of meeting one that has moved."""
    if proposal.aim is None or target_from_json(proposal.aim) in data.targets:
        return proposal
    named = any(target.name == proposal.target for target in data.targets)
    return replace(proposal, target=proposal.target if named else None, probability=None)
