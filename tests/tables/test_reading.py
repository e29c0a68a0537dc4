from io import BytesIO

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from prefwidgets.tables import UnclearTable, read_table

CLEAN = """name,code,roast,price,weight,organic,decaf,roasted
Café Olé,007,light,3.5,1250,True,0,2024-01-31
Müller,012,dark,12.25,250,False,1,2024-02-01
House,113,dark,-4.0,12000,False,0,2024-03-15
"""
EXPECTED = pd.DataFrame(
    {
        "name": ["Café Olé", "Müller", "House"],
        "code": ["007", "012", "113"],
        "roast": ["light", "dark", "dark"],
        "price": [3.5, 12.25, -4.0],
        "weight": [1250, 250, 12000],
        "organic": [True, False, False],
        "decaf": [0, 1, 0],
        "roasted": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-15"]),
    }
)
GERMAN = """name;code;roast;price;weight;organic;decaf;roasted
Café Olé;007;light;3,50 €;1.250;WAHR;0;31.01.2024
Müller;012;dark;12,25 €;250;FALSCH;1;01.02.2024
House;113;dark;-4 €;12.000;FALSCH;0;15.03.2024
"""


def read(content, **options):
    return read_table(content.encode(), name="beans.csv", **options)


def column(*cells, separator="\t", **options):
    rows = [f"r{i}{separator}{cell}" for i, cell in enumerate(cells)]
    return read("\n".join([f"name{separator}x", *rows]), **options)["x"]


SAME = {
    "clean": CLEAN,
    "semicolons, decimal commas and thousands points": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Beans, spring 2024\n\n" + CLEAN,
    "title with no gap": "Beans,,,,,,,\n" + CLEAN,
    "export details": "Exported,2024-04-01\nBy,the lab\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": "\n,,,\n" + CLEAN.replace("\nM", "\n  \n,,,,,,,\nM") + ",,,\n\n",
    "empty columns": "".join(f",{row.replace(',', ',,', 1)},\n" for row in CLEAN.splitlines()),
    "stray spaces": CLEAN.replace(",", " , "),
    "no-break spaces": CLEAN.replace(" ", "\u00a0").replace("250,", "250\u00a0,"),
    "accents in parts": CLEAN.replace("é", "e\u0301"),
    "NUL padding": CLEAN.replace("House", "House\0"),
    "a row of dashes": CLEAN.replace("roasted\n", "roasted\n,,,-,-,,,\n"),
    "an empty row under the header": CLEAN.replace("roasted\n", "roasted\n\n"),
    "full width": CLEAN.replace("12.25", "１２．２５").replace("012,dark", "012,ＤＡＲＫ"),
    "long dates": CLEAN.replace("2024-01-31", '"Wednesday, January 31, 2024"')
    .replace("2024-02-01", "1st Feb 2024")
    .replace("2024-03-15", "2024年3月15日"),
    "German dates": CLEAN.replace("2024-01-31", "31. Januar 2024")
    .replace("2024-02-01", "01. Feb 24")
    .replace("2024-03-15", "15-Mrz-24"),
    "French and Spanish dates": CLEAN.replace("2024-01-31", "31 de enero de 2024")
    .replace("2024-02-01", "01-févr.-24")
    .replace("2024-03-15", "15 mars 2024"),
    "a full stop": CLEAN.replace("012,dark", "012,dark."),
    "a code fence": f"```\n{CLEAN}```\n",
    "category case": CLEAN.replace("012,dark", "012,DARK"),
    "yes and no": CLEAN.replace("True", "Yes").replace("False", "no"),
    "thousands commas": CLEAN.replace("1250", '"1,250"').replace("12000", '"12,000"'),
    "units": CLEAN.replace("250,", "250 g,").replace("12000", "12 000 g"),
    "typographic minus": CLEAN.replace("-4", "−4"),
    "month first": CLEAN.replace("2024-01-31", "1/31/2024").replace("2024-02-01", "2/1/2024"),
    "day first": CLEAN.replace("2024-01-31", "31/01/24").replace("2024-02-01", "01/02/24"),
    "month names": CLEAN.replace("2024-01-31", "31-Jan-24").replace("2024-02-01", "Feb 1 2024"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_saved_form_gives_the_clean_table(content):
    assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    assert_frame_equal(read_table(GERMAN.encode(encoding)), EXPECTED)


@pytest.mark.parametrize("header", ["kg/m³", "°C", "µm", "£", "Reese’s"])
def test_one_windows_character_is_enough(header):
    assert list(read_table(f"name,{header}\na,1\n".encode("cp1252"))) == ["name", header]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_may_show_only_at_the_end(encoding):
    content = "name,x\n" + ("a" * 1000 + ",1\n") * 300 + "Café,2\n"
    assert read_table(content.encode(encoding))["name"].iloc[-1] == "Café"


def test_another_code_page_can_be_named():
    content = "чай,x\nа,1\n".encode("cp1251")
    assert list(read_table(content, encoding="cp1251")) == ["чай", "x"]
    with pytest.raises(ValueError, match="not utf-8 text"):
        read_table(content, encoding="utf-8")


def test_paths_uploads_and_files(tmp_path):
    path = tmp_path / "beans.CSV"
    path.write_bytes(content := CLEAN.encode())
    for source in (path, str(path), memoryview(content), BytesIO(content)):
        assert_frame_equal(read_table(source), EXPECTED)


def test_parquet_keeps_its_keys(tmp_path):
    EXPECTED.set_index("name").to_parquet(tmp_path / "beans.parquet")
    assert_frame_equal(read_table(tmp_path / "beans.parquet"), EXPECTED)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12%", "0.7 %", "0"], [0.12, 0.007, 0]),
        (["$1,200.50", "-$3", "$-4"], [1200.5, -3, -4]),
        (["54 m²", "41.5m²"], [54, 41.5]),
        (["54 m2", "7 m2"], [54, 7]),
        (["1 200 zł", "950,5 zł"], [1200, 950.5]),
        (["EUR 54", "41 EUR"], [54, 41]),
        (["EUR1", "EUR2"], ["EUR1", "EUR2"]),
        (["45322", "45323"], [45322, 45323]),
        (["1'200", "1,23,456.5", "1e-8"], [1200, 123456.5, 1e-8]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "2.34"], [1.234, 2.34]),
        (["+441632960001", "+441632960002"], ["+441632960001", "+441632960002"]),
        (["01632960001", "7700900123"], ["01632960001", "7700900123"]),
        (["<18", ">65", "<18"], ["<18", ">65", "<18"]),
        (["0,5", "< 0,1", "n.d."], [0.5, "<0.1", "n.d."]),
        (["0,125", "1,000"], [0.125, 1]),
        (["007", "042", "1001"], ["007", "042", "1001"]),
        (["02139", "10001"], ["02139", "10001"]),
        (["1" * 25, "2" * 25], ["1" * 25, "2" * 25]),
        (["NA", "EU", "None"], ["NA", "EU", "None"]),
        (["N", "N"], ["N", "N"]),
        (["Y", "n"], [True, False]),
        (["yes", "no", "maybe"], ["yes", "no", "maybe"]),
        (["1917", "Up", "Heat"], ["1917", "Up", "Heat"]),
        (["1.2.3", "1.10.0"], ["1.2.3", "1.10.0"]),
        (["Co", "CO", "Co", "CO"], ["Co", "CO", "Co", "CO"]),
        (["C1CCCCC1", "c1ccccc1"] * 2, ["C1CCCCC1", "c1ccccc1"] * 2),
        (["AaBb", "AABB", "aabb"] * 2, ["AaBb", "AABB", "aabb"] * 2),
        (["Oat milk", "oat  milk", "Oat milk"], ["Oat milk"] * 3),
    ],
)
def test_a_value_means_what_its_author_meant(cells, expected):
    assert column(*cells).tolist() == expected


@pytest.mark.parametrize("value", ["1.5", "yes", "2024-01-31"])
def test_blanks_stay_blank(value):
    values = column(value, "", "n/a", "-")
    assert values.isna().tolist() == [False, True, True, True]
    assert not pd.api.types.is_string_dtype(values)


def test_times_and_zones():
    times = column("2024-01-31T10:00:00+01:00", "2024-07-31 9:00 pm +02:00")
    assert times.tolist() == [pd.Timestamp("2024-01-31 09:00Z"), pd.Timestamp("2024-07-31 19:00Z")]


@pytest.mark.parametrize("slip", ["1O", "1..5", "about 3", "#DIV/0!", "05", "2 kg", "5%"])
def test_one_mistyped_cell_is_named(slip):
    with pytest.raises(UnclearTable) as caught:
        read(f"Title\n\nname,dose\na,1\nb,20\n\nc,{slip}\n")
    assert str(caught.value).startswith(f"beans.csv: Row 7, column 'dose': {slip!r}")
    assert (caught.value.argument, caught.value.choices) == ("text", ["dose"])


def test_a_column_can_be_kept_as_written():
    assert column("2", "4", "5more", text=["X", "absent"]).tolist() == ["2", "4", "5more"]
    assert column("yes", "no", text="x").tolist() == ["yes", "no"]


@pytest.mark.parametrize("cell", ["2024-02-30", "45322"])
def test_what_is_no_date_is_named(cell):
    with pytest.raises(UnclearTable, match=f"Row 4, column 'x': '{cell}' is not a date"):
        column("2024-01-31", "2024-02-01", cell)


@pytest.mark.parametrize(
    ("cell", "separator", "argument", "meanings"),
    [
        ("1,234", "\t", "decimal", {".": 1234, ",": 1.234}),
        ("1.200", "\t", "decimal", {".": 1.2, ",": 1200}),
        ("1.234", ";", "decimal", {".": 1.234, ",": 1234}),
        (
            "01/02/2024",
            ",",
            "dayfirst",
            {True: pd.Timestamp("2024-02-01"), False: pd.Timestamp("2024-01-02")},
        ),
    ],
)
def test_true_ambiguity_is_asked_about(cell, separator, argument, meanings):
    with pytest.raises(UnclearTable, match=f"beans.csv: Row 2, column 'x': '{cell}'") as caught:
        column(cell, separator=separator)
    assert caught.value.argument == argument
    answers = {
        c: column(cell, separator=separator, **{argument: c})[0] for c in caught.value.choices
    }
    assert answers == meanings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (",,\n\n", "every cell is empty"),
        ("name,price,price \na,1,2\n", "Columns B and C are both named 'price'"),
        ("name,x\na,1\nb,1,5\nc,2\n", "Row 3 has '5' in column C, which has no header"),
        ("name,x\na,b\nc,one, two, three, four\nd,e\n", "Row 3 has 'two' in column C"),
        ("name,,x,y\na,b,1,2\n", "Row 2 has 'b' in column B, which has no header"),
        ('name,x\na,1\n"b,2\nc,3\n', "Row 3 has a stray quotation mark"),
        ("x\n\n1,5\n2,5\n", "Row 3 looks like data"),
        ("apple,1.5,3\npear,2.5,4\n", "Row 1 looks like data"),
    ],
)
def test_a_broken_table_is_explained(content, message):
    with pytest.raises(ValueError, match=f"beans.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [b"\x89PNG\r\n\x1a\n" + bytes(range(256)), b"PK\x03\x04cut", b"PAR1 cut PAR1"],
)
def test_other_files_are_refused(content):
    with pytest.raises(ValueError, match="upload: This is not "):
        read_table(content, name="upload")


def test_headers():
    assert list(read(",x\na,1\nb,2\n")) == ["index", "x"]
    assert list(read("name,2023,2024\na,5,1\n")) == ["name", "2023", "2024"]
    assert list(read("t,T\n1,2\n")) == ["t", "T"]
    assert read("name,result\n").shape == (0, 2)
    assert read("a,b\nname,x\nc,1\n", header=2).to_dict("list") == {"name": ["c"], "x": [1]}


def test_an_unmeasured_column_is_blank_numbers():
    assert read("x,y,z\n1,,\n2,,\n").dtypes.tolist() == [int, float, float]


@pytest.mark.parametrize(
    "footer",
    [
        "Total,,,11.75,13500,,1,\n",
        "Итого,,,11.75,,,,\nSource: our shop\n",
        ",,,11.75,13500\n",
        "\nSource: our shop\n",
    ],
)
def test_a_footer_is_left_out_aloud(footer):
    with pytest.warns(UserWarning, match="is a note or a total"):
        assert_frame_equal(read(CLEAN + footer), EXPECTED)


@pytest.mark.parametrize(
    "row", ["Total,020,dark,9.5,500,True,0,2024-01-01\n", "Dawn\n", ",,,11.75,500\n"]
)
def test_an_option_is_not_taken_for_a_footer(row):
    assert len(read(CLEAN + row)) == 4


def test_a_note_under_two_columns_is_no_option():
    with pytest.warns(UserWarning, match="Row 5 is a note"):
        assert read("name,x\na,1\nb,2\n\nSource: our shop\n")["name"].tolist() == ["a", "b"]


def test_apostrophes_and_backslashes_do_not_hide_the_separator():
    table = read('n;note\n1;\n2;"5"" pan"\n3;50/50\n4;O\'Neil\'s\n5;C:\\x\\y.png\n6;a, b\n')
    assert table["note"].tolist()[1:] == ['5" pan', "50/50", "O'Neil's", "C:\\x\\y.png", "a, b"]
