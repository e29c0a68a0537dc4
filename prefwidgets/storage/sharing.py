"""Copies of a journal: to keep, to share, and to go on from."""

import secrets
from pathlib import Path

from prefwidgets.files import FilePath, replacing
from prefwidgets.storage.journal import JournalError, Record, to_line
from prefwidgets.storage.log import Log, S


def journal_bytes(log: Log[S], shareable: bool) -> bytes:
    log.refresh()
    records = log.all_records()
    return b"".join(map(to_line, map(_shareable, records) if shareable else records))


def export(log: Log[S], path: FilePath, shareable: bool) -> Path:
    path = Path(path).expanduser().resolve()
    if path.exists():
        raise JournalError(f"{path} already exists, and may hold answers. Choose another path.")
    with replacing(path) as scratch:
        scratch.write_bytes(journal_bytes(log, shareable))
    return path


def restore(log: Log[S], copy: Log[S], path: Path) -> Path | None:
    """Go on from the copy. Records that it lacks go to a new journal, whose path is returned."""
    with log.writing():
        aside = None
        if {*map(to_line, log.records)} - {*map(to_line, copy.records)}:
            aside = path.with_stem(f"{path.stem}-before-{secrets.token_hex(3)}")
            export(log, aside, shareable=False)
        log.continue_from(copy)
    return aside


def _shareable(record: Record) -> Record:
    """The record without what was only shown."""
    if "table" in (options := record.get("options", {})):
        kept = [column for column in options["table"] if column["name"] in options["features"]]
        return record | {"options": options | {"table": kept}}
    if record.get("type") == "tell":
        private: Record = {"notes": {}, "source": None}
        return record | {"results": [(n, result | private) for n, result in record["results"]]}
    return record
