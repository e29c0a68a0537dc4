import numpy as np
import pandas as pd
import pytest

from prefwidgets.tables import match_columns, numbers


def headers(*names):
    return pd.DataFrame(columns=list(names))


def test_headers_match_whatever_their_case_and_spaces():
    frame = headers(" Fly  Ash", "NOTE", "Cost")
    matched = match_columns(frame, ["fly ash"], optional=["note", "proposal"])
    assert list(matched) == ["fly ash", "note", "Cost"]
    assert list(frame) == [" Fly  Ash", "NOTE", "Cost"]


def test_a_header_in_use_is_not_taken_for_another():
    with pytest.raises(ValueError, match="no column 'T'"):
        match_columns(headers("t"), ["t", "T"])


def test_a_missing_column_names_the_nearest():
    with pytest.raises(ValueError, match=r"no column 'strength'\. Did you mean 'Strenght'"):
        match_columns(headers("slump", "Strenght", "cost"), ["slump", "strength"])


@pytest.mark.parametrize("names", [("Slump", "SLUMP"), ("slump", "slump")])
def test_two_candidates_are_named(names):
    with pytest.raises(ValueError, match=names[0]):
        match_columns(headers(*names), ["slump"])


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


@pytest.mark.parametrize("bad", ["failed", np.inf, "1,234", True])
def test_what_is_not_a_number_is_named(bad):
    with pytest.raises(ValueError, match=f"Row b, column 'yield': '?{bad}") as caught:
        numbers(pd.Series({"a": 1.0, "b": bad}, name="yield"))
    assert "read_table" not in str(caught.value)
    assert "text=" not in str(caught.value)
