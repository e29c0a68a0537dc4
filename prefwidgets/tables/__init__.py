"""People's own files, in and out."""

from prefwidgets.tables.cells import UnclearTable
from prefwidgets.tables.columns import match_columns, numbers, require_columns
from prefwidgets.tables.limits import LIMITS
from prefwidgets.tables.reading import read_table
from prefwidgets.tables.writing import table_bytes, write_table

__all__ = [
    "LIMITS",
    "UnclearTable",
    "match_columns",
    "numbers",
    "read_table",
    "require_columns",
    "table_bytes",
    "write_table",
]
