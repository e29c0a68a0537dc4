import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.tables import UnclearTable

choices, rankings = pw.PreferenceStudy.from_choices, pw.PreferenceStudy.from_rankings


def saved(text):
    return text.replace("|", "\n").encode()


def answered(read, text, question, option=0):
    with pytest.raises(UnclearTable, match=question) as doubt:
        read(saved(text))
    return read(saved(text), **doubt.value.options[option][1])


@pytest.mark.parametrize(
    "text", ["team,Ash,Elm,Total|Ash,0,5,5|Elm,1,0,1", ",Elm,Ash|Ash,5,x|Elm,-,1"]
)
@pytest.mark.parametrize(("option", "best"), [(0, "Ash"), (1, "Elm")])
def test_a_square_table_asks_whose_wins_it_counts(text, option, best):
    study = answered(choices, text, "wins of its row", option)
    assert study.answers.set_index("winner")["count"].idxmax() == best
    assert study.answers["count"].sum() == 6


@pytest.mark.parametrize(
    ("text", "winners"),
    [
        ("left,right,loser|Ash,Elm,Elm|Elm,Fir,Elm", ["Ash", "Fir"]),
        ("home,away,winner|Ash,Elm,A|Fir,Ash,A", ["Elm", "Ash"]),
        ("home,away,winner|Ash,Elm,A|Fir,Ash,B", ["Ash", "Ash"]),
        ("home,away,home_goals,away_goals|Ash,Elm,1,3|Elm,Fir,2,2", ["Elm", None]),
        ("white,black,result|Ash,Elm,0-1|Elm,Fir,1/2-1/2", ["Elm", None]),
        ("left,right,Which do you like less?|Ash,Elm,Elm|Elm,Fir,Elm", ["Ash", "Fir"]),
        ("team1,team2,rank1,rank2,score1,score2|Ash,Elm,1,2,0,2|Elm,Fir,2,1,2,1", ["Elm", "Elm"]),
        ("home,away,home_goals,away_goals,x|Ash,Elm,1,0,over|Elm,Fir,0,0,postponed", ["Ash"]),
        ("winner,loser,result|Ash,Elm,win|Ash,Fir,Draw", ["Ash", None]),
        ("task,option,choice|1,Ash,Elm|1,Elm,Elm|2,Ash,Ash|2,Fir,Ash", ["Elm", "Ash"]),
    ],
)
def test_the_winner_is_found_however_it_is_told(text, winners):
    assert choices(saved(text)).answers["winner"].tolist() == winners


def test_the_sides_are_brought_to_one_unit():
    study = choices(saved("mass_A,mass_B,choice|500 g,2 kg,A|300 g,1 kg,B"))
    assert sorted(study.ranking()["mass"]) == [300, 500, 1000, 2000]
    for text, fault in (("$5,20 €,A|$3,10 €,B", "is in €"), ("5%,20,A|3%,10,B", "lacks the %")):
        with pytest.raises(ValueError, match=fault):
            choices(saved(f"fee_A,fee_B,choice|{text}"))


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("rank1,rank2,rank3|Ash,Elm,Fir|Elm,Fir,Ash", ["Ash > Elm > Fir", "Elm > Fir > Ash"]),
        ("id,Ash,Elm,Fir|1,1,2,3|2,2,1,3", ["Ash > Elm > Fir", "Elm > Ash > Fir"]),
        ("Name,From worst to best|p,Ash;Elm;Fir", ["Fir > Elm > Ash"]),
        ("item1,item2,item3,best_item,worst_item|Ash,Elm,Fir,Elm,Ash", ["Elm > Fir > Ash"]),
        ("ranking|Ash>Elm=Fir|Elm>Ash>Fir", ["Ash > Elm = Fir", "Elm > Ash > Fir"]),
        (
            "1st,2nd,3rd,4th|Ash,overvote,Elm,Fir|Elm,Fir,Ash,skipped",
            ["Ash > Elm > Fir", "Elm > Fir > Ash"],
        ),
        (
            "rater,day,tree,rank|1,Mon,Ash,1|1,Mon,Elm,2|1,Mon,Fir,3"
            "|1,Tue,Ash,3|1,Tue,Elm,1|1,Tue,Fir,2",
            ["Ash > Elm > Fir", "Elm > Fir > Ash"],
        ),
    ],
)
def test_rankings_are_found_however_they_are_told(text, orders):
    assert rankings(saved(text)).answers["ranking"].tolist() == orders


@pytest.mark.parametrize(
    ("text", "question", "option", "first"),
    [
        ("Score [Ash],Score [Elm],Score [Fir]|3,2,1|3,1,2", "scores", 1, "Ash > Elm > Fir"),
        ("Age,Which?|21,Ash;Elm;Fir|35,Ash;Fir", "ticked boxes", 0, "Ash > Elm > Fir"),
        ("Q1_1,Q1_2,Q1_3,Q2_1,Q2_2,Q2_3|2,3,1,3,1,2", "several", 0, "Q1_3 > Q1_1 > Q1_2"),
        (
            "race,driver,position,points|1,Ash,1,25|1,Elm,2,18|1,Fir,3,15|2,Elm,1,25|2,Ash,2,18",
            "'points' looks like a verdict",
            0,
            "Ash > Elm > Fir",
        ),
    ],
)
def test_what_only_looks_like_a_ranking_or_a_feature_is_asked_about(text, question, option, first):
    assert answered(rankings, text, question, option).answers["ranking"].iloc[0] == first


def test_anonymous_is_nobodys_name():
    text = "ID,Email,Order|1,anonymous,Ash;Elm;Fir|2,anonymous,Elm;Ash;Fir"
    assert len(rankings(saved(text)).raters) == 2


@pytest.mark.parametrize(
    "text",
    [
        "p1,s1,p2,s2,p3,s3,choice|5,1,6,2,0,0,3|7,3,6,1,0,0,1",
        "task,p,s,chosen|1,5,1,0|1,6,2,0|1,0,0,1|2,7,3,1|2,6,1,0|2,0,0,0",
    ],
)
def test_an_option_of_zeros_in_every_question_is_none_of_these(text):
    study = choices(saved(text))
    assert (study.answers["choice"].iloc[0], len(study.ranking())) == ("none", 4)


def test_people_are_numbered_afresh_in_each_class():
    text = "class,respondent,winner,loser|7a,1,Ash,Elm|7a,1,Elm,Fir|7b,1,Elm,Ash"
    assert answered(choices, text, "start again").raters == ["7a 1", "7b 1"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Name,Ash,Elm,Fir|p,5,4,9|q,5,7,8|r,9,5,4", "show no rankings"),
        ("Tree,p,q,r|Ash,1,1,2|Elm,2,3,1|Fir,3,2,3", "Transpose"),
    ],
)
def test_no_argument_is_offered_that_would_give_nonsense(text, fault):
    with pytest.raises(ValueError, match=fault):
        rankings(saved(text))


def test_a_second_asking_of_the_question_is_not_taken_for_a_feature():
    table = pd.DataFrame({"task": np.arange(16) // 2, "price": [1, 2, 3, 1] * 4})
    table["selected"], table["selected_again"] = [1, 0] * 8, [1, 0, 0, 1] + [None] * 12
    with pytest.raises(pw.UnclearTable, match="'selected_again' looks like a verdict"):
        pw.PreferenceStudy.from_choices(table)


def test_a_dataframe_keeps_its_units():
    table = pd.DataFrame({"trip1": [1, 2], "trip2": [30, 20], "choice": [1, 2]})
    table.attrs["units"] = {"trip1": "h", "trip2": "min"}
    trips = pw.PreferenceStudy.from_choices(table).ranking()["trip"]
    assert sorted(trips) == pytest.approx([1 / 3, 1 / 2, 1, 2])


@pytest.mark.parametrize(
    "text",
    [
        "task,option,available,chosen|1,bus,1,0|1,car,0,0|1,tram,1,1",
        "option1,option2,option3,av1,av2,av3,choice|bus,car,tram,1,0,1,3",
    ],
)
def test_an_option_that_was_not_available_did_not_lose(text):
    study = pw.PreferenceStudy.from_choices(text.replace("|", "\n").encode())
    assert study.answers[["winner", "loser"]].to_numpy().tolist() == [["tram", "bus"]]
    assert sorted(study.ranking().index) == ["bus", "tram"]


def test_calling_one_column_a_feature_keeps_the_others():
    table = pd.DataFrame({"task": [1, 1, 2, 2], "cost": [1, 2, 3, 1], "size": [5, 5, 4, 6]})
    table["chosen"] = [1, 0, 0, 1]
    study = pw.PreferenceStudy.from_choices(table, roles={"size": "feature"})
    assert study.features["used"].to_dict() == {"cost": True, "size": True}


@pytest.mark.parametrize(
    "text",
    [
        "task,option,available,chosen|1,bus,1,0|1,car,0,1|1,tram,1,0",
        "option1,option2,option3,av1,av2,av3,choice|bus,car,tram,1,0,1,2",
    ],
)
def test_choosing_what_was_not_available_is_a_fault_and_not_none_of_these(text):
    with pytest.raises(ValueError, match="Row 2: the option that was picked is blank or unavail"):
        choices(saved(text))


def test_ticking_an_option_of_zeros_is_none_of_these():
    text = "p1,p2,p3,chosen1,chosen2,chosen3|5,6,0,0,0,1|7,4,0,1,0,0"
    study = choices(saved(text))
    assert (study.answers["choice"].iloc[0], len(study.ranking())) == ("none", 4)


def test_exported_rankings_come_back_under_headers_in_another_case():
    answers = rankings([["Ash", "Elm", "Fir"]]).answers.rename(columns=str.title)
    assert choices(answers).answers["ranking"].tolist() == ["Ash > Elm > Fir"]


@pytest.mark.parametrize(
    ("stem", "won", "lost"), [("goals_ahead", 2, -2), ("side_win", 1, 0), ("has_won", True, False)]
)
def test_an_outcome_beside_the_names_is_never_a_feature(stem, won, lost):
    games = pd.DataFrame({"home_team": [*"PQRP"], "away_team": [*"QRPR"], "result": [*"HAHA"]})
    games[f"home_{stem}"], games[f"away_{stem}"] = [won, lost] * 2, [lost, won] * 2
    with pytest.raises(UnclearTable, match=f"'{stem}' looks like a verdict"):
        choices(games)
    study = choices(games, sides=("home_team", "away_team"))
    assert sorted(study.ranking().index) == [*"PQR"]


@pytest.mark.parametrize(
    "text",
    [
        "home,away,home_goals,away_goals|Ash,Elm,1,3|Elm,Fir,2,2|Fir,Ash,1,0",
        "task,side,tree,rank|1,1,Ash,2|1,2,Elm,1|2,1,Elm,1|2,2,Fir,1|3,1,Fir,1|3,2,Ash,2",
    ],
)
def test_two_options_keep_their_sides_however_the_winner_is_told(text):
    plain = choices(saved("home,away,result|Ash,Elm,1-3|Elm,Fir,2-2|Fir,Ash,1-0"))
    study, shown = choices(saved(text)), ["left", "right", "choice"]
    assert study.answers[shown].equals(plain.answers[shown])
    assert all(answer.sided for answer in study._log.state.answers.values())


def journeys(header):
    """Way 2 is liked most. One of the four is missing each time."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"task": np.arange(240) // 4, header: [1, 2, 3, 4] * 60})
    table = table[table[header] != table["task"] % 4 + 1].assign(fare=rng.integers(2, 9, 180))
    felt = 3 * (table[header] == 2) - table["fare"] / 2 + rng.gumbel(size=180)
    return table.assign(chosen=(felt == felt.groupby(table["task"]).transform("max")).astype(int))


@pytest.mark.parametrize("header", ["alt", "alt_num", "item"])
def test_numbered_alternatives_are_names(header):
    table, offer = journeys(header), pd.DataFrame({header: [1, 2, 3], "fare": 5})
    study = choices(table, path="s.jsonl")
    for each in (study, pw.load("s.jsonl"), choices(table, roles=study.reading.columns)):
        assert each.features.loc[header, "kind"] == "category"
        assert each.probability(offer).argmax() == 1
        assert each.add_comparisons(table) == 0
    as_amounts = choices(table, roles={header: "feature"})
    assert as_amounts.features.loc[header, "kind"] == "number"
    assert as_amounts.add_comparisons(table) == 0


@pytest.mark.parametrize(("option", "kind"), [(0, "category"), (1, "number")])
def test_numbers_that_list_the_options_in_order_are_asked_about(option, kind):
    study = answered(choices, journeys("way").to_csv(index=False), "'way' may only tell", option)
    assert study.features["kind"].to_dict() == {"way": kind, "fare": "number"}


def test_counted_ballots_are_not_reported_as_one_raters():
    study = rankings(saved("count,ranking|30,Ash>Elm>Fir|12,Elm>Fir>Ash"))
    page = pw.write_report(study, "ballots.html").read_text("utf-8")
    assert "2 answers, given 42 times in all" in page and "1 rater" not in page
