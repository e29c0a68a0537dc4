"""What leaves a study. Every shared journal and every report is made by `shared_log`."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from prefwidgets.storage.journal import as_stored, to_line
from prefwidgets.storage.log import Log, S
from prefwidgets.storage.state import State
from prefwidgets.tables import require_columns


def shared_log(log: Log[S], include: Collection[Any] = ()) -> Log[S]:
    """The present state with no past, and with no text but what the user chose."""
    log.refresh()
    state, chosen = log.state, _chosen(log.state, include)
    options = state.domain.shared(chosen).to_json()
    header = log.header | {"settings": state.shared_settings(), "options": options}
    stamp = {"time": log.time, "final": True}
    records = [
        {**record, "id": f"{header['id']}-{k}", **stamp}
        for k, record in enumerate(state.snapshot(chosen))
    ]
    shared = Log.read(type(state), b"".join(map(to_line, [as_stored(header), *records])))
    if not state.domain.finite:
        shared.amend(domain=state.domain)  # with its constraint functions, for a report's maps
    return shared


def disclosure(log: Log[S], include: Collection[Any] = ()) -> pd.DataFrame:
    """For each column and each kind of note: whether it `leaves`, `why`, and an `example`."""
    log.refresh()
    state, chosen = log.state, _chosen(log.state, include)
    rows = state.domain.disclosure(chosen)
    for name, (values, always) in state.other_text().items():
        why = "it names the records" if always else "included" if name in chosen else "a note"
        rows[name] = always or name in chosen, why, values[0]
    frame = pd.DataFrame([*rows.values()], [*rows], ["leaves", "why", "example"])
    return frame.astype({"leaves": bool}).rename_axis("column")


def _chosen(state: State, include: Collection[Any]) -> set[Any]:
    """Naming a column in a setting, such as `fixed` or `cost`, chooses it too."""
    include = [include] if isinstance(include, str) else include
    columns = [column.name for column in state.domain.columns]
    if include:
        require_columns(include, [*columns, *state.other_text()])
    named = [name for v in state.settings.values() if isinstance(v, Mapping) for name in v]
    named += [state.settings.get("cost")]
    return {*include, *(name for name in columns if name in named or str(name) in named)}
