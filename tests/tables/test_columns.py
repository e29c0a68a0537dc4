import pandas as pd
import pytest

from prefwidgets.tables import match_columns, unit_of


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


def test_a_unit_in_a_header_stays_with_its_column():
    matched = match_columns(headers("Mass (kg)", "time", "size (rough)"), ["mass", "time [h]"])
    assert list(matched) == ["mass", "time [h]", "size (rough)"]
    assert [unit_of(column) for _, column in matched.items()] == ["kg", "h", None]
