"""What leaves a study: only what its user chose, and what its findings name.

Every shared journal and every report is made by `shared_log`.
"""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from prefwidgets.domain.withholding import CHOSEN, NOT_CHOSEN, leaving, shared
from prefwidgets.storage.journal import as_stored, to_line
from prefwidgets.storage.log import Log, S
from prefwidgets.storage.state import State
from prefwidgets.tables import require_columns
from prefwidgets.words import as_list


def shared_log(log: Log[S], include: Collection[Any], named: Collection[Any]) -> Log[S]:
    """The present state with no past. `named` are the features that the findings name."""
    state, chosen = log.state, _chosen(log.state, include) | {*named}
    options = shared(state.domain, chosen).to_json()
    header = log.header | {"settings": state.shared_settings(), "options": options}
    stamp = {"time": log.time, "final": True}
    records = [
        {**record, "id": f"{header['id']}-{k}", **stamp}
        for k, record in enumerate(state.snapshot(chosen))
    ]
    copy = Log.read(type(state), b"".join(map(to_line, [as_stored(header), *records])))
    if not state.domain.finite:
        copy.amend(domain=state.domain)  # with its constraint functions, for a report's maps
    return copy


def disclosure(log: Log[S], include: Collection[Any], named: Collection[Any]) -> pd.DataFrame:
    """For each column and each kind of note: whether it `leaves`, `why`, and an `example`."""
    state, chosen = log.state, _chosen(log.state, include)
    rows = leaving(state.domain, chosen, named)
    for name, (values, typed) in state.other_text().items():
        why = CHOSEN if name in chosen else "someone typed it" if typed else NOT_CHOSEN
        rows[name] = typed or name in chosen, why, values[0]
    frame = pd.DataFrame([*rows.values()], [*rows], ["leaves", "why", "example"])
    return frame.astype({"leaves": bool}).rename_axis("column")


def _chosen(state: State, include: Collection[Any]) -> set[Any]:
    """Naming a column in a setting, such as `fixed` or `cost`, chooses it too."""
    columns = [column.name for column in state.domain.columns]
    if include := as_list(include):
        require_columns(include, [*columns, *state.other_text()])
    named = [name for v in state.settings.values() if isinstance(v, Mapping) for name in v]
    named += [state.settings.get("cost"), *(state.settings.get("molecules") or ())]
    return {*include, *(name for name in columns if name in named or str(name) in named)}
