"""Time the range widget in a real JupyterLab.

    python scripts/range_latency.py [CHECKOUT ...]

First it counts the frames that the map paints during a drag: for this code and, turn about in the
same browser, for each other checkout of the project. Then it times every other control of this
code, at the usual size and at ten times that, beside a bare round trip to the kernel.
"""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from jupyterlab_driver import LAPTOP, Notebook, open_lab
from playwright.sync_api import Locator, expect

HERE = Path(__file__).resolve().parents[1]
DRAGS, SECONDS, TURNS = 3, 2.0, 3
STUDY = """
import numpy as np, pandas as pd, prefwidgets as pw
rng = np.random.default_rng(0)
rows = pd.DataFrame(rng.random(({pool} or {results}, {inputs}))).add_prefix("x")
options = rows if {pool} else dict.fromkeys(rows, (0.0, 1.0))
study = pw.RangeStudy(options, ["u", "v"], pw.Ball(dict(u=0.5, v=0.5), 0.15), seed=0)
told = rows.head({results})
study.tell(told.assign(u=np.sin(3 * told.x0) * told.x1, v=told.mean(axis=1)))
pw.RangeWidget(study)
"""
DRAGGED = {
    "2 inputs": STUDY.format(pool=0, results=50, inputs=2),
    "7 inputs": STUDY.format(pool=0, results=50, inputs=7),
    "pool of 2,000": STUDY.format(pool=2000, results=50, inputs=7),
}
SIZES = {
    "50 results": DRAGGED["7 inputs"],
    "500 results": STUDY.format(pool=0, results=500, inputs=7),
    "50 of 2,000": DRAGGED["pool of 2,000"],
    "500 of 20,000": STUDY.format(pool=20_000, results=500, inputs=7),
}
# Swing the slider to and fro, a step in each of the browser's frames, as a mouse does. Count the
# frames in which the plot was painted, on a canvas or by plotly.js. Playwright's own mouse waits
# for the page after each step, and would be the limit.
SWING = """async (root, seconds) => {
    const plot = root.querySelector(".pw-plot");
    const handle = root.querySelector("[type=range][aria-label='u target']");
    const pen = plot.querySelector(".pw-frame > canvas")?.getContext("2d");
    let [painted, frames, spent] = [false, 0, 0];
    const clear = pen?.clearRect.bind(pen);
    if (pen) pen.clearRect = (...box) => ((painted = true), clear(...box));
    else plot.on("plotly_afterplot", () => (painted = true));
    for (const start = performance.now(); spent < seconds;) {
        handle.value = handle.max * (0.5 + 0.35 * Math.sin(3 * spent));
        handle.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
        [frames, painted, spent] = [frames + painted, false, (performance.now() - start) / 1000];
    }
    handle.dispatchEvent(new Event("change"));
    return frames / spent;
}"""
# From the last click or key to the first of several frames with nothing on its way.
QUIET = """root => {
    const signs = ".pw-progress:not(:empty), .pw-range-view [aria-busy=true]";
    async function delay({ timeStamp }) {
        let since = null;
        for (let calm = 0; calm < 5; calm = since ? calm + 1 : 0) {
            await new Promise(requestAnimationFrame);
            since = root.querySelector(signs) ? null : (since ?? performance.now());
        }
        return since - timeStamp;
    }
    for (const type of ["click", "keydown", "change"]) {
        root.addEventListener(type, (event) => (root.delay = delay(event)), true);
    }
}"""


def shown(notebook: Notebook, code: str) -> Locator:
    notebook.clear()
    widget = notebook.run(code)
    expect(widget.locator(".pw-plot")).to_have_attribute("aria-busy", "false")
    widget.locator(".pw").evaluate("root => root.scrollIntoView()")
    return widget


def frame_rates(notebooks: dict[str, Notebook], code: str) -> pd.Series:
    """Each checkout's median over some drags, which they take in turn."""
    roots = {name: shown(notebook, code).locator(".pw") for name, notebook in notebooks.items()}

    def drag(root: Locator) -> float:
        root.page.wait_for_timeout(1500)
        return root.evaluate(SWING, SECONDS)

    drags = [{name: drag(root) for name, root in roots.items()} for _ in range(DRAGS)]
    for notebook in notebooks.values():
        notebook.clear()
    return pd.DataFrame(drags).median()


def controls(widget: Locator, turn: int) -> dict[str, Callable[[], object]]:
    """A sitting at the widget, step by step. Each turn brings a new result, and so a new model."""

    def press(name: str, role: str = "button") -> Callable[[], None]:
        return widget.get_by_role(role, name=name, exact=True).click  # type: ignore[arg-type]

    def enter(box: Locator, value: float, then: Callable[[], None] | None = None) -> None:
        box.fill(str(value))
        then() if then else box.press("Enter")

    centre, first = (
        widget.get_by_role("spinbutton", name="u target"),
        widget.locator(".pw-entry").first,
    )
    across = widget.get_by_role("combobox", name="Across")
    tabs = ["Results", "Map", "Outputs", "Hits", "Regions", "Effects", "Model check"]
    return {
        "type a target": lambda: enter(centre, 0.3 + turn / 20),
        "Undo": press("Undo"),
        "another axis": lambda: across.select_option(f"x{2 + turn}"),
        "Propose a batch": press("Propose a batch"),
        "Save typed results": lambda: enter(first, 0.5, press("Save typed results")),
        "withdraw a proposal": widget.get_by_role("button", name="Withdraw").first.click,
        **{f"open {tab}": press(tab, "tab") for tab in tabs},
    }


def delays(notebook: Notebook, code: str) -> pd.Series:
    """The median over some turns of each control's delay, in milliseconds."""
    widget, turns = shown(notebook, code), []
    root = widget.locator(".pw")
    root.evaluate(QUIET)
    for turn in range(TURNS):
        notebook.value("study.cancel(study.pending)")
        widget.get_by_role("tab", name="Map").click()
        found = {}
        for name, use in controls(widget, turn).items():
            notebook.page.wait_for_timeout(100)
            expect(widget.locator(".pw-finding")).to_have_attribute("aria-busy", "false")
            root.evaluate("root => root.delay")
            use()
            found[name] = root.evaluate("root => root.delay")
        turns.append(found | {"(a bare round trip)": notebook.round_trip()})
    return pd.DataFrame(turns).median()


def main(others: list[str]) -> None:
    with TemporaryDirectory() as scratch, open_lab(Path(scratch)) as lab, ExitStack() as stack:
        notebooks = {}
        for checkout in [HERE, *(Path(other).resolve() for other in others)]:
            notebook = notebooks[checkout.name] = stack.enter_context(lab.notebook())
            notebook.page.set_viewport_size(LAPTOP)  # type: ignore[arg-type]
            notebook.run(f"import sys\nsys.path.insert(0, {str(checkout)!r})\nimport prefwidgets")
            if not Path(notebook.value("prefwidgets.__file__")).is_relative_to(checkout):
                raise SystemExit(f"{checkout} is not a checkout of prefwidgets.")
        rates = {case: frame_rates(notebooks, code) for case, code in DRAGGED.items()}
        print("Frames a second during a drag", pd.DataFrame(rates).T.round(1), sep="\n", flush=True)
        times = {size: delays(notebooks[HERE.name], code) for size, code in SIZES.items()}
        print(
            "\nMilliseconds until all is drawn", pd.DataFrame(times).round().to_string(), sep="\n"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
