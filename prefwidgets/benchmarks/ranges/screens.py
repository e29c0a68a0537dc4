"""Campaigns on fully measured tables: find the best 2%, in batches of 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

from prefwidgets.benchmarks.ranges.reports import by_band
from prefwidgets.datasets.screens import NIB_IN_METHANOL, SCREENS, load_screen
from prefwidgets.ranges.cost import costs
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window

PEER = "BayBE"
BEST_SHARE, ROUNDS, BATCH = 0.02, 12, 5
WITH_SMILES = ["amidation", "arylation", "deoxyf", "lasers", "scope"]
SPLITS = {
    "arylation": ("Temp_C", 120, 90),
    "amidation": ("solvent_smiles", "CN(C)C=O", "C1CCOC1"),
    "barrel": ("x0", 12, 10),
}
"""A screen as two campaigns: the input that parts them, its value now, and its value earlier."""
METAL_PRICES = {"x0": 16, "x1": 0.5, "x2": 33, "x3": 2, "x4": 4, "x5": 4}
"""Made up, in the rough proportions of the prices per kg of oer's Ni, Fe, Co, Mn, Ce and La."""


@dataclass(frozen=True, eq=False)
class Screen:
    """A pool with the truth under `y`, and what a campaign on it is given."""

    table: pd.DataFrame
    molecules: Sequence[str] = ()
    earlier: pd.DataFrame | None = None
    rounds: int = ROUNDS
    share: float = BEST_SHARE

    @property
    def target(self) -> Window:
        return Window({"y": (self.table["y"].quantile(1 - self.share), None)})

    def hits(self, tried: pd.Index) -> pd.Series:
        return self.target.contains(self.table.loc[tried.unique()])

    def by_study(self, seed: int, fixed: bool = False, **settings: Any) -> pd.DataFrame:
        """All that a `RangeStudy` proposes. Earlier results are a warm start, or else `fixed`."""
        pool = self.table
        if fixed:
            pool, settings = pool.assign(campaign="now"), {"fixed": {"campaign": "now"}}
        study = RangeStudy(pool, "y", self.target, seed=seed, molecules=self.molecules, **settings)
        if self.earlier is not None and fixed:
            study.tell(self.earlier.assign(campaign="earlier"), outside=True)
        elif self.earlier is not None:
            study.warm_start(self.earlier)
        for _ in range(self.rounds):
            study.tell(study.ask(BATCH).join(self.table["y"]))
        return study.proposals

    def by_baybe(self, seed: int) -> pd.DataFrame:
        """What BayBE tries with its defaults. It is no dependency: install `baybe[chem]` first."""
        import baybe
        from baybe import parameters as kinds

        def parameter(name: str, values: list[Any]) -> Any:
            if name in self.molecules:
                return kinds.SubstanceParameter(name, dict(zip(values, values, strict=True)))
            if isinstance(values[0], str):
                return kinds.CategoricalParameter(name, values)
            return kinds.NumericalDiscreteParameter(name, values)

        baybe.utils.random.set_random_seed(seed)
        pool = self.table.drop(columns="y")
        parameters = [parameter(name, each.unique().tolist()) for name, each in pool.items()]
        if self.earlier is not None:
            parameters.append(
                kinds.TaskParameter("task", ["now", "earlier"], active_values=["now"])
            )
            pool = pool.assign(task="now")
        campaign = baybe.Campaign(
            baybe.searchspace.SearchSpace.from_dataframe(pool, parameters),
            baybe.targets.NumericalTarget("y"),
            allow_recommending_already_measured=False,
        )
        if self.earlier is not None:
            campaign.add_measurements(self.earlier.assign(task="earlier"))
        batches = []
        for _ in range(self.rounds):
            batches.append(campaign.recommend(BATCH))
            campaign.add_measurements(batches[-1].join(self.table["y"]))
        return pd.concat(batches)

    def score(self, method: str, seed: int) -> list[dict[str, Any]]:
        start = process_time()
        tried = self.by_baybe(seed) if method == PEER else self.by_study(seed, method == "fixed")
        return [{"hits": int(self.hits(tried.index).sum()), "cpu": process_time() - start}]


@cache
def table_of(screen: str) -> pd.DataFrame:
    return load_screen(SCREENS[screen])


def proposals(screen: str, seed: int, best: float = BEST_SHARE) -> list[dict[str, Any]]:
    """Each proposal's stated chance and whether it came true, with the campaign's CPU seconds."""
    task, start = Screen(table_of(screen), share=best), process_time()
    stated = task.by_study(seed)["probability"]
    stated, cpu = stated[~stated.index.duplicated()], process_time() - start
    rows = pd.DataFrame({"probability": stated, "hit": task.hits(stated.index).astype(int)})
    return rows.assign(cpu=cpu).to_dict("records")


def with_molecules(screen: str, method: str, given: str, seed: int) -> list[dict[str, Any]]:
    table = table_of(screen)
    smiles = [*table.select_dtypes(exclude="number")] if given == "molecules" else []
    return Screen(table, smiles).score(method, seed)


def after_a_campaign(screen: str, method: str, given: str, seed: int) -> list[dict[str, Any]]:
    """Six batches, after 100 random results of a related screen: as they are, or spoilt."""
    table = table_of(screen)
    if screen in SPLITS:
        name, *values = SPLITS[screen]
        table, related = (table[table[name] == each].drop(columns=name) for each in values)
    else:
        related = load_screen(NIB_IN_METHANOL)
    y = (earlier := related.sample(100, random_state=seed, ignore_index=True))["y"]
    spoilt = {"upside down": y.max() + y.min() - y, "shuffled": np.roll(y, 1)}
    told = None if given == "nothing" else earlier.assign(y=spoilt.get(given, y))
    return Screen(table.reset_index(drop=True), earlier=told, rounds=6).score(method, seed)


def thrift(priced: bool, seed: int) -> list[dict[str, Any]]:
    """What the catalysts that a campaign tries cost, with and without `cost=`."""
    task = Screen(table_of("oer"))
    tried = task.by_study(seed, cost=METAL_PRICES if priced else None)
    return [{"hits": task.hits(tried.index).sum(), "spent": costs(METAL_PRICES, tried).sum()}]


def hit_summary(table: pd.DataFrame) -> pd.DataFrame:
    """For each screen and for all: hits over BayBE's, and each band of the stated chances."""
    campaigns = table.groupby(["screen", "seed"]).agg(hits=("hit", "sum"), cpu=("cpu", "first"))
    rows = _means(campaigns.groupby("screen"))
    peer = pd.read_csv(str(files(__package__) / "baybe.csv"), index_col="screen")
    rows["over_baybe"] = rows["hits"] / peer["hits"]
    rows.loc["all"] = {"cpu": rows["cpu"].mean(), "over_baybe": gmean(rows["over_baybe"])}
    return rows.join(by_band(table, "screen"))


def gain_summary(table: pd.DataFrame) -> pd.DataFrame:
    """`gain` is over the same library's hits with nothing given."""
    rows = _means(table.groupby(["method", "given", "screen"], sort=False))
    alone = rows.xs("nothing", level="given")["hits"]
    rows["gain"] = [
        hits / alone.get((PEER if method == PEER else "prefwidgets", screen), np.nan)
        for (method, _, screen), hits in rows["hits"].items()
    ]
    overall = rows.groupby(["method", "given"], sort=False).agg({"cpu": "mean", "gain": gmean})
    return pd.concat([rows, overall.assign(screen="all").set_index("screen", append=True)])


def _means(campaigns: Any) -> pd.DataFrame:
    return campaigns.agg(
        seeds=("hits", "size"),
        hits=("hits", "mean"),
        standard_error=("hits", "sem"),
        cpu=("cpu", "mean"),
    )
