"""The manual's examples run, and the notebooks can be read without a kernel."""

import json
import re
from pathlib import Path

import pictures
import pytest

import prefwidgets as pw

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}
NOTEBOOKS = [
    *sorted(ROOT.glob("notebooks/*.ipynb")),
    *sorted(ROOT.glob("notebooks/course/*.ipynb")),
]


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page):
    names = {"__name__": "__main__"}
    for block in EXAMPLES[page]:
        if re.search(r'torch|strategy="gp"', block):
            pytest.importorskip("botorch")
        exec(compile(block, page, "exec"), names)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_keeps_a_picture_and_no_widget_state(path):
    notebook = json.loads(path.read_text("utf-8"))
    outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
    assert any(kind.startswith("image/") for output in outputs for kind in output.get("data", {}))
    assert "widgets" not in notebook["metadata"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebooks_links_lead_somewhere(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    text = "".join(line for c in cells if c["cell_type"] == "markdown" for line in c["source"])
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", text):
        headings = re.findall(r"^#+ (.*)", (path.parent / file).read_text("utf-8"), re.M)
        assert anchor in ["", *map(pictures.anchor, headings)]


def test_the_reference_has_every_public_name():
    listed = re.findall(r"\w+", (ROOT / "docs/reference.md").read_text("utf-8"))
    assert {*pw.__all__, *pw.ranges.__all__} <= {*listed}


def test_the_gallery_has_every_picture():
    gallery = (ROOT / "docs/gallery.md").read_text("utf-8")
    assert gallery == pictures.gallery()
    assert {*re.findall(r"pictures/([^)]+)", gallery)} == {
        path.name for path in ROOT.glob("docs/pictures/*")
    }


def test_a_formulas_link_names_a_function_in_its_file():
    pages = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*-methods.md"))
    links = re.findall(r"\[`(?:\w+\.)?(?!py`)(\w+)`\]\(\.\./(prefwidgets/\S+?\.py)\)", pages)
    assert links
    for name, file in links:
        named = re.search(rf"(?m)(def|class) {name}\b|^{name}\b", (ROOT / file).read_text("utf-8"))
        assert named, (name, file)
