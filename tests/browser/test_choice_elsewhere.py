"""One pass of the choice widget in Firefox, under JupyterLab and under marimo."""

from firefox_driver import wait_for

import prefwidgets as pw

CELL = """
import prefwidgets as pw
from IPython.display import HTML
study = pw.PreferenceStudy(
    {"hue": range(360), "bold": [True, False]},
    path="colours.jsonl",
    seed=0,
    render=lambda option: HTML(f"<em>drawn {option.hue}</em>"),
)
pw.ChoiceWidget(study)
"""


def test_answering_undoing_and_looking(elsewhere):
    page, folder = elsewhere(CELL)
    page.find(".pw-card em", "drawn")
    page.click(".pw-card")
    page.find(".pw-count", "1 answer")
    for key, count in (("ArrowRight", "2 answers"), ("s", "3 answers"), ("u", "2 answers")):
        page.press(key)
        page.find(".pw-count", count)
    page.find(".pw-note", "Took back the answer")

    def answer_behind_the_split():  # which may still be gliding to its place, away from the click
        page.click(".pw-canvas .split")
        return page.find(
            ".pw-pane", then="e => e.querySelector('.pw-detail .pw-answer')?.textContent"
        )

    assert " over " in wait_for(answer_behind_the_split, "the answers behind a split")
    page.click("[role=tab]", "Ranking")
    page.find(".pw-ranked em", "drawn")
    assert pw.load(folder / "colours.jsonl").answers["choice"].tolist() == ["left", "right"]
