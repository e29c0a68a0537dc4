"""Drive the machine's own Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import json
import re
import shutil
import subprocess
import time
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from jupyterlab_driver import PATIENCE, WINDOW
from websocket import create_connection

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
KEYS = {"ArrowLeft": "\ue012", "ArrowRight": "\ue014", "Enter": "\ue007", "Tab": "\ue004"}
FIND = """(selector, text) => {
    const shadows = (root) => [...root.querySelectorAll("*")].flatMap((e) => e.shadowRoot ?? []);
    const within = (root) => [...root.querySelectorAll(selector), ...shadows(root).flatMap(within)];
    return within(document).find((e) => e.checkVisibility() && e.textContent.includes(text));
}"""


def wait_for(probe: Callable[[], Any], what: str) -> Any:
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting for {what}")
        time.sleep(0.2)
    return found


class Firefox:
    """One tab. An element is the first visible one with a selector and a text, shadow roots too."""

    def __init__(self, address: str) -> None:
        self._socket = create_connection(f"{address}/session", PATIENCE, suppress_origin=True)
        self._ids = count(1)
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.setViewport", context=self._tab, viewport=WINDOW)

    def goto(self, url: str) -> None:
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression: str) -> Any:
        """The value of some JavaScript, through JSON. A promise is awaited."""
        source = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        target = {"context": self._tab}
        reply = self._send("script.evaluate", expression=source, target=target, awaitPromise=True)
        if reply["type"] == "exception":
            raise RuntimeError(reply["exceptionDetails"]["text"])
        return json.loads(reply["result"]["value"])

    def find(self, selector: str, text: str = "", then: str = "e => e.textContent") -> Any:
        """Wait for an element, and return what the function `then` makes of it."""
        element = f"({FIND})(...{json.dumps([selector, text])})"
        script = f"((e) => e && [({then})(e)])({element})"
        return wait_for(lambda: self.evaluate(script), f"{selector} with {text!r}")[0]

    def click(self, selector: str, text: str = "") -> None:
        self.drag(selector, 0.5, 0.5, text)

    def drag(self, selector: str, start: float, end: float, text: str = "") -> None:
        """Press at one share of an element's width, and let go at another."""
        measure = "e => (e.scrollIntoView({block: 'center'}), e.getBoundingClientRect())"
        box = self.find(selector, text, measure)
        y = round(box["y"] + box["height"] / 2)
        there, here = (
            {"type": "pointerMove", "x": round(box["x"] + share * box["width"]), "y": y}
            for share in (start, end)
        )
        down, up = ({"type": type, "button": 0} for type in ("pointerDown", "pointerUp"))
        self._perform("pointer", [there, down, here, up])

    def press(self, *keys: str) -> None:
        strokes = [(type, KEYS.get(key, key)) for key in keys for type in ("keyDown", "keyUp")]
        self._perform("key", [{"type": type, "value": value} for type, value in strokes])

    def screenshot(self) -> bytes:
        return b64decode(self._send("browsingContext.captureScreenshot", context=self._tab)["data"])

    def close(self) -> None:
        self._socket.close()

    def _perform(self, device: str, actions: list[dict[str, Any]]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._tab, actions=[source])

    def _send(self, method: str, **params: Any) -> Any:
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv())).get("id") != number:
            pass
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]


@contextmanager
def open_firefox(scratch: Path) -> Iterator[Firefox]:
    """Start a headless Firefox, with its profile in the empty folder `scratch`."""
    if not FIREFOX:
        raise RuntimeError("Install Firefox, and put `firefox` or `firefox-esr` on the PATH.")
    command = [FIREFOX, "--headless", "--no-remote", "--remote-debugging-port=0"]
    log = scratch / "firefox.log"
    with (
        log.open("w") as file,
        subprocess.Popen([*command, "--profile", scratch], stdout=file, stderr=file) as process,
    ):
        try:
            address = wait_for(lambda: re.search(r"ws://\S+", log.read_text()), "Firefox")[0]
            with closing(Firefox(address)) as firefox:
                yield firefox
        finally:
            process.terminate()
