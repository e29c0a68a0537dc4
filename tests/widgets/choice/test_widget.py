import gc
import weakref
from pathlib import Path

import ipywidgets
import pandas as pd
import pytest
from PIL import Image

import prefwidgets as pw
from prefwidgets.preference import analysis

SNACKS = pd.DataFrame({"salt": [1.00001, 1.00002], "crisp": True}, ["nuts", "chips"])


def cards(study):
    shown = pw.ChoiceWidget(study).state()["pair"]
    return {card["title"]: card for card in shown["cards"]}, shown["shared"]


def test_cards_bring_out_what_differs_with_the_digits_it_takes():
    shown, shared = cards(pw.PreferenceStudy(SNACKS))
    assert shown["nuts"]["rows"] == [["salt", "1.00001", 0]]
    assert shown["chips"]["rows"] == [["salt", "1.00002", 1]]
    assert shared == [["crisp", "yes"]]


@pytest.mark.parametrize("other", ["../outside.png", "link.png", "secret.png", "{tmp}/outside.png"])
def test_only_real_pictures_in_the_tables_folder_are_read(other, tmp_path):
    Path("table").mkdir()
    for name in ("table/nuts.png", "outside.png"):
        Image.new("RGB", (900, 20)).save(name)
    Path("table/link.png").symlink_to(tmp_path / "outside.png")
    Path("table/secret.png").write_text("not a picture")
    SNACKS.assign(photo=["nuts.png", other.format(tmp=tmp_path)]).to_csv(
        "table/t.csv", index_label="n"
    )
    study = pw.PreferenceStudy("table/t.csv", label="n")
    shown, _ = cards(study)
    assert shown["nuts"]["picture"].startswith("data:image/webp")
    assert "picture" not in shown["chips"]
    uploaded, _ = cards(pw.load(study.journal_bytes(shareable=False)))
    assert "picture" not in uploaded["nuts"]


def answer(widget):
    widget.on_answer(widget.state()["pair"]["id"], "left")


def test_a_failed_fit_is_shown_and_the_next_answer_works(monkeypatch):
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}))
    answer(widget)
    monkeypatch.setattr(analysis, "Blend", lambda *_: 1 / 0)
    with pytest.warns(UserWarning, match="saved.*ZeroDivisionError"):
        answer(widget)
    assert len(pw.load(widget.study.path).answers) == 2


def test_an_answer_to_a_pair_that_has_gone_is_not_given_to_the_next():
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}))
    stale = widget.state()["pair"]["id"]
    widget.on_answer(stale, "left")
    with pytest.warns(UserWarning, match="meanwhile"):
        widget.on_answer(stale, "left")
    assert len(widget.study.answers) == 1


def test_a_respondent_is_sent_no_findings():
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}), cards_only=True, rater="r")
    answer(widget)
    assert (widget.state()["found"], widget.study.answers["rater"].tolist()) == (None, ["r"])


def test_it_says_when_the_favourite_is_not_in_the_top_leaf():
    study = pw.PreferenceStudy(pd.DataFrame({"x": [0, 0, 0, 0, 1]}, [*"abcde"]))
    study.add_rankings([[*"aebcd"]] * 3)
    verdict = pw.ChoiceWidget(study).state()["found"]["verdict"]
    assert (verdict["favourite"], "not in its top leaf" in verdict["share"]) == ("a", True)


def test_nothing_piles_up_with_answers():
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}, render=lambda option: None))
    answer(widget)
    models, first = len(ipywidgets.widgets.widget._instances), weakref.ref(widget.study.tree)
    for _ in range(5):
        answer(widget)
    gc.collect()
    assert len(ipywidgets.widgets.widget._instances) == models
    assert first() is None


def test_a_pair_is_rendered_once_however_often_it_is_redrawn():
    rendered = []
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}, render=rendered.append))
    widget.state()
    answer(widget)
    widget.state()
    assert len(rendered) == 4


def test_a_typed_number_keeps_its_digits_and_a_computed_one_does_not():
    shown, _ = cards(pw.PreferenceStudy(SNACKS.assign(salt=[1032.5, 949], fat=[1 / 3, 2 / 3])))
    assert [text for _, text, _ in shown["nuts"]["rows"]] == ["1032.5", "0.3333"]
