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


def surveyed(tastes, *size, **more):
    choices = pw.datasets.made_up_survey(tastes, *size, **more)
    kinds = choices.groupby("rater")["kind"].first()
    return pw.Panel(pw.PreferenceStudy.from_choices(choices, seed=0)), kinds


@pytest.fixture(scope="module")
def two_camps():
    tastes = [{"cost": -2, "size": 0.5}] * 2 + [{"cost": -1, "size": 2}]
    return surveyed(tastes, 90, 30, careless=6, seed=1)


def test_segments_have_their_shares_members_trees_reasons_and_trade_offs(two_camps):
    panel, kinds = two_camps
    groups = panel.segments()
    assert groups.shares.to_dict() == pytest.approx({"A": 2 / 3, "B": 1 / 3}, abs=0.05)
    assert ((groups.members["B"] > 0.5) == (kinds == 2))[kinds >= 0].mean() > 0.95
    assert [each.tree.splits["feature"][0] for each in groups] == ["cost", "size"]
    assert groups["B"].reasons().index[0] == groups.reasons().loc["B"].index[0] == "size"
    worth = groups.trade_off("size", "cost")
    assert (worth["low"] < [0.25, 2]).all() and (worth["high"] > [0.25, 2]).all()
    assert len(panel.segments(3)) == 3
    with pytest.raises(ValueError, match="k must be"):
        panel.segments(0)


def test_the_careless_are_pointed_out(two_camps):
    panel, kinds = two_camps
    found = kinds[panel.careless().index]
    assert (found == -1).all() and len(found) >= 4


def test_a_rater_borrows_from_people_like_them():
    choices = pw.datasets.made_up_survey([{"a": 2, "b": 2}, {"a": -2, "b": -2}], 40)
    newcomer = pd.DataFrame({"a_A": [1, 1.5, 1.2], "a_B": [4, 4.4, 3.9], "b_A": 2, "b_B": 2})
    choices = pd.concat([choices, newcomer.assign(choice="A", rater=99)])
    panel = pw.Panel(pw.PreferenceStudy.from_choices(choices))
    options = pd.DataFrame({"a": 2.5, "b": [1.2, 4.2]})  # of which they have said nothing
    assert (
        np.diff(panel.score(options, 99)["mean"])
        < -0.5
        < 0.5
        < np.diff(panel.score(options, 0)["mean"])
    )
    pd.testing.assert_frame_equal(panel.score(options), panel.study.score(options))
    with pytest.raises(ValueError, match="no rater 'x'"):
        panel.score(options, "x")


@pytest.mark.parametrize("quirks", [0, 0.6])
def test_one_taste_has_no_segments_however_loosely_it_is_held(quirks):
    groups = surveyed([{"a": 2, "b": -1, "c": 0.5}], 120, quirks=quirks)[0].segments()
    assert (len(groups), groups.members.shape) == (0, (120, 0))
    assert groups.trade_off("a", "b").empty and "one kind" in repr(groups)


def test_camps_are_found_among_options_with_no_features():
    panel = pw.Panel(
        pw.PreferenceStudy.from_rankings({k: MILD if k % 3 else HOT for k in range(18)})
    )
    assert [each.ranking().index[0] for each in panel.segments()] == ["a", "f"]
    assert panel.score(["a", "f"], 0)["mean"].idxmax() == "f"


def test_each_rater_has_a_tree_and_an_agreement_of_their_own():
    panel = pw.Panel(study_of({"first": MILD, "second": MILD, "third": HOT}))
    assert (panel.study.best().name, panel.of("third").best().name) == ("a", "f")
    assert panel.trees["third"].predict(MENU)["f"] > 0 > panel.tree.predict(MENU)["f"]
    assert panel.agreement().loc["first"].tolist() == pytest.approx([1, 1, -1])
    assert panel.study.circles() == []  # disagreement is no circle


def test_only_real_disagreement_is_divisive():
    votes = ["ab", "ba"] + ["cd"] * 9 + ["dc"] * 7 + ["ef"] * 40 + ["fe"] * 3
    rows = [(*pair, k) for k, pair in enumerate(votes)] + [("a", "b", 0), ("b", "a", 1)] * 20
    study = pw.PreferenceStudy(MENU)
    study.add_comparisons(pd.DataFrame(rows, columns=["winner", "loser", "rater"]))
    assert pw.Panel(study).divisive().to_numpy().tolist() == [["c", "d", 9, 7]]


def test_a_warm_start_knows_rows_by_their_content():
    rows = MENU.reset_index(drop=True)
    panel = pw.Panel(study_of(dict.fromkeys(range(10), range(6)), rows))
    study = pw.PreferenceStudy(rows[::-1].reset_index(drop=True))
    study.warm_start(panel)
    assert study.ranking()["heat"].is_monotonic_increasing
    for unrelated in (rows + 10, rows.rename(columns={"heat": "rent"})):
        with pytest.raises(ValueError, match="other options"):
            pw.PreferenceStudy(unrelated).warm_start(panel)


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
    line = study.score(pd.DataFrame({"temp": np.linspace(85, 96, 23), "shots": 2, "milk": "oat"}))
    assert line["sd"].max() < 3 and line["mean"].diff().abs().max() < 0.5
    drinker.answer(study, 3)
    assert study.best()["milk"] == "oat"


CAMPS = {k: HOT if k % 2 else MILD for k in range(1, 41)}
PEOPLE = pd.DataFrame({"member": [*CAMPS], "diet": ["vegan", "mixed"] * 20, "ward": [7, 9] * 20})


def test_an_attribute_is_in_the_report_only_if_the_disclosure_says_so():
    panel = pw.Panel(study_of(CAMPS), PEOPLE.set_index("member"))
    for include in ([], ["diet"], ["ward", "heat", "rater"]):
        leaves = panel.disclosure(include)["leaves"]
        text = pw.write_report(panel, "r.html", include=include).read_text("utf-8")
        for name, words in (("diet", "vegan"), ("ward", "ward averages")):
            assert (words in text) == leaves[name] == (name in include)


@pytest.mark.parametrize(
    "people",
    [
        PEOPLE,
        PEOPLE[::-1].reset_index(drop=True),
        PEOPLE.astype({"member": str}),
        PEOPLE.astype({"member": str}).set_index("member"),
    ],
)
def test_attributes_find_their_raters_in_a_column_or_as_text(people):
    found = pw.Panel(study_of(CAMPS), people).attributes
    assert found.sort_index().equals(PEOPLE.set_index("member"))


@pytest.mark.parametrize(
    "people", [PEOPLE[["diet"]], PEOPLE.set_index("diet")[[]], PEOPLE.iloc[[1, 1]]]
)
def test_attributes_that_are_not_by_rater_are_refused(people):
    with pytest.raises(ValueError, match="one row for each rater"):
        pw.Panel(study_of(CAMPS), people)


def test_an_option_that_is_named_by_a_number_is_given_with_its_key():
    dishes = pd.DataFrame({"dish id": range(1, 7), "heat": np.arange(6) * 1.5})
    study = study_of({k: [*range(6)][:: 1 if k % 3 else -1] for k in range(18)}, dishes)
    assert "best: dish id 1 (key 0), dish id 2 (key 1)" in pw.Panel(study).segments()["A"].summary
    assert "dish id 1 (key 0)" in study.explain(0, 5).text
