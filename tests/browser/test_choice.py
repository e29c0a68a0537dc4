import re
from xml.etree import ElementTree

import pandas as pd
from hands import pick, press, type_over, upload
from jupyterlab_driver import LAPTOP
from PIL import Image
from playwright.sync_api import expect

TABLE = """
import pandas as pd, prefwidgets as pw
options = pd.DataFrame({"price": range(12), "size": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]})
"""


def show(notebook, settings="seed=0"):
    widget = notebook.run(
        f"{TABLE}study = pw.PreferenceStudy(options, {settings})\npw.ChoiceWidget(study)"
    )
    expect(widget.locator(".pw-canvas svg")).to_be_visible()
    return widget


def has_answers(widget, count):
    expect(widget.locator(".pw-count")).to_have_text(re.compile(rf"^{count} answer"))


def test_clicks_and_keys_answer_and_redraw_the_tree_and_survive_a_restart(notebook):
    widget, keys = show(notebook, "path='kept.jsonl'"), notebook.page.keyboard
    tree = widget.locator(".pw-canvas")
    expect(tree).to_contain_text("No evidence yet")
    first = widget.locator(".pw-card .pw-title").first.inner_text()
    widget.get_by_role("button", name=f"Choose {first},").click()
    has_answers(widget, 1)
    mean, variance = notebook.value("study.tree.leaves.loc[0, ['mean', 'variance']].tolist()")
    for text in (f"mean {mean:+.2f}", f"variance {variance:.2f}", "★ favourite", "card"):
        expect(tree).to_contain_text(text)
    drawn = tree.text_content()
    for count, key in ((2, "ArrowRight"), (3, "="), (4, "s"), (5, "ArrowLeft"), (4, "u")):
        keys.press(key)
        has_answers(widget, count)
    expect(widget.locator(".pw-note")).to_contain_text("Took back the answer")
    keys.press("r")
    expect(widget.locator(".pw-note")).to_contain_text("Restored the answer")
    has_answers(widget, 5)
    widget.get_by_role("button", name="Undo").click()
    has_answers(widget, 4)
    assert tree.text_content() != drawn
    cards = widget.locator(".pw-cards").text_content()

    notebook.restart()
    widget = show(notebook, "path='kept.jsonl'")
    has_answers(widget, 4)
    assert widget.locator(".pw-cards").text_content() == cards
    assert notebook.value("list(study.answers.choice)") == ["left", "right", "tie", "skip"]
    assert f"Option {notebook.value('study.answers.winner[1]')}" == first


def test_the_keys_answer_wherever_in_the_widget_one_has_clicked(notebook):
    widget, keys = show(notebook), notebook.page.keyboard
    for count, part in enumerate([".pw-count", ".pw-trust", ".pw-saved", "[role=tab] >> nth=0"], 1):
        widget.locator(part).click()
        keys.press("ArrowLeft")
        has_answers(widget, count)
    for key in ("Tab", "Shift+Tab", "ArrowRight"):  # by keyboard, the arrows belong to the tabs
        keys.press(key)
    expect(widget.get_by_role("tab", name="Reasons")).to_have_attribute("aria-selected", "true")
    has_answers(widget, 4)


def test_long_texts_leave_the_tree_at_its_full_size(notebook):
    notebook.page.set_viewport_size(LAPTOP | {"width": 1116})
    widget = notebook.run(
        f"{TABLE}options['notes'] = [f'Viewing {{k}} went on and on. ' * 9 for k in range(12)]\n"
        "study = pw.PreferenceStudy(options, seed=0, winner_is='more urgent')\n"
        "pw.Respondent(options['price'] + options['size']).answer(study, 25)\n"
        "pw.ChoiceWidget(study)"
    )
    expect(widget).to_contain_text("Which is more urgent?")
    expect(widget.locator(".pw-verdict")).to_contain_text("Most urgent")
    scale = widget.locator(".pw-canvas svg").evaluate(
        "e => e.clientWidth / e.viewBox.baseVal.width"
    )
    assert scale > 0.99
    assert widget.locator(".pw-canvas").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_cards_and_the_whole_tree_fit_a_laptop_and_a_click_shows_what_is_behind_it(notebook):
    notebook.page.set_viewport_size(LAPTOP | {"width": 1116})  # as with the file browser open
    widget = notebook.run(
        "import prefwidgets as pw\n"
        "study = pw.PreferenceStudy(pw.datasets.load_gapminder(), seed=2)\n"
        "taste = lambda c: c['life expectancy'] / 9 - (c['population'] > 2e7)\n"
        "pw.Respondent(taste).answer(study, 30)\n"
        "pw.ChoiceWidget(study)"
    )
    canvas = widget.locator(".pw-canvas")
    expect(canvas.locator(".leaf")).to_have_count(notebook.value("len(study.tree.leaves)"))
    assert widget.locator(".pw").bounding_box()["height"] <= 529
    fits = "e => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth"
    assert canvas.evaluate(fits) and widget.locator(".pw-asking").evaluate(fits)
    canvas.locator(".split").first.click()
    behind = notebook.value(
        "study.tree._fitted.root.agreeing + study.tree._fitted.root.contradicted"
    )
    expect(widget.get_by_label("Details").locator(".pw-answer")).to_have_count(behind)
    notebook.page.keyboard.press("Escape")
    canvas.locator(".leaf", has_text="★").press("Enter")
    expect(widget.get_by_label("Details")).to_contain_text(notebook.value("study.best().name"))
    widget.get_by_role("button", name="Close").click()
    widget.get_by_label("Unrestricted").check()
    leaves = notebook.value("len(study.unrestricted_tree.leaves)")
    expect(canvas.locator(".leaf")).to_have_count(leaves)


def test_nothing_on_a_full_card_is_cut_off(notebook):
    widget = notebook.run(
        f"{TABLE}options = pd.DataFrame({{f'c{{k}}': [k, k + 1] for k in range(30)}})\n"
        "pw.ChoiceWidget(pw.PreferenceStudy(options.assign(text=['long story ' * 20, 'short'])))"
    )
    expect(widget.locator(".pw-canvas svg")).to_be_visible()
    last, pick, foot = (
        widget.locator(part).last.bounding_box()["y"]
        for part in (".pw-fact", ".pw-pick", ".pw-journal")
    )
    assert last < pick < foot


def test_a_half_typed_limit_survives_a_redraw_and_a_refusal_stays_until_mended(notebook):
    widget, keys = show(notebook), notebook.page.keyboard
    widget.get_by_role("tab", name="Settings").click()
    (box := widget.get_by_label("price at most")).press_sequentially("-")
    notebook.value("study.add(3, 4) or study.assume({'size': 'more'})")
    has_answers(widget, 1)
    keys.type("7\n")
    expect(widget.get_by_role("alert")).to_contain_text("No option meets")
    expect(widget.get_by_label("Assume of size")).to_have_value("more is better")
    widget.locator(".pw-card").first.click()
    has_answers(widget, 2)
    expect(widget.get_by_role("alert")).to_be_in_viewport()
    type_over(box, "7")
    keys.press("Enter")
    expect(widget.get_by_role("alert")).to_have_count(0)
    assert notebook.value("study.settings['require']") == {"price": [None, 7]}


def test_an_empty_widget_offers_the_earlier_journal_and_a_share_is_previewed(notebook):
    code = (
        "import pandas as pd, prefwidgets as pw\n"
        "inns = pd.DataFrame({'beds': [2, 5, 9], 'gossip': ['damp walls', 'rude', 'haunted']})\n"
        "pw.ChoiceWidget(pw.PreferenceStudy(inns.rename('Inn {}'.format)))"
    )
    widget = notebook.run(code)
    widget.locator(".pw-card").first.click()
    has_answers(widget, 1)
    notebook.rerun()
    has_answers(widget, 0)
    widget.get_by_role("button", name="Go on with it").click()
    has_answers(widget, 1)
    for ticked in (False, True):
        widget.get_by_role("button", name="Download to share").click()
        widget.get_by_label("Include gossip").set_checked(ticked)
        with notebook.page.expect_download() as shared:
            widget.get_by_role("button", name="Download", exact=True).click()
        assert ("haunted" in shared.value.path().read_text("utf-8")) == ticked


def test_an_unclear_table_of_answers_is_asked_about(notebook, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "votes.xlsx") as writer:
        for name, losers in (("spring", [1]), ("autumn", [2, 3])):
            pd.DataFrame({"winner": 0, "loser": losers}).to_excel(
                writer, sheet_name=name, index=False
            )
    widget = show(notebook)
    widget.get_by_role("tab", name="Settings").click()
    upload(widget.get_by_role("button", name="Add a table"), book)
    widget.get_by_role("button", name="autumn").click()
    expect(widget.get_by_role("dialog")).to_contain_text("2 answers")
    assert notebook.value("len(study.answers)") == 0
    pick(widget.get_by_label("Role of loser"), "not used")
    expect(widget.locator(".pw-refusal")).to_be_visible()
    pick(widget.get_by_label("Role of loser"), "the loser")
    expect(widget.locator(".pw-refusal")).to_have_count(0)
    press(widget, "Add")
    has_answers(widget, 2)


def test_jupyter_draws_what_the_widget_cannot(notebook):
    render = "lambda row: __import__('IPython').display.Markdown(f'## Size {row.iloc[1]}')"
    widget = show(notebook, f"render={render}")
    widget.locator(".pw-card").first.click()
    expect(widget.locator(".pw-verdict h2")).to_contain_text("Size")
    expect(widget.locator(".pw-card h2")).to_have_count(2)


def test_a_double_click_or_a_held_key_is_one_answer(notebook):
    widget, mouse, keys = show(notebook), notebook.page.mouse, notebook.page.keyboard
    widget.locator(".pw-card").first.click()
    has_answers(widget, 1)
    mouse.down(click_count=2)  # the second half of a double click, after the repaint
    mouse.up(click_count=2)
    keys.down("ArrowRight")
    has_answers(widget, 2)
    for _ in range(5):
        keys.down("ArrowRight")
    keys.up("ArrowRight")
    keys.press("s")
    widget.get_by_role("tab", name="Answers").click()
    expect(widget.get_by_label("Answers so far")).to_contain_text("Skipped")
    assert notebook.value("list(study.answers.choice)") == ["left", "right", "skip"]
    expect(widget.locator(".pw-journal")).to_contain_text(notebook.value("study.path.name"))


def test_a_tap_answers(notebook):
    widget = show(notebook)
    box = widget.locator(".pw-card").last.bounding_box()
    touch = notebook.page.context.new_cdp_session(notebook.page)
    finger = {"x": box["x"] + 40, "y": box["y"] + 40}
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    has_answers(widget, 1)


def test_two_views_follow_the_study_and_a_circle_is_mended(notebook):
    first = show(notebook)
    second = notebook.run("pw.ChoiceWidget(study)")
    notebook.run("study.add(0, 1); study.add(1, 2); study.add(2, 0)")
    expect(first.get_by_text("go round in a circle")).to_be_visible()
    second.get_by_text("go round in a circle").click()
    change = second.locator(".pw-circles").get_by_label("Change answer 3")
    for key in ("ArrowDown", "Enter"):  # the first must change nothing
        change.press(key)
    second.get_by_role("button", name="Withdraw").dblclick()
    has_answers(first, 2)
    assert notebook.value("list(study.answers.winner)") == [0, 1]
    expect(second.get_by_role("alert")).to_have_count(0)
    expect(first.get_by_text("go round in a circle")).to_be_hidden()
    first.get_by_role("tab", name="Ranking").click()
    first.get_by_text("Compare two options").click()
    first.get_by_role("button", name="Explain").click()
    expect(first).to_contain_text("The ranking puts Option 0 ahead")
    first.get_by_role("tab", name="Settings").click()
    pick(first.get_by_label("Strategy"), "Random")
    expect(second.locator(".pw-reason")).to_have_text("A random pair.")


def test_an_answer_that_cannot_be_saved_says_so_and_is_not_counted(notebook):
    widget = show(notebook, "path='gone.jsonl'")
    (notebook.folder / "gone.jsonl").unlink()
    widget.locator(".pw-card").first.click()
    expect(widget.get_by_role("alert")).to_contain_text("Not saved")
    has_answers(widget, 0)


def test_labels_appear_as_typed_and_render_draws_on_the_cards(notebook):
    label = '<img src=x onerror="hacked=1"> & \\N {a} $x$ 寿司'
    widget = notebook.run(
        f"{TABLE}from IPython.display import HTML\n"
        f"options = pd.DataFrame({{{label!r}: [1, 2, 3]}}, [{label!r}, 'b', 'c'])\n"
        "render = lambda row: HTML(f'<em>drawn {row.iloc[0]}</em>')\n"
        "study = pw.PreferenceStudy(options, render=render)\n"
        f"study.add({label!r}, 'b'); study.add('b', 'c')\n"
        "pw.ChoiceWidget(study)"
    )
    expect(widget.locator(".pw-canvas")).to_contain_text("寿司")
    widget.get_by_role("tab", name="Ranking").click()
    for part in (".pw-cards", ".pw-verdict", "li.pw-ranked >> nth=0"):
        expect(widget.locator(part)).to_contain_text(label)
        expect(widget.locator(part)).to_contain_text("drawn 1")
    expect(widget.locator(".pw-card em")).to_have_count(2)
    assert sorted(widget.locator(".pw-card em").all_inner_texts()) == ["drawn 1", "drawn 3"]
    assert widget.locator("img").count() == 0


def test_a_large_tree_fits_zooms_pans_and_saves(notebook):
    widget = notebook.run(
        f"{TABLE}study = pw.PreferenceStudy(pd.DataFrame({{'x': range(32)}}), strategy='tree')\n"
        "study.add_rankings([range(32)])\n"
        "pw.ChoiceWidget(study)"
    )
    canvas, page = widget.locator(".pw-canvas"), notebook.page
    expect(canvas.locator(".leaf")).to_have_count(32)
    overflow = "canvas => canvas.scrollHeight - canvas.clientHeight"
    assert canvas.evaluate(overflow) > 200  # readable, and so taller than its frame
    widget.get_by_label("Fit the whole tree").click()
    assert canvas.evaluate(overflow) == 0
    for _ in range(3):
        widget.get_by_label("Zoom in").click()
    before = canvas.evaluate("canvas => canvas.scrollTop")
    canvas.drag_to(canvas, source_position={"x": 9, "y": 150}, target_position={"x": 9, "y": 50})
    assert canvas.evaluate("canvas => canvas.scrollTop") > before
    with page.expect_download() as svg:
        widget.get_by_label("Save as SVG").click()
    with page.expect_download() as png:
        widget.get_by_label("Save as PNG").click()
    assert ElementTree.parse(svg.value.path()).getroot().tag.endswith("svg")
    assert Image.open(png.value.path()).height > 2000


def test_show_more_doubles_a_list_which_stays_so_after_an_answer(notebook):
    widget = notebook.run(
        f"{TABLE}study = pw.PreferenceStudy(pd.DataFrame({{'x': range(1070)}}), seed=0)\n"
        "study.add(9, 2)\n"
        "pw.ChoiceWidget(study)"
    )
    widget.get_by_role("tab", name="Ranking").click()
    expect(widget).to_contain_text("And 1,045 more.")
    press(widget, "Show more")
    expect(widget.locator("li.pw-ranked")).to_have_count(50)
    notebook.page.keyboard.press("s")
    has_answers(widget, 2)
    expect(widget).to_contain_text("And 1,020 more.")
