"""Draw three studies' trees beside dtreeviz's drawings of regression trees for the same tastes.

python scripts/beside_dtreeviz.py  (it needs dtreeviz, and Graphviz's `dot` program)
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

import dtreeviz
import pandas as pd
from playwright.sync_api import sync_playwright
from sklearn.tree import DecisionTreeRegressor

import prefwidgets as pw
from prefwidgets.files import data_uri

PANEL = """<figure style="margin: 8px; font: 14px sans-serif"><figcaption>{}</figcaption>
<img src="{}" style="width: 600px; height: 390px; object-fit: contain"></figure>"""


def studies() -> Iterator[tuple[str, pw.PreferenceStudy, pd.DataFrame, pd.Series]]:
    """Each with its options and its simulated person's true utilities."""
    countries = pw.datasets.load_gapminder().drop(columns="continent")
    flats = pw.datasets.made_up_flats().drop(columns="district")
    inbox = pw.datasets.made_up_inbox()
    messages = pw.datasets.stored_labels(inbox.messages).table
    life = countries["life expectancy"] / 10 - (countries["population"] > 10_000_000)
    value = (12 * flats["area"] - flats["rent"] + 250 * flats["balcony"]) / 300
    for name, options, taste, answers, settings in (
        ("Countries", countries, life, 20, {"max_leaves": 4}),
        ("Made-up flats", flats, value, 60, {}),
        (
            "Made-up messages",
            messages,
            -inbox.levels,
            100,
            {"winner_is": "more urgent", "strategy": "random"},
        ),
    ):
        study = pw.PreferenceStudy(options, seed=0, **settings)
        pw.Respondent(taste, noise=0.2).answer(study, answers)
        yield f"{name}, {answers} answers", study, options.astype(float), taste


def panels() -> Iterator[str]:
    for name, study, options, taste in studies():
        peer = DecisionTreeRegressor(max_leaf_nodes=len(study.tree.leaves), random_state=0)
        names = {"feature_names": [*options], "target_name": "utility"}
        theirs = dtreeviz.model(peer.fit(options.to_numpy(), taste), options, taste, **names)
        drawings = {name: study.diagram(before=study.tree).svg(), "dtreeviz": theirs.view().svg()}
        for caption, svg in drawings.items():
            yield PANEL.format(caption, data_uri("image/svg+xml", svg.encode()))


if __name__ == "__main__":
    style = "display: inline-grid; grid-template-columns: auto auto"
    grid = f'<div style="{style}">{"".join(panels())}</div>'
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.set_content(grid)
        page.locator("div").screenshot(path=Path(__file__).parents[1] / "docs/beside-dtreeviz.png")
