"""Take the manual's pictures in a real JupyterLab: python scripts/pictures.py [PAGE ...]

A picture is what the next `python` block under its heading shows. A comment `<!--python ... -->`
just under the picture runs after that block, to answer for a person or to show something else. A
title, as in `![...](pictures/x.png "Reasons")`, is the tab to open. The gallery lists them all.
"""

import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from hands import open_tab
from jupyterlab_driver import Notebook, scratch_notebook
from PIL import Image, ImageChops, ImageOps
from playwright.sync_api import expect

DOCS = Path(__file__).parents[1] / "docs"
WIDTH = 1180
PART = re.compile(
    r"^#+ (?P<heading>.*?)$|^```python\n(?P<code>.*?)^```|^```.*?^```"
    r'|^!\[(?P<says>[^]]*)\]\((?P<file>pictures/\S+?)(?: "(?P<tab>[^"]*)")?\)\s*'
    r"(?:<!--python\n(?P<hidden>.*?)-->)?",
    re.M | re.S,
)


class Picture(NamedTuple):
    file: str
    says: str
    tab: str | None
    hidden: str | None
    heading: str


def steps(page: Path) -> Iterator[tuple[str | None, Picture | None]]:
    """Each block of code, with the picture that it makes. Either may be missing."""
    heading, waiting = "", None
    for part in PART.finditer(page.read_text("utf-8")):
        if part["code"] or (waiting and (part["heading"] or part["file"])):
            yield part["code"], waiting
            waiting = None
        heading = part["heading"] or heading
        if part["file"]:
            says = " ".join(part["says"].split())
            waiting = Picture(part["file"], says, part["tab"], part["hidden"], heading)
    if waiting:
        yield None, waiting


def pages() -> list[Path]:
    """In the manual's order."""
    names = re.findall(r"^[a-z-]+$", (DOCS / "index.md").read_text("utf-8"), re.M)
    return [DOCS / f"{name}.md" for name in names if name != "gallery"]


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def gallery() -> str:
    text = "# Gallery\n\nEach caption leads to the code that makes its picture.\n"
    for page in pages():
        for picture in filter(None, (picture for _, picture in steps(page))):
            link = f"{page.name}#{anchor(picture.heading)}"
            text += f"\n![]({picture.file})\n\n[{picture.says}]({link})\n"
    return text


def take(notebook: Notebook, page: Path) -> None:
    todo = [*steps(page)]
    while todo and not todo[-1][1]:
        todo.pop()
    for code, picture in todo:
        notebook.clear()
        outputs = [notebook.run(each) for each in (code, picture and picture.hidden) if each]
        if not picture:
            continue
        shown = [area.locator(".jp-OutputArea-output").last for area in outputs]
        output = next(each for each in reversed(shown) if each.count())
        notebook.page.wait_for_timeout(3000)
        if picture.tab:
            open_tab(output, picture.tab)
            notebook.page.wait_for_timeout(2000)
        expect(output.locator("[aria-busy=true]")).to_have_count(0)
        notebook.page.mouse.move(0, 0)
        shot = Image.open(BytesIO(output.screenshot())).convert("RGB")
        shot = ImageOps.expand(shot.crop(ImageChops.invert(shot).getbbox()), 8, "white")
        shot.quantize(128, Image.Quantize.FASTOCTREE).save(DOCS / picture.file, optimize=True)
        print(picture.file)


def main(names: list[str]) -> None:
    (DOCS / "pictures").mkdir(exist_ok=True)
    (DOCS / "gallery.md").write_text(gallery(), "utf-8")
    for page in pages():
        if (not names or page.stem in names) and any(picture for _, picture in steps(page)):
            with scratch_notebook() as notebook:
                notebook.page.set_viewport_size({"width": WIDTH, "height": 1400})
                take(notebook, page)


if __name__ == "__main__":
    main(sys.argv[1:])
