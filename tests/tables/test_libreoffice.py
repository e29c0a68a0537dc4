"""Each workbook here is opened and saved again by LibreOffice, in each of its formats."""

import shutil
import subprocess
from datetime import date, timedelta

import pandas as pd
import pytest
from openpyxl import Workbook
from openpyxl.comments import Comment

from prefwidgets.tables import UnclearTable, read_table, write_table

OFFICE = shutil.which("soffice")
EXPORTED = pd.DataFrame(
    {
        "name": ["=1+1", "Café ☕", "two\nlines", "-x"],
        "code": ["007", "012", "100", "000"],
        "x": [0.1, 1.234, 1e-8, float("nan")],
        "ok": [True, False, True, True],
        "day": pd.to_datetime(["2024-01-02 03:04", *["2024-02-01 00:00"] * 3]),
    }
)


def by_hand():
    book = Workbook()
    page = book.active
    page.append(["Loaves, week 9"])
    page.append(["loaf", "oven", "margin", "Weight", None, "rise", "price", "baked", "lot"])
    page.append([None, None, None, "wet", "dry"])
    for loaf, oven, wet in [("rye", "deck", 900), ("spelt", None, 800), ("bap", "fan", 100)]:
        page.append([loaf, oven, 17, wet, wet - 50, wet / 1000, 2.5, date(2024, 3, 1), 7])
        for column, style in {"F": "0%", "G": '0.00\\ "€"', "I": "000"}.items():
            page[f"{column}{page.max_row}"].number_format = style
    for area in ["A1:I1", "A2:A3", "D2:E2", "B4:B5"]:
        page.merge_cells(area)
    page["A4"].comment = Comment("Ask about the starter", "baker")
    page.column_dimensions["C"].hidden = True
    book.create_sheet("Old").sheet_state = "hidden"
    for row in [["a", "b"], [1, 2]]:
        book["Old"].append(row)
    return book


def timed():
    book = Workbook()
    page = book.active
    page.append(["bake", "flour", "code"])
    for hours, grams, code in [(0.75, 4000, "_x005F_x0042_"), (30, 9000, "b"), (2, 5000, "c")]:
        page.append([timedelta(hours=hours), grams, code])
        page[f"B{page.max_row}"].number_format = '#,##0," kg"'
    page.row_dimensions[4].hidden = True
    return book


@pytest.fixture(scope="module", params=["as written", "xlsx", "xls", "ods"])
def saved(request, tmp_path_factory):
    """The path of each workbook, by its name."""
    folder = tmp_path_factory.mktemp("office")
    write_table(EXPORTED, folder / "exported.xlsx")
    by_hand().save(book := folder / "by-hand.xlsx")
    broken = Workbook()
    for row in [["run", "y"], ["a", 1], ["b", 2], ["c", "=1/0"]]:
        broken.active.append(row)
    broken.save(folder / "broken.xlsx")
    timed().save(folder / "timed.xlsx")
    if request.param == "as written":
        return {path.stem: path for path in book.parent.iterdir()}
    if not OFFICE:
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'profile').as_uri()}"
    arguments = ["--headless", "--convert-to", request.param, "--outdir", "saved"]
    subprocess.run([OFFICE, profile, *arguments, *folder.iterdir()], cwd=folder, check=True)
    return {path.stem: path for path in (folder / "saved").iterdir()}


def test_an_export_comes_back(saved):
    pd.testing.assert_frame_equal(read_table(saved["exported"]), EXPORTED)


def test_durations_are_hours_thousands_have_no_unit_and_hidden_rows_are_asked_about(saved):
    with pytest.raises(UnclearTable, match="1 row, from row 4 on, cannot be seen") as caught:
        read_table(saved["timed"])
    seen, whole = (read_table(saved["timed"], **answer) for _, answer in caught.value.options)
    assert seen.to_numpy().tolist() == [[0.75, 4000, "_x0042_"], [30, 9000, "b"]]
    assert (len(whole), seen.attrs["units"]) == (3, {"bake": "h"})


def test_merges_formats_and_hidden_parts(saved):
    with pytest.warns(UserWarning, match="Column C is hidden"):
        table = read_table(saved["by-hand"])
    assert table.to_dict("list") == {
        "loaf": ["rye", "spelt", "bap"],
        "oven": ["deck", "deck", "fan"],
        "wet": [900, 800, 100],
        "dry": [850, 750, 50],
        "rise": [0.9, 0.8, 0.1],
        "price": [2.5] * 3,
        "baked": [pd.Timestamp("2024-03-01")] * 3,
        "lot": ["007"] * 3,
    }
    assert table.attrs["units"] == {"rise": "fraction", "price": "€"}


@pytest.mark.parametrize("asked", [{"hidden": True}, {"numeric": ["Margin"]}])
def test_a_hidden_column_can_be_asked_for(saved, asked):
    assert read_table(saved["by-hand"], **asked)["margin"].tolist() == [17] * 3


def test_a_formula_that_failed_is_no_number(saved):
    with pytest.raises(ValueError, match=r"'#DIV/0!'|B4 was saved without"):
        read_table(saved["broken"])
