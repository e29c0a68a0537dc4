from pathlib import Path

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference.imports.layouts import kind_of
from prefwidgets.tables import UnclearTable

TEAS = pd.DataFrame({"name": ["Mint", "Chai", "Jasmine"], "price": [1, 3, 2]})
ORDERS = ["Chai > Mint > Jasmine", "Jasmine > Chai > Mint"]


def written(text, name="form.csv"):
    Path(name).write_text(text.replace("|", "\n"))
    return name


@pytest.mark.parametrize(
    "text",
    [
        "rater,Mint,Chai,Jasmine|p,2,1,3|q,3,2,1",
        "Timestamp,Email,Age,Rank them [Mint],Rank them [Chai],Rank them [Jasmine]"
        "|2025-01-02 10:00,p@x.org,31,2,1,3|2025-01-02 10:05,q@x.org,20,3,2,1",
        "ID,Tea - Mint,Tea - Chai,Tea - Jasmine|1,2nd,1st,3rd|2,3rd,2nd,1st",
        "Rater,first,second,third|p,Chai,Mint,Jasmine|q,Jasmine,Chai,mint",
        "Your order [3],Your order [1],Your order [2]|Jasmine,Chai,Mint|Mint,Jasmine,Chai",
        'ID,Email,Rank the teas|1,p@x.org,"Chai;Mint;Jasmine;"|2,q@x.org,"Jasmine;Chai;Mint;"',
    ],
)
def test_forms_are_read_as_ranks_whatever_their_layout(text):
    study = pw.PreferenceStudy(TEAS)
    assert study.add_rankings(written(text)) == 2
    for each in (study, pw.PreferenceStudy.from_rankings("form.csv")):
        assert (each.answers["ranking"].tolist(), len(each.raters)) == (ORDERS, 2)
        assert b"x.org" not in each.journal_bytes(shareable=False)
    assert kind_of(pw.read_table("form.csv")) == "rankings"


def test_a_row_for_each_rater_and_option():
    rows = "rater,tea,rank|p,Mint,2|p,Chai,1|p,Jasmine,3|q,Jasmine,1|q,Chai,2|q,Mint,3"
    assert pw.PreferenceStudy.from_rankings(written(rows)).answers["ranking"].tolist() == ORDERS


def test_equal_ranks_tie_and_blanks_are_left_out():
    study = pw.PreferenceStudy(TEAS)
    study.add_rankings(written("Mint,Chai,Jasmine|1,1,3|2,,1|,1,"))
    said = [*map(study._log.state.in_words, study._log.state.answers.values())]
    assert said == ["Mint = Chai > Jasmine", "Jasmine over Mint"]
    assert study.ranking().sort_index()[["wins", "losses"]].T.to_numpy().tolist() == [
        [1, 1, 1],
        [1, 0, 2],
    ]


def test_numbers_that_could_be_ranks_or_keys_are_asked_about():
    options, given = pd.DataFrame({"x": [5, 6, 7]}, [1, 2, 3]), written("1,2,3|2,3,1")
    with pytest.raises(UnclearTable, match="cells='ranks' or cells='options'"):
        pw.PreferenceStudy(options).add_rankings(given, header=1)
    for cells, order in (("ranks", "3 > 1 > 2"), ("options", "2 > 3 > 1")):
        (study := pw.PreferenceStudy(options)).add_rankings(given, cells=cells, header=1)
        assert study.answers["ranking"].tolist() == [order]


def test_a_misspelt_header_and_ratings_are_not_passed_over():
    with pytest.raises(ValueError, match="Did you mean 'Jasmine'"):
        pw.PreferenceStudy(TEAS).add_rankings(written("Mint,Chai,Jasmin|1,2,3"))
    with pytest.raises(ValueError, match="as ratings do"):
        pw.PreferenceStudy(TEAS).add_rankings(written("Mint,Chai,Jasmine" + "|3,3,1|2,1,2" * 3))


def test_two_classes_with_no_names_are_different_people():
    study = pw.PreferenceStudy(TEAS)
    study.add_rankings(written("Mint,Chai,Jasmine|1,2,3|2,1,3"))
    study.add_rankings(written("Mint,Chai,Jasmine|1,2,3|3,2,1|3,1,2"))
    assert study.raters == [0, 1, 2, 3, 4]


def test_a_long_ranking_is_stored_in_proportion_and_only_withdrawn_whole():
    study = pw.PreferenceStudy([*range(1000)], path="s.jsonl")
    before = study.path.stat().st_size
    study.add_rankings([range(999, -1, -1)])
    assert study.path.stat().st_size - before < 20 * 1000
    assert (
        study.ranking().index.tolist() == study.ranking()["wins"].tolist() == [*range(999, -1, -1)]
    )
    with pytest.raises(ValueError, match="is a ranking"):
        study.change(1, "right")
    study.withdraw(1)
    assert study.answers.empty


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("Mint,Chai,Sage|Second,First,Third", ["Chai > Mint > Sage"]),
        ("Mint,Chai,Sage,Lime|2,1,0,3|0,0,2,1", ["Chai > Mint > Lime", None]),
        ("Mint,Chai,Sage,Lime|2,1,99,3|3,99,2,1", ["Chai > Mint > Lime", "Lime > Sage > Mint"]),
        (
            "Mint,Chai,Sage,Lime|2,1,Not ranked,3" + "|2,1,3," * 2,
            ["Chai > Mint > Lime", *["Chai > Mint > Sage"] * 2],
        ),
        ("Year,Coach,Pick 2,Pick 1,Pick 3|2024,Quill,Mint,Chai,Sage", ["Chai > Mint > Sage"]),
        ("who,tea,rank,day|p,Mint,2,Mon|p,Chai,1,Mon|p,Sage,3,Mon", ["Chai > Mint > Sage"]),
    ],
)
def test_words_and_codes_are_read_and_other_columns_have_no_effect(text, orders):
    rater = "who" if text.startswith("who") else None
    study = pw.PreferenceStudy.from_rankings(written(text), rater)
    assert study.answers["ranking"].tolist() == orders
    assert {*study.ranking().index} <= {"Mint", "Chai", "Sage", "Lime"}


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Mint,Chai,Sage|0,1,2|2,0,1", "0 is not one of the ranks"),
        ("Mint,Chai,Sage|1st,2nd,3rd|2nd,1st,soon|3rd,1st,2nd", "'soon' is not one of the"),
        ("Mint,Chai,Sage,Year|1,2,3,2|2,1,3,1|3,1,2,1", "without Chai or without Year"),
        ("Gold,Bronze,Silver|Mint,Chai,Sage|Chai,Sage,Mint", "do not say which place"),
        ("1st,Next,3rd|Mint,Chai,Sage|Chai,Sage,Mint", "'Next' names options too"),
        ("Mint,Chai,Sage,n|1,2,3,12|2,1,3,5", "how many times"),
    ],
)
def test_what_fits_no_layout_exactly_is_asked_about(text, question):
    with pytest.raises(UnclearTable, match=question) as doubt:
        pw.PreferenceStudy.from_rankings(written(text))
    assert (
        len(pw.PreferenceStudy.from_rankings("form.csv", **doubt.value.options[0][1]).answers) > 1
    )


@pytest.mark.parametrize(
    "text",
    [
        "# DATA TYPE: toi|# ALTERNATIVE NAME 1: Mint|# ALTERNATIVE NAME 2: Chai, hot"
        "|# ALTERNATIVE NAME 3: Sage|7: 3,{1,2}|4: 2,1",
        "3|1,Mint|2,Chai, hot|3,Sage|11,11,2|7,3,{1,2}|4,2,1",
    ],
)
def test_preflib_has_names_counts_and_ties(text):
    study = pw.PreferenceStudy.from_rankings(written(text, "teas.toi"))
    said = [*map(study._log.state.in_words, study._log.state.answers.values())]
    assert said == ["Sage > Mint = Chai, hot", "Chai, hot over Mint"]
    assert study.answers["count"].tolist() == [7, 4]


def test_n_is_an_option_only_where_the_ranks_skip_without_it():
    ranks = pd.DataFrame([[1, 2, 3], [3, 1, 2], [2, 3, 1], [1, 3, 2]], columns=[*"LMN"])
    assert sorted(pw.PreferenceStudy.from_rankings(ranks).ranking().index) == [*"LMN"]
    counted = pw.PreferenceStudy.from_rankings(
        ranks.rename(columns={"N": "K"}).assign(N=2), count="N"
    )
    assert sorted(counted.ranking().index) == [*"KLM"]


def test_facts_about_the_raters_are_not_taken_for_places():
    table = pd.DataFrame([[1, 2, 3], [3, 1, 2], [2, 3, 1]], columns=["oak", "elm", "ash"])
    table = table.assign(garden=["big", "no", "small"], flat=["small", "big", "big"])
    assert pw.PreferenceStudy.from_rankings(table).answers["winner"].tolist() == [
        "oak",
        "elm",
        "ash",
    ]
