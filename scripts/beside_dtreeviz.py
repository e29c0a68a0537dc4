"""Draw a study's tree beside dtreeviz's drawing of a regression tree for the same taste.

python scripts/beside_dtreeviz.py  (it needs dtreeviz, and Graphviz's `dot` program)
"""

import shutil
from pathlib import Path

import dtreeviz
from playwright.sync_api import sync_playwright
from sklearn.tree import DecisionTreeRegressor

import prefwidgets as pw
from prefwidgets.files import data_uri

PANEL = """<figure style="margin: 8px; font: 14px sans-serif"><figcaption>{}</figcaption>
<img src="{}" style="width: 560px; height: 380px; object-fit: contain"></figure>"""

if __name__ == "__main__":
    countries = pw.datasets.load_gapminder().drop(columns="continent")
    taste = countries["life expectancy"] / 10 - (countries["population"] > 10_000_000)
    study = pw.PreferenceStudy(countries, seed=0, max_depth=2)
    pw.Respondent(taste).answer(study, 30)
    peer = DecisionTreeRegressor(max_leaf_nodes=len(study.tree.leaves), random_state=0)
    names = {"feature_names": [*countries], "target_name": "utility"}
    theirs = dtreeviz.model(peer.fit(countries.to_numpy(), taste), countries, taste, **names)
    drawings = {
        "prefwidgets": study.diagram(before=study.tree).svg(),
        "dtreeviz": theirs.view().svg(),
    }
    panels = (PANEL.format(k, data_uri("image/svg+xml", v.encode())) for k, v in drawings.items())
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.set_content(f'<div style="display: inline-flex">{"".join(panels)}</div>')
        page.locator("div").screenshot(path=Path(__file__).parents[1] / "docs/beside-dtreeviz.png")
