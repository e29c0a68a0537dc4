"""A range study's hits, as options to choose among."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.table import LABELS, Table
from prefwidgets.study import Study


class HasHits(Protocol):
    """What is needed of a `RangeStudy`."""

    @property
    def _domain(self) -> Domain: ...

    @property
    def cost(self) -> Any: ...

    def portfolio(self, k: int | None, *, target: str | None, cost: Any) -> pd.DataFrame: ...


def shortlist(
    study: HasHits,
    k: int | None,
    target: str | None,
    cost: Any,
    features: Sequence[Any] | None,
    earlier: Study[Any] | None,
) -> Table:
    """The hits, with designs and any cost as features. An `earlier` choice is kept up to date."""
    hits = study.portfolio(None, target=target, cost=cost).drop(columns=["proposed_for", "failed"])
    if (proposals := hits["proposal"].dropna()).empty:
        hits = hits.drop(columns="proposal")
    if not study._domain.finite:  # the lab knows a run by the number on its sheet
        labels = {key: f"proposal {int(number)}" for key, number in proposals.items()}
        hits.attrs[LABELS] = {key: f"run {key + 1}" for key in hits.index} | labels
    hits = hits if any(hits.index.names) else hits.rename_axis("result")
    chosen = hits.index.isin(study.portfolio(k, target=target, cost=cost).index)
    design = [feature.name for feature in study._domain.features]
    units = {column.name: column.unit for column in study._domain.columns if column.unit}
    hits.attrs["units"] = {**hits.attrs.get("units", {}), **units}
    if earlier and isinstance(offered := earlier._domain, Table):
        chosen |= hits.index.isin(offered.rows.index)  # though others may now differ more
        _update(earlier, offered, hits[chosen], design)
    if chosen.sum() < 2:
        raise ValueError(f"There are {chosen.sum()} hits, and choosing needs two. Measure more.")
    cost = study.cost if cost is None else cost
    costs = [] if cost is None or cost in design else [cost if isinstance(cost, str) else "cost"]
    table = Table.from_rows(
        hits[chosen], None, features or design + costs, (), study._domain.folder or Path.cwd()
    )
    # What was only guessed to be a feature of the pool has still not been chosen for sharing.
    table.guessed = features is None and study._domain.guessed
    return table


def _update(earlier: Study[Any], offered: Table, hits: pd.DataFrame, design: list[Any]) -> None:
    """Outputs are filled in and corrected later, and a hit is the same one while its design is."""
    if hits.empty or not {*design} <= {*offered.rows}:
        return  # not this study's hits, which resuming will say
    same = Table(offered.rows[design]).matches(Table(hits[design])) or dict.fromkeys(offered.keys)
    answered = earlier._log.state.keys_in_use()
    if lapsed := [key for key in answered if same[key] is None]:
        raise ValueError(
            f"{earlier.path} has answers about {sorted(lapsed)[:10]}, which are no longer hits "
            "with the same design. Withdraw those answers on pw.load(path), or choose another path."
        )
    now = offered.matches(Table(hits)) or dict.fromkeys(offered.keys)
    if any(now[key] is None for key in answered or same):
        earlier.accept_edits(hits)
