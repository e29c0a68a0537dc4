"""The panel widget, as a teacher uses it."""

import re

import pandas as pd
from hands import open_tab, pick, press, upload
from playwright.sync_api import expect

import prefwidgets as pw

MENU = pd.DataFrame({"heat": range(5)}, [*"abcde"])
CELL = """
import prefwidgets as pw
choices = pw.datasets.made_up_survey([{"cost": -2, "size": 0.5}, {"cost": -0.5, "size": 2}], 40)
pw.PanelWidget(pw.Panel(pw.PreferenceStudy.from_choices(choices)))
"""


def handed_in(name, order):
    study = pw.PreferenceStudy(MENU.loc[sorted(order)])
    study.add_rankings([[*order]] * 2)
    return study.export(f"{name}.jsonl")


def test_a_teacher_uploads_journals_and_finds_the_camps(notebook, tmp_path):
    (notes := tmp_path / "notes.jsonl").write_text("my notes\n")
    files = [handed_in(f"pupil {k}", "abcde" if k % 3 else "edcba") for k in range(12)]
    widget = notebook.run("import prefwidgets as pw\npw.PanelWidget()")
    odd = handed_in("other class", "abc")
    upload(widget.get_by_role("button", name="Upload journals"), odd, notes, *files, files[1])
    expect(widget).to_contain_text("12 raters, 24 answers")
    expect(widget).to_contain_text("not a sound journal of choices: notes.jsonl")
    widget.get_by_role("button", name="Remove other class").click()
    expect(widget.get_by_text("other options than the rest")).to_be_hidden()
    widget.get_by_role("button", name="Tree of segment B").click()
    expect(widget.locator(".pw-canvas")).to_contain_text("heat")
    widget.get_by_role("tab", name="Ranking").click()
    expect(widget.locator(".pw-ranked .pw-words")).to_have_text([*"edcba"])
    pick(widget.get_by_label("For", exact=True), "Everyone")
    expect(widget.locator(".pw-ranked .pw-words")).to_have_text([*"abcde"])
    widget.get_by_role("tab", name="People").click()
    expect(widget.get_by_label("Divisive pairs")).to_contain_text("8 : 4")
    press(widget, "Export…")
    press(widget, "Report (HTML)")
    with notebook.page.expect_download() as report:
        widget.get_by_role("button", name="Download", exact=True).click()
    assert "2 kinds of taste" in report.value.path().read_text("utf-8")


def test_a_table_of_choices_is_reviewed_and_its_shares_follow_a_changed_price(notebook):
    choices = pw.datasets.made_up_survey([{"cost": -2, "size": 1}], 30).to_csv(index=False)
    widget = notebook.run("import prefwidgets as pw\npw.PanelWidget()")
    upload(widget.get_by_role("button", name="Upload journals"), ("poll.csv", choices.encode()))
    expect(widget.get_by_role("dialog")).to_contain_text("by 30 raters")
    press(widget, "Add")
    expect(widget).to_contain_text("What decided the choices: cost")
    open_tab(widget, "Ranking")
    expect(widget.locator(".pw-ranked .pw-words").first).to_contain_text("cost")
    assert "favourite" not in widget.text_content() and "Option " not in widget.text_content()
    open_tab(widget, "Shares")
    shares = widget.locator(".pw-offered b")
    for key, wanted in (("Home", r"^([6-9]\d|100)%"), ("End", r"^[1-4]?\d%")):
        widget.get_by_role("slider", name="cost of option 1").press(key)
        expect(shares.first).to_have_text(re.compile(wanted))
    press(widget, "Add an option")
    expect(shares).to_have_count(3)


def test_segments_show_in_other_browsers_and_notebooks(elsewhere):
    page, _ = elsewhere(CELL)
    page.find(".pw-trade-off", "is worth about")
    page.click(".pw-segments button", "Reasons")
    page.find(".pw-effect", "is better")
