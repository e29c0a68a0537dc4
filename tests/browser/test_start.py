from hands import pick, press, type_over, upload
from playwright.sync_api import expect

FLATS = b"Flat,Rent,Floor\nMill,650,1\nPark,820,5\nQuay,700,3\n"
LOAVES = b"Loaf;Sugar;Oven;Rise\na;10 g;fan;4,5\nb;25 g;deck;6\nc;20 g;fan;5\nMean;18,3 g;;5,2\n"


def upload_table(widget, name, content):
    upload(widget.get_by_role("button", name="Upload a table"), (name, content))


def test_a_renamed_row_keeps_its_answer_and_the_study_can_be_renamed(notebook):
    widget = notebook.run("import prefwidgets as pw\nbox = pw.start('flats')\nbox")
    upload_table(widget, "flats.csv", FLATS)
    pick(widget.get_by_label("Use of Floor"), "Only show it")
    press(widget, "Open the study")
    press(widget, "Python")
    expect(widget.locator(".pw-code")).to_contain_text("features=['Rent']")
    press(widget, "Close")
    notebook.value("box.study.add('Mill', 'Park')")
    press(widget, "All studies")
    expect(widget.get_by_label("Studies")).to_contain_text("1 answer")

    upload_table(widget, "flats.csv", FLATS.replace(b"Mill", b"Old Mill"))
    press(widget, "Go on with it: flats")
    expect(widget.get_by_label("Use of Floor").locator(":checked")).to_have_text("Only show it")
    press(widget, "Open the study")
    expect(widget.get_by_label("Mill is now").locator(":checked")).to_contain_text("Old Mill")
    press(widget, "Open the study")
    press(widget, "All studies")
    press(widget, "Rename: flats")
    type_over(widget.get_by_label("Name", exact=True), "Spring")
    widget.get_by_label("Name", exact=True).press("Enter")
    press(widget, "Open: Spring")
    notebook.wait_until("box.study is not None")
    assert notebook.value("box.study.answers['winner'].tolist()") == ["Old Mill"]
    assert not (notebook.folder / "flats/flats.jsonl.lock").exists()
    widget.locator(".pw-card").first.wait_for()
    notebook.page.keyboard.press("s")  # with no click on the study
    expect(widget.locator(".pw-count")).to_have_text("2 answers (1 skipped)")


def test_a_bound_that_is_typed_just_before_opening_counts(notebook):
    widget = notebook.run("import prefwidgets as pw\nbox = pw.start('loaves')\nbox")
    upload_table(widget, "loaves.csv", LOAVES)
    press(widget, "Leave out row 5")
    pick(widget.get_by_label("I want to"), "Find new designs that meet a specification")
    pick(widget.get_by_label("Use of Rise"), "An output that I measure")
    pick(widget.get_by_label("Oven: Held at"), "fan")
    type_over(widget.get_by_label("Sugar: From"), "0")
    type_over(widget.get_by_label("Sugar: To"), "60")
    press(widget, "Open the study")
    expect(widget.get_by_text("3 new")).to_be_visible()
    found = notebook.value("[repr(box.study._domain.dimensions['Sugar']), box.study.fixed]")
    assert found == ["Interval(lo=0, hi=60, step=1, log=False, unit='g')", {"Oven": "fan"}]


def test_in_firefox_and_marimo(elsewhere):
    page, folder = elsewhere(
        "import prefwidgets as pw\n"
        "pw.PreferenceStudy(pw.datasets.load_gapminder(), path='mine/world.jsonl')\n"
        "pw.start('mine')"
    )
    page.click("button", "Change roles")
    page.find("[aria-label=Columns]", "continent")
    page.click("button", "Open the study")
    page.find(".pw-card, .pw-code")
    assert [path.name for path in folder.glob("mine/*.jsonl")] == ["world.jsonl"]
