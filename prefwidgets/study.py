"""What both kinds of study offer. Each holds a log, whose state holds its domain."""

import secrets
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.files import FilePath
from prefwidgets.storage import sharing
from prefwidgets.storage.journal import Journal, JournalError
from prefwidgets.storage.log import Log, S, as_stored
from prefwidgets.storage.resuming import labels_lost, record_options, resume
from prefwidgets.tables import read_table


class Study(Generic[S]):
    """A study changes only by appending records to its log."""

    state_type: ClassVar[type[Any]]

    def __init__(self, log: Log[S]) -> None:
        self.log = log

    @classmethod
    def load(cls, source: FilePath | bytes) -> Self:
        """Reopen a study from its journal alone. From bytes, it reads no picture files."""
        return cls(Log.read(cls.state_type, source))

    @property
    def kind(self) -> str:
        return self.log.state.kind

    @property
    def domain(self) -> Domain:
        return self.log.state.domain

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.log.state.settings

    @property
    def seed(self) -> int:
        return self.settings["seed"]

    @property
    def path(self) -> Path | None:
        """The journal, or None for a study that lives in memory."""
        return self.log.path

    @property
    def features(self) -> pd.DataFrame:
        """Each column, how it was understood, and whether it is learned from."""
        rows = [(column.name, column.kind, column.used) for column in self.domain.columns]
        return pd.DataFrame(rows, columns=["column", "kind", "used"]).set_index("column")

    def keys_in_use(self) -> Collection[Option]:
        return self.log.state.keys_in_use()

    # Changing.

    @property
    def can_undo(self) -> bool:
        return self.log.state.can_undo

    def undo(self) -> None:
        """Take back the last action."""
        with self.log.writing() as state:
            if not state.can_undo:
                raise ValueError("There is nothing to undo.")
            self.log.append("undo")

    def change_settings(self, **values: Any) -> None:
        """Change settings from now on. They are saved, and stand until the code's own change."""
        for name in values.keys() - self.settings.keys():
            raise ValueError(f"There is no setting {name!r}. Use one of {[*self.settings]}.")
        self.log.state.check_settings({**self.settings, **as_stored(values)})
        self.log.append("settings", values=values, by="hand")

    def accept_edits(self, table: pd.DataFrame | FilePath) -> None:
        """Go on with an edited table: each record stays with its key, or its row's name."""
        rows = table if isinstance(table, pd.DataFrame) else read_table(Path(table))
        with self.log.writing() as state:
            domain, keys = state.domain.edited(rows)
            if lost := labels_lost(self.log, keys):
                raise ValueError(
                    f"{lost[:10]} have records, but are not in the table. Restore them."
                )
            record_options(self.log, domain, keys)

    # Following.

    def refresh(self) -> None:
        """Take in what other studies open on the same path have recorded."""
        self.log.refresh()

    def subscribe(self, method: Callable[[], None]) -> None:
        """Call a bound method after each change, for as long as its object lives."""
        self.log.subscribe(method)

    def unsubscribe(self, method: Callable[[], None]) -> None:
        self.log.unsubscribe(method)

    # Saving and sharing.

    def save_to(self, path: FilePath) -> Path:
        """Write the whole study to a new journal, and record there from now on."""
        with (journal := Journal(path)).locked():
            if journal.exists:
                raise JournalError(f"{journal.path} already exists. Choose another path.")
            self.log.save_to(journal)
        return journal.path

    def ensure_saved(self) -> Path:
        """The journal's path. A study with none starts a new file in the working folder."""
        name = f"{self.kind}-{datetime.now():%Y-%m-%d-%H%M}-{secrets.token_hex(3)}.jsonl"
        return self.path or self.save_to(name)

    def journal_bytes(self, *, shareable: bool = True) -> bytes:
        """The journal. To share, it has keys, features and records, and no shown-only column."""
        return sharing.journal_bytes(self.log, shareable)

    def export(self, path: FilePath, *, shareable: bool = True) -> Path:
        """Write a copy of the journal to a new file: see `journal_bytes`."""
        return sharing.export(self.log, path, shareable)

    def restore(self, upload: bytes) -> Path | None:
        """Go on from a downloaded copy of this study's journal, saving it at this study's path.

        Records that the copy lacks are set aside in a new journal, whose path is returned.
        """
        resume(copy := Log.read(self.state_type, upload), self.domain)
        return sharing.restore(self.log, copy, self.ensure_saved())

    def continues(self, other: "Study[S]") -> bool:
        """Whether the other is a copy of this study, as it is now or as it was earlier."""
        ours, theirs = (
            [log.header.get("id"), *(record.get("time") for record in log.records)]
            for log in (self.log, other.log)
        )
        return ours[: len(theirs)] == theirs
