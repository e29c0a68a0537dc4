import tracemalloc
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest
from openpyxl import Workbook

from prefwidgets.tables import LIMITS, read_table, table_bytes

TABLE = pd.DataFrame({"a": ["x" * 20] * 10, "b": 1, "c": 2})
SIZE = {"rows": 10, "columns": 3, "cells": 30, "characters in a cell": 20}


def refused(content, what):
    """The peak of memory that the refusal took."""
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"more than {LIMITS[what]:,} {what}, which"):
            read_table(content)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("what", SIZE)
@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_each_limit_is_exact(kind, what, monkeypatch):
    content = TABLE.to_parquet() if kind == "parquet" else table_bytes(TABLE, kind)
    monkeypatch.setitem(LIMITS, what, SIZE[what])
    assert read_table(content).shape == TABLE.shape
    monkeypatch.setitem(LIMITS, what, SIZE[what] - 1)
    refused(content, what)


def test_a_huge_file_is_not_read_whole(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(4 * LIMITS["bytes"])
    assert refused(path, "bytes") < 1.1 * LIMITS["bytes"]


def test_a_workbook_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes when unpacked", 10_000_000)
    with ZipFile(content := BytesIO(table_bytes(TABLE, "xlsx")), "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(20_000_000))
    assert refused(content.getvalue(), "bytes when unpacked") < 1_000_000


def test_a_stray_cell_in_the_far_corner_takes_no_memory():
    book = Workbook()
    book.active["A1"], book.active["XFD50000"] = "name", "x"
    book.save(content := BytesIO())
    assert refused(content.getvalue(), "columns") < 20_000_000


def test_repeated_text_in_parquet_counts_at_its_full_size(monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes when unpacked", 1_000_000)
    content = pd.DataFrame({"a": ["x" * 1000] * 5000}).to_parquet()
    assert len(content) < 10_000
    refused(content, "bytes when unpacked")


def test_a_long_workbook_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setitem(LIMITS, "rows", 5)
    monkeypatch.delattr("prefwidgets.tables.formats.xlsx.load_workbook")
    refused(table_bytes(TABLE, "xlsx"), "rows")
