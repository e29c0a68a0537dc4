"""The range widget, used as a person would use it."""

import pandas as pd
from firefox_driver import wait_for
from hands import drag, open_tab, pick, press, type_over, upload
from jupyterlab_driver import LAPTOP
from playwright.sync_api import expect

import prefwidgets as pw

STUDY = """
import numpy as np, pandas as pd, prefwidgets as pw
def start(path=None):
    space = dict.fromkeys("abc", (0.0, 1.0))
    study = pw.RangeStudy(space, ["u", "v"], pw.Ball(dict(u=1, v=0.25), 0.2), path=path, seed=0)
    rows = pd.DataFrame(np.random.default_rng(0).random((20, 3)), columns=[*space])
    study.tell(rows.assign(u=rows.a + rows.b, v=rows.a * rows.c))
    return study
"""
SHOW = f"{STUDY}study = start()\nwidget = pw.RangeWidget(study)\nwidget"
BLUE = """canvas => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return 4 * data.filter((red, i) => i % 4 == 0 && data[i + 2] > red + 100).length / data.length;
}"""


def drawn(widget):
    """The canvas, once nothing more is on its way."""
    for part in (".pw-finding", ".pw-plot"):
        expect(widget.locator(part)).to_have_attribute("aria-busy", "false")
    return widget.locator(".pw-frame canvas")


def likely(widget):
    """The share of the picture that has the colours of a high chance."""
    return drawn(widget).evaluate(BLUE)


def upload_sheet(widget, content, *buttons):
    upload(widget.get_by_role("button", name="Upload results"), ("x.csv", content))
    for name in buttons:
        press(widget, name)


def slider(widget, name):
    return widget.get_by_role("slider", name=name)


def type_into(widget, name, value):
    type_over(widget.get_by_role("spinbutton", name=name), f"{value}\n")


def test_sliders_move_the_map_and_the_target_but_never_refit(notebook):
    notebook.page.set_viewport_size(LAPTOP)
    widget = notebook.run(SHOW)
    narrow = likely(widget)
    assert widget.locator(".pw").bounding_box()["height"] <= 529
    assert notebook.value("study.path") is None
    notebook.run("model = study.fit()")

    drag(slider(widget, "tolerance ε"), 0.95)
    notebook.wait_until("study.targets[0].epsilon > 0.3")
    assert likely(widget) > narrow + 0.1
    expect(widget.locator(".pw-badge").first).to_have_text("1")
    expect(widget.locator(".pw-finding")).to_contain_text(notebook.value("study.regions()[0].says"))

    press(widget, "Undo")  # a whole drag is one step
    expect(widget.get_by_role("spinbutton", name="tolerance ε")).to_have_value("0.2")
    slider(widget, "tolerance ε").focus()
    for _ in range(3):  # saving must not take the focus away
        epsilon = notebook.value("study.targets[0].epsilon")
        notebook.page.keyboard.press("ArrowRight")
        notebook.wait_until(f"study.targets[0].epsilon > {epsilon}")

    pick(widget.get_by_role("combobox", name="Other inputs"), "held")
    type_into(widget, "hold c", 0.99)
    drawn(widget).hover(position={"x": 70, "y": 20})
    expect(widget.locator(".pw-tip")).to_contain_text("c: 0.99")
    assert notebook.value("study.fit() is model")


def test_a_slow_kernel_gets_no_backlog_and_draws_the_last_position(notebook):
    widget = notebook.run(SHOW)
    drawn(widget)
    notebook.run(
        "seen, draw = [], widget.on_figure\n"
        "widget.on_figure = lambda **a: seen.append(a['options']['target']['centre']) or draw(**a)"
    )
    # A hundred moves within one turn of the browser's loop, so that no reply can come between.
    slider(widget, "u target").evaluate(
        "input => { for (let i = 1; i <= 100; i++) {"
        "input.value = i; input.dispatchEvent(new Event('input')); } }"
    )
    expect(widget.locator(".pw-plot")).to_have_attribute("aria-busy", "false")
    last = float(widget.get_by_role("spinbutton", name="u target").input_value())
    assert [centre["u"] for centre in notebook.value("seen")[1:]] == [last]


def test_a_window_is_typed_past_its_end_and_a_covered_handle_comes_back(notebook):
    widget = notebook.run(f"{SHOW}\nstudy.set_targets(pw.Window(dict(u=(0.6, 0.9))))\nwidget")
    bounds = "study.targets[0].bounds['u']"
    type_over(widget.get_by_role("spinbutton", name="u at least"), "1.2")
    notebook.page.keyboard.press("Tab")
    expect(widget.locator(".pw-hint")).to_contain_text("1.2 is not below 0.9")
    notebook.page.keyboard.type("1.")
    notebook.start("study.ask(1)")  # a redraw in the middle of a number
    expect(widget.get_by_role("button", name="Enter the result")).to_be_visible()
    notebook.page.keyboard.type("45\n")
    notebook.wait_until(f"{bounds} == (1.2, 1.45)")

    drag(slider(widget, "u at least"), 0.95)
    notebook.wait_until(f"{bounds}[0] > 1.43")
    drag(slider(widget, "u at least"), 0.3)
    notebook.wait_until(f"{bounds}[0] < 1 and {bounds}[1] == 1.45")
    drag(slider(widget, "u at most"), 1)
    notebook.wait_until(f"{bounds}[1] is None")


def test_targets_fixed_inputs_every_view_and_choosing_among_the_hits(notebook):
    widget = notebook.run(SHOW)
    press(widget, "Targets…")
    press(widget, "Add a window")
    expect(slider(widget, "v at most")).to_be_visible()
    widget.get_by_role("checkbox", name="v", exact=True).click()
    notebook.wait_until("study.target('target 2').outputs == ['u']")
    for name, words in [
        ("Outputs", "result"),
        ("Regions", "To test it, run"),
        ("Effects", "in its own units"),
        ("Model check", "can be trusted"),
        ("Hits", "as different as can be"),
    ]:
        open_tab(widget, name)
        expect(widget.get_by_role("tabpanel")).to_contain_text(words)

    press(widget, "Choose among these hits")
    widget.locator(".pw-card").first.click()
    notebook.wait_until("len(widget.choice.answers) == 1")
    press(widget, "← Back to the hits")

    open_tab(widget, "Map")
    press(widget, "Fixed inputs and cost…")
    pick(widget.get_by_role("combobox", name="Cost"), "prices of the inputs")
    type_over(widget.get_by_label("Price of b"), "2.5")
    type_over(widget.get_by_role("dialog").get_by_role("spinbutton", name="a", exact=True), "0.5")
    press(widget, "Save")
    expect(widget.locator(".pw-caption")).to_contain_text("at a 0.5")
    assert notebook.value("(study.fixed, study.cost)") == ({"a": 0.5}, {"b": 2.5})
    expect(widget.get_by_role("alert")).to_have_count(0)


def test_a_batch_comes_back_typed_and_as_a_sheet_and_outlives_the_kernel(notebook):
    code = f"{STUDY}study = start('lab.jsonl')\npw.RangeWidget(study)"
    widget = notebook.run(code)
    press(widget, "Propose a batch")
    type_over(widget.get_by_label("a of proposal 1", exact=True), "0.125")
    widget.get_by_label("proposal 2 failed").check()
    widget.get_by_label("u of proposal 1", exact=True).focus()
    notebook.page.keyboard.type("11")
    notebook.start("study.cancel(3); study.set_targets(pw.Ball(dict(u=1.125), 0.2))")
    expect(widget.get_by_label("u of proposal 3", exact=True)).to_have_count(0)
    notebook.page.keyboard.type("25\n0.1")  # the redraw kept the box, and Enter goes to the next
    widget.get_by_role("button", name="Save typed results").dblclick()
    expect(widget.locator(".pw-doubt").first).to_contain_text("proposal 1: its u of 1125")
    expect(widget).not_to_contain_text("Type a result first")
    type_over(widget.get_by_label("Corrected u of proposal 1"), "1.125")
    notebook.page.keyboard.press("Enter")
    changes = widget.get_by_role("region", name="Changes").locator("td")
    expect(changes).to_have_text(["proposal 1", "u", "1125", "1.125"])

    with notebook.page.expect_download() as download:
        press(widget, "Download sheet (xlsx)")
    sheet = pd.read_excel(download.value.path(), engine="openpyxl")
    assert list(sheet["proposal"]) == [4, 5]
    upload_sheet(
        widget, sheet.assign(u=sheet["a"] + sheet["b"]).to_csv(index=False).encode(), "Add"
    )
    expect(widget.locator(".pw-range-head")).to_contain_text("in 24 results")

    notebook.restart()
    widget = notebook.run(code)
    expect(widget.get_by_role("spinbutton", name="u target")).to_have_value("1.125")
    open_tab(widget, "Results")
    expect(widget.get_by_role("region", name="Results").locator("tbody tr")).to_have_count(24)
    told = "study.results.iloc[20][['a', 'u', 'v']].astype(float).tolist()"
    assert notebook.value(told) == [0.125, 1.125, 0.1]
    press(widget, "Change proposal 1")
    type_over(widget.get_by_role("dialog").get_by_label("v", exact=True), "0.0625")
    press(widget, "Save")
    notebook.wait_until(f"{told} == [0.125, 1.125, 0.0625]")
    # A corrected result has a new id, which its button has only once the table is redrawn.
    expect(widget.get_by_role("region", name="Results")).to_contain_text("0.0625")
    press(widget, "Change proposal 1")
    type_over(widget.get_by_role("dialog").get_by_label("v", exact=True), "0.1\n")  # and back
    expect(changes).to_have_text(["proposal 1", "v", "0.0625", "0.1"])
    expect(widget.locator(".pw-messages > *")).to_have_count(1)  # the earlier notices have gone
    press(widget, "Change proposal 2")
    press(widget, "Remove this result")
    notebook.wait_until("len(study.results) == 23 and not study.results.failed.any()")


def test_errors_and_questions_show_in_the_widget_and_change_nothing(notebook):
    widget = notebook.run(SHOW)
    type_into(widget, "tolerance ε", -1)
    expect(widget.locator(".pw-hint:not(:empty)")).to_contain_text("above 0")
    open_tab(widget, "Experiments")
    upload_sheet(widget, b"a,b,c,u,v\n0.1,0.2,0.3,oops,1\n")
    expect(widget.locator(".pw-refusal")).to_contain_text("oops")
    press(widget, "Cancel")
    assert notebook.value("(len(study.results), study.targets[0].epsilon)") == (20, 0.2)

    rows = b"a,b,c,u,v\n0.5,0.5,0.5,1,0.25\n0.25,0.5,0.5,%g,0.125\n"
    upload_sheet(widget, rows % 0.7, "Add")
    expect(widget).to_contain_text("2 new")
    upload_sheet(widget, rows % 0.75)
    question = widget.locator(".pw-notice", has_text="Nothing is changed yet")
    expect(question).to_be_visible()
    assert notebook.value("study.results.u.tolist()[20:]") == [1, 0.7]
    question.get_by_role("button", name="correct").click()
    press(widget, "Add")
    notebook.wait_until("study.results.u.tolist()[20:] == [1, 0.75]")


def test_a_category_and_a_note_are_corrected_on_screen_and_a_cost_reaches_the_choice(notebook):
    widget = notebook.run(
        f"{STUDY}study = pw.RangeStudy(dict(heat=(0.0, 9.0), pan=['tin', 'glass']), 'Rise (%)',\n"
        "    pw.Window({'Rise (%)': (0, None)}), seed=0)\n"
        "study.tell(pd.DataFrame({'heat': range(6), 'pan': 'tin', 'baker': 'Ode',\n"
        "    'Rise (%)': [f'{k}1%' for k in range(6)], 'fee': [9, 8, 1, 7, 6, 5]}))\n"
        "(widget := pw.RangeWidget(study))"
    )
    open_tab(widget, "Results")
    widget.get_by_role("button", name="Change").first.click()
    pick(widget.get_by_role("dialog").get_by_role("combobox", name="pan"), "glass")
    type_over(widget.get_by_role("dialog").get_by_label("baker"), "Idris\n")
    notebook.wait_until("study.results.iloc[-1][['pan', 'baker']].tolist() == ['glass', 'Idris']")
    expect(widget.get_by_role("columnheader", name="Rise")).to_have_text("Rise (%)")
    notebook.value("study.tell({'heat': 7, 'pan': 'tin', 'Rise (%)': 'failed'}).new")
    press(widget, "Change run 7")
    type_over(widget.get_by_role("dialog").get_by_label("Rise"), "33\n")
    notebook.wait_until("study.results.iloc[-1][['Rise (%)', 'failed']].tolist() == [33, False]")

    open_tab(widget, "Map")
    press(widget, "Fixed inputs and cost…")
    type_over(widget.get_by_role("dialog").get_by_role("spinbutton", name="heat"), "90\n")
    expect(widget.get_by_role("alert")).to_contain_text("heat goes from 0 to 9")
    notebook.page.keyboard.press("Escape")
    expect(widget.get_by_role("alert")).to_have_count(0)

    open_tab(widget, "Hits")
    expect(widget.locator(".pw-annotation", has_text="glass")).to_be_visible()
    pick(widget.get_by_role("combobox", name="Hits"), "2")
    pick(widget.get_by_role("combobox", name="Cost"), "fee")
    press(widget, "Choose among these hits")
    expect(widget.locator(".pw-cards")).to_contain_text("fee1")
    assert notebook.value("widget.choice.features.at['fee', 'used'].item() and not study.fixed")


def test_molecules_a_warm_start_and_a_set_point(notebook):
    widget = notebook.run(
        f"{STUDY}space = dict(heat=(0.0, 9.0), solvent=['CCO', 'CCCO', 'c1ccccc1'])\n"
        "study = pw.RangeStudy(space, 'u', pw.Window(dict(u=(3, 7))), molecules=['solvent'])\n"
        "study.tell((batch := study.ask(12)).assign(u=batch.heat))\n"
        "pw.RangeWidget(study)"
    )
    press(widget, "Propose a batch")
    expect(widget.locator("img.pw-molecule")).to_have_count(5)
    earlier = b"heat,solvent,u\n1,CCO,1.5\n5,CCCO,5.5\n8,CCO,8.5\n"
    upload(widget.get_by_role("button", name="earlier campaign"), ("2025.csv", earlier))
    expect(widget.locator(".pw-range-head")).to_contain_text("warm start from 3")
    open_tab(widget, "Regions")
    widget.get_by_label("or more throughout").click()
    widget.get_by_text("best survives").click()
    type_over(widget.get_by_label("heat ±"), "1.5\n")
    expect(widget.get_by_text("Set point:")).to_contain_text("heat ± 1.5")
    regions = notebook.value("[region.says for region in study.regions(throughout=True)]")
    expect(widget.locator(".pw-region")).to_contain_text(regions)


def test_every_view_follows_the_study(notebook):
    views = [notebook.run(code) for code in (SHOW, "widget", "pw.RangeWidget(study)")]
    assert min(map(likely, views)) > 0.05
    type_into(views[0], "u target", 9)
    for view in views:
        expect(view.get_by_role("spinbutton", name="u target")).to_have_value("9")
        expect(view.locator(".pw-caption")).to_contain_text("unlikely anywhere")
        assert likely(view) == 0


def test_the_result_boxes_of_a_wide_pool_are_in_view(notebook):
    widget = notebook.run(
        f"{STUDY}pool = pd.DataFrame(np.random.default_rng(0).random((40, 8)))\n"
        "pw.RangeWidget(pw.RangeStudy(pool.add_prefix('concentration_'), ['u', 'v'], seed=0))"
    )
    press(widget, "Propose a batch")
    for name in "uv":
        expect(widget.get_by_label(f"{name} of proposal 1")).to_be_in_viewport(ratio=0.99)
    assert widget.locator(".pw-sheet").evaluate("sheet => sheet.scrollWidth > sheet.clientWidth")


def test_odd_labels_tiny_values_and_blank_regions_on_a_phone(notebook):
    x, y, out = '<b>"x"</b> & $a$ %{y}', "油 {b} \\n", "<img src=x onerror=alert(1)> &amp;"
    notebook.page.set_viewport_size({"width": 420, "height": 800})
    widget = notebook.run(
        f"import prefwidgets as pw\nx, y, out = {(x, y, out)!r}\n"
        "study = pw.RangeStudy({x: (0.0, 1.0), y: (0.0, 1.0)}, [out], seed=0,\n"
        "    targets=pw.Ball({out: 5e-9}, 1e-9, name=x),\n"
        "    constraints=[pw.Linear({x: 1, y: 1}, at_most=1)])\n"
        "batch = study.ask(10)\n"
        "study.tell(batch.assign(**{out: 1e-8 * (batch[x] + batch[y])}))\n"
        "pw.RangeWidget(study)"
    )
    assert 0.02 < likely(widget) < 0.2
    expect(widget.locator(".pw-caption")).to_contain_text("rule out the")
    expect(widget.locator(".pw-xtitle, .pw-ytitle")).to_have_text([x, y])
    expect(widget.get_by_role("checkbox", name=out)).to_be_checked()
    expect(widget.locator("img")).to_have_count(0)
    drag(slider(widget, "target"), 0.7)
    notebook.wait_until("6e-9 < study.targets[0].centre[out] < 1e-8")
    assert widget.locator(".pw").evaluate("root => root.scrollWidth <= root.clientWidth")


def test_in_firefox_and_marimo(elsewhere):
    page, folder = elsewhere(f"{STUDY}pw.RangeWidget(start('lab.jsonl'))")
    page.find(".pw-caption", "The best chance")
    narrow = page.find(".pw-frame canvas", then=BLUE)
    page.drag("[type=range][aria-label='tolerance ε']", 0.6, 0.95)
    wait_for(lambda: page.find(".pw-frame canvas", then=BLUE) > narrow + 0.1, "a wider map")
    page.find(".pw-badge", "1")
    page.click("button", "Propose a batch")
    page.click(".pw-entry")
    page.press("1", "Enter", "0")
    page.click("button", "Save typed results")
    page.find(".pw-range-head", "in 21 results")
    page.click("[role=tab]", "Hits")
    page.find(".pw-caption", "as different as can be")
    page.click("button", "Choose among")
    page.click(".pw-card")
    page.find(".pw-count", "1 answer")
    study = pw.load(folder / "lab.jsonl")
    assert study.targets[0].epsilon > 0.3
    assert study.results[["u", "v"]].iloc[-1].tolist() == [1, 0]
