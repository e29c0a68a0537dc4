"""Time the choice widget in a real JupyterLab, beside a bare round trip to the same kernel.

python scripts/choice_latency.py [--checkout FOLDER ...] [--controls]

Each checkout of the project is timed in turn, so that two versions meet the same machine.
"""

import argparse
from compileall import compile_dir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from jupyterlab_driver import Notebook, open_lab
from playwright.sync_api import Locator, expect

ANSWERS, STARTS, READING_MS = 15, 5, 1500
COUNTRIES, SHOTS = "pw.datasets.load_gapminder()", "pw.datasets.simulated_espresso().space"
TENFOLD = f"__import__('pandas').concat([{COUNTRIES}] * 10, ignore_index=True)"
STUDY = """
import prefwidgets as pw
study = pw.PreferenceStudy({options}, seed=0)
pw.Respondent(lambda option: option.iloc[1], noise=0.5).answer(study, {given})
pw.ChoiceWidget(study)
"""
FIRST_CELL = f"import prefwidgets as pw\npw.ChoiceWidget(pw.PreferenceStudy({COUNTRIES}, seed=0))"
CASES = {
    "142 options, after 20 answers": STUDY.format(options=COUNTRIES, given=20),
    "a space of 4 inputs, after 20 answers": STUDY.format(options=SHOTS, given=20),
    "1,420 options, after 200 answers": STUDY.format(options=TENFOLD, given=200),
}
# From the last key or click to the end of the frame that paints a change of this element.
WATCH = """(selector) => {
    const state = (window.watched ??= {});
    state[selector]?.observer.disconnect();
    const look = () => [...document.querySelectorAll(selector)].map((e) => e.textContent).join();
    const [before, mine] = [look(), (state[selector] = {})];
    const start = (event) => (mine.start ??= event.timeStamp);
    const stop = () => (mine.delay = performance.now() - mine.start);
    for (const type of ["keydown", "click"]) addEventListener(type, start, true);
    mine.observer = new MutationObserver(() => {
        if (!look() || look() === before) return;
        mine.observer.disconnect();
        requestAnimationFrame(() => setTimeout(stop));
    });
    mine.observer.observe(document.body, { childList: true, subtree: true });
}"""
CARDS, TREE = ".pw-cards", ".pw-canvas"


def delay(notebook: Notebook, selector: str) -> float:
    return notebook.page.wait_for_function("s => watched[s].delay", arg=selector).json_value()


def first_cards(notebook: Notebook, setup: str) -> float:
    notebook.restart()
    notebook.run(setup)
    notebook.page.evaluate(WATCH, ".pw-card .pw-title")
    notebook.page.evaluate("watched['.pw-card .pw-title'].start = performance.now()")
    notebook.run(FIRST_CELL)
    return delay(notebook, ".pw-card .pw-title")


def answering(notebook: Notebook, widget: Locator) -> dict[str, float]:
    times: dict[str, list[float]] = {"round trip": [], CARDS: [], TREE: []}
    widget.locator(".pw-card").first.focus()
    for turn in range(ANSWERS):
        notebook.page.wait_for_timeout(READING_MS)
        notebook.round_trip()  # waits for any work that is left
        times["round trip"].append(notebook.round_trip())
        for selector in (CARDS, TREE):
            notebook.page.evaluate(WATCH, selector)
        notebook.page.keyboard.press(["ArrowLeft", "ArrowRight"][turn % 2])
        for selector in (CARDS, TREE):
            times[selector].append(delay(notebook, selector))
    return {name: median(each) for name, each in times.items()}


def controls(notebook: Notebook, widget: Locator) -> dict[str, float]:
    tabs = {
        name: widget.get_by_role("tab", name=name)
        for name in ("Reasons", "Ranking", "Answers", "Settings")
    }
    steps = [
        ("a split", widget.locator(".split").first, ".pw-detail"),
        ("a leaf", widget.locator(".leaf").first, ".pw-detail"),
        ("Unrestricted", widget.get_by_label("Unrestricted"), TREE),
        ("Undo", widget.get_by_role("button", name="Undo"), CARDS),
        *((name, tab, ".pw-pane[tabindex='0']") for name, tab in tabs.items()),
        ("Download to share", widget.get_by_role("button", name="Download to share"), "dialog"),
    ]
    times = {}
    for name, control, changes in steps:
        notebook.page.wait_for_timeout(READING_MS)
        notebook.page.evaluate(WATCH, changes)
        control.dispatch_event("click")
        times[name] = delay(notebook, changes)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkout", nargs="+", type=Path, default=[Path(__file__).parents[1]])
    parser.add_argument("--controls", action="store_true", help="time the other controls too")
    given = parser.parse_args()
    for checkout in given.checkout:  # as pip does on installing
        compile_dir(checkout / "prefwidgets", quiet=1)
    with TemporaryDirectory() as scratch, open_lab(Path(scratch)) as lab, lab.notebook() as book:
        setups = {
            c: f"import sys; sys.path.insert(0, {str(c.resolve())!r})" for c in given.checkout
        }
        starts = [[first_cards(book, setup) for setup in setups.values()] for _ in range(STARTS)]
        for (checkout, setup), times in zip(setups.items(), zip(*starts, strict=True), strict=True):
            print(f"{checkout}\n  first cell to first cards: {median(times):.0f} ms", flush=True)
            book.restart()
            book.run(setup)
            for case, code in CASES.items():
                book.clear()
                widget = book.run(code)
                expect(widget.locator(".pw-canvas svg")).to_be_visible()
                trip, cards, tree = answering(book, widget).values()
                print(
                    f"  {case}: round trip {trip:.0f} ms, cards {cards:.0f} ms ({cards / trip:.1f}"
                    f" round trips), tree {tree:.0f} ms ({tree / trip:.1f})",
                    flush=True,
                )
                if given.controls and widget.get_by_role("tab").count():
                    listed = (f"{name} {ms:.0f}" for name, ms in controls(book, widget).items())
                    print(f"    in ms: {', '.join(listed)}", flush=True)


if __name__ == "__main__":
    main()
