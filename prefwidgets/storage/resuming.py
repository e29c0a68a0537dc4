"""Starting a log, or going on with one whose options or settings may have changed since."""

import secrets
from collections.abc import Mapping
from typing import Any

from prefwidgets.domain.base import Domain, Option
from prefwidgets.files import FilePath
from prefwidgets.storage.journal import Journal, JournalError, to_line
from prefwidgets.storage.log import Log, S


class EditedOptions(JournalError):
    """It is the same study, but options that have records have changed."""

    def __init__(self, source: object, labels: list[str]) -> None:
        self.labels = ", ".join(labels[:10])
        super().__init__(
            f"{source} has records about options that were since edited or removed: {self.labels}. "
            "Restore those rows. Or open it with pw.load(path), and then withdraw those records "
            "or, if the options are still the same ones, call accept_edits(table)."
        )


def open_log(
    kind: type[S],
    domain: Domain,
    settings: Mapping[str, Any],
    path: FilePath | None,
    seed: int | None,
) -> Log[S]:
    """Start a study, or resume the one at `path`. Only changed settings are recorded."""
    new = Log.new(
        kind, domain, {**settings, "seed": secrets.randbits(32) if seed is None else seed}
    )
    if path is None:
        return new
    if not (journal := Journal(path)).exists:
        with journal.locked():
            if not journal.exists:
                new.save_to(journal)
                return new
    log = Log.read(kind, path)
    passed = {k: v for k, v in new.state.settings.items() if k != "seed" or seed is not None}
    changed = log.state.changed_by_code(passed, log.path)
    resume(log, domain)
    if changed:
        log.append("settings", values=changed, by="code")
    return log


def resume(log: Log[S], domain: Domain) -> None:
    """Record how the code's options differ from the journal's, or refuse them."""
    domain, source = domain.with_roles_of(log.state.domain), log.path or "The journal"
    if to_line(domain.to_json()) != to_line(log.state.domain.to_json()):
        with log.writing() as state:
            if (keys := state.domain.matches(domain)) is None:
                raise JournalError(
                    f"{source} belongs to another study, whose options have "
                    f"{[column.name for column in state.domain.columns][:10]}. "
                    "Open it with pw.load(path), or choose another path."
                )
            if lost := labels_lost(log, keys):
                raise EditedOptions(source, lost)
            record_options(log, domain, keys)
    log.amend(domain=domain)  # with its constraint functions and its pictures' folder


def labels_lost(log: Log[S], keys: Mapping[Option, Option]) -> list[str]:
    """The options that have records, and no new key."""
    gone = {old for old, new in keys.items() if new is None}
    return sorted(map(log.state.domain.label, gone and gone & {*log.state.keys_in_use()}))


def record_options(log: Log[S], domain: Domain, keys: Mapping[Option, Option]) -> None:
    moved = [(old, new) for old, new in keys.items() if old != new]
    log.append("options", options=domain.to_json(), moved=moved)
