"""Noticing that a sheet of results is another study's."""

from collections.abc import Sequence

from prefwidgets.ranges.results.ledger import Design, rounded
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import Row
from prefwidgets.ranges.results.told import listed
from prefwidgets.tables import UnclearRows

AS_RUN = 0.1
"""The share of an input's range by which a run may miss its proposal, and still be like it."""
_THEIRS = {"The rows are another study's, and this one should learn from them": {"foreign": True}}


def refuse_foreign(rows: Sequence[Row]) -> None:
    if places := [row.place for row in rows if row.foreign]:
        question = f"The rows {listed(places, between=', ')} are from another study's sheet."
        raise UnclearRows(question, _THEIRS)


def refuse_misfits(data: Measurements, rows: Sequence[Row], from_file: bool) -> None:
    """Every study numbers its proposals from 1, so the wrong file can pass for ours.

    A program's own rows are asked about only where they would replace results.
    """
    ledger = data.ledger
    numbered = [row for row in rows if row.result.proposal is not None and row.number is None]
    asked = numbered if from_file else [r for r in numbered if r.result.proposal in ledger.answered]
    designs = [(row, ledger.design_of(row.result.proposal)) for row in asked]
    unknown = [row for row, design in designs if design is None]
    moved = [row for row, design in designs if design and _unlike(data, design, row.result.design)]
    if unknown or len(moved) > max(1, len(numbered) / 2):
        places = listed((row.place for row in unknown or moved), between=", ")
        fault = "this study never made" if unknown else "had quite other designs"
        raise UnclearRows(
            f"The rows {places} have the numbers of proposals that {fault}, so they may be from "
            "another study.",
            _THEIRS | {"They are this study's, as they were run": {"foreign": False}},
        )


def _unlike(data: Measurements, one: Design, other: Design) -> bool:
    """Whether most inputs differ, and one by far. A pool's keys were checked as they were read."""
    if data.domain.finite:
        return False
    features = [f for f in data.domain.features if one[f.name] is not None]  # it may be newer
    moved = [f for f in features if rounded(one[f.name]) != rounded(other[f.name])]
    return len(moved) > len(features) / 2 and any(
        f.kind != "number" or abs(one[f.name] - other[f.name]) > AS_RUN * (f.high - f.low)
        for f in moved
    )
