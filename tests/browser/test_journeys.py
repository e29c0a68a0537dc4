"""From a spreadsheet to findings, with real keys, clicks and the file chooser, in every Jupyter."""

import pytest
from hands import open_tab, pick, press, type_over, upload
from playwright.sync_api import expect

FLATS = b"Flat,Rent,Floor\nMill,650,1\nPark,820,5\nQuay,700,3\nDock,590,2\nHill,760,4\n"
RUNS = b"Heat,Time,Yield\n20,1,41\n40,3,62\n60,2,78\n80,5,91\n50,4,74\n"
VOTES = b"rater,winner,loser\nAda,ash,elm\nAda,elm,oak\nBo,ash,oak\n"


class Person:
    """Someone at `pw.start()`. In a notebook, it must take none of their keys."""

    def __init__(self, page, notebook=None):
        self.page, self.notebook = page, notebook

    def start_with(self, name, table):
        upload(self.page.get_by_role("button", name="Upload a table"), (name, table))

    def reload(self, study):
        if self.notebook:
            assert self.page.evaluate("commands") == []
            self.notebook.reload()
            self.notebook.watch_commands()
        else:
            self.page.reload()
            press(self.page, f"Open: {study}")


@pytest.fixture(params=["JupyterLab", "Notebook", "Voilà"])
def person(request, lab, visit):
    if request.param == "Voilà":
        yield Person(visit(f"{request.getfixturevalue('voila').address}/voila/render/start.ipynb"))
        return
    with lab.notebook(app=request.param) as notebook:
        notebook.run("import prefwidgets as pw\npw.start()")
        notebook.run("'another cell, which is now the active one'")
        notebook.watch_commands()
        yield Person(notebook.page, notebook)
        assert notebook.page.evaluate("commands") == []


def test_choosing_running_a_lab_and_reading_a_survey(person):
    for journey in (choose, run_a_lab, read_a_survey):
        journey(person, person.page)
        press(person.page, "All studies")
    expect(person.page.get_by_label("Studies").locator("b")).to_contain_text(
        ["votes", "runs", "dd ar"]
    )
    if not person.notebook:
        person.page.evaluate("localStorage.clear()")  # as another visitor
        person.page.reload()
        expect(person.page.get_by_text("Start from your own table")).to_be_visible()


def choose(person, page):
    person.start_with("flats.csv", FLATS)
    press(page, "Open the study")
    if person.notebook:
        page.get_by_text("another cell").last.click()
    page.get_by_text("Which do you prefer?").click()  # beside the cards
    page.keyboard.press("ArrowLeft")
    keys = {"ArrowRight": 2, "ArrowDown": 3, "s": 4, "u": 3, "r": 4, "ArrowLeft": 5}
    expect(page.locator(".pw-count")).to_have_text("1 answer")
    for key, count in keys.items():
        page.keyboard.type("dd")  # with which a notebook deletes the cell
        page.keyboard.press(key)
        expect(page.locator(".pw-count")).to_have_text(
            f"{count} answers" + " (1 skipped)" * (count > 3)
        )
    press(page, "Journal…")
    with page.expect_download() as journal:
        press(page, "Download journal")
    press(page, "Undo")
    expect(page.locator(".pw-count")).to_have_text("4 answers (1 skipped)")
    press(page, "Export…")
    press(page, "Report (HTML)")
    with page.expect_download() as report:
        press(page, "Download")
    assert "Rent" in report.value.path().read_text("utf-8")
    press(page, "Journal…")
    upload(page.get_by_role("button", name="Upload journal"), journal.value.path())
    expect(page.locator(".pw-count")).to_have_text("5 answers (1 skipped)")
    press(page, "All studies")
    press(page, "Rename: flats")
    page.keyboard.type("dd ar\n")
    press(page, "Open: dd ar")
    expect(page.locator(".pw-count")).to_have_text("5 answers (1 skipped)")


def run_a_lab(person, page):
    person.start_with("runs.csv", RUNS)
    pick(page.get_by_label("I want to"), "Find new designs that meet a specification")
    expect(page.get_by_label("Heat: From")).to_be_visible()
    pick(page.get_by_label("Use of Yield"), "An output that I measure")
    press(page, "Open the study")
    expect(page.get_by_text("5 new")).to_be_visible()
    pick(page.get_by_label("Kind of target"), "at least")
    expect(page.get_by_text("5 new")).to_have_count(0)
    type_over(page.get_by_role("spinbutton", name="Yield at least"), "80\n")
    expect(page.locator(".pw-range-head")).to_contain_text("1 hit in 5 results")
    press(page, "Propose a batch")
    type_over(page.get_by_label("Yield of proposal 1"), "85\n7")
    person.reload("runs")
    press(page, "Enter 5 results")
    expect(page.get_by_label("Yield of proposal 2")).to_have_value("7")
    type_over(page.get_by_label("Yield of proposal 2"), "79")
    press(page, "Save typed results")
    expect(page.locator(".pw-range-head")).to_contain_text("2 hits in 7 results")
    upload(page.get_by_role("button", name="Upload results"), ("more.csv", RUNS + b"70,4,88\n"))
    press(page, "Add")
    expect(page.locator(".pw-range-head")).to_contain_text("3 hits in 8 results")


def read_a_survey(person, page):
    person.start_with("votes.csv", VOTES)
    press(page, "Start a new study")
    press(page, "Open the study")
    press(page, "Add")
    expect(page.get_by_text("2 raters, 3 answers")).to_be_visible()
    open_tab(page, "Ranking")
    expect(page.locator(".pw-ranked .pw-words")).to_have_text(["ash", "elm", "oak"])
