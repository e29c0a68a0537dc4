"""What the widgets of a study share: following it, undo, and what goes in and out.

When the study changes, the kernel says so once, and then ignores the study until some view asks for
the new `state`. So a burst of changes costs one redraw, and a view that is gone costs nothing.
"""

import os
import warnings
from collections.abc import Sequence
from hashlib import blake2s
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from prefwidgets.domain.values import plain
from prefwidgets.study import Study
from prefwidgets.tables import table_bytes
from prefwidgets.widgets.base import File, Json
from prefwidgets.widgets.review import Reviewing

StudyT = TypeVar("StudyT", bound=Study[Any])


class StudyView(Reviewing, Generic[StudyT]):
    """A view of a study, with the kernel's half of the foot that `shared/journal.js` draws.

    Subclasses say what to draw in `state`, and change the study in `on_…`. They change it
    through `_saved()`, so that nothing entered by hand is lost.
    """

    def __init__(self, study: StudyT, rater: Any = None) -> None:
        super().__init__()
        self.study, self._rater = study, rater

    def state(self) -> Json:
        """All that the browser needs to draw the study as it is now."""
        raise NotImplementedError

    def on_state(self) -> Json:
        log = self.study._log
        log.unsubscribe(self._changed)  # another view may have asked already
        log.subscribe(self._changed)  # before `state`, so that a failed fit is not the end
        log.refresh()
        journal = {
            "id": log.header["id"],
            "path": self.study.path and str(self.study.path),
            "empty": not log.records,
            "undo": self._next_step("undo"),
            "redo": self._next_step("redo"),
        }
        return {**self.state(), "journal": journal, "version": self._version}

    def _changed(self) -> None:
        self.study._log.unsubscribe(self._changed)
        self._version += 1
        self._say({})

    def _fork(self) -> StudyT:
        """A copy in memory, on which a change can be tried out."""
        self.study.refresh()
        return type(self.study)(self.study._log.fork())

    def _saved(self) -> StudyT:
        self.study._ensure_saved()
        return self.study

    # Undoing.

    def on_undo(self) -> str:
        return self._reworded(self._saved().undo(self._rater))

    def on_redo(self) -> str:
        return self._reworded(self._saved().redo(self._rater))

    def _next_step(self, step: Literal["undo", "redo"]) -> str | None:
        position = self.study._log.next_step(step, plain(self._rater))
        return None if position is None else self._reworded(self.study._log.describe(position))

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
        # A class hands in copies of one notebook's journal, and each needs a name of its own.
        mark = f"-to-share-{blake2s(content, digest_size=3).hexdigest()}" if shareable else ""
        return File(f"{self._title}{mark}.jsonl", content)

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
        return self.study.path.stem if self.study.path else self.study._log.state.kind
