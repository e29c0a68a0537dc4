"""What the widgets share in the kernel: serving a view's requests, and following a study.

The browser asks and the kernel replies (`kernel.js` is the other end). When the study changes, the
kernel says so once, and then ignores the study until some view asks for the new `state`. So a burst
of changes costs one redraw, and a view that is gone, which never asks, costs nothing.
"""

import asyncio
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

import anywidget

from prefwidgets.report.page import report_html, tables_of
from prefwidgets.study import Study
from prefwidgets.tables import UnclearTable, table_bytes

StudyT = TypeVar("StudyT", bound=Study[Any])
log = logging.getLogger(__name__)


def in_words(error: Exception) -> str:
    """An error for someone at a widget, who has no arguments to pass."""
    if isinstance(error, UnclearTable):
        return str(error).removesuffix(error.advice).strip()
    worded = isinstance(error, ValueError | OSError)
    return str(error) if worded else f"{type(error).__name__}: {error}"


@dataclass(frozen=True)
class File:
    """A file on its way to or from the browser."""

    name: str
    content: bytes

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Yield a temporary copy, under the file's own name so that messages can quote it."""
        with TemporaryDirectory() as folder:
            path = Path(folder, Path(self.name).name)
            path.write_bytes(self.content)
            yield path


class Served(anywidget.AnyWidget):
    """A widget whose method `on_<name>` answers the browser's `kernel.call("<name>", arguments)`.

    A method returns plain JSON values or a `File`. What it raises or warns of shows in the widget.
    """

    def __init__(self) -> None:
        super().__init__()
        self._loop: asyncio.AbstractEventLoop | None = None
        with suppress(RuntimeError):  # outside a kernel there is no loop
            self._loop = asyncio.get_running_loop()
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        """What a reader with no kernel sees."""
        return f"<{type(self).__name__}: run this notebook to use it>"

    def report(self, progress: str) -> None:
        """Say how a slow request is getting on."""
        self.send({"progress": progress})

    def _receive(self, _: object, request: dict[str, Any], buffers: list[bytes]) -> None:
        # JupyterLab delivers messages on a thread of their own, even while a cell is changing the
        # study. Queueing them on the cells' loop makes the two take turns.
        if self._loop:
            self._loop.call_soon_threadsafe(self._serve, request, buffers)
        else:
            self._serve(request, buffers)

    def _serve(self, request: dict[str, Any], buffers: list[bytes]) -> None:
        arguments = request["arguments"]
        if buffers:
            arguments = {**arguments, "file": File(arguments["file"], bytes(buffers[0]))}
        reply, attached = {"id": request["id"]}, []
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            try:
                result = getattr(self, f"on_{request['name']}")(**arguments)
            except Exception as error:
                log.debug("%s failed", request["name"], exc_info=True)
                reply["error"] = in_words(error)
            else:
                reply["result"] = result
                if isinstance(result, File):
                    reply["result"], attached = result.name, [result.content]
        reply["warnings"] = [str(w.message) for w in caught if w.category is UserWarning]
        self.send(reply, attached)


class StudyView(Served, Generic[StudyT]):
    """A view of a study. Subclasses say what to draw in `state`, and change the study in `on_…`.

    They call `study.ensure_saved()` before a change, so that nothing entered by hand is lost.
    """

    def __init__(self, study: StudyT) -> None:
        super().__init__()
        self.study = study

    def state(self) -> dict[str, Any]:
        """All that the browser needs to draw the study as it is now."""
        raise NotImplementedError

    def on_state(self) -> dict[str, Any]:
        self.study.unsubscribe(self._changed)  # another view may have asked already
        self.study.subscribe(self._changed)  # before `state`, so that a failed fit is not the end
        self.study.refresh()
        journal = {
            "path": self.study.path and str(self.study.path),
            "tables": [*tables_of(self.study)],
        }
        return {**self.state(), "journal": journal}

    def on_export(self, name: str) -> File:
        """The report, or one of the study's tables as "<table>.csv" or "<table>.xlsx"."""
        if name == "report.html":
            return File(f"{self._title}-{name}", report_html(self.study).encode())
        what, table = Path(name).stem, tables_of(self.study)[Path(name).stem]()
        if what == "batch" and len(table):  # a lab has several sheets out at once
            what += f"-{table['proposal'].min()}-to-{table['proposal'].max()}"
        return File(f"{self._title}-{what}{Path(name).suffix}", table_bytes(table, name))

    def on_download_journal(self, shareable: bool) -> File:
        content = self.study.journal_bytes(shareable=shareable)
        if shareable:  # only its owner can tell if a column that was learned from is private
            names = ", ".join(str(feature.name) for feature in self.study.domain.features)
            warnings.warn(f"Beside the keys, it holds these columns: {names}.", stacklevel=1)
        return File(f"{self._title}{'-to-share' if shareable else ''}.jsonl", content)

    def on_upload_journal(self, file: File) -> None:
        if aside := self.study.restore(file.content):
            warnings.warn(f"What {file.name} lacks was set aside in {aside}.", stacklevel=1)

    @property
    def _title(self) -> str:
        return self.study.path.stem if self.study.path else self.study.kind

    def _changed(self) -> None:
        self.study.unsubscribe(self._changed)
        self.send({"changed": True})
