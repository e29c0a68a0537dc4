"""Drive a real JupyterLab or Notebook 7 with Playwright, for tests, screenshots and timings."""

import ast
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

PATIENCE = int(os.environ.get("PATIENCE", 120))  # seconds; only a failure waits this long
WINDOW = {"width": 1280, "height": 1100}
LAPTOP = {"width": 1366, "height": 657}  # what a browser leaves of a 1366 × 768 screen
ROUTES = {"JupyterLab": "lab/tree", "Notebook": "notebooks"}
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # keep every cell in the page
}


class Notebook:
    """An open notebook. `page` is its browser tab, and `folder` its kernel's working directory."""

    def __init__(self, page: Page, folder: Path) -> None:
        self.page, self.folder = page, folder
        self._problems: list[str] = []
        page.on("pageerror", lambda error: self._problems.append(error.stack or error.message))

    def run(self, code: str) -> Locator:
        """Run `code` in a new last cell, and return the cell's output area."""
        index = self._js(
            "const index = panel.model.cells.length;"
            "panel.model.sharedModel.insertCell(index, {cell_type: 'code', source: arg});"
            "return index;",
            code,
        )
        return self.rerun(index)

    def rerun(self, index: int = -1) -> Locator:
        """Run a cell again, and return its output area. An error in the cell is raised here."""
        index, outputs = self._js(
            "const index = arg < 0 ? panel.model.cells.length + arg : arg;"
            "panel.content.activeCellIndex = index;"
            "await jupyterapp.commands.execute('notebook:run-cell');"
            "return [index, panel.model.cells.get(index).outputs.toJSON()];",
            index,
        )
        for output in outputs:
            if output["output_type"] == "error":
                raise RuntimeError("\n".join(output["traceback"]))
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-OutputArea")

    def value(self, expression: str) -> Any:
        """The value of a Python expression in the kernel. Its repr must be a literal."""
        reply = self._js(
            "const request = {code: '', silent: true, user_expressions: {value: arg}};"
            "const reply = await panel.sessionContext.session.kernel.requestExecute(request).done;"
            "return reply.content.user_expressions.value;",
            f"repr({expression})",
        )
        if reply["status"] != "ok":
            raise RuntimeError(f"{reply['ename']}: {reply['evalue']}")
        return ast.literal_eval(ast.literal_eval(reply["data"]["text/plain"]))

    def wait_until(self, expression: str) -> None:
        """Wait for a Python expression to be true in the kernel."""
        deadline = time.monotonic() + PATIENCE
        while not self.value(f"bool({expression})"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still false: {expression}")
            self.page.wait_for_timeout(100)

    def round_trip(self) -> float:
        """The milliseconds that the kernel takes to run nothing, as the page sees it."""
        return self._js(
            "const [kernel, start] = [panel.sessionContext.session.kernel, performance.now()];"
            "await kernel.requestExecute({code: '', silent: true}).done;"
            "return performance.now() - start;"
        )

    def reload(self) -> None:
        """Save the notebook with the keyboard, and load the page again."""
        self.page.keyboard.press("ControlOrMeta+s")
        self.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
        self.page.reload()
        self.wait_for_kernel()

    def watch_commands(self) -> None:
        """From now on, the page's `commands` lists what the notebook does with keys."""
        self._js(
            "window.commands = [];"
            "const opening = /^(router|filebrowser):/;"
            "const note = (_, { id }) => opening.test(id) || commands.push(id);"
            "jupyterapp.commands.commandExecuted.connect(note);"
        )

    def start(self, code: str) -> None:
        """Set the kernel running `code`, and do not wait for it."""
        self._js("panel.sessionContext.session.kernel.requestExecute({code: arg});", code)

    def restart(self, *, clear: bool = True) -> None:
        """Restart the kernel, by default with an empty notebook."""
        if clear:
            self.clear()
        self._js("await panel.sessionContext.restartKernel();")
        self.wait_for_kernel()

    def clear(self) -> None:
        """Delete every cell, and so every view."""
        self._js("panel.model.sharedModel.deleteCellRange(0, panel.model.cells.length);")

    def reset(self) -> list[str]:
        """Clear the notebook and restore the window. Returns the page's uncaught errors so far."""
        self.clear()
        self.page.set_viewport_size(WINDOW)
        problems, self._problems = self._problems, []
        return [problem for problem in problems if "blob:" in problem]  # a widget's, not Jupyter's

    def theme(self, name: str) -> None:
        """Switch to the "Light" or the "Dark" theme."""
        theme = f"JupyterLab {name}"
        self._js("await jupyterapp.commands.execute('apputils:change-theme', {theme: arg});", theme)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def wait_for_kernel(self) -> None:
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            "?.connectionStatus === 'connected'"
        )
        self.value("True")

    def _js(self, body: str, arg: object = None) -> Any:
        script = f"async (arg) => {{ const panel = jupyterapp.shell.currentWidget; {body} }}"
        return self.page.evaluate(script, arg)


@dataclass
class Lab:
    """A running server of JupyterLab and Notebook 7, for the folder `root`."""

    browser: Browser
    root: Path
    url: str
    token: str

    def new_notebook(self, *cells: str, app: str = "JupyterLab") -> tuple[Path, str]:
        """Write a notebook in a folder of its own. Returns that, and its route on the server."""
        folder = Path(mkdtemp(dir=self.root))
        kernel = {"name": "python3", "display_name": "Python 3"}
        book = new_notebook(cells=[*map(new_code_cell, cells)], metadata={"kernelspec": kernel})
        (folder / "scratch.ipynb").write_text(json.dumps(book))
        return folder, f"{ROUTES[app]}/{folder.name}/scratch.ipynb?reset&token={self.token}"

    @contextmanager
    def notebook(self, through: str | None = None, app: str = "JupyterLab") -> Iterator[Notebook]:
        """A new notebook with a kernel of its own, perhaps reached `through` another address."""
        folder, route = self.new_notebook(app=app)
        with self.browser.new_context(viewport=WINDOW) as context:
            context.set_default_timeout(PATIENCE * 1000)
            page = context.new_page()
            page.goto((through or self.url) + route)
            notebook = Notebook(page, folder)
            notebook.wait_for_kernel()
            notebook._js("await jupyterapp.restored; jupyterapp.shell.collapseLeft();")
            try:
                yield notebook
            finally:
                notebook._js("await panel.sessionContext.shutdown();")


def find_chromium() -> str | None:
    """The one on the PATH, or else Playwright's own, if that has been installed."""
    if found := shutil.which("chromium"):
        return found
    with sync_playwright() as playwright:
        return shutil.which(playwright.chromium.executable_path)


@contextmanager
def open_lab(scratch: Path) -> Iterator[Lab]:
    """Start JupyterLab on loopback and a Chromium, with every file of theirs under `scratch`."""
    root, token = scratch / "root", secrets.token_hex()
    root.mkdir()
    for plugin, settings in SETTINGS.items():
        path = scratch / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    folders = {
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    environment = os.environ | {name: str(scratch / folder) for name, folder in folders.items()}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={root}"),
        "--LabApp.expose_app_in_browser=True",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",  # the default one contacts a package index
    ]
    expect.set_options(timeout=PATIENCE * 1000)
    with (
        (scratch / "server.log").open("w") as log,
        subprocess.Popen(
            command, env=environment | {"JUPYTER_TOKEN": token}, stdout=log, stderr=log
        ) as server,
    ):
        try:
            with sync_playwright() as playwright:
                # With no Chromium on the PATH, Playwright uses its own.
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                yield Lab(browser, root, _address(server, scratch), token)
        finally:
            server.terminate()


@contextmanager
def scratch_notebook() -> Iterator[Notebook]:
    """A notebook in a JupyterLab of its own, which leaves nothing behind."""
    with TemporaryDirectory() as scratch, open_lab(Path(scratch)) as lab, lab.notebook() as book:
        yield book


def print_delays(cases: dict[str, str], delays: Callable[[Notebook, str], list[float]]) -> None:
    """Time each case's code with `delays`, which gives milliseconds."""
    with scratch_notebook() as notebook:
        for case, code in cases.items():
            times = delays(notebook, code)
            slow = quantiles(times, n=10)[-1]
            print(f"{case}: median {median(times):.0f} ms, 90th percentile {slow:.0f} ms")


def _address(server: "subprocess.Popen[bytes]", scratch: Path) -> str:
    """Wait for the server to say which port it took."""
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(ValueError):  # the file is not there yet, or not yet written
            (info,) = (scratch / "runtime").glob("jpserver-*.json")
            return json.loads(info.read_text())["url"]
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{(scratch / 'server.log').read_text()}")
