import pytest

from prefwidgets.tables import UnclearTable, read_table

NUMBERS, WORDS = "name,rent\na,1\nb,2\n", "name,colour\na,red\nb,blue\n"


@pytest.mark.parametrize(
    ("title", "table"),
    [
        ("Flats,spring\n", NUMBERS),
        ("Flats,2024\n\n", NUMBERS),
        ("Flats,spring\nBy,the agency\n", NUMBERS),
        ("Flats,spring\n", "name,rent,area\na,1,2\nb,3,4\n"),
        ("Paints,spring\n\n", WORDS),
        ("Exported,2024-04-01\n", WORDS),
    ],
)
def test_a_title_as_wide_as_the_table_is_asked_about(title, table):
    content, header = (title + table).encode(), title.count("\n") + 1
    with pytest.raises(UnclearTable, match=f"could be row 1 .* or row {header} ") as caught:
        read_table(content)
    assert (caught.value.argument, caught.value.choices) == ("header", [header, 1])
    assert read_table(content, header=header).equals(read_table(table.encode()))


def test_expected_names_show_the_header():
    table = read_table(b"Tasting,May\nWinner,Loser\na,b\n", text=["winner", "loser"])
    assert table.to_dict("list") == {"Winner": ["a"], "Loser": ["b"]}


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (WORDS, ()),
        (WORDS.replace("\n", "\n\n"), ()),
        ("name,rival\n\na,b\nb,c\n", ()),
        ("name,1,2\na,x,y\nb,p,q\n", ()),
        ("name,2024\na,n/a\nb,4\n", ()),
        ("name,slump\na,failed\nb,12\n", ["slump", "failed"]),
        ("name,state\na,failed\nb,fine\n", ["failed"]),
    ],
)
def test_a_first_row_of_words_is_data(content, text):
    assert read_table(content.encode(), text=text)["name"].tolist() == ["a", "b"]


def test_a_table_with_no_header_loses_no_row():
    content = b"0.5,0.5,7\n0.2,0.8,9\n"
    with pytest.raises(UnclearTable, match=r"Or pass header=0\.$"):
        read_table(content)
    assert read_table(content, header=0).to_dict("list") == {
        "A": [0.5, 0.2],
        "B": [0.5, 0.8],
        "C": [7, 9],
    }


def test_a_row_of_minus_signs_is_a_run_of_a_factorial_design_and_otherwise_a_line():
    assert read_table(b"a,b\n-,-\n+,-\n+,+\n").to_numpy().tolist() == [[*"--"], [*"+-"], [*"++"]]
    assert len(read_table(b"name,rent\n-,-\na,1\nb,-\n")) == 2


def test_rows_that_label_the_columns_are_left_out_aloud():
    content = b",dose,gain,by\n,INPUT,INPUT,NOTE\nrun,,,\n0,3,1.5,ann\n1,5,2.5,bo\n"
    with pytest.warns(UserWarning, match="Row [23] labels the columns") as warned:
        assert read_table(content)["gain"].tolist() == [1.5, 2.5]
    assert len(warned) == 2


def test_each_row_that_could_be_the_header_is_offered_and_works():
    content = b"Q1,Q2\nOak,Elm\nid 1,id 2\n1,2\n2,1\n"
    with pytest.raises(UnclearTable) as caught:
        read_table(content)
    assert sorted(caught.value.choices) == [1, 2, 3]
    with pytest.warns(UserWarning, match="labels the columns"):
        assert read_table(content, header=2).to_dict("list") == {"Oak": [1, 2], "Elm": [2, 1]}
