"""People's own files, in and out."""

from prefwidgets.tables.columns import match_columns, require_columns
from prefwidgets.tables.limits import LIMITS
from prefwidgets.tables.measurements import measured, numbers
from prefwidgets.tables.reading import SUFFIXES, Reading, Source, read_table
from prefwidgets.tables.unclear import UnclearRows, UnclearTable, errors_naming
from prefwidgets.tables.units import unit_of
from prefwidgets.tables.values import refuse_slips
from prefwidgets.tables.writing import table_bytes, write_table

__all__ = [
    "LIMITS",
    "SUFFIXES",
    "Reading",
    "Source",
    "UnclearRows",
    "UnclearTable",
    "errors_naming",
    "match_columns",
    "measured",
    "numbers",
    "read_table",
    "refuse_slips",
    "require_columns",
    "table_bytes",
    "unit_of",
    "write_table",
]
