from pathlib import Path

import pytest

import prefwidgets as pw


def visit(call, token, length=2):
    study = pw.PreferenceStudy([*"abcd"])
    widget = pw.SurveyWidget(study, length=length, ending="Bye", folder="answers")
    call(widget, "visit", token=token)
    return widget


def answer(call, widget):
    call(widget, "answer", pair=call(widget, "state")["pair"]["id"], choice="left")
    return call(widget, "state")


def test_a_visitor_goes_on_in_their_own_journal_until_the_end(call):
    visit(call, "looks only")
    answer(call, visit(call, "../one"))
    answer(call, visit(call, "two"))
    back = visit(call, "../one")
    state = answer(call, back)
    assert (state["given"], state["pair"]) == (2, {"done": "Bye"})
    with pytest.raises(ValueError, match="already complete"):
        back.on_answer("any", "left")
    call(back, "visit", token="another at the same screen")
    assert answer(call, back)["given"] == 1
    assert sorted(len(pw.load(each).answers) for each in Path().rglob("*.jsonl")) == [1, 1, 2]
    assert len(pw.Panel.merge("answers").raters) == 3


def test_it_is_no_longer_than_there_are_pairs(call):
    assert call(visit(call, "x", length=50), "state")["length"] == 6
