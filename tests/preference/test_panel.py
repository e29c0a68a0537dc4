from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw

MENU = pd.DataFrame({"heat": np.arange(6.0)}, [*"abcdef"])
MILD, HOT = [*"abcdef"], [*"fedcba"]


def study_of(rankings, options=MENU, **settings):
    study = pw.PreferenceStudy(options, seed=0, **settings)
    study.add_rankings(rankings)
    return study


def test_a_table_of_comparisons_counts_once_and_keeps_true_repeats():
    Path("votes.csv").write_text("Winner;LOSER;Rater\na;b;x\n A ;b;x\n\nc;d;y\n")
    study = pw.PreferenceStudy(MENU, path="s.jsonl")
    assert study.add_comparisons("votes.csv") == 3
    study.withdraw(3)
    assert pw.load("s.jsonl").add_comparisons("votes.csv") == 0
    more = pd.DataFrame({"winner": [*"aaa"], "loser": [*"bbb"], "rater": "x"})
    assert (study.add_comparisons(more), len(study.answers)) == (1, 3)
    with pytest.raises(ValueError, match=r"The table: Row 2: .*'zz'.*Nothing was added"):
        study.add_comparisons(pd.DataFrame({"winner": ["e", "zz"], "loser": ["f", "a"]}))
    assert len(study.answers) == 3


@pytest.mark.parametrize("name", ["answers.csv", "answers.xlsx"])
def test_exported_answers_come_back_with_their_ties_and_skips(name):
    study = pw.PreferenceStudy(MENU, seed=0)
    for choice in ("left", "right", "tie", "skip"):
        study.tell(study.ask(), choice)
    pw.write_table(study.answers, name)
    other = pw.PreferenceStudy(MENU)
    other.add_comparisons(name)
    pd.testing.assert_frame_equal(other.answers, study.answers)


def test_journals_merge_into_a_tree_for_all_and_one_for_each():
    study_of([MILD], path="first.jsonl").export("first again.jsonl")
    study_of([MILD], MENU[::-1], path="second.jsonl")
    study_of([HOT], path="third.jsonl")
    panel = pw.Panel.merge(["first.jsonl", "second.jsonl", "third.jsonl", "first again.jsonl"])
    assert (panel.raters, len(panel.study.answers)) == (["first", "second", "third"], 45)
    assert (panel.study.best().name, panel.of("third").best().name) == ("a", "f")
    assert panel.trees["third"].predict(MENU).idxmax() == "f"
    assert panel.tree.predict(MENU).idxmax() == "a"
    assert panel.agreement().loc["first"].tolist() == pytest.approx([1, 1, -1])
    assert panel.divisive(1).iloc[0].tolist() == ["a", "b", 2, 1]
    assert panel.study.circles() == []  # disagreement is no circle


def test_journals_about_other_options_do_not_merge():
    with pytest.raises(ValueError, match="rater 2 answered about a"):
        pw.Panel.merge([study_of([MILD]), study_of([MILD], MENU + 1)])


def test_a_warm_start_leads_is_saved_and_can_be_overruled():
    panel = pw.Panel(study_of(dict.fromkeys(range(30), MILD)))
    study = pw.PreferenceStudy(MENU, seed=0, path="s.jsonl")
    study.warm_start(panel)
    assert (study.ranking().index.tolist(), study.best()) == (MILD, None)
    pd.testing.assert_frame_equal(pw.load("s.jsonl").ranking(), study.ranking())
    pw.Respondent.from_order(HOT).answer(study, 10)
    assert study.best().name == "f"


def test_attributes_pick_out_people_like_the_newcomer():
    people = pd.DataFrame({"region": ["north", "south"] * 40})
    panel = pw.Panel(study_of({k: HOT if k % 2 else MILD for k in people.index}), people)
    for region, expected in (("north", "a"), ("south", "f")):
        study = pw.PreferenceStudy(MENU)
        study.warm_start(panel, {"region": region})
        assert study.ranking().index[0] == expected


def test_a_warm_start_carries_over_in_a_space(coffee, drinker):
    earlier = pw.PreferenceStudy(coffee, seed=0, strategy="random")
    drinker.answer(earlier, 30)
    study = pw.PreferenceStudy(coffee, seed=1)
    study.warm_start(pw.Panel(earlier))
    cups = pd.DataFrame({"temp": [92, 85], "shots": 2, "milk": ["oat", "whole"]})
    assert np.diff(study.score(cups)["mean"]) < -0.5
    drinker.answer(study, 3)
    assert study.best()["milk"] == "oat"


@pytest.mark.parametrize("keys", [["007", "7", "yes"], [10, 20, 30]])
def test_keys_in_a_file_are_taken_as_written(keys):
    Path("votes.csv").write_text("winner,loser\n{0},{1}\n{1},{2}\n".format(*keys))
    Path("orders.csv").write_text("Rater,first,second\nx,a,B\n")
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 2, 3]}, keys))
    study.add_comparisons("votes.csv")
    assert study.answers["winner"].tolist() == keys[:2]
    assert study_of("orders.csv").answers.loc[1, ["loser", "rater"]].tolist() == ["b", "x"]


def test_namesakes_stay_apart_and_odd_journals_are_named():
    with pytest.warns(UserWarning, match="rater 3 has no answers"):
        panel = pw.Panel.merge([study_of({"x": MILD}), study_of({"x": HOT}), study_of([])])
    assert panel.raters == ["x", "x (rater 2)"]
    with pytest.raises(ValueError, match="rater 2 has 3 options"):
        pw.Panel.merge([study_of([MILD]), study_of([MILD[:3]], MENU[:3])])


def test_a_folder_of_journals_merges():
    Path("class").mkdir()
    study_of([MILD]).export("class/ann.jsonl")
    study_of([HOT]).export("class/bo.jsonl")
    assert pw.Panel.merge("class").raters == ["ann", "bo"]
    assert pw.Panel.merge(Path("class/bo.jsonl")).raters == ["bo"]
