from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference.imports.layouts import kind_of
from prefwidgets.tables import UnclearTable

TREES = pd.DataFrame({"height": [30, 20, 10]}, ["Oak", "Elm", "Ash"])


def table(text):
    return pd.read_csv(StringIO(text.replace("|", "\n")))


def said(study):
    return [*map(study._log.state.in_words, study._log.state.answers.values())]


@pytest.mark.parametrize(
    "text",
    [
        "Winner,LOSER,tie|Oak,Elm,0| Ash ,Elm,0|Oak,ash,1",
        "left,right,winner|Oak,Elm,left|Elm,Ash,right|Oak,Ash,tie",
        "left,right,winner|Oak,Elm,Oak|Elm,Ash,ash|Oak,Ash,draw",
        "x,y,result|Oak,Elm,X|Elm,Ash,Y|Oak,Ash,Draw",
        "model_a,model_b,winner,reply_a,reply_b|Oak,Elm,model_a,p,q|Elm,Ash,model_b,r,s"
        "|Oak,Ash,tie (bothbad),t,u",
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie|Oak,Elm,1,0,0|Elm,Ash,0,1,0"
        "|Oak,Ash,0,0,1",
        "Option 1,Option 2,Choice|Oak,Elm,1|Elm,Ash,2|Oak,Ash,same",
    ],
)
@pytest.mark.parametrize("from_file", [False, True])
def test_the_layouts_of_other_tools_say_the_same(text, from_file):
    table(text).to_csv("votes.csv", index=False)
    given, study = "votes.csv" if from_file else table(text), pw.PreferenceStudy(TREES)
    assert study.add_comparisons(given) == 3
    expected = ["Oak over Elm", "Ash over Elm", "Oak level with Ash"]
    assert said(study) == said(pw.PreferenceStudy.from_choices(given)) == expected
    assert kind_of(table(text)) == "choices"


def test_choix_lists_and_tables_of_wins():
    study = pw.PreferenceStudy.from_choices([(0, 1), (1, 2), (0, 2), (0, 1)])
    wins = pw.PreferenceStudy.from_choices(pd.DataFrame([[0, 2, 1], [0, 0, 1], [0, 0, 0]]))
    assert study.ranking()["wins"].to_dict() == {0: 3, 1: 1, 2: 0}
    pd.testing.assert_frame_equal(study.ranking(), wins.ranking(), atol=1e-6)


def test_a_count_weighs_as_its_repeats_do():
    counted = table("winner,loser,count|Oak,Elm,40|Elm,Oak,10|Elm,Ash,3|Ash,Oak,0")
    one, other = pw.PreferenceStudy(TREES), pw.PreferenceStudy(TREES)
    assert repr(one.add_comparisons(counted)) == (
        "Added 3 answers, given 53 times in all. Read as a row for each choice among 2 options "
        "(the options: winner, loser; how often it was given: count)."
    )
    other.add_comparisons(counted.loc[counted.index.repeat(counted["count"]), ["winner", "loser"]])
    pd.testing.assert_frame_equal(one.ranking(), other.ranking())
    with pytest.raises(ValueError, match="Row 1: column 'count' needs a count"):
        one.add_comparisons(counted.assign(count=-1))


@pytest.mark.parametrize(
    ("headers", "first", "second"),
    [
        ("rent1,co2 1,rent2,co2 2", "choice1", "choice2"),
        ("rent_A,co2_A,rent_B,co2_B", "A", "b"),
        ("A.rent,A.co2,B.rent,B.co2", "1", "2"),
        ("left rent,left co2,right rent,right co2", "left", "right"),
        ("rentA,co2A,rentB,co2B", "Option A", "Option B"),
    ],
)
def test_both_options_features_on_a_row(headers, first, second):
    rows = f"{headers},choice,who|5,1,7,2,{first},x|9,1,5,1,{second},y|7,2,7,2,{first},y"
    study = pw.PreferenceStudy.from_choices(table(rows), rater="who")
    options = study.ranking().sort_index()
    assert options[["rent", "co2", "wins"]].to_numpy().tolist() == [[5, 1, 2], [7, 2, 0], [9, 1, 0]]
    assert (study.raters, kind_of(table(rows))) == (["x", "y"], "choices")


@pytest.mark.parametrize(
    ("text", "argument", "value"),
    [
        ("a1,b1,a2,b2,picked|1,2,3,4,1|5,6,3,4,2", "choice", "picked"),
        ("left,right,winner|Oak,Elm,0|Ash,Elm,1", "codes", {0: "left", 1: "right"}),
        ("winner,loser,judge,worker|Oak,Elm,p,q|Ash,Elm,r,s", "rater", "worker"),
        ("winner,loser,n,weight|Oak,Elm,1,2|Ash,Elm,3,4", "count", "n"),
        ("winner,loser,Anzahl|Oak,Elm,7|Ash,Elm,3", "count", "Anzahl"),
        ("left,right,winner|1,2,1|2,1,1", "cells", "options"),
        ("a,b,choice|Oak,Elm,Plan A|Ash,Elm,I want no plan", "codes", {"I want no plan": "none"}),
    ],
)
def test_an_unclear_layout_names_an_argument_that_settles_it(text, argument, value):
    with pytest.raises(UnclearTable, match=f"pass .*{argument}=") as error:
        pw.PreferenceStudy.from_choices(table(text), path="s.jsonl")
    assert value in error.value.choices and not Path("s.jsonl").exists()
    assert len(pw.PreferenceStudy.from_choices(table(text), **{argument: value}).answers) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("winner,loser|Oak,Elm|Oka,Elm", "Row 2: No single option is called 'Oka'.*new_options"),
        ("winner,loser|Oak,Elm|,Ash", "Row 2: an option is blank"),
        ("left,right,winner|Oak,Elm,Oak|Oak,Elm,Ash", "Row 2: column 'winner' has 'Ash'"),
        ("item1,item2,item3,choice|Oak,Elm,Ash,3|Oak,Elm,Ash,4", "Row 2: column 'choice' has 4"),
        ("item1,item2,item3,best,worst|Oak,Elm,Ash,3,3", "Row 1: one option is both"),
        ("task,item,chosen|1,Oak,1|1,Elm,1|2,Oak,0|2,Ash,1", "questions apart"),
        ("x_a,x_b,choice_a,choice_b|4,5,1,2", "Row 1: the columns .* do not tick one option"),
        ("host,guest,beat|Oak,Elm,Oak", "Pass winner= and loser=, or sides="),
    ],
)
def test_a_bad_table_is_named_by_its_row_and_adds_nothing(text, message):
    study = pw.PreferenceStudy(TREES)
    with pytest.raises(ValueError, match=message):
        study.add_comparisons(table(text))
    assert study.answers.empty


def test_any_headers_can_be_named():
    study, games = pw.PreferenceStudy(TREES), table("home,away,beat|Oak,Elm,away|Oak,Ash,home")
    study.add_comparisons(games, sides=("home", "away"), choice="beat")
    assert said(study) == ["Elm over Oak", "Oak over Ash"]


def test_new_options_come_with_their_table_resume_and_go_with_its_undo():
    study = pw.PreferenceStudy(TREES, path="s.jsonl")
    study.add_comparisons([("Yew", "Oak"), ("yew", "Ash")], new_options=True)
    assert pw.PreferenceStudy(TREES, path="s.jsonl").ranking().loc["Yew", "wins"] == 2
    study.undo()
    assert len(pw.load("s.jsonl").ranking()) == 3
    names = pw.PreferenceStudy(["Oak", "Elm"])
    assert "and 1 option" in names.add_comparisons([("Ash", "Oak")]).sentence


def test_a_growing_survey_resumes_and_adds_only_what_is_new():
    choices = pw.datasets.made_up_survey([{"cost": -1, "size": 1}], raters=6, answers=4)
    pw.PreferenceStudy.from_choices(choices[:12], path="s.jsonl")
    study = pw.PreferenceStudy.from_choices(choices, path="s.jsonl")
    whole = pw.PreferenceStudy.from_choices(choices)
    pd.testing.assert_frame_equal(study.answers, whole.answers)
    assert np.array_equal(study._domain.codes, whole._domain.codes)


@pytest.mark.parametrize("keys", [["007", "7", "yes"], [10, 20, 30]])
def test_keys_in_a_file_are_taken_as_written(keys):
    Path("votes.csv").write_text("winner,loser\n{0},{1}\n{1},{2}\n".format(*keys))
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 2, 3]}, keys))
    study.add_comparisons("votes.csv")
    for each in (study, pw.PreferenceStudy.from_choices("votes.csv")):
        assert each.answers["winner"].tolist() == keys[:2]


@pytest.mark.parametrize("name", ["answers.csv", "answers.xlsx"])
def test_exported_answers_come_back_whole(name):
    options = pd.DataFrame({"x": range(6)}, [*"abcdef"])
    study, other = pw.PreferenceStudy(options, seed=0), pw.PreferenceStudy(options)
    for choice in ("left", "right", "tie", "skip"):
        study.tell(study.ask(), choice)
    study.add_rankings({"x": [*"fcab"]})
    study.add_comparisons(table("winner,loser,count|a,b,7"))
    pw.write_table(study.answers, name)
    other.add_comparisons(name)
    pd.testing.assert_frame_equal(other.answers, study.answers)


def test_choices_in_a_space():
    study = pw.PreferenceStudy({"heat": (0, 10), "milk": ["oat", "soy"]})
    study.add_comparisons(table("heat1,milk1,heat2,milk2,choice|2.5,oat,7,soy,2"))
    study.add_rankings([[{"heat": h, "milk": "oat"} for h in (3, 2, 1)]])
    assert study.answers["winner"].tolist() == [
        {"heat": 7, "milk": "soy"},
        {"heat": 3, "milk": "oat"},
    ]


def test_a_table_of_options_is_no_layout():
    flats = table("name,rooms,floor,line 1,line 2|a,1,2,x,y|b,2,1,z,w|c,2,2,u,v")
    assert kind_of(flats) is kind_of(pw.datasets.load_gapminder().reset_index()) is None


def test_a_misspelt_partner_is_asked_about():
    with pytest.raises(UnclearTable, match="'time_A', 'tme_B'"):
        pw.PreferenceStudy.from_choices(table("price_A,price_B,time_A,tme_B,choice|1,2,3,4,A"))


def test_a_row_that_compares_nothing_is_passed_over_aloud():
    with pytest.warns(UserWarning, match="Passed over row 2"):
        study = pw.PreferenceStudy.from_choices(table("x,y,winner|Oak,Elm,x|Yew,Yew,tie|Oak,oak,y"))
    assert (said(study), len(study.ranking())) == (["Oak over Elm"], 2)


@pytest.mark.parametrize(
    ("text", "wins"),
    [
        ("team1,team2,n,win1,win2,ties|Oak,Elm,9,5,2,2", [5, 2]),
        ("winner,loser,weight (kg)|Oak,Elm,3|Oak,Elm,3|Elm,Oak,20", [2, 1]),
    ],
)
def test_a_column_that_the_layout_does_not_need_multiplies_nothing(text, wins):
    study = pw.PreferenceStudy.from_choices(table(text))
    assert study.ranking().loc[["Oak", "Elm"], "wins"].tolist() == wins


@pytest.mark.filterwarnings("ignore:In 1 of the questions")
@pytest.mark.parametrize(
    "text",
    [
        "id,tree1,tree2,tree3,choice|7,Oak,Elm,Ash,2|7,Ash,Oak,Yew,None of these|8,Yew,Elm,,1",
        "ID,tree_a,tree_b,tree_c,Choice|7,Oak,Elm,Ash,Elm|7,Ash,Oak,Yew,neither|8,Yew,Elm,,Yew",
        "person,task,tree,chosen|7,1,Oak,0|7,1,Elm,1|7,1,Ash,0|7,2,Ash,0|7,2,Oak,0|7,2,Yew,0"
        "|8,1,Yew,1|8,1,Elm,0",
        "id,obsID,tree,choice|7,1,Oak,no|7,1,Elm,yes|7,1,Ash,no|7,2,Ash,no|7,2,Oak,no|7,2,Yew,no"
        "|7,2,None of these,yes|8,3,Yew,yes|8,3,Elm,no",
    ],
)
def test_long_and_wide_choices_among_any_number_say_the_same(text):
    study = pw.PreferenceStudy.from_choices(text.replace("|", "\n").encode())
    answers = study.answers
    assert answers[["winner", "rater"]].to_numpy().tolist() == [["Elm", 7], [None, 7], ["Yew", 8]]
    assert answers["choice"].iloc[1] == "none"
    ranking = study.ranking().sort_index()  # Ash, Elm, Oak, Yew
    assert ranking[["wins", "losses"]].T.to_numpy().tolist() == [[0, 2, 0, 1], [1, 1, 1, 0]]


@pytest.mark.parametrize("way", ["from_choices", "from_rankings"])
@pytest.mark.parametrize(
    "text",
    [
        "tree_a,tree_b,tree_c,tree_d,best,worst|Oak,Elm,Ash,Yew,C,A",
        "item1,item2,item3,item4,most,least|Oak,Elm,Ash,Yew,Ash,Oak",
        "set,item,best,worst|1,Oak,0,1|1,Elm,0,0|1,Ash,1,0|1,Yew,0,0",
        "set,item,choice|1,Oak,-1|1,Elm,0|1,Ash,1|1,Yew,0",
    ],
)
def test_best_and_worst(text, way):
    assert said(getattr(pw.PreferenceStudy, way)(table(text))) == ["Ash > Elm | Yew > Oak"]


def test_sides_that_are_ways_to_travel_are_a_feature():
    text = "mode,cost.bus,cost.car,cost.rail|car,1,5,3|rail,2,6,2|bus,1,7,3"
    study = pw.PreferenceStudy.from_choices(table(text))
    won = study.ranking().query("wins > 0")
    assert sorted(won[["option", "cost"]].to_numpy().tolist()) == [
        ["bus", 1],
        ["car", 5],
        ["rail", 2],
    ]


def test_a_column_that_may_say_who_answered_is_asked_about():
    rows = table("winner,loser,Schüler" + "|Oak,Elm,p|Elm,Ash,p|Oak,Elm,q|Ash,Elm,q")
    with pytest.raises(UnclearTable, match="rater='Schüler' or rater=False") as doubt:
        pw.PreferenceStudy.from_choices(rows)
    studies = [pw.PreferenceStudy.from_choices(rows, **each) for _, each in doubt.value.options]
    assert [study.raters for study in studies] == [["p", "q"], []]


def test_any_role_can_be_overruled():
    rows = table("winner,loser,count,judge|Oak,Elm,4,p|Elm,Ash,2,q")
    study = pw.PreferenceStudy.from_choices(rows, roles={"count": "unused", "judge": "unused"})
    assert (study.ranking()["wins"].max(), study.raters) == (1, [])
    assert repr(study.reading).endswith("not used: count, judge).")
