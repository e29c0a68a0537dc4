import csv
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from openpyxl import load_workbook
from pandas.testing import assert_frame_equal

from prefwidgets.tables import read_table, table_bytes, write_table

KINDS = ["csv", "tsv", "xlsx"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=1", "a;=1+1;", "a\n=1+1", "a; =1"]


@pytest.mark.parametrize("kind", KINDS)
def test_values_survive(kind, tmp_path):
    frame = pd.DataFrame(
        {
            "name": ['Café "Olé", ☕', "two\nlines;\tand more", "#N/A"],
            "code": ["007", "012", np.nan],
            "float": [0.1 + 0.2, 1e-300, np.nan],
            "thousandths": [1.234, -12.345, np.inf],
            "whole": [2**62, -1, 0],
            "ok": [True, False, True],
            "maybe": pd.array([True, None, False]),
            "when": pd.to_datetime(["2024-01-02 03:04:05", "2024-02-01 00:00:00", None]),
            "zoned": pd.to_datetime(["2024-01-02 03:04Z"] * 3),
        }
    )
    assert_frame_equal(read_table(write_table(frame, tmp_path / f"a.{kind}")), frame)


@pytest.mark.parametrize("kind", KINDS)
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8))
def test_every_float_survives(kind, values):
    frame = pd.DataFrame({"x": values, "y": 1})
    assert read_table(table_bytes(frame, kind))["x"].tolist() == values


@given(st.lists(st.text(min_size=1) | st.sampled_from(["1", "yes", "_x000D_"]), min_size=1))
def test_every_text_survives_a_workbook(texts):
    frame = pd.DataFrame({"x": texts, "y": 1})
    assert read_table(table_bytes(frame, "xlsx"))["x"].tolist() == texts


@pytest.mark.parametrize("kind", KINDS)
def test_text_that_looks_like_a_formula_survives(kind):
    frame = pd.DataFrame({"=head": FORMULAS, "x": -1})
    assert_frame_equal(read_table(table_bytes(frame, kind)), frame)


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_a_csv_is_a_formula_whichever_separator_opens_it(separator):
    frame = pd.DataFrame({"x": 1, "=head": pd.Categorical(FORMULAS)}, index=FORMULAS)
    text = table_bytes(frame, "csv").decode("utf-8-sig")
    cells = [cell for row in csv.reader(StringIO(text), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_no_cell_of_a_workbook_is_a_formula():
    page = load_workbook(BytesIO(table_bytes(pd.DataFrame({"=head": FORMULAS}), "xlsx"))).active
    assert [(c.value, c.data_type) for c in page["A"]] == [(t, "s") for t in ["=head", *FORMULAS]]


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.RangeIndex(2), ["x"]),
        (pd.Index([5, 3]), ["x"]),
        (pd.Index([5, 3], name="mix"), ["mix", "x"]),
        (pd.Index(["a", "b"]), ["index", "x"]),
        (pd.Index([1, 2], name="x"), ["x"]),
    ],
)
def test_keys_are_written_and_row_counts_are_not(index, columns):
    assert list(read_table(table_bytes(pd.DataFrame({"x": [1, 2]}, index), "csv"))) == columns


def test_a_failed_export_leaves_the_good_file(tmp_path, monkeypatch):
    path = write_table(pd.DataFrame({"x": [1]}), tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="Cell A2 has more than the 32,767 characters"):
        write_table(pd.DataFrame({"x": ["a" * 40_000]}), path)

    def fill_the_disk(self, content):
        self.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_table(pd.DataFrame({"x": [2]}), path)
    assert read_table(path)["x"].tolist() == [1]
    assert list(tmp_path.iterdir()) == [path]


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match=r"End its name with \.csv"):
        write_table(pd.DataFrame({"x": [1]}), "a.xls")
