import chardet
import pytest

from prefwidgets.tables import UnclearTable, read_table

CODE_PAGES = {
    "cp932": "名前;家賃\r\n駅の近く;1\r\n静かな部屋;2\r\n",
    "gbk": "城市,人口,特产\n北京,21,烤鸭\n成都,16,火锅\n",
    "cp950": "城市,人口,特產\n臺北,3,牛肉麵\n臺南,2,擔仔麵\n",
    "cp949": "도시,인구,음식\n서울,9,불고기\n전주,1,비빔밥\n",
    "cp1251": "город;жители\nМосква;13\nКазань;1\n",
    "cp1253": "πόλη;κάτοικοι\nΑθήνα;3\nΘεσσαλονίκη;1\n",
    "cp1250": "miasto;ludność;dzielnica\nŁódź;1;Śródmieście\nKraków;2;Podgórze\n",
    "cp1252": "cake,price\nScone,£3\nTart,£4\n",
}


@pytest.mark.parametrize(("encoding", "text"), CODE_PAGES.items(), ids=CODE_PAGES)
def test_a_windows_code_page_gives_the_same_table(encoding, text):
    if encoding in ("cp932", "cp950", "cp1250") and chardet.__version__ < "7":
        pytest.skip("an older chardet needs more text for this code page, or does not know it")
    assert read_table(text.encode(encoding)).equals(read_table(text.encode()))


@pytest.mark.skipif(chardet.__version__ < "7", reason="an older chardet needs more text")
def test_a_few_foreign_words_among_numbers_show_the_code_page():
    words = {"cp950": ["臺北", "牛肉麵", "溫度"], "cp1253": ["Αθήνα", "καφές", "νερό"]}
    for encoding, names in words.items():
        rows = (f"{name};{20 + k};0.{k}25\n" for k, name in enumerate(names * 3))
        content = "".join(["name;temp;yield\n", *rows]).encode(encoding)
        assert read_table(content, decimal=".")["name"].tolist() == names * 3


@pytest.mark.parametrize("unit", ["kg/m³", "°C", "µm", "m²", "£", "€", "µg/L"])
def test_units_are_not_taken_for_another_alphabet(unit):
    names = [f"before {unit}", f"after ({unit})"]
    assert list(read_table((";".join(names) + "\n12;3,5" * 50).encode("cp1252"))) == names


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize("title", ["", "Flats\n\n", "Flats, spring;\n"])
def test_commas_in_every_cell_do_not_hide_the_separator(title, separator):
    content = f"{title}Rent, EUR;Area, m2\n950,5;41,5\n1200,0;54,2\n".replace(";", separator)
    table = read_table(content.encode())
    assert table.to_dict("list") == {"Rent, EUR": [950.5, 1200], "Area, m2": [41.5, 54.2]}


def test_semicolons_in_every_row_of_data_do_not_hide_the_comma():
    assert read_table(b"name,tags\na,p;q\nb,r;s\n")["tags"].tolist() == ["p;q", "r;s"]


def test_two_possible_separators_are_asked_about():
    content = b"name,tags (p;q)\na,r;s\n"
    with pytest.raises(UnclearTable, match="separated by ';' or by ','") as caught:
        read_table(content)
    assert (caught.value.argument, caught.value.choices) == ("separator", [";", ","])
    assert list(read_table(content, separator=",")) == ["name", "tags (p;q)"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["Smith, Jo", "Doe, Al"], ["Smith, Jo", "Doe, Al"]),
        (["It hurts", "A cough, a fever", "Thanks"], ["It hurts", "A cough, a fever", "Thanks"]),
        (["3,5", "4", "7,25"], [3.5, 4, 7.25]),
    ],
)
def test_one_column_with_commas_is_not_taken_for_two_under_a_title(cells, values, end):
    content = end.join(["x", *cells]).encode()
    with pytest.raises(UnclearTable, match="one column whose cells have commas") as caught:
        read_table(content)
    assert read_table(content, separator=caught.value.choices[0]).to_dict("list") == {"x": values}


@pytest.mark.parametrize("top", ["Flats\nname,rent", "Flats\n\nname, rent", 'Flats\n"name","rent"'])
def test_a_title_above_plain_commas_needs_no_question(top):
    assert list(read_table(f"{top}\nMill, 650\nPark, 700\n".encode())) == ["name", "rent"]
