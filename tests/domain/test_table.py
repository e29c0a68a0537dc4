import numpy as np
import pandas as pd
import pytest

from prefwidgets.domain.given import as_domain


def test_names_are_shown_as_written_and_a_blank_one_by_its_row():
    table = as_domain(pd.DataFrame({"id": [1793184541, np.nan, 7], "rent": [5, 6, 7]}))
    assert table.labels == ["1793184541", "Option 1", "7"]


def test_the_advice_of_an_unclear_file_works_from_the_same_call(tmp_path):
    (path := tmp_path / "flats.tsv").write_text("flat\trent\nMill\t1.200\nPark\t950\n")
    with pytest.raises(ValueError, match="decimal="):
        as_domain(path)
    assert as_domain(path, decimal=",").rows["rent"].tolist() == [1200, 950]


def test_a_misspelt_argument_is_not_taken_for_one_about_reading():
    with pytest.raises(TypeError, match="stratgy"):
        as_domain(pd.DataFrame({"rent": [5, 6]}), stratgy="tree")
