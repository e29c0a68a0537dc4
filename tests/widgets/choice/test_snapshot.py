import gc
import weakref

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference import study as study_module

BIKES = pd.DataFrame({"weight": [9, 14, 11, 17, 8, 12, 15], "gears": [22, 7, 11, 3, 24, 1, 8]})


@pytest.mark.parametrize("options", [BIKES, {"x": (0, 1), "y": range(5)}])
def test_what_is_worked_out_ahead_is_what_the_study_would_have_asked(options, call):
    study, twin = (pw.PreferenceStudy(options, seed=3) for _ in range(2))
    widget = pw.ChoiceWidget(study)
    for given in ("left", "right", "tie", "left", "skip", "right"):
        pair, records = call(widget, "state")["pair"]["id"], len(study._log.records)
        ahead = {c: call(widget, "ahead", pair=pair, choice=c) for c in ("right", given, "left")}
        assert len(study._log.records) == records
        call(widget, "answer", pair=pair, choice=given)
        twin.tell(twin.ask(), given)
        assert ahead[given]["pair"] == call(widget, "state")["pair"]
        assert ahead[given]["pair"]["id"] == twin.ask().id == study.ask().id
        assert ahead[given]["found"] == call(widget, "findings")


def test_an_answer_that_was_worked_out_ahead_needs_no_model(call, monkeypatch):
    widget = pw.ChoiceWidget(pw.PreferenceStudy(BIKES))
    pair = call(widget, "state")["pair"]["id"]
    call(widget, "ahead", pair=pair, choice="left")
    monkeypatch.setattr(study_module, "Analysis", None)
    call(widget, "answer", pair=pair, choice="left")
    assert call(widget, "state")["count"] == "1 answer"
    assert "mean +" in call(widget, "findings")["svg"]


def test_a_change_made_meanwhile_drops_what_was_worked_out_ahead(call):
    widget = pw.ChoiceWidget(study := pw.PreferenceStudy(BIKES, seed=0))
    pair = call(widget, "state")["pair"]["id"]
    call(widget, "ahead", pair=pair, choice="left")
    study.add(*BIKES.index.drop([study.ask().left.name, study.ask().right.name])[:2])
    call(widget, "answer", pair=pair, choice="left")
    assert len(call(widget, "answers")["rows"]) == 2


def test_earlier_snapshots_are_freed(call):
    widget = pw.ChoiceWidget(pw.PreferenceStudy({"x": (0, 1)}))
    first = weakref.ref(widget._now)
    for _ in range(3):
        pair = call(widget, "state")["pair"]["id"]
        call(widget, "ahead", pair=pair, choice="left")
        call(widget, "answer", pair=pair, choice="left")
    gc.collect()
    assert first() is None
