"""How large a table may be."""

from collections.abc import Iterable

from prefwidgets.tables.cells import Cell, Rows

LIMITS = {
    "bytes": 50_000_000,
    "bytes when unpacked": 200_000_000,
    "rows": 200_000,
    "columns": 2_000,
    "cells": 5_000_000,
    "characters in a cell": 100_000,
}
SHEET_ROWS, SHEET_COLUMNS = 2**20, 2**14
"""Excel's own limits. It saves that many empty cells where a whole column or row was formatted."""


def enforce(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise ValueError(
            f"There are more than {LIMITS[what]:,} {what}, which is the limit. "
            "Keep only what the study needs."
        )


def enforce_shape(rows: int, columns: int) -> None:
    enforce("rows", rows)
    enforce("columns", columns)
    enforce("cells", rows * columns)


def collect(records: Iterable[list[Cell]]) -> Rows:
    """The rows that hold anything, read no further than the first limit."""
    rows: Rows = {}
    width = 0
    for number, cells in enumerate(records, 1):
        if number > SHEET_ROWS:
            enforce("rows", number)
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            width = max(width, len(cells))
            enforce_shape(len(rows), width)  # counted before this row is added, to spare the header
            enforce("characters in a cell", max(len(c) if isinstance(c, str) else 0 for c in cells))
            rows[number] = cells
    return rows
