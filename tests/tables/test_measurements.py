import numpy as np
import pandas as pd
import pytest

from prefwidgets.tables import (
    UnclearTable,
    match_columns,
    measured,
    numbers,
    read_table,
    refuse_slips,
    unit_of,
)
from prefwidgets.tables.values import as_read


def read(content, **options):
    return read_table(content.encode(), **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            pd.Series([" 1,5", None, 2, pd.NA, "n/a", 1.234]),
            [1.5, np.nan, 2, np.nan, np.nan, 1.234],
        ),
        (pd.Series([1, None], dtype="Int64"), [1, np.nan]),
        (pd.Series(["1.234", "007"], dtype="category"), [1.234, 7]),
        (pd.Series([None, None]), [np.nan, np.nan]),
        (pd.Series([], dtype="str"), []),
    ],
)
def test_numbers(cells, expected):
    pd.testing.assert_series_equal(numbers(cells), pd.Series(expected, dtype=float))


@pytest.mark.parametrize("bad", ["failed", np.inf, "1,234", True, "<0.1"])
def test_what_is_not_a_number_is_named_without_advice_for_files(bad):
    with pytest.raises(ValueError, match=f"Row b, column 'yield': .*{bad}") as caught:
        numbers(pd.Series({"a": 1.0, "b": bad}, name="yield"))
    assert not isinstance(caught.value, UnclearTable)


@pytest.mark.parametrize(
    "content",
    [
        "run,dose\na,0.25 g\nb,1.5 g\n",
        "run,dose\na,250 mg\nb,1.5 g\n",
        "run,dose\n,g\na,0.25\nb,1.5\n",
        "Doses in May\n\nrun,dose\nunit,[kg]\na,0.00025\nb,0.0015\n",
        "run,Dose (g)\na,0.25\nb,1500 mg\n",
        "run,dose\na,250\nb,1500\n",
    ],
)
def test_a_unit_is_found_wherever_it_is_written(content):
    assert numbers(match_columns(read(content), ["dose"])["dose"], "mg").tolist() == [250, 1500]


@pytest.mark.parametrize(
    ("cell", "unit", "expected"),
    [
        ("212 °F", "°C", 100),
        ("25 °C", "K", 298.15),
        ("90 min", "hours", 1.5),
        ("2 g/L", "mg/ml", 2),
        ("1 g/cm3", "kg/m³", 1000),
        ("1 bar", "kPa", 100),
        ("57%", "wt%", 57),
        ("€3", "EUR", 3),
    ],
)
def test_conversions(cell, unit, expected):
    assert numbers(pd.Series([cell]), unit).tolist() == [expected]


@pytest.mark.parametrize(
    ("cell", "unit"), [("2 mL", "g"), ("$2", "€"), ("2%", "g"), ("2 g", "cups")]
)
def test_what_cannot_be_converted_is_refused_by_name(cell, unit):
    with pytest.raises(ValueError, match=f"Column 'dose' is in .*, but the study's is in {unit}"):
        numbers(read(f"run,dose\na,{cell}\n")["dose"], unit)


def test_a_row_of_unknown_units_is_asked_about():
    content = "run,viscosity\n,cP\na,12\nb,14\n"
    with pytest.raises(UnclearTable, match="units=2") as caught:
        read(content)
    table = read(content, **caught.value.options[0][1])
    assert (table["viscosity"].tolist(), table.attrs["units"]) == ([12, 14], {"viscosity": "cP"})


def test_a_percentage_is_not_guessed():
    content = "run,purity\na,97%\nb,0.5%\n"
    assert numbers(read(content)["purity"], like=[95]).tolist() == [97, 0.5]
    with pytest.raises(UnclearTable, match=r"could be 50 or 0\.5") as caught:
        numbers(read(content)["purity"], like=[0.9])
    settled = [read(content, **answer)["purity"] for _, answer in caught.value.options]
    assert [numbers(each, like=[0.9]).tolist() for each in settled] == [[97, 0.5], [0.97, 0.005]]


def test_limits_of_detection():
    table = read("run;lead\na;0,5 mg\nb;<0,1 mg\nc;n.d.\nd;>2 mg\ne;\n")
    found = measured(table["lead"], "µg")
    expected = [[500, 500, 500], [50, 0, 100], [0, 0, 0], [2000, 2000, np.inf], [np.nan] * 3]
    np.testing.assert_array_equal(found[["value", "low", "high"]], expected)
    assert found["written"].tolist() == [None, "<100", "n.d.", ">2000", None]
    assert found.attrs["unit"] == "µg"


def test_a_column_that_must_be_numbers_may_hold_the_given_words():
    content = "run,y\na,PENDING\nb,007\nc,pending\n"
    assert read(content, numeric=["Y"], words=["pending"])["y"].tolist() == [
        "PENDING",
        7,
        "pending",
    ]
    with pytest.raises(ValueError, match=r"'PENDING' is not a number\. .* blank\.$"):
        read(content, numeric=["y"])


@pytest.mark.parametrize(
    "cells", [["31/01/2024", "01/02/2024"], ["Yes", "no"], ["1,5 g", "250 mg"], ["007", "012"]]
)
def test_a_dataframes_text_is_read_as_its_files_is(cells):
    ours = as_read(pd.Series(cells, name="x"))
    files = read("\n".join(["run;x", *(f"a;{cell}" for cell in cells)]))["x"]
    assert (ours.tolist(), unit_of(ours)) == (files.tolist(), unit_of(files))


def test_unclear_text_in_a_dataframe_stays_as_it_is():
    assert as_read(pd.Series(["01/02/2024"])).tolist() == ["01/02/2024"]


def test_the_advice_on_a_slip_works_for_a_file_with_types_of_its_own():
    content = pd.DataFrame({"size": ["36", "38", "XL"]}).to_parquet()
    with pytest.raises(ValueError, match=r"'XL' is not a number.*text= for a file"):
        refuse_slips(read_table(content))
    refuse_slips(table := read_table(content, text=["Size"]))
    assert table["size"].tolist() == ["36", "38", "XL"]
