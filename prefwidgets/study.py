"""What both kinds of study offer. Each holds a log, whose state holds its domain."""

import secrets
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Self, Unpack

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath, replacing
from prefwidgets.storage import copies
from prefwidgets.storage.journal import Journal
from prefwidgets.storage.log import Log, S
from prefwidgets.storage.resuming import Edits, earlier_logs, resume
from prefwidgets.storage.sharing import disclosure, shared_log
from prefwidgets.tables import Reading, read_table
from prefwidgets.tables.roles import Roles


class Study(Generic[S]):
    """A study changes only by appending records to its log."""

    _state_type: ClassVar[type[Any]]

    def __init__(self, log: Log[S]) -> None:
        self._log = log
        self._reading: Roles | None = None

    @classmethod
    def load(cls, source: FilePath | bytes) -> Self:
        """Reopen a study from its journal alone. From bytes, it reads no picture files.

        Args:
            source: The journal's path, or its bytes.

        Returns:
            The study, which goes on saving at that path.

        Raises:
            JournalError: If a line is damaged, or the journal is of the other kind of study.
        """
        return cls(Log.read(cls._state_type, source))

    @property
    def _domain(self) -> Domain:
        return self._log.state.domain

    @property
    def settings(self) -> Mapping[str, Any]:
        """The settings now in force, by name."""
        return self._log.state.settings

    @property
    def seed(self) -> int:
        """The same seed and the same records give the same questions or proposals."""
        return self.settings["seed"]

    @property
    def path(self) -> Path | None:
        """The journal, or None for a study that lives in memory."""
        return self._log.path

    @property
    def features(self) -> pd.DataFrame:
        """Each column, how it was understood, and whether it is learned from."""
        rows = [(column.name, column.kind, column.used) for column in self._domain.columns]
        return pd.DataFrame(rows, columns=["column", "kind", "used"]).set_index("column")

    @property
    def reading(self) -> Roles:
        """How the last table that was given here was read, or else the options. It prints so."""
        domain = self._domain
        roles = {domain.key_column: "option"} if domain.keyed else {}
        for column in domain.columns:
            shown = "option" if column.name == domain.naming else "note"
            roles[column.name] = "feature" if column.used else shown
        return self._reading or Roles(
            "a row for each option" if domain.finite else "a space", roles
        )

    # Changing.

    @property
    def can_undo(self) -> bool:
        """Whether `undo` has something to take back."""
        return self._log.next_step("undo") is not None

    @property
    def can_redo(self) -> bool:
        """Whether `redo` has something to restore."""
        return self._log.next_step("redo") is not None

    def undo(self, rater: Any = None) -> str:
        """Take back your own last action.

        What another kernel has added since this study was opened is left alone.

        Args:
            rater: Take back this rater's last answer instead.

        Returns:
            A sentence that says what it was.

        Raises:
            ValueError: If there is nothing to undo.

        Example:
            >>> study = pw.PreferenceStudy(["Chai", "Mint"])
            >>> _ = study.add("Chai", "Mint")
            >>> study.undo()
            'Took back answer 1 (Chai over Mint).'
        """
        return self._step("undo", rater)

    def redo(self, rater: Any = None) -> str:
        """Restore what `undo` took back, unless you have done something new since.

        Args:
            rater: Restore this rater's answer instead.

        Returns:
            A sentence that says what it was.

        Raises:
            ValueError: If there is nothing to redo.
        """
        return self._step("redo", rater)

    def _step(self, step: Literal["undo", "redo"], rater: Any) -> str:
        with self._log.writing() as state:
            if (position := self._log.next_step(step, plain(rater))) is None:
                raise ValueError(f"There is nothing to {step}.")
            words = self._log.describe(position)
            if step == "redo" and state.repeats(self._log.records[position]):
                self._log.history.forget(position)
                return f"Did not restore {words}, since the study has been given such rows again."
            self._log.append(step, of=self._log.records[position]["id"])
        return f"{'Took back' if step == 'undo' else 'Restored'} {words}."

    def change_settings(self, **values: Any) -> None:
        """Change settings from now on. They are saved, and stand until the code's own change.

        Args:
            **values: New values, by the names in `settings`.

        Raises:
            ValueError: If there is no such setting, or a value is not allowed.
        """
        for name in values.keys() - self.settings.keys():
            raise ValueError(f"There is no setting {name!r}. Use one of {[*self.settings]}.")
        self._log.append("settings", values=values, by="hand")

    def accept_edits(
        self, table: pd.DataFrame | FilePath, edited: Edits = False, **reading: Unpack[Reading]
    ) -> None:
        """Go on with an edited table: each record stays with its key, or its row's name.

        Args:
            table: The table as it is now, or its file.
            edited: The new name of each renamed row, or None for a removed one. True says that
                every row which keeps its key or name is the same option.
            **reading: For a file, the arguments of `read_table`.

        Raises:
            JournalError: If it is unclear what became of a row that has records.
        """
        rows = table if isinstance(table, pd.DataFrame) else read_table(Path(table), **reading)
        resume(self._log, self._domain.with_rows(rows), edited, by="hand")

    # Following.

    def refresh(self) -> None:
        """Take in what other studies open on the same path have recorded."""
        self._log.refresh()

    # Saving, and coming back.

    def save_to(self, path: FilePath) -> Path:
        """Write the whole study to a new journal, and record there from now on.

        Args:
            path: Where no journal is yet.

        Returns:
            The journal's full path.

        Raises:
            JournalError: If the file exists.
        """
        with (journal := Journal(path)).locked():
            copies.unused(path)
            self._log.save_to(journal)
        return journal.path

    def _ensure_saved(self) -> Path:
        """The journal's path. A study with none starts a new file in the working folder."""
        name = f"{self._log.state.kind}-{datetime.now():%Y-%m-%d-%H%M}-{secrets.token_hex(3)}.jsonl"
        return self.path or self.save_to(name)

    def earlier_journals(self, folder: FilePath | None = None) -> dict[Path, str]:
        """Find other journals of these options.

        Args:
            folder: Where to look. By default, beside this study's journal.

        Returns:
            What each holds, by path, newest first.
        """
        where = Path(folder or (self.path.parent if self.path else "."))
        return {
            log.path: f"{log.state.summary()}, last changed on {log.time[:10]}"
            for log in earlier_logs(self._log, where)
            if log.path
        }

    def resume(self, path: FilePath) -> None:
        """Leave this study's journal as it is, and go on with an earlier one.

        Args:
            path: The earlier journal.

        Raises:
            JournalError: If it is about other options.
        """
        self._log.continue_from(self._read(path))

    def start_afresh(self) -> Path | None:
        """Begin again with the same options. All that was recorded moves to the path returned."""
        if self._log.records:
            self._ensure_saved()
        new = Log.new(self._state_type, self._domain, self._log.state.passed)
        return copies.replace_with(self._log, new)

    def restore(self, upload: bytes) -> Path | None:
        """Go on from a downloaded copy of this study's journal, saving it at this study's path.

        Args:
            upload: The copy's content.

        Returns:
            The path of a new journal with the records that the copy lacks, or None if it has all.

        Raises:
            JournalError: If it is damaged, or about other options.
        """
        copy = self._read(upload)
        self._ensure_saved()
        return copies.replace_with(self._log, copy)

    def _read(self, source: FilePath | bytes) -> Log[S]:
        log = Log.read(self._state_type, source)
        log.state.changed_by_code(
            self._log.state.passed, "That journal"
        )  # it may be another study's
        resume(log, self._domain)
        return log

    # Sharing.

    def disclosure(self, include: Collection[Any] = ()) -> pd.DataFrame:
        """List what a shared copy or a report would hold.

        Args:
            include: More columns to share. "rater" shares the raters' names.

        Returns:
            By column: whether it `leaves`, `why`, and an `example`.
        """
        return disclosure(self._log, include, self._named())

    def shared(self, include: Collection[Any] = ()) -> Self:
        """The study as others get it: only what you chose, and what its findings firmly name.

        You chose the keys, and the columns named in `features=` or in a setting.

        Args:
            include: More columns to share. "rater" shares the raters' names.

        Returns:
            A study in memory, with the present state and none of the past.
        """
        return type(self)(shared_log(self._log, include, self._named()))

    def _named(self) -> Collection[Any]:
        self.refresh()
        return self._firm_features() if self._domain.guessed else ()

    def _firm_features(self) -> Collection[Any]:
        """The features that the records clearly show to matter."""
        return ()

    def journal_bytes(self, *, shareable: bool = True, include: Collection[Any] = ()) -> bytes:
        """The journal of the `shared` study.

        Args:
            shareable: False for the whole journal, with every column and all that was undone.
            include: More columns to share. "rater" shares the raters' names.

        Returns:
            What `export` would write, which `pw.load` opens.
        """
        self.refresh()
        return copies.to_bytes((self.shared(include) if shareable else self)._log)

    def export(
        self, path: FilePath, *, shareable: bool = True, include: Collection[Any] = ()
    ) -> Path:
        """Write the journal of the `shared` study to a new file.

        Args:
            path: Where no file is yet.
            shareable: False for the whole journal, with every column and all that was undone.
            include: More columns to share. "rater" shares the raters' names.

        Returns:
            The file's full path.

        Raises:
            JournalError: If the file exists.
        """
        with replacing(path := copies.unused(path).path) as scratch:
            scratch.write_bytes(self.journal_bytes(shareable=shareable, include=include))
        return path
