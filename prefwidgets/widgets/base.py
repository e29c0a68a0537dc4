"""What the widgets share in the kernel: serving a view's requests, and following a study.

The browser asks and the kernel replies (`shared/line.js` is the other end). When the study changes,
the kernel says so once, and then ignores the study until some view asks for the new `state`. So a
burst of changes costs one redraw, and a view that is gone, which never asks, costs nothing.
"""

import asyncio
import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, Literal, TypeVar

import anywidget

from prefwidgets.domain.values import plain
from prefwidgets.study import Study
from prefwidgets.tables import UnclearTable, table_bytes

StudyT = TypeVar("StudyT", bound=Study[Any])
Json = dict[str, Any]
Reply = tuple[Json, list[bytes]]
log = logging.getLogger(__name__)


def in_words(error: BaseException) -> str:
    """An error for someone at a widget, who has no arguments to pass."""
    if isinstance(error, UnclearTable):
        return str(error).removesuffix(error.advice).strip()
    if isinstance(error, KeyboardInterrupt):
        return "The kernel was interrupted before this was done."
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
    If it takes `reading` and meets an unclear table, the person picks a reading, and it runs again.
    """

    def __init__(self) -> None:
        super().__init__()
        self._loop: asyncio.AbstractEventLoop | None = None
        with suppress(RuntimeError):  # outside a kernel there is no loop
            self._loop = asyncio.get_running_loop()
        self._replies: dict[str, dict[int, Reply]] = {}
        """For each view, by number, the replies that it may not have received."""
        self._version = 0
        """Goes with every message, so that a view knows when to redraw even if one was lost."""
        self._is_output = False
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        """What a reader with no kernel sees."""
        return f"<{type(self).__name__}: run this notebook to use it>"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        self._is_output = True
        self.open()  # in case it was freed, and a variable still held it
        return super()._repr_mimebundle_(**kwargs)

    def close(self) -> None:
        super().close()
        with suppress(AttributeError):
            del self._repr_mimebundle_  # ipywidgets blanks it, so that it would never show again

    def report(self, progress: str) -> None:
        """Say how a slow request is getting on."""
        self._say({"progress": progress})

    def _say(self, message: Json, attached: list[bytes] | None = None) -> None:
        self.send(message | {"version": self._version}, attached)

    def _receive(self, _: object, message: Json, buffers: list[bytes]) -> None:
        # JupyterLab delivers messages on a thread of their own, even while a cell is changing the
        # study. Queueing them on the cells' loop makes the two take turns.
        if self._loop:
            self._loop.call_soon_threadsafe(self._handle, message, buffers)
        else:
            self._handle(message, buffers)

    def _handle(self, message: Json, buffers: list[bytes]) -> None:
        view = message["view"]
        if "ping" in message:
            self._say(message)
        elif "left" in message:
            self._replies.pop(view, None)
            if self._is_output and not self._replies:  # one inside a box is the box's to close
                self.close()
        else:
            replies, number = self._replies.get(view, {}), message["number"]
            # A request that overtook a lost one is dropped: the view sends both again, in order.
            if number == max(replies, default=message["oldest"] - 1) + 1:
                replies = {n: reply for n, reply in replies.items() if n >= message["oldest"]}
                replies[number] = self._serve(message["name"], message["arguments"], buffers)
                self._replies[view] = replies
            if number in replies:
                (reply, attached), address = replies[number], {"view": view, "number": number}
                try:
                    self._say(reply | address, attached)
                except (TypeError, ValueError) as error:  # it is not JSON, but the view must hear
                    self._say({"error": in_words(error), "warnings": []} | address)

    def _serve(self, name: str, arguments: Json, buffers: list[bytes]) -> Reply:
        if buffers:
            arguments = {**arguments, "file": File(arguments["file"], bytes(buffers[0]))}
        reply: Json = {}
        attached = []
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            try:
                result = getattr(self, f"on_{name}")(**arguments)
                reply["result"] = result
                if isinstance(result, File):
                    reply["result"], attached = result.name, [result.content]
            except (Exception, KeyboardInterrupt) as error:
                log.debug("%s failed", name, exc_info=True)
                reply["error"] = in_words(error)
                if isinstance(error, UnclearTable) and "reading" in arguments:
                    reply["readings"] = error.options
        reply["warnings"] = [str(w.message) for w in caught if w.category is UserWarning]
        return reply, attached


class StudyView(Served, Generic[StudyT]):
    """A view of a study, with the kernel's half of the foot that `shared/journal.js` draws.

    Subclasses say what to draw in `state`, and change the study in `on_…`. They call
    `study.ensure_saved()` before a change, so that nothing entered by hand is lost.
    """

    def __init__(self, study: StudyT, rater: Any = None) -> None:
        super().__init__()
        self.study, self._rater = study, rater

    def state(self) -> Json:
        """All that the browser needs to draw the study as it is now."""
        raise NotImplementedError

    def on_state(self) -> Json:
        self.study.unsubscribe(self._changed)  # another view may have asked already
        self.study.subscribe(self._changed)  # before `state`, so that a failed fit is not the end
        self.study.refresh()
        journal = {
            "path": self.study.path and str(self.study.path),
            "empty": not self.study.log.records,
            "undo": self._next_step("undo"),
            "redo": self._next_step("redo"),
        }
        return {**self.state(), "journal": journal, "version": self._version}

    def _changed(self) -> None:
        self.study.unsubscribe(self._changed)
        self._version += 1
        self._say({})

    # Undoing.

    def on_undo(self) -> str:
        self.study.ensure_saved()
        return self.study.undo(self._rater)

    def on_redo(self) -> str:
        self.study.ensure_saved()
        return self.study.redo(self._rater)

    def _next_step(self, step: Literal["undo", "redo"]) -> str | None:
        position = self.study.log.next_step(step, plain(self._rater))
        return None if position is None else self.study.log.describe(position)

    # Coming back.

    def on_earlier(self) -> list[tuple[str, str]]:
        """Each earlier journal's name, and what it holds. Voilà's are other visitors'."""
        if os.environ.get("SERVER_SOFTWARE", "").startswith("voila"):
            return []
        return [(path.name, words) for path, words in self.study.earlier_journals().items()]

    def on_resume(self, name: str) -> str:
        if name not in dict(self.on_earlier()):
            raise ValueError(f"{name} is no longer a journal of these options.")
        self.study.resume((self.study.path or Path(name)).with_name(name))
        return f"Going on with {name}."

    def on_start_afresh(self) -> str:
        aside = self.study.start_afresh()
        return f"Started afresh. All that was recorded is now in {aside.name}." if aside else ""

    def on_upload_journal(self, file: File) -> str:
        if aside := self.study.restore(file.content):
            warnings.warn(f"What {file.name} lacks was set aside in {aside}.", stacklevel=1)
        return f"Going on with {file.name}."

    # Sharing and exporting. The report is imported late, as it needs both kinds of study.

    def on_disclosure(self) -> list[Json]:
        rows = self.study.disclosure().reset_index().astype({"column": str, "example": str})
        return rows.to_dict("records")

    def on_download_journal(self, shareable: bool, include: Sequence[int] = ()) -> File:
        content = self.study.journal_bytes(shareable=shareable, include=self._columns(include))
        return File(f"{self._title}{'-to-share' if shareable else ''}.jsonl", content)

    def on_report(self, include: Sequence[int] = ()) -> File:
        from prefwidgets.report.page import report_html

        html = report_html(self.study, self._columns(include))
        return File(f"{self._title}-report.html", html.encode())

    def on_tables(self) -> list[str]:
        from prefwidgets.report.page import tables_of

        return [*tables_of(self.study)]

    def on_export(self, name: str) -> File:
        """One of the study's tables, as "<table>.csv" or "<table>.xlsx"."""
        from prefwidgets.report.page import tables_of

        what, table = Path(name).stem, tables_of(self.study)[Path(name).stem]()
        if what == "batch" and len(table):  # a lab has several sheets out at once
            what += f"-{table['proposal'].min()}-to-{table['proposal'].max()}"
        return File(f"{self._title}-{what}{Path(name).suffix}", table_bytes(table, name))

    def _columns(self, positions: Sequence[int]) -> list[Any]:
        """The columns at these rows of the disclosure."""
        return [*self.study.disclosure().index[[*positions]]] if positions else []

    @property
    def _title(self) -> str:
        return self.study.path.stem if self.study.path else self.study.kind
