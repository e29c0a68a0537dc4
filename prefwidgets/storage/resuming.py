"""Starting a log, or going on with one whose options or settings may have changed since."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from prefwidgets.domain import versions
from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.given import domain_from_json
from prefwidgets.files import FilePath
from prefwidgets.storage.history import is_action
from prefwidgets.storage.journal import Journal, JournalError, as_stored, read_header
from prefwidgets.storage.log import Log, S
from prefwidgets.storage.state import State

Edits = Mapping[Any, Any] | bool
"""For each row that was edited, by its old key or name: its new one, or None if it is gone.

True says that every row which still has its key or name is the same option."""


class EditedOptions(JournalError):
    """It is the same study, but rows that have records are not in the table as they were."""

    def __init__(self, source: object, edited: dict[Any, Any]) -> None:
        self.edited = edited
        """A likely value for `edited=`, to confirm."""
        names = ", ".join(map(str, [*edited][:10]))
        fix = (
            "or pass edited=True if they are still the same options."
            if all(old == new for old, new in edited.items())
            else f"or say what became of each, as in edited={edited!r}. A row's present name or "
            "key keeps its records, and None withdraws them."
        )
        super().__init__(
            f"{source} has records about options that were since edited or removed: {names}. "
            f"Restore those rows, {fix}"
        )


def open_log(
    kind: type[S],
    domain: Domain,
    settings: Mapping[str, Any],
    path: FilePath | None,
    seed: int | None,
    edited: Edits = False,
    **header: Any,
) -> Log[S]:
    """Start a study, or resume the one at `path`. Only changed settings are recorded."""
    drawn = secrets.randbits(32) if seed is None else seed
    new = Log.new(kind, domain, {**settings, "seed": drawn})
    new.header |= header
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
    resume(log, domain, edited)
    if changed:
        log.append("settings", values=changed, by="code")
    return log


def resume(log: Log[S], domain: Domain, edited: Edits = False, by: str = "code") -> None:
    """Record how these options differ from the journal's, or refuse them."""
    domain = log.state.completed(domain)
    options, old = as_stored(domain.to_json()), as_stored(log.state.domain.to_json())
    if log.stored_version == 1:  # it did not hold these, and opening it should not write to it
        old |= {name: options[name] for name in ("chosen", "units") if name in options}
    if options != old:
        with log.writing() as state:
            keys = _new_keys(state, domain, edited, log.path or "The journal", by == "hand")
            moved = [(was, now) for was, now in keys.items() if was != now]
            edits = versions.old_values(state.domain, domain, keys)
            used = {*state.keys_in_use()} if edits else ()  # a space has neither
            was = [(key, [*cells.items()]) for key, cells in edits.items() if key in used]
            log.append(
                "options", options=options, moved=moved, was=was, by="hand" if edited else by
            )
    log.amend(domain=domain)  # with its constraint functions and its pictures' folder


def _new_keys(
    state: State, new: Domain, edited: Edits, source: object, by_name: bool
) -> dict[Option, Option]:
    old, said = state.domain, {} if isinstance(edited, bool) else edited
    keys, namesakes = old.matches(new), versions.namesakes(old, new)
    if keys is None and not (namesakes or (said and old.finite and new.finite)):
        raise JournalError(
            f"{source} belongs to another study, whose options have "
            f"{[column.name for column in old.columns][:10]}. "
            "Open it with pw.load(path), or choose another path."
        )
    keys = keys or dict.fromkeys(old.positions)
    lost = {key for key, now in keys.items() if now is None}
    for was, now in said.items():
        key = None
        with suppress(ValueError):  # an edit that an earlier sitting has already taken in
            key = old.find(was)
        if key in lost:
            lost.remove(key)
            keys[key] = None if now is None else new.find(now)
    taken = [key for key in keys.values() if key is not None]
    if len(taken) > len(claimed := {*taken}):
        raise ValueError(f"edited={edited!r} makes two rows into one. Give each its own row.")
    likely = {
        key: namesakes[key] for key in lost & namesakes.keys() if namesakes[key] not in claimed
    }
    if by_name or edited is True:
        keys, lost = keys | likely, lost - likely.keys()
    if doubtful := lost and lost & {*state.keys_in_use()}:
        guessed = versions.renamed(old, new, keys | likely) | likely
        guesses = {
            old.called(key): new.called(guessed[key]) if key in guessed else None
            for key in old.positions
            if key in doubtful or (edited is True and key in likely)
        }
        raise EditedOptions(source, {**said, **guesses})
    return keys


def earlier_logs(log: Log[S], folder: Path) -> Iterator[Log[S]]:
    """The folder's other journals that have these very options and something in them."""
    state = log.state
    for path in sorted(folder.glob("*.jsonl"), key=lambda each: -each.lstat().st_mtime):
        with suppress(OSError, ValueError, LookupError, TypeError):  # anything may lie there
            if path.resolve() == log.path or (header := read_header(path))["kind"] != state.kind:
                continue
            if domain_from_json(header["options"]).matches(state.domain) is None:
                continue
            other = Log.read(type(state), path)
            other.state.changed_by_code(state.passed, path)
            resume(other.fork(), state.domain)
            if other.state.keys_in_use() or any(map(is_action, other.records)):
                yield other
