import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference import analysis


@pytest.fixture
def tents():
    rng = np.random.default_rng(5)
    columns = {
        "price": rng.integers(8, 60, 40) * 10,
        "floor": rng.integers(20, 70, 40) / 10,
        "porch": rng.random(40) < 0.5,
        "cloth": rng.choice(["nylon", "cotton", "silk"], 40),
        "made": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 900, 40), "D"),
    }
    return pd.DataFrame(columns, [f"tent {k}" for k in range(40)])


@pytest.fixture
def camper(tents):
    study = pw.PreferenceStudy(tents, seed=0)
    pw.Respondent(tents["floor"] - tents["price"] / 100).answer(study, 30)
    return study


def answer(widget):
    widget.on_answer(widget.state()["pair"]["id"], "left")


def test_a_failed_fit_is_shown_and_the_next_answer_works(monkeypatch):
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}))
    answer(widget)
    monkeypatch.setattr(analysis, "UtilityGP", lambda *_: 1 / 0)
    with pytest.warns(UserWarning, match="saved.*ZeroDivisionError"):
        answer(widget)
    assert len(pw.load(widget.study.path).answers) == 2


def test_an_answer_to_a_pair_that_has_gone_is_not_given_to_the_next():
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}))
    stale = widget.state()["pair"]["id"]
    widget.on_answer(stale, "left")
    with pytest.raises(ValueError, match="not counted"):
        widget.on_answer(stale, "left")
    assert len(widget.study.answers) == 1


@pytest.mark.parametrize("code", [{"constraints": [lambda o: o.hue > 1]}, {"render": str}])
def test_a_study_that_needs_its_notebooks_code_still_shows_what_was_found(call, code):
    made = pw.PreferenceStudy({"hue": range(9)}, path="h.jsonl", **code)
    assert "cards" in call(pw.ChoiceWidget(made), "state")["pair"]
    made.tell(made.ask(), "left")
    widget = pw.ChoiceWidget(pw.load("h.jsonl"))
    assert "notebook that made it" in call(widget, "state")["pair"]["done"]
    assert call(widget, "findings")["favourite"]


def test_named_options_are_still_asked_about_without_their_drawings(tents, call):
    pw.PreferenceStudy(tents, path="t.jsonl", render=str)
    cards = call(pw.ChoiceWidget(pw.load("t.jsonl")), "state")["pair"]["cards"]
    assert all("own notebook" in card["note"] for card in cards)


def test_only_an_answer_about_a_pair_is_listed_as_one_that_can_be_changed(call):
    study = pw.PreferenceStudy([*"abc"])
    study.add("a", "b")
    study.add_rankings([[*"cab"]])
    rows = call(pw.ChoiceWidget(study), "answers")["rows"]
    assert [row["ranking"] for row in rows] == ["c > a > b", False]


def test_a_respondent_is_sent_no_findings(call):
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}), cards_only=True, rater="r")
    answer(widget)
    pair = call(widget, "state")["pair"]
    ahead = call(widget, "ahead", pair=pair["id"], choice="left")
    assert (pair["reason"], ahead["found"], call(widget, "findings")) == (None, None, None)
    assert widget.study.answers["rater"].tolist() == ["r"]


@pytest.mark.parametrize("options", [pd.DataFrame(index=[*"abc"]), {"x": (0, 1), "c": [*"pq"]}])
@pytest.mark.parametrize("choices", [[], ["skip"], ["tie"], ["left", "left", "right"]])
def test_every_tab_opens_however_little_is_known(options, choices, call):
    study = pw.PreferenceStudy(options, seed=0)
    for choice in choices:
        study.tell(study.ask(), choice)
    widget = pw.ChoiceWidget(study)
    for tab in ("state", "findings", "reasons", "ranking", "settings"):
        assert call(widget, tab)
    assert len(call(widget, "answers")["rows"]) == len(choices)
    assert call(widget, "node", number=0)["says"]


@pytest.mark.parametrize("unrestricted", [False, True])
def test_a_split_lists_its_answers_and_a_leaf_its_options(camper, tents, unrestricted, call):
    widget = pw.ChoiceWidget(camper)
    tree = camper.unrestricted_tree if unrestricted else camper.tree
    leaves = tree.apply(tents)
    for number, node in enumerate(tree._fitted.nodes):
        shown = call(widget, "node", number=number, unrestricted=unrestricted)
        if "answers" in shown:
            assert len(shown["answers"]["rows"]) == node.agreeing + node.contradicted
        else:
            listed = {row["label"] for row in shown["options"]["rows"]}
            assert listed == {*leaves.index[leaves == node.id]}


def test_the_ranking_is_the_studys_own(camper, call):
    rows, ranking = call(pw.ChoiceWidget(camper), "ranking")["rows"], camper.ranking().head(25)
    assert [(row["place"], row["label"]) for row in rows] == [*enumerate(ranking.index, 1)]
    shown = np.array([row["utility"].split(" ± ") for row in rows], dtype=float)
    np.testing.assert_allclose(shown, ranking[["mean", "sd"]], atol=0.005)


def test_the_reasons_are_the_studys_own(camper, tents, call):
    pw.Respondent(tents["floor"] - tents["price"] / 100).answer(camper, 30)  # for a trade-off
    reasons = call(pw.ChoiceWidget(camper), "reasons")
    said = {each["name"]: each["says"] for each in reasons["effects"]}
    assert said == camper.reasons()["says"][["price", "floor"]].to_dict()
    assert reasons["tradeOffs"][0]["says"] == str(camper.trade_off("floor", "price"))


def test_what_is_assumed_and_required_is_saved_shown_and_kept_to(tents, call):
    widget = pw.ChoiceWidget(study := pw.PreferenceStudy(tents, seed=0))
    call(widget, "assume", column=0, direction="less")
    call(widget, "require", column=0, ends=["", " 450,5 "])
    call(widget, "require", column=2, allowed=[False, True])
    call(widget, "require", column=4, ends=["2020-03-01", ""])
    price, _, porch, cloth, made = call(widget, "settings")["features"]
    assert (price["assumed"], price["ends"]) == ("less", ["", "450.5"])
    assert (porch["levels"], made["ends"]) == ([["no", False], ["yes", True]], ["2020-03-01", ""])
    assert all(ticked for _, ticked in cloth["levels"])
    allowed = tents.query("price <= 450.5 and porch and made >= '2020-03-01'")
    assert {*pw.load(study.path).ranking().index} == {*allowed.index}
    call(widget, "require", column=2, allowed=[True, True])
    assert [*study.settings["require"]] == ["price", "made"]
    for ends, cause in ((["cheap", ""], "cheap"), (["", "1"], "No option")):
        with pytest.raises(ValueError, match=cause):
            widget.on_require(0, ends)
