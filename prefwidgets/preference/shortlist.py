"""A range study's hits, as options to choose among."""

from typing import Any, Protocol

import pandas as pd

from prefwidgets.domain.table import Table
from prefwidgets.study import Study


class HasHits(Protocol):
    """What is needed of a `RangeStudy`."""

    @property
    def features(self) -> pd.DataFrame: ...

    def portfolio(self, k: int | None, *, target: str | None) -> pd.DataFrame: ...


def shortlist(
    study: HasHits, k: int | None, target: str | None, earlier: Study[Any] | None
) -> tuple[pd.DataFrame, list[Any]]:
    """The hits and the columns to learn from. An `earlier` choice is brought up to date."""
    hits = study.portfolio(None, target=target).drop(columns=["proposal", "proposed_for", "failed"])
    hits = hits if any(hits.index.names) else hits.rename_axis("result")
    chosen = hits.index.isin(study.portfolio(k, target=target).index)
    design = [*study.features.index[study.features["used"]]]
    if earlier and isinstance(offered := earlier.domain, Table):
        chosen |= hits.index.isin(offered.rows.index)  # though others may now differ more
        _update(earlier, offered, hits[chosen], design)
    if chosen.sum() < 2:
        raise ValueError(f"There are {chosen.sum()} hits, and choosing needs two. Measure more.")
    costs = [name for name in hits.select_dtypes("number") if "cost" in str(name).casefold()]
    return hits[chosen], design + costs


def _update(earlier: Study[Any], offered: Table, hits: pd.DataFrame, design: list[Any]) -> None:
    """Outputs are filled in and corrected later, and a hit is the same one while its design is."""
    if hits.empty or not {*design} <= {*offered.rows}:
        return  # not this study's hits, which resuming will say
    same = Table(offered.rows[design]).matches(Table(hits[design])) or dict.fromkeys(offered.keys)
    answered = earlier.keys_in_use()
    if lapsed := [key for key in answered if same[key] is None]:
        raise ValueError(
            f"{earlier.path} has answers about {sorted(lapsed)[:10]}, which are no longer hits "
            "with the same design. Withdraw those answers on pw.load(path), or choose another path."
        )
    now = offered.matches(Table(hits)) or dict.fromkeys(offered.keys)
    if any(now[key] is None for key in answered or same):
        earlier.accept_edits(hits)
