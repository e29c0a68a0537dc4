"""Results and proposals as the user sees them, in their own columns and keys."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.ranges.results.ledger import Design, Ledger, Proposal, Result, key_of

OUTSIDE = "outside"
"""With its number, the label of a run that is not in the pool and came with no key."""


def name_of(domain: Domain, number: int, result: Result) -> str:
    """By the number on its sheet, or else as the pool calls it, or else by its label."""
    if result.proposal is not None:
        return f"proposal {result.proposal}"
    key = key_of(domain, result.design)
    if key in domain.positions:
        return domain.label(key)
    return f"{OUTSIDE if domain.finite else 'result'} {number}" if key is None else str(key)


def cells_of(domain: Domain, design: Design) -> dict[str, Any]:
    """A design's key, if it has one, and its conditions."""
    cells = {}
    if (key := key_of(domain, design)) in domain.positions:
        row = domain.series(key)
        cells = {str(domain.key_column): key} | {str(k): plain(v) for k, v in row.items()}
    return cells | dict(design) if isinstance(design, Mapping) else cells


def conditions(domain: Domain, designs: Sequence[Design], numbers: Iterable[int]) -> pd.DataFrame:
    """A row for each design, under its key or, if it has none, its number."""
    index = pd.Index([*numbers], dtype=int)
    if domain.finite and any(isinstance(design, Mapping) for design in designs):
        rows = _with_outsiders(domain, designs, index)
    else:
        rows = domain.frame_of(designs, index)
    if any(rows.index.names):
        return rows
    return rows.set_axis(rows.index.to_flat_index().rename(domain.key_column))


def _with_outsiders(pool: Domain, designs: Sequence[Design], numbers: pd.Index) -> pd.DataFrame:
    rows, labels = [], []
    for number, design in zip(numbers, designs, strict=True):
        key, cells = key_of(pool, design), cells_of(pool, design)
        rows.append({column.name: cells.get(str(column.name)) for column in pool.columns})
        own = f"{OUTSIDE} {number}" if key is None else key
        labels.append(pool.public(key) if key in pool.positions else own)
    frame = pd.DataFrame(rows, pd.Index(labels, dtype=object, tupleize_cols=False))
    for name in (column.name for column in pool.columns if column.kind == "date"):
        frame[name] = pd.to_datetime(frame[name], format="ISO8601")
    return frame


def results(domain: Domain, ledger: Ledger, values: pd.DataFrame) -> pd.DataFrame:
    """An output with results such as "<0.1" has a `limit_` column, which gives them as written."""
    told = [*ledger.results.values()]
    asked = [ledger.proposals.get(result.proposal or 0) for result in told]
    about = {
        "proposal": pd.array([result.proposal for result in told], dtype="Int64"),
        "proposed_for": pd.Series(
            [each and each.target for each in asked], dtype=object
        ).infer_objects(),
        "failed": np.array([result.failed for result in told], dtype=bool),
    }
    limits = [{f"limit_{k}": v for k, v in r.outputs.items() if isinstance(v, str)} for r in told]
    notes = pd.DataFrame([result.notes for result in told]).drop(columns=[*about], errors="ignore")
    designs = conditions(domain, [result.design for result in told], ledger.results)
    return _beside(designs, values, limits, about, notes)


def batch(domain: Domain, outputs: list[str], proposals: Mapping[int, Proposal]) -> pd.DataFrame:
    made = [*proposals.values()]
    about = {
        "proposal": np.array([*proposals], dtype=int),
        "target": pd.Series([each.target for each in made], dtype=object).infer_objects(),
        "probability": np.array([each.probability for each in made], dtype=float),
    }
    predicted = pd.DataFrame(
        [[each.predicted.get(name) for name in outputs] for each in made],
        columns=[f"predicted_{name}" for name in outputs],
        dtype=float,
    )
    designs = conditions(domain, [each.design for each in made], range(len(made)))
    return _beside(designs, about, predicted)


def _beside(first: pd.DataFrame, *others: Any) -> pd.DataFrame:
    """Side by side, row for row, under the first one's index."""
    parts = [first.reset_index(drop=True), *map(pd.DataFrame, others)]
    return pd.concat(parts, axis=1).set_axis(first.index)
