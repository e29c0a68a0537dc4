import re
from datetime import date
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest
from openpyxl import Workbook

from prefwidgets.tables import UnclearTable, read_table, write_table

BEANS = [["name", "price"], ["a", 1.234], ["b", 2]]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    return book


def saved(book, old=b"", new=b""):
    """The workbook's bytes, with its first sheet's XML edited as another program would write it."""
    book.save(original := BytesIO())
    with ZipFile(original) as source, ZipFile(edited := BytesIO(), "w") as target:
        assert re.search(old, source.read("xl/worksheets/sheet1.xml"))
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    return edited.getvalue()


def test_types_and_formats():
    rows = [["Title"], [], [None, "id", "share", "text", "ok", "day"]]
    rows += [[None, n, n / 100, f" {n},5 ", n > 7, date(2024, 1, n)] for n in (7, 8)]
    book = workbook(Data=rows)
    for row in (4, 5):
        book.active.cell(row, 2).number_format = "000"
        book.active.cell(row, 3).number_format = "0%"
    assert read_table(saved(book)).to_dict("list") == {
        "id": ["007", "008"],
        "share": [0.07, 0.08],
        "text": [7.5, 8.5],
        "ok": [False, True],
        "day": [pd.Timestamp("2024-01-07"), pd.Timestamp("2024-01-08")],
    }


def test_the_only_table_is_found_among_notes_and_hidden_sheets():
    book = workbook(Notes=[["Prices"], ["in euros"]], Empty=[], Old=[["x", "y"], [1, 2]], New=BEANS)
    book["Old"].sheet_state = "hidden"
    assert read_table(saved(book))["price"].tolist() == [1.234, 2]


def test_two_tables_need_a_choice():
    content = saved(workbook(May=BEANS, June=BEANS[:2]))
    with pytest.raises(UnclearTable, match=r"b\.xlsx: .*sheet='May'") as caught:
        read_table(content, name="b.xlsx")
    assert caught.value.choices == ["May", "June"]
    assert [len(read_table(content, sheet=sheet)) for sheet in ("May", "June", 0, 1)] == [
        2,
        1,
        2,
        1,
    ]
    with pytest.raises(UnclearTable, match="no sheet 'July'"):
        read_table(content, sheet="July")


def test_a_formula_gives_its_saved_result_or_is_named():
    book = workbook(Data=[*BEANS, [], ["c", "=B3*2"], [], ["d", 5]])
    with pytest.raises(ValueError, match="formula in cell B5 was saved without its result"):
        read_table(saved(book))
    computed = saved(book, b"</f><v( ?/>|></v>)", b"</f><v>4</v>")
    assert read_table(computed)["price"].tolist() == [1.234, 2, 4, 5]


def test_a_wrongly_declared_size_cuts_nothing():
    assert read_table(saved(workbook(Data=BEANS), b'ref="A1:B3"', b'ref="A1:A1"')).shape == (2, 2)


def test_an_error_cell_is_named():
    with pytest.raises(UnclearTable, match="Row 4, column 'price': '#REF!'"):
        read_table(saved(workbook(Data=[*BEANS, ["c", "#REF!"]])))


def test_damaged_xml_is_refused():
    with pytest.raises(ValueError, match="not a whole xlsx file"):
        read_table(saved(workbook(Data=BEANS), b"</sheetData>", b""))


def test_a_percentage_under_a_percent_header_is_in_percent():
    book = workbook(runs=[["Yield (%)", "share", "printed %"], [0.57, 0.57, 57], [62, 0.62, 62]])
    for cell, style in {"A2": "0.0%", "B2": "0%", "C2": '0"%"'}.items():
        book["runs"][cell].number_format = style
    expected = {"Yield (%)": [57, 62], "share": [0.57, 0.62], "printed %": [57, 62]}
    assert read_table(saved(book)).to_dict("list") == expected
    assert read_table(saved(book), text=["Yield (%)"])["Yield (%)"].tolist() == ["57%", "62"]
    text = b"Yield (%);share;printed %\n57,0%;57%;57\n62;62%;62 %\n"
    assert read_table(text).to_dict("list") == expected


def test_a_header_of_two_rows():
    rows = [["mix", "day 7", None, "day 28", None, "heat"], [None, *["mean", "sd"] * 2, "°C"]]
    book = workbook(Data=[*rows, ["a", 1, 2, 3, 4, 5]])
    for area in ["A1:A2", "B1:C1", "D1:E1"]:
        book.active.merge_cells(area)
    names = ["mix", "day 7 mean", "day 7 sd", "day 28 mean", "day 28 sd", "heat (°C)"]
    assert list(read_table(saved(book))) == names


def test_a_plain_number_among_percentages_is_asked_about():
    book = Workbook()
    for row in [["run", "purity"], ["a", 0.45], ["b", 45]]:
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save("runs.xlsx")
    with pytest.raises(UnclearTable, match="45 is not in the same unit as 45%"):
        read_table("runs.xlsx")
    assert read_table("runs.xlsx", percent=100)["purity"].tolist() == [45, 45]


@pytest.mark.parametrize("name", ["runs.csv", "runs.parquet"])
def test_a_duration_is_in_hours_in_any_format(name):
    runs = pd.DataFrame({"wait": pd.to_timedelta(["45min", "27h"]), "y": [1, 2]})
    runs.to_parquet(name) if "parquet" in name else write_table(runs, name)
    table = read_table(name)
    assert (table["wait"].tolist(), table.attrs["units"]) == ([0.75, 27], {"wait": "h"})


def test_a_unit_that_was_typed_in_one_cell_is_not_lent_to_the_numbers_beside_it():
    rows = [["run", "mass"], ["a", 450], ["b", "0.5 g"], ["c", 520]]
    with pytest.raises(UnclearTable, match=r"'0\.5 g' is not in the same unit"):
        read_table(saved(workbook(runs=rows)), name="runs.xlsx")
    book = workbook(runs=[["run", "mass"], ["a", 450], ["b", 500]])
    book["runs"]["B2"].number_format = '0 "g"'
    table = read_table(saved(book), name="runs.xlsx")
    assert table["mass"].tolist() == [450, 500] and table.attrs["units"] == {"mass": "g"}
