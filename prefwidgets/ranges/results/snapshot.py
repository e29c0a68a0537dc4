"""The records of a shared copy: the ledger as it is now, with only the text that was chosen."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.ranges.results.ledger import Design, Proposal, ask_record, tell_record
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import target_from_json
from prefwidgets.storage.journal import Record


def snapshot(data: Measurements, chosen: Collection[Any]) -> list[Record]:
    """Withdrawn proposals, earlier values and earlier targets stay behind."""
    ledger = data.ledger
    standing = sorted([*ledger.pending, *ledger.answered.keys() & ledger.proposals.keys()])
    asked = {number: _at_present(ledger.proposals[number], data) for number in standing}
    disguise = _Disguise(data.domain, chosen) if data.domain.finite else None
    told = {
        number: replace(
            result,
            design=disguise.of(result.design) if disguise else result.design,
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


class _Disguise:
    """A run outside the pool keeps back the same columns as the pool's own rows do."""

    def __init__(self, pool: Domain, chosen: Collection[Any]) -> None:
        self._pool, self._chosen = pool, chosen

    def of(self, design: Design) -> Design:
        if not isinstance(design, Mapping):
            return design
        leaving = {str(name) for name, (leaves, *_) in self._disclosure.items() if leaves}
        if plain(design.get(self._pool.key_column)) in self._pool.positions:
            leaving.add(str(self._pool.key_column))
        shared = {name: cell for name, cell in design.items() if name in leaving}
        for old, new in zip(self._pool.features, self._shared.features, strict=True):
            if (name := str(old.name)) in design and name not in leaving:
                levels = dict(zip(map(plain, old.levels), new.levels, strict=True))
                shared[new.name] = levels.get(design[name], "another value")
        return shared

    @cached_property
    def _disclosure(self) -> dict[Any, tuple[bool, str, str]]:
        return self._pool.disclosure(self._chosen)

    @cached_property
    def _shared(self) -> Domain:
        return self._pool.shared(self._chosen)
