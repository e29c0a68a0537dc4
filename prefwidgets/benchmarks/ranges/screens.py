"""Campaigns on fully measured tables: find the best 2%, from no results, in 12 batches of 5."""

from dataclasses import dataclass
from functools import cache
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets import datasets
from prefwidgets.ranges.cost import costs
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window

PEER = "BayBE"
BEST_SHARE, ROUNDS, BATCH = 0.02, 12, 5
METAL_PRICES = {"Ni": 16, "Fe": 0.5, "Co": 33, "Mn": 2, "Ce": 4, "La": 4}
"""Made up, in the rough proportions of the metals' prices per kg."""

TABLES = {
    "arylation": (datasets.load_arylation, "yield", True),
    "catalysts": (datasets.load_catalysts, "overpotential", False),
    "lipid particles": (datasets.load_lipid_particles, "efficiency", True),
    "boxcrete": (datasets.load_boxcrete, "strength", True),
}
"""Each real table's loader, its output, and whether more of that is better."""


@dataclass(frozen=True, eq=False)
class Hunt:
    """A pool, the truth about one output, and which end of it is wanted."""

    designs: pd.DataFrame
    output: pd.Series
    maximise: bool = True

    @property
    def target(self) -> Window:
        low, high = self.output.quantile([BEST_SHARE, 1 - BEST_SHARE])
        return Window({str(self.output.name): (high, None) if self.maximise else (None, low)})

    def hits(self, tried: pd.Index) -> pd.Series:
        return self.target.contains(self.output[tried].to_frame())

    def by_study(self, seed: int, **settings: Any) -> pd.DataFrame:
        """Everything that a `RangeStudy` proposes."""
        study = RangeStudy(self.designs, str(self.output.name), self.target, seed=seed, **settings)
        for _ in range(ROUNDS):
            study.tell(study.ask(BATCH).join(self.output))
        return study.proposals

    def by_baybe(self, seed: int) -> pd.Index:
        """What BayBE tries with its defaults. It is no dependency: `pip install baybe` first."""
        import baybe

        baybe.utils.random.set_random_seed(seed)
        kinds = baybe.parameters.CategoricalParameter, baybe.parameters.NumericalDiscreteParameter
        parameters = [
            kinds[pd.api.types.is_numeric_dtype(column)](name, column.unique().tolist())
            for name, column in self.designs.items()
        ]
        campaign = baybe.Campaign(
            baybe.searchspace.SearchSpace.from_dataframe(
                self.designs.rename_axis(None), parameters
            ),
            baybe.targets.NumericalTarget(self.output.name, minimize=not self.maximise),
            allow_recommending_already_measured=False,
        )
        tried = []
        for _ in range(ROUNDS):
            batch = campaign.recommend(BATCH)
            campaign.add_measurements(batch.join(self.output))
            tried += [*batch.index]
        return pd.Index(tried)


@cache
def load_hunt(screen: str) -> Hunt:
    load, output, maximise = TABLES[screen]
    table = load()
    truth = table.outputs[output].dropna()
    return Hunt(table.designs.loc[truth.index], truth, maximise)


def hits(screen: str, method: str, seed: int) -> list[dict[str, Any]]:
    """The hits and CPU seconds of one campaign."""
    hunt, start = load_hunt(screen), process_time()
    tried = hunt.by_baybe(seed) if method == PEER else hunt.by_study(seed, acquisition=method).index
    return [{"hits": int(hunt.hits(tried).sum()), "cpu": process_time() - start}]


def chances(screen: str, seed: int) -> list[dict[str, Any]]:
    """Each proposal's stated chance, and whether it came true."""
    hunt = load_hunt(screen)
    stated = hunt.by_study(seed)["probability"].dropna()
    met = hunt.hits(stated.index)
    return [{"probability": p, "hit": int(hit)} for p, hit in zip(stated, met, strict=True)]


def thrift(priced: bool, seed: int) -> list[dict[str, Any]]:
    """What the catalysts that a campaign tries cost, with and without `cost=`."""
    hunt = load_hunt("catalysts")
    tried = hunt.by_study(seed, cost=METAL_PRICES if priced else None)
    spent, met = costs(METAL_PRICES, tried), hunt.hits(tried.index).to_numpy()
    cheapest = spent[met].min() if met.any() else np.nan
    row = {"hits": met.sum(), "spent": spent.sum(), "spent_on_hits": spent[met].sum()}
    return [row | {"cheapest_hit": cheapest}]


def hit_summary(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.groupby(["screen", "method"], sort=False).agg(
        seeds=("hits", "size"),
        hits=("hits", "mean"),
        standard_error=("hits", "sem"),
        empty=("hits", lambda hits: (hits == 0).mean()),
        cpu=("cpu", "mean"),
    )
    peer = table[table["method"] == PEER].groupby("screen")[["hits", "cpu"]].mean()
    return rows.join(rows[[*peer]].div(peer, level="screen").add_suffix("_over_peer"))


def thrift_summary(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.drop(columns="seed").groupby("priced").mean()
    rows["mean_cost_of_a_hit"] = rows.pop("spent_on_hits") / rows["hits"]
    return rows.assign(spent_per_hit=rows["spent"] / rows["hits"])
