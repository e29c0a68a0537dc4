"""A hand that is quicker than the kernel: a late reply must not undo a later action."""

from contextlib import contextmanager

from hands import pick, type_over
from playwright.sync_api import expect

LAB = """
import prefwidgets as pw
targets = [pw.Ball(dict(u=1, v=1, w=1), 0.5, name="one"), pw.Ball(dict(u=3), 0.25, name="two")]
study = pw.RangeStudy({"a": (0.0, 1.0)}, [*"uvw"], targets, seed=0)
pw.RangeWidget(study)
"""


@contextmanager
def unanswered(widget):
    """Hold back what the page sends to the kernel, and then wait for all of it to be answered."""
    expect(widget.locator(".pw-progress").first).to_be_empty()
    widget.page.evaluate(
        """() => {
            const [held, send] = [[], WebSocket.prototype.send];
            WebSocket.prototype.send = function (data) { held.push(() => send.call(this, data)); };
            window.release = () => { WebSocket.prototype.send = send; held.forEach((f) => f()); };
        }"""
    )
    try:
        yield
    finally:
        widget.page.evaluate("release()")
    expect(widget.locator(".pw-progress").first).to_be_empty()


def test_two_quick_ticks_both_count(notebook):
    widget = notebook.run(LAB)
    expect(widget.locator(".pw-plot")).to_have_attribute("aria-busy", "false")
    with unanswered(widget):
        for output in "uv":
            widget.get_by_role("checkbox", name=output, exact=True).click()
    assert notebook.value("study.targets[0].outputs") == ["w"]


def test_a_target_picked_while_another_is_being_saved_is_the_one_shown(notebook):
    widget = notebook.run(LAB)
    expect(widget.locator(".pw-plot")).to_have_attribute("aria-busy", "false")
    epsilon = widget.get_by_role("spinbutton", name="tolerance ε")
    with unanswered(widget):
        for value in ("0.75", "0.875"):
            type_over(epsilon, value)
            epsilon.press("Enter")
        pick(widget.get_by_role("combobox", name="Target", exact=True), "two")
    expect(epsilon).to_have_value("0.25")
    saved = notebook.value("[(target.name, target.epsilon) for target in study.targets]")
    assert saved == [("one", 0.875), ("two", 0.25)]
