import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.tables import UnclearRows, UnclearTable


def votes(text, **columns):
    return pd.DataFrame([[*pair] for pair in text.split()], columns=["winner", "loser"]).assign(
        **columns
    )


@pytest.fixture
def study():
    return pw.PreferenceStudy([*"abcd"], path="s.jsonl")


def test_two_classes_that_happen_to_overlap_both_count(study):
    first, second = votes("ab ab bc cd"), votes("ab bc da")
    assert (study.add_comparisons(first), study.add_comparisons(second)) == (4, 3)
    again = pw.load("s.jsonl").add_comparisons(first[::-1])
    assert (again, str(again)) == (0, "0") and "already had 4" in repr(again)


def test_large_classes_on_few_options_are_not_taken_for_copies(study):
    rng = np.random.default_rng(0)
    for _ in range(2):
        pairs = rng.choice(["ab", "ba", "bc", "cd"], 500, p=[0.6, 0.1, 0.2, 0.1])
        assert study.add_comparisons(votes(" ".join(pairs))) == 500


def test_rows_with_ids_count_once_in_whatever_delivery(study):
    rows = votes("ab " * 9, vote_id=range(9), rater="x")
    added = [study.add_comparisons(rows[part]) for part in (slice(3), slice(3, 6), slice(2, 9))]
    assert added == [3, 3, 3]


@pytest.mark.parametrize("columns", [{}, {"rater": [*"xxxyyyzz"]}, {"id": range(8)}])
def test_a_table_that_grew_adds_its_new_rows_and_a_corrected_one_is_asked_about(study, columns):
    rows = votes("ab bc cd ab ac bd ab ad", **columns)
    assert (study.add_comparisons(rows[:5]), study.add_comparisons(rows)) == (5, 3)
    mended = rows.copy()
    mended.loc[1, ["winner", "loser"]] = "c", "b"
    with pytest.raises(UnclearTable, match=r"rows \[2\] differ.*replace=True.*replace=False"):
        study.add_comparisons(mended)
    assert "Withdrew 1 of its earlier version's: b over c" in repr(
        study.add_comparisons(mended, replace=True)
    )
    assert [study.add_comparisons(each) for each in (rows, mended)] == [0, 0]
    assert study.answers.index.tolist() == [1, 3, 4, 5, 6, 7, 8, 9]
    assert study.undo() == "Took back the import of 1 answer in place of 1."
    assert [study.add_comparisons(mended, replace=False) for _ in range(2)] == [8, 8]


def test_naming_the_raters_afterwards_does_not_count_twice(study):
    study.add_comparisons(rows := votes("ab bc", pupil=["x", "y"]))
    with pytest.raises(UnclearTable, match="replace="):
        study.add_comparisons(rows, rater="pupil")
    study.add_comparisons(rows, rater="pupil", replace=True)
    assert study.answers["rater"].tolist() == ["x", "y"]


def test_a_change_outlives_running_the_import_again_and_says_old_and_new(study):
    study.add_comparisons(rows := votes("ab bc"))
    assert (
        study.change(1, "right") == "Recorded the change of answer 1 from “a over b” to “b over a”."
    )
    assert "withdrawal of answer 2 (b over c)" in study.withdraw(2)
    assert (study.add_comparisons(rows), study.answers["winner"].tolist()) == (0, ["b"])


def test_what_a_version_1_journal_imported_is_not_imported_again():
    shutil.copy(Path(__file__).parents[2] / "journals/v1-choices-table.jsonl", "old.jsonl")
    study = pw.load("old.jsonl")
    assert study.add_comparisons([("pie", "soup")]) == 0
    assert study.add_comparisons([("soup", "pie")]) == 1


def test_a_small_table_that_is_all_in_an_earlier_one_is_asked_about(study):
    study.add_comparisons(votes("ab ab bc cd"))
    with pytest.raises(UnclearTable, match="replace="):
        study.add_comparisons(votes("ab bc cd"))


def test_a_replaced_slip_is_no_option_and_does_not_leave():
    rows = pd.DataFrame({"winner": ["tea", "cofeee", "tea"], "loser": ["milk", "milk", "coffee"]})
    study = pw.PreferenceStudy.from_choices(rows, path="drinks.jsonl")
    study.add_comparisons(rows.replace("cofeee", "coffee"), replace=True)
    for each in (study, pw.load("drinks.jsonl")):
        assert each.ranking()["wins"].to_dict() == {"tea": 2, "coffee": 1, "milk": 0}
    assert b"cofeee" not in study.journal_bytes()
    study.undo()
    assert study.ranking().loc["cofeee", "wins"] == 1


def test_a_table_that_another_study_has_added_meanwhile_is_not_restored(study):
    other, rows = pw.load("s.jsonl"), votes("ab bc")
    study.add_comparisons(rows)
    study.undo()
    other.add_comparisons(rows)
    assert study.redo().startswith("Did not restore the import of 2 answers")
    assert (len(study.answers), study.can_redo) == (2, False)


def test_a_copy_with_fewer_digits_is_the_same_table():
    rows = pd.DataFrame({"price_A": [4 / 3, 10 / 3], "price_B": 8 / 3, "choice": ["A", "B"]})
    study = pw.PreferenceStudy.from_choices(rows)
    assert study.add_comparisons(rows.round(2)) == 0 and len(study.ranking()) == 3
    assert study.add_comparisons(rows.round(2), replace=False) == 2


def test_symbols_keep_their_case_and_words_do_not():
    votes = pd.DataFrame({"winner": ["Co", "Nickel", "Co"], "loser": ["nickel", "CO", "CO"]})
    study = pw.PreferenceStudy.from_choices(votes)
    assert study.answers["winner"].tolist()[::2] == ["Co", "Co"]
    assert study.answers["loser"].tolist()[1:] == ["CO", "CO"]
    assert len(study.ranking()) == 3


def test_a_rater_is_the_same_in_any_case(study):
    study.add_comparisons(votes("ab bc ca", rater=["Ann", "Ann", "Bob"]))
    assert study.add_comparisons(votes("ab bc ca da", rater=["ANN", "ANN", "Bob", "ann"])) == 1
    assert study.raters == ["Ann", "Bob"]


def test_a_sorted_copy_that_is_numbered_afresh_is_asked_about(study):
    study.add_comparisons(votes("ab bc ca", id=range(3)))
    with pytest.raises(UnclearRows, match="added before"):
        study.add_comparisons(votes("ca ab bc", id=range(3)))


def test_a_rematch_on_another_day_counts(study):
    days = ("2024-01-01", "2024-02-01", "2024-01-01")
    assert [study.add_comparisons(votes("ab cd", date=day)) for day in days] == [2, 2, 0]


def test_another_years_table_may_begin_in_the_same_way(study):
    rows = votes("ab ac bc ab ca ba ac cb").assign(id=range(8))
    study.add_comparisons(rows[:6].assign(year=2023))
    assert study.add_comparisons(rows.assign(year=2024)) == 8


def test_the_same_picks_in_another_unit_are_asked_about():
    rows = pd.DataFrame({"rater": [*"ppqq"], "p_A": [1.5, 4] * 2, "p_B": 3, "choice": [*"ABAA"]})
    study = pw.PreferenceStudy.from_choices(rows)
    with pytest.raises(UnclearRows, match="added before"):
        study.add_comparisons(rows.assign(p_A=rows["p_A"] * 100, p_B=300))


def test_two_copies_that_add_one_later_export_merge_to_that_export(study):
    rows = votes("ab ac cb ba ca", rater=[*"pqprr"])
    study.add_comparisons(rows[:3])
    copies = [pw.load(study.journal_bytes(shareable=False)) for _ in range(2)]
    for copy in copies:
        copy.add_comparisons(rows)
    assert sorted(pw.Panel.merge(copies).study.answers["rater"]) == [*"ppqrr"]


def test_a_column_in_another_unit_leaves_the_ranking_as_it_was():
    flats = pd.DataFrame({"rent": [900, 500, 1300, 700]}, [*"abcd"])
    study = pw.PreferenceStudy(flats)
    study.add_comparisons(votes("bd da ac bc"))
    before = study.ranking()["mean"]
    study.accept_edits(flats / 1000, True)
    pd.testing.assert_series_equal(study.ranking()["mean"], before, atol=1e-6)


@pytest.mark.parametrize("file_first", [True, False])
def test_a_file_and_its_dataframe_are_one_survey_though_their_cells_are_read_apart(file_first):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"person": np.arange(120) // 6, "task": np.arange(120) // 2 % 3})
    table["garden"], table["trip"] = (
        rng.choice(["Yes", "No"], 120),
        [f"{15 * (1 + k % 2 + 2 * rng.integers(3))} min" for k in range(120)],
    )
    table["chosen"] = np.eye(2, dtype=int)[rng.integers(2, size=60)].ravel()
    table.to_csv("homes.csv", index=False)
    first, second = ("homes.csv", table.sample(frac=1, random_state=0))[:: 1 if file_first else -1]
    study = pw.PreferenceStudy.from_choices(first)
    assert (study.add_comparisons(second), len(study.answers)) == (0, 60)
    text, typed = (
        study.probability(pd.DataFrame({"garden": garden, "trip": "30 min"})).tolist()
        for garden in (["yes", "No"], [True, False])
    )
    assert text == typed != [0.5, 0.5]


def test_dates_as_text_and_as_dates_name_the_same_matches(study):
    rows = votes("ab ac bc ab cd da", date=[f"{day}/03/2024" for day in range(11, 17)])
    rows[:4].to_csv("first.csv", index=False)
    assert [study.add_comparisons(each) for each in ("first.csv", rows[2:])] == [4, 2]


@pytest.mark.parametrize(("header", "day"), [("played", "2024-03-0{}"), ("game_date", "0{}/03/24")])
def test_dates_as_text_name_the_matches_under_any_header(study, header, day):
    rows = votes("ab ac bc ab cd da", **{header: [*map(day.format, range(1, 7))]})
    assert [study.add_comparisons(each) for each in (rows[:4], rows[3:])] == [4, 2]


def test_a_rematch_later_that_day_counts(study):
    tables = (votes("ab", date="2024-03-01", time=time) for time in ("06:33", "16:07", "06:33"))
    assert [*map(study.add_comparisons, tables)] == [1, 1, 0]


def test_a_small_table_of_the_usual_answers_is_not_taken_for_a_copy(study):
    study.add_comparisons(votes("ab ab cd"))
    for usual in ("ab ab ab", "ab bc ab"):
        study.add_comparisons(votes(usual), replace=False)
    with pytest.raises(UnclearRows):
        study.add_comparisons(votes("ab cd ab"))


def league(seed, count=150):
    rng = np.random.default_rng(seed)
    names = [f"Team {k}" for k in "ABCDEFGHIJKLMNOPQRST"]
    teams = np.array([rng.choice(names, 2, replace=False) for _ in range(count)])
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.integers(120, size=count)), "D")
    return pd.DataFrame({"date": days, "winner": teams[:, 0], "loser": teams[:, 1]})


def test_two_selections_from_one_season_share_their_common_matches():
    season = league(0, 300)
    first, second = season[season.index % 10 < 5], season[season.index % 10 > 3]
    study = pw.PreferenceStudy.from_choices(first, rater=False)
    study.add_comparisons(second, rater=False)
    assert len(study.answers) == len(season)


def test_another_league_on_the_same_days_counts_whole():
    study = pw.PreferenceStudy.from_choices(league(1), rater=False)
    assert study.add_comparisons(league(2), rater=False) == 150


def test_a_mostly_blank_winner_beside_scores_is_asked_about():
    table = pd.DataFrame({"home": ["Ash", "Elm", "Fir"], "away": ["Elm", "Fir", "Ash"]})
    table = table.assign(home_score=[2, 0, 1], away_score=[1, 3, 1], winner=[None, None, "Fir"])
    with pytest.raises(UnclearTable, match="blank in most rows") as asked:
        pw.PreferenceStudy.from_choices(table)
    study = pw.PreferenceStudy.from_choices(table, **asked.value.options[0][1])
    assert study.answers["choice"].tolist() == ["left", "right", "tie"]


def test_a_copy_of_the_choice_is_asked_about_under_any_header():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(1, 99, (60, 2)), columns=["cost1", "cost2"])
    choice = rng.integers(1, 3, 60)
    table = table.assign(y1=1 * (choice == 1), y2=1 * (choice == 2), choice=choice)
    with pytest.raises(UnclearTable, match="'y' looks like a verdict"):
        pw.PreferenceStudy.from_choices(table)
