import pandas as pd
from playwright.sync_api import expect

import prefwidgets as pw


def test_a_lesson_follows_its_slider_and_plays(notebook):
    lesson = notebook.run("import prefwidgets as pw\npw.lessons.autoplay()")
    expect(lesson.locator(".pw-canvas")).to_contain_text("No evidence yet")
    picture = lesson.locator("img").get_attribute("src")
    lesson.get_by_role("slider", name="Answers").fill("38")
    expect(lesson.locator(".pw-lesson-caption")).to_contain_text("After 38 answers")
    assert lesson.locator("img").get_attribute("src") != picture
    lesson.get_by_role("button", name="Play").click()
    expect(lesson.locator(".pw-lesson-caption")).to_contain_text("After 40 answers")


def test_a_teacher_uploads_journals_and_a_bad_one_is_named(notebook, tmp_path):
    files = [tmp_path / "notes.jsonl"]
    files[0].write_text("my notes\n")
    for name, order in (("first", "abc"), ("second", "abc"), ("third", "cba")):
        study = pw.PreferenceStudy(pd.DataFrame({"heat": [1, 2, 3]}, [*"abc"]))
        study.add_rankings([[*order]])
        files.append(study.export(f"{name}.jsonl"))
    widget = notebook.run("import prefwidgets as pw\npw.PanelWidget()")
    widget.locator("input[type=file]").set_input_files([*files, files[1]])
    expect(widget).to_contain_text("3 raters, 9 answers")
    expect(widget.get_by_role("alert")).to_contain_text("notes.jsonl was left out")
    expect(widget.get_by_label("Divisive pairs")).to_contain_text("2 : 1")
    expect(widget.locator(".pw-ranked .pw-words")).to_have_text([*"abc"])
    widget.get_by_label("The tree for").select_option("third")
    expect(widget.locator(".pw-ranked .pw-words")).to_have_text([*"cba"])
