"""Record the README's animation in a real JupyterLab: python scripts/animation.py"""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from hands import drag
from jupyterlab_driver import Notebook, scratch_notebook
from PIL import Image
from playwright.sync_api import Locator, expect

SIZE = 940, 530
SHOWN = (1, 2, 4, 7, 10, 14, 19, 24)
CHOOSING = """
import prefwidgets as pw
countries = pw.datasets.load_gapminder()
study = pw.PreferenceStudy(countries, seed=0, max_depth=3, path="countries.jsonl")
person = pw.Respondent(lambda row: row["life expectancy"] / 10 - (row["population"] > 1e7))
pw.ChoiceWidget(study, question="Where would you rather live?")
"""
EXPERIMENTING = """
machine = pw.datasets.simulated_espresso()
target = pw.Ball({"extraction": 20, "strength": 9}, epsilon=1, name="simulated")
lab = pw.RangeStudy(machine.space, machine.outputs, target, path="espresso.jsonl", seed=0)
for size in (12, 5, 5):
    lab.tell(machine.measure(lab.ask(size)))
lab.ask(3)
pw.RangeWidget(lab)
"""


def picture(widget: Locator) -> Image.Image:
    shot = Image.open(BytesIO(widget.locator(".pw").screenshot())).convert("RGB")
    shot.thumbnail((SIZE[0], shot.height))
    frame = Image.new("RGB", SIZE, "white")
    frame.paste(shot)
    return frame


def choosing(notebook: Notebook) -> Iterator[Image.Image]:
    widget = notebook.run(CHOOSING)
    for count in range(1, 25):
        side = notebook.value("person.choose(study.ask().left, study.ask().right)")
        widget.locator(f".pw-card[data-side={side}]").click()
        expect(widget.locator(".pw-count")).to_contain_text(f"{count} answer")
        if count in SHOWN:
            notebook.page.wait_for_timeout(700)  # the tree glides into place
            yield picture(widget)
    widget.get_by_role("tab", name="Reasons").click()
    expect(widget.locator(".pw-effect").first).to_be_visible()
    yield picture(widget)


def experimenting(notebook: Notebook) -> Iterator[Image.Image]:
    notebook.clear()
    widget = notebook.run(EXPERIMENTING)
    for share in (0.7, 0.73, 0.76, 0.79):
        drag(widget.get_by_role("slider", name="extraction target"), share)
        notebook.page.wait_for_timeout(1000)
        expect(widget.locator(".pw-plot")).to_have_attribute("aria-busy", "false")
        expect(widget.locator(".pw-finding")).to_have_attribute("aria-busy", "false")
        yield picture(widget)


if __name__ == "__main__":
    with scratch_notebook() as book:
        book.page.set_viewport_size({"width": 1116, "height": 900})
        answers = [*choosing(book)]
        frames = [*answers[-2:], *experimenting(book), *answers[:-2]]  # a still shows the first
    target = Path(__file__).parents[1] / "docs" / "animation.gif"
    frames[0].save(target, save_all=True, append_images=frames[1:], duration=1400, loop=0)
