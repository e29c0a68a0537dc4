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
    assert back.on_answer(back.study.ask().id, "left") is False
    call(back, "visit", token="another at the same screen")
    assert answer(call, back)["given"] == 1
    assert sorted(len(pw.load(each).answers) for each in Path().rglob("*.jsonl")) == [1, 1, 2]
    assert len(pw.Panel.merge("answers").raters) == 3


def test_people_who_take_turns_at_one_screen_are_each_a_rater_with_their_own_pairs(call):
    study = pw.PreferenceStudy(pw.datasets.load_gapminder(), seed=1, strategy="random")
    widget, pairs = pw.SurveyWidget(study, length=1, folder="answers"), set()
    for person in range(7):
        call(widget, "visit", token=f"person {person}")
        pairs.add(call(widget, "state")["pair"]["id"])
        answer(call, widget)
    assert (len(pairs), len(pw.Panel.merge("answers").raters)) == (7, 7)
    assert (study.path, len(study.answers)) == (None, 0)


def test_visitors_to_a_study_with_settings_get_first_pairs_of_their_own(call):
    study = pw.PreferenceStudy({"x": (0, 1)}, seed=1)
    study.assume({"x": "more"})
    widgets = [pw.SurveyWidget(study) for _ in "abc"]
    for widget, token in zip(widgets, "abc", strict=True):
        call(widget, "visit", token=token)
    assert len({call(widget, "state")["pair"]["id"] for widget in widgets}) == 3


def test_an_answer_that_comes_twice_counts_once_even_in_a_new_kernel(call):
    pair = call(first := visit(call, "x"), "state")["pair"]["id"]
    assert call(visit(call, "x"), "answer", pair=pair, choice="left")  # the same pair is asked
    for widget in (first, visit(call, "x")):
        assert not call(widget, "answer", pair=pair, choice="left")
        assert call(widget, "state")["given"] == 1


def test_a_visitor_can_only_answer_and_take_back_their_own_answers(call):
    study = pw.PreferenceStudy({"x": (0, 1)})
    study.assume({"x": "more"})
    call(widget := pw.SurveyWidget(study), "visit", token="x")
    assert call(widget, "state")["journal"] == {"undo": False, "redo": None}
    call(widget, "undo")
    assert widget.study.settings["assume"] == {"x": "more"}
    for name in ("earlier", "tables", "report", "settings", "start_afresh"):
        with pytest.raises(AssertionError, match="cannot be done"):
            call(widget, name)


def test_it_is_no_longer_than_there_are_pairs(call):
    assert call(visit(call, "x", length=50), "state")["length"] == 6
