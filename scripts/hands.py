"""Use a page as a person does: with the mouse, the keyboard and the file chooser."""

from pathlib import Path

from playwright.sync_api import Locator, Page


def press(widget: Locator | Page, name: str) -> None:
    widget.get_by_role("button", name=name, exact=True).first.click()


def open_tab(widget: Locator | Page, name: str) -> None:
    widget.get_by_role("tab", name=name).click()


def type_over(box: Locator, text: object) -> None:
    """Replace what is in a box. End the text with a line break to press Enter."""
    box.click()
    box.page.keyboard.press("ControlOrMeta+a")
    box.page.keyboard.type(str(text))


def pick(menu: Locator, text: str) -> None:
    """Open a menu, go to an entry with the arrows, and take it."""
    menu.click()
    position = menu.locator("option").all_inner_texts().index(text)
    for key in ("Home", *["ArrowDown"] * position, "Enter"):
        menu.page.keyboard.press(key)


def upload(button: Locator, *files: Path | tuple[str, bytes]) -> None:
    """Click a button, and pick these in the file chooser: paths, or names with their content."""
    named = [(file.name, file.read_bytes()) if isinstance(file, Path) else file for file in files]
    with button.page.expect_file_chooser() as chooser:
        button.click()
    kind = "application/octet-stream"
    chooser.value.set_files([{"name": n, "mimeType": kind, "buffer": data} for n, data in named])


def drag(slider: Locator, to: float, *, steps: int = 10) -> None:
    """Take a slider by its handle, move it to a share of its track, and let go."""
    slider.scroll_into_view_if_needed()
    box, mouse, handle = slider.bounding_box(), slider.page.mouse, 16
    assert box is not None
    now = slider.evaluate("input => input.value / input.max")
    start, end = (box["x"] + handle / 2 + share * (box["width"] - handle) for share in (now, to))
    mouse.move(start, box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(end, box["y"] + box["height"] / 2, steps=steps)
    mouse.up()
