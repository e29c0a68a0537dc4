"""A running study's results, once it has gained an input or an output."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.domain.table import spelling
from prefwidgets.ranges.results.ledger import Ledger, Result
from prefwidgets.tables import measured


def grown(
    ledger: Ledger, inputs: Sequence[Feature], outputs: Sequence[str], so_far: Mapping[str, Any]
) -> Ledger:
    """A note of the same name becomes its value. Without one, an input was as `so_far` says.

    A note that cannot be read leaves the value blank, and stays under another name.
    """
    usual, units = {feature.name: so_far.get(feature.name) for feature in inputs}, {**ledger.units}
    columns = {f.name: f for f in [*inputs, *(Feature(name, "number") for name in outputs)]}

    def read(name: str, note: Any) -> Any:
        if (column := columns[name]).kind != "number":
            levels = {spelling(each): each for each in column.levels or (False, True)}
            return levels.get(spelling(note))
        with suppress(ValueError):
            cell = measured(pd.Series([note], dtype=object), column.unit or units.get(name))
            if unit := cell.attrs["unit"]:
                units.setdefault(name, unit)
            if isinstance(limit := cell["written"].item(), str):
                return limit if name in outputs else None
            return cell["value"].item() if cell["value"].notna().item() else None
        return None

    def design(old: Any, noted: Mapping[str, Any]) -> Any:
        return old | {name: noted.get(name, usual[name]) for name in usual} if usual else old

    def result(old: Result) -> Result:
        noted = {name: read(name, note) for name, note in old.notes.items() if name in columns}
        others = {name: note for name, note in old.notes.items() if noted.get(name) is None}
        return replace(
            old,
            design=design(old.design, noted),
            outputs={**old.outputs, **{k: noted[k] for k in outputs if noted.get(k) is not None}},
            notes={f"{k} (note)" if k in columns else k: note for k, note in others.items()},
        )

    return replace(
        ledger,
        proposals={n: replace(p, design=design(p.design, {})) for n, p in ledger.proposals.items()},
        results={n: result(each) for n, each in ledger.results.items()},
        earlier={n: (*map(result, versions),) for n, versions in ledger.earlier.items()},
        units=units,
    )
