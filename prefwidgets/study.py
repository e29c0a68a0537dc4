"""Moving, sharing and restoring a study's journal."""

import secrets
from datetime import datetime
from pathlib import Path

from prefwidgets.domain.table import without_shown_only
from prefwidgets.files import FilePath, replacing
from prefwidgets.storage.journal import Journal, JournalError, Record, to_line
from prefwidgets.storage.log import Logbook


class Study(Logbook):
    """The base of both kinds of study: a logbook that can be copied."""

    def save_to(self, path: FilePath) -> Path:
        """Write the whole study to a new journal, and record there from now on."""
        journal = Journal(path)
        with journal.locked():
            if journal.exists:
                raise JournalError(f"{journal.path} already exists. Choose another path.")
            journal.create(self._all_records())
        self._journal, self._damage = journal, ""
        return journal.path

    def ensure_saved(self) -> Path:
        """The journal's path. A study with none starts a new file in the working folder."""
        name = f"{self.kind}-{datetime.now():%Y-%m-%d-%H%M}-{secrets.token_hex(3)}.jsonl"
        return self.path or self.save_to(name)

    def journal_bytes(self, *, shareable: bool = True) -> bytes:
        """The journal. To share, it has keys, features and records, and no shown-only column."""
        self.refresh()
        records = self._all_records()
        return b"".join(map(to_line, map(self._shareable, records) if shareable else records))

    def export(self, path: FilePath, *, shareable: bool = True) -> Path:
        """Write a copy of the journal for sharing: see `journal_bytes`."""
        path = Path(path).expanduser().resolve()
        if path.exists():
            raise JournalError(f"{path} already exists, and may hold answers. Choose another path.")
        with replacing(path) as scratch:
            scratch.write_bytes(self.journal_bytes(shareable=shareable))
        return path

    def restore(self, upload: bytes) -> Path | None:
        """Go on from a downloaded copy of this study's journal, saving it at this study's path.

        Records that the copy lacks are set aside in a new journal, whose path is returned.
        """
        copy = self.load(upload)
        copy._resume(self.domain, {})
        path, aside = self.ensure_saved(), None
        with self._writing():
            if {*map(to_line, self._records)} - {*map(to_line, copy._records)}:
                name = f"{path.stem}-before-{secrets.token_hex(3)}"
                aside = self.export(path.with_stem(name), shareable=False)
            journal = Journal(path)
            journal.create(copy._all_records())
        vars(self).update(vars(copy), _journal=journal, _followers=self._followers)
        self._notify()
        return aside

    def continues(self, other: "Study") -> bool:
        """Whether the other is a copy of this study, as it is now or as it was earlier."""
        ours, theirs = (
            [each._header.get("id"), *(record.get("time") for record in each._records)]
            for each in (self, other)
        )
        return ours[: len(theirs)] == theirs

    def _shareable(self, record: Record) -> Record:
        """The record without what was only shown."""
        if "options" in record:
            return record | {"options": without_shown_only(record["options"])}
        return record
