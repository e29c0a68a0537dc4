"""Whether the options of a second sitting are still those of the first."""

import warnings
from collections.abc import Callable, Collection
from typing import Any

from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Domain, Table
from prefwidgets.storage.journal import JournalError


class EditedOptions(JournalError):
    """It is the same study, but options that have records have changed."""

    def __init__(self, source: object, labels: list[str]) -> None:
        self.labels = ", ".join(labels[:10])
        super().__init__(
            f"{source} has records about options that were since edited or removed: {self.labels}. "
            "Restore those rows. Or open it with pw.load(path), and then withdraw those records "
            "or, if the options are still the same ones, call accept_edits(table)."
        )


def with_earlier_roles(old: Domain, new: Domain) -> Domain:
    """A new row must not turn private text into a category, which a shared journal would hold."""
    if not (isinstance(old, Table) and isinstance(new, Table) and new.guessed):
        return new
    private = {
        column.name
        for column in old.columns
        if column.kind in ("name", "text")
        or (column.kind == "category" and not column.used and old.rows[column.name].nunique() > 1)
    }
    if not (kept := [each.name for each in new.features if each.name in private]):
        return new
    warnings.warn(
        f"{kept} are only shown, as before. To learn from them, list them in features=.",
        stacklevel=5,
    )
    return Table(
        new.rows, [each.name for each in new.features if each.name not in kept], new.folder
    )


def keys_after_edits(old: Table, new: Table) -> dict[Any, Any]:
    """For each key, that of the option of the same name in the edited table, or None."""
    if not old.numbered:
        return {key: key if key in new else None for key in old.keys}
    name = old.naming
    if not all(name in table.rows and table.rows[name].is_unique for table in (old, new)):
        raise ValueError("Edited rows are known only by their names. Give each row its own.")
    keys = dict(zip(new.rows[name], new.keys, strict=True))
    return dict(zip(old.keys, map(keys.get, old.rows[name]), strict=True))


def key_changes(
    old: Domain, new: Domain, in_use: Callable[[], Collection[Any]], source: object
) -> list[tuple[Any, Any]]:
    """(Old key, new key or None) for each row that moved or left. Raises if one is in use."""
    if isinstance(old, Space) and isinstance(new, Space) and _still_holds(old, new):
        return []
    matches = old.matches(new) if isinstance(old, Table) and isinstance(new, Table) else {}
    if not isinstance(old, Table) or all(key is None for key in matches.values()):
        raise JournalError(
            f"{source} belongs to another study, whose options have "
            f"{[column.name for column in old.columns][:10]}. "
            "Open it with pw.load(path), or choose another path."
        )
    if lost := [key for key in in_use() if matches[key] is None]:
        raise EditedOptions(source, sorted(old.labels[old.position(key)] for key in lost))
    return [(before, after) for before, after in matches.items() if before != after]


def _still_holds(old: Space, new: Space) -> bool:
    """Whether every point of the old space can be written in the new one."""
    kept = {feature.name: feature for feature in new.features}
    return kept.keys() == old.dimensions.keys() and all(
        kept[each.name].kind == each.kind and set(kept[each.name].levels) >= set(each.levels)
        for each in old.features
    )
