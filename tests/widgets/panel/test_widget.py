from pathlib import Path

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.widgets.base import File

MENU = pd.DataFrame({"heat": range(5)}, [*"abcde"])


def handed_in(name, order, options=MENU):
    study = pw.PreferenceStudy(options)
    study.add_rankings([[*order]] * 2)
    return File(f"{name}.jsonl", study.journal_bytes())


def settled(call, widget):
    while (state := call(widget, "state"))["working"]:
        pass
    return state


def test_a_folder_is_followed_and_only_what_changed_is_read_again(call, monkeypatch):
    widget = pw.PanelWidget(path="class")
    Path("class").mkdir()
    assert settled(call, widget)["summary"] is None
    pupils = [pw.PreferenceStudy(MENU, path=f"class/{name}.jsonl") for name in ("p", "q", "r")]
    for pupil in pupils[:2]:
        pupil.add("a", "b")
    Path("class/notes.jsonl").write_text("my notes\n")
    state = settled(call, widget)
    assert state["summary"] == "2 raters, 2 answers"
    assert [each["name"] for each in state["journals"] if each["odd"]] == ["notes"]
    assert call(widget, "state", known=state["version"]) == {}
    read, load = [], pw.PreferenceStudy.load
    monkeypatch.setattr(pw.PreferenceStudy, "load", lambda data: read.append(1) or load(data))
    pupils[0].add("c", "d")
    assert (settled(call, widget)["summary"], len(read)) == ("2 raters, 3 answers", 1)
    pupils[1].undo()
    assert widget.panel.raters == ["p"]


def test_uploads_are_merged_once_kept_and_removed(call, monkeypatch):
    merges, merged = [], pw.PreferenceStudy._with_answers
    monkeypatch.setattr(
        pw.PreferenceStudy, "_with_answers", lambda *a: merges.append(1) or merged(*a)
    )
    widget = pw.PanelWidget(path="class")
    assert widget.panel is None
    widget.on_add(handed_in("odd", "abc", MENU[:3]))
    for k in range(12):
        widget.on_add(handed_in("pupil", "abcde" if k % 3 else "edcba"))
    state = settled(call, widget)
    assert (state["summary"], len(merges)) == ("12 raters, 24 answers", 1)
    assert [each["name"] for each in state["journals"] if each["odd"]] == ["odd"]
    assert [round(each["share"], 1) for each in state["segments"]["each"]] == [0.7, 0.3]
    assert call(widget, "ranking", segment="B")["rows"][0]["label"] == "e"
    assert call(widget, "people")["divisive"][0][2:] == [8, 4]
    call(widget, "remove", name="pupil")
    assert Path("class/removed/pupil.jsonl").exists()
    assert len(pw.PanelWidget(path="class").panel.raters) == 11


def test_a_panel_that_takes_no_uploads_is_never_mixed():
    panel = pw.Panel.merge([handed_in("x", "abcde").content])
    widget = pw.PanelWidget(panel, uploads=False)
    with pytest.raises(ValueError, match="no uploads"):
        widget.on_add(handed_in("y", "edcba"))
    assert widget.panel is panel


def test_the_report_has_the_segments_and_no_attribute():
    choices = pw.datasets.made_up_survey([{"cost": -2, "size": 0.5}, {"cost": -0.5, "size": 2}], 40)
    people = pd.DataFrame({"diagnosis": "secret"}, range(40))
    report = pw.write_report(pw.Panel(pw.PreferenceStudy.from_choices(choices), people), "r.html")
    text = report.read_text("utf-8")
    assert "2 kinds of taste" in text and "Segment B" in text and "secret" not in text


def test_a_few_answers_give_no_weights_on_screen_or_in_the_report(call):
    choices = pw.datasets.made_up_survey([{"cost": 0, "size": 0}], 3)
    panel = pw.Panel(pw.PreferenceStudy.from_choices(choices))
    assert panel.study.reasons()["weight"].max() > 0.5
    assert settled(call, pw.PanelWidget(panel))["segments"]["weights"] == []
    report = pw.write_report(panel, "r.html").read_text("utf-8")
    assert "%</td>" not in report.partition("What decided")[2].partition("</table>")[0]


def test_journals_of_one_name_never_replace_each_other_even_when_removed(call):
    widget = pw.PanelWidget(path="class")
    files = [handed_in("pupil", order) for order in ("abcde", "edcba", "cabde")]
    for file in files:
        widget.on_add(file)
        if file is not files[1]:
            call(widget, "remove", name="pupil")
    kept = {path.as_posix(): path.read_bytes() for path in Path("class").rglob("*.*")}
    names = ["class/removed/pupil.jsonl", "class/removed/pupil-2.jsonl", "class/pupil-2.jsonl"]
    assert kept == {name: file.content for name, file in zip(names, files, strict=True)}
