"""Writing a log to another file, and going on from a copy."""

import secrets
import shutil
from pathlib import Path

from prefwidgets.files import FilePath
from prefwidgets.storage.journal import Journal, JournalError, to_line
from prefwidgets.storage.log import Log, S


def to_bytes(log: Log[S]) -> bytes:
    return b"".join(map(to_line, log.all_records()))


def unused(path: FilePath) -> Journal:
    if (journal := Journal(path)).exists:
        raise JournalError(
            f"{journal.path} already exists, and may hold answers. Choose another path."
        )
    return journal


def replace_with(log: Log[S], other: Log[S]) -> Path | None:
    """Put the other's records at this log's path. If it lacks any, this log is first copied to a
    new journal, whose path is returned."""
    with log.writing():
        aside, path = None, log.path
        if path and {r["id"] for r in log.records} - {r["id"] for r in other.records}:
            aside = path.with_stem(f"{path.stem}-before-{secrets.token_hex(3)}")
            aside.touch(0o600)
            shutil.copymode(path, aside)
            unused(aside).create(log.all_records(aside))
        if log.journal:
            other.save_to(log.journal)
        log.continue_from(other)
    return aside
