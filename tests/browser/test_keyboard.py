"""Every control of every widget is reached by Tab and does something. The notebook takes no key.

This runs in Notebook 7, which hears each key before the widget does.
"""

from time import monotonic

import pytest
from jupyterlab_driver import PATIENCE
from playwright.sync_api import expect

SETUP = """
import pandas as pd, prefwidgets as pw
from prefwidgets.widgets.base import File
vans = pd.DataFrame({"load": range(9), "roof": [*"abc"] * 3}, [f"van {k}" for k in range(9)])
study = pw.PreferenceStudy(vans, seed=0)
"""
WIDGETS = {
    "choice": "pw.Respondent(vans['load']).answer(study, 12)\npw.ChoiceWidget(study)",
    "range": (
        "lab = pw.RangeStudy(dict(a=range(10), b=range(10), c=[*'pq']), [*'uv'],\n"
        "    pw.Ball(dict(u=5, v=5), 4), seed=0)\n"
        "lab.tell((batch := lab.ask(12)).assign(u=batch.a, v=batch.b, fee=batch.a + 1))\n"
        "lab.ask(3)\npw.RangeWidget(lab)"
    ),
    "panel": (
        "study.add_rankings({k: vans.index[:: 1 if k % 2 else -1] for k in range(8)})\n"
        "pw.PanelWidget(pw.Panel(study))"
    ),
    "start": "study.save_to('mine/vans.jsonl')\npw.start('mine')",
    "form": (
        "box = pw.start('forms')\n"
        "box.children[0].on_upload(File('vans.csv', vans.to_csv().encode()))\nbox"
    ),
    "survey": "pw.SurveyWidget(study, length=5)",
    "lesson": "pw.lessons.autoplay()",
}
# These leave the screen or empty the study, and so wait until all else has been used.
LEAVING = ("Start afresh", "Remove|", "Remove the", "Play", "Open", "Back", "Choose among")
KEYS = {
    "select-one": ["ArrowDown"],
    "range": ["ArrowRight", "ArrowLeft", "ArrowLeft"],
    "checkbox": [" "],
    "text": ["3", "Tab"],
    "number": ["3", "Tab"],
}
TOOLS = """(root) => {
    const CONTROLS = "button, input, select, summary, a, [role=button]";
    const kind = (e) => e.matches("g") ? e.classList[1] : e.dataset.side ?? e.href;
    const words = (e) => (kind(e) ?? e.ariaLabel ?? (e.textContent || e.parentNode.textContent));
    const within = (e) => e.closest("dialog")?.ariaLabel ?? "";
    const varying = /[0-9]+|[a-z]+(?=.csv|.xlsx)/g;
    const name = (e) => `${words(e)}|${e.type}|${within(e)}`.replace(varying, "");
    const scope = () => root.querySelector("dialog[open]") ?? root;
    const usable = (e) => e.checkVisibility() && !e.disabled && e.ariaDisabled !== "true";
    const state = { changes: 0, at: 0 };
    const changed = () => Object.assign(state, { changes: state.changes + 1, at: Date.now() });
    const real = (change) => change.attributeName !== "data-lm-suppress-shortcuts";
    new MutationObserver((all) => all.some(real) && changed()).observe(root.parentNode, {
        subtree: true, childList: true, attributes: true,
    });
    for (const type of ["input", "fullscreenchange"]) root.addEventListener(type, changed);
    window.tools = {
        state,
        restart: () => (scope() === root ? root : scope().querySelector("button")).focus(),
        controls: () => [...scope().querySelectorAll(CONTROLS)]
            .filter((e) => usable(e) && e.role !== "tab").map(name),
        focused(e = document.activeElement) {
            const atEnd = e.selectedIndex === e.length - 1;
            return scope().contains(e) && { name: name(e), type: e.type, atEnd };
        },
        resting: () => Date.now() - state.at > 40 && !root.querySelector(
            ".pw-progress:not(:empty), .pw-plot[aria-busy=true], .pw-finding[aria-busy=true]"),
    };
}"""


@pytest.fixture(scope="module")
def shared_notebook(lab):
    with lab.notebook(app="Notebook") as notebook:
        yield notebook


class Walker:
    """Uses each kind of control once. Of alike ones, as in the rows of a table, one will do."""

    def __init__(self, root):
        self.root, self.page = root, root.page
        self.used, self.waiting, self.outside = set(), (), 0
        root.evaluate(TOOLS)
        for event in ("download", "filechooser"):
            self.page.on(event, self.count)

    def count(self, _):
        self.outside += 1

    def walk(self, stays):
        """Use all that is on screen. It is false if a control has led elsewhere before the end."""
        while stays():
            self.page.wait_for_function("tools.resting()")
            names = self.page.evaluate("tools.controls()")
            left = [n for n in names if n not in self.used and not n.startswith(self.waiting)]
            if not left:
                return True
            others = [name for name in left if "|select" not in name and "|checkbox" not in name]
            self.use(self.tab_to(others[0] if others else left[-1]))  # a menu may hide what follows
        return False

    def tab_to(self, name):
        """On from where the focus is, and round again from the top once it has left."""
        for _ in range(200):
            focused = self.page.evaluate("tools.focused() || tools.restart()")
            if focused and focused["name"] == name:
                return focused
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {name}, and stays at {focused}")

    def use(self, control):
        name, before = control["name"], (self.page.evaluate("tools.state.changes"), self.outside)
        self.used.add(name)
        keys = KEYS.get(control["type"], ["d", "d", "Enter"])  # "dd" would delete the cell
        keys = ["ArrowUp"] if control["atEnd"] else keys
        for key in keys * (2 if name.startswith(("Zoom in", "Full screen")) else 1):
            self.page.keyboard.press(key)
        deadline = monotonic() + PATIENCE
        while (self.page.evaluate("tools.state.changes"), self.outside) == before:
            assert monotonic() < deadline, f"Nothing came of using {name}"
        self.page.wait_for_function("tools.resting()")
        assert self.page.evaluate("commands") == [], name
        if name.endswith("|") and self.root.locator("dialog").count():
            if self.walk(self.root.locator("dialog").count):
                self.page.keyboard.press("Escape")
                expect(self.root.locator("dialog")).to_have_count(0)
            else:
                self.used.remove(name)  # it has to be opened again

    def leaves(self):
        self.page.evaluate("tools.restart()")
        pressed = (self.page.keyboard.press("Tab") for _ in range(200))
        return any(not self.page.evaluate("tools.focused()") for _ in pressed)


@pytest.mark.parametrize("widget", WIDGETS)
def test_every_control(notebook, widget):
    root = notebook.run(SETUP + WIDGETS[widget]).locator(".pw").first
    expect(root.locator("button:visible").first).to_be_visible()
    notebook.watch_commands()
    walker, chosen = Walker(root), root.locator("[role=tab][aria-selected=true]")
    walker.waiting = ("Close|", *LEAVING)
    for title in root.get_by_role("tab").all_inner_texts():
        while True:
            while (now := chosen.inner_text()) != title:
                walker.tab_to(f"{now}|button|")
                notebook.page.keyboard.press("ArrowRight")
                expect(chosen).not_to_have_text(now)
            if walker.walk(lambda title=title: chosen.inner_text() == title):
                break
        assert walker.leaves()
    walker.walk(lambda: True)
    assert walker.leaves()
    walker.used -= {"Journal…|button|", "Targets…|button|"}
    walker.waiting = ("Close|",)
    walker.walk(lambda: True)
    assert len(walker.used) >= 4
