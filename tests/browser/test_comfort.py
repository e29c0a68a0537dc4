"""What holds for every widget: accessible, readable when small, and no burden once it is gone."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

SETUP = """
import prefwidgets as pw
countries = pw.datasets.load_gapminder()[:12]
study = pw.PreferenceStudy(countries, seed=0)
study.add_rankings({"a": countries.index[:4], "b": countries.index[:4][::-1]})
for winner, loser in ((5, 6), (6, 7), (7, 5), (8, 0)):
    study.add(*countries.index[[winner, loser]])
machine = pw.datasets.simulated_espresso()
lab = pw.RangeStudy(machine.space, machine.outputs, pw.Ball({"strength": 9}, 1), seed=0)
lab.tell(machine.measure(lab.ask(8)))
lab.ask(2)
start = pw.start()
start.children[0].on_upload(pw.widgets.base.File("t.csv", countries.to_csv().encode()))
display(pw.ChoiceWidget(study), pw.RangeWidget(lab), pw.PanelWidget(pw.Panel(study)), start)
pw.lessons.replay(study)
"""


def faults(page, selector):
    found = Axe().run(page, context={"include": [selector]}).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"][:200]) for each in serious]


def test_axe_finds_nothing_serious_in_either_theme_and_a_small_window_fits(notebook):
    widgets, page = notebook.run(SETUP).locator(".pw"), notebook.page
    expect(widgets.locator(".pw-canvas svg")).to_have_count(3)  # the choice, panel and lesson
    expect(widgets.locator(".pw-crowd").get_by_role("tabpanel")).not_to_be_empty()
    expect(widgets.locator(".pw-plot")).to_have_attribute("aria-busy", "false")
    expect(widgets.get_by_label("Columns")).to_be_visible()
    found = []
    for theme in ("Dark", "Light"):
        notebook.theme(theme)
        found += faults(page, ".pw")
    for tab in ("Reasons", "Ranking", "Answers", "Settings"):
        widgets.first.get_by_role("tab", name=tab).click()
        expect(widgets.first.get_by_role("tabpanel")).not_to_be_empty()
        found += faults(page, ".pw-found")
    assert found == []
    page.set_viewport_size({"width": 420, "height": 800})  # a phone
    page.wait_for_function(
        "[...document.querySelectorAll('.pw')].every((pw) => pw.scrollWidth <= pw.clientWidth)"
    )


def test_views_from_earlier_runs_of_a_cell_do_no_work_and_are_freed(notebook):
    notebook.run(
        "import ipywidgets.widgets.widget as widgets, prefwidgets as pw\n"
        "study, drawn = pw.PreferenceStudy(pw.datasets.load_gapminder(), strategy='random'), []\n"
        "class Counted(pw.ChoiceWidget):\n"
        "    def state(self):\n"
        "        drawn.append(id(self))\n"
        "        return super().state()"
    )
    widget = notebook.run("Counted(study)")
    for _ in range(10):
        expect(widget.locator(".pw-count")).to_have_text("0 answers")
        notebook.rerun()
    expect(widget.locator(".pw-count")).to_have_text("0 answers")
    notebook.run("drawn.clear(); pw.Respondent(lambda row: row['population']).answer(study, 100)")
    expect(widget.locator(".pw-count")).to_have_text("100 answers")
    assert notebook.value("len(drawn)") == 1
    notebook.wait_until("sum(isinstance(w, Counted) for w in widgets._instances.values()) == 1")
