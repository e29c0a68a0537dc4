import pytest

from prefwidgets.tables import UnclearTable, read_table

RUNS = "run,heat,time,gain\nA,10,4,7\nB,20,6,1\nC,60,11,2\n"


@pytest.mark.parametrize(
    ("ending", "rows"),
    [
        ("Mean,30,7,3.33\nStd. dev.,26.46,3.61,3.21\n", [5, 6]),
        ("Average,30,5,9\n", [5]),
        ("Max,60,11,7\n", [5]),
        ("Total,90,21,11\n", [5]),
        ("Total,,,99\n", [5]),
        ("Yhteensä,90,21,10\n", [5]),
        ("Keskiarvo,30,7,3.3\n", [5]),
        ("\nDawn\n", [6]),
    ],
)
def test_a_possible_summary_is_asked_about(ending, rows):
    content = (RUNS + ending).encode()
    with pytest.raises(UnclearTable, match=f"(Is|Are) row {rows[0]} ") as caught:
        read_table(content)
    without, whole = (read_table(content, **answer) for _, answer in caught.value.options)
    assert without.equals(read_table(RUNS.encode()))
    assert len(whole) == 3 + len(rows)


def test_subtotals_that_add_up_are_left_out_aloud():
    ending = "East total,90,21,10\nD,1,2,3\nE,2,2,4\nWest total,3,4,7\nGrand total,93,25,17\n"
    with pytest.warns(UserWarning, match="is a note or a total") as warned:
        assert read_table((RUNS + ending).encode())["run"].tolist() == [*"ABCDE"]
    assert len(warned) == 3


@pytest.mark.parametrize("row", ["Max,35,5,4", "Total,15,5,4", "R4,30,7,3.33", "D,60,11,7"])
def test_an_ordinary_row_needs_no_question(row):
    assert len(read_table((RUNS + row).encode())) == 4


@pytest.mark.parametrize(("ending", "rows"), [("4,30\n", [6]), ("4,30\n2.58,18.26\n", [6, 7])])
def test_means_with_no_label_are_asked_about(ending, rows):
    with pytest.raises(UnclearTable) as caught:
        read_table(f"x,y\n1,20\n3,10\n5,50\n7,40\n{ending}".encode())
    assert caught.value.choices[0] == rows


def test_the_centre_point_of_a_factorial_design_is_data():
    assert len(read_table(b"x,z\n1,10\n3,10\n1,30\n3,30\n2,20\n")) == 5
