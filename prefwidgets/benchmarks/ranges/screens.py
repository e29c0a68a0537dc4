"""Campaigns on fully measured tables: find the best 2%, in batches of 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

from prefwidgets.benchmarks.runner import Row, benchmark, grid, means, timed
from prefwidgets.datasets.screens import NIB_IN_METHANOL, SCREENS, load_screen
from prefwidgets.ranges.cost import costs
from prefwidgets.ranges.explanation.check import BANDS
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window

OURS, PEER = "prefwidgets", "BayBE"
SEEDS, RELATED = range(200, 240), ["related", "upside down"]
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

    def hits(self, tried: pd.DataFrame) -> pd.Series:
        return self.target.contains(self.table.loc[tried.index.unique()]).astype(int)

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
            task = kinds.TaskParameter("task", ["now", "earlier"], active_values=["now"])
            parameters, pool = [*parameters, task], pool.assign(task="now")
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

    def score(self, method: str, seed: int) -> Row:
        search = (
            self.by_baybe if method == PEER else partial(self.by_study, fixed=method == "fixed")
        )
        tried, cpu = timed(search, seed)
        return {"hits": self.hits(tried).sum(), "cpu": cpu}


@cache
def table_of(screen: str) -> pd.DataFrame:
    return load_screen(SCREENS[screen])


def by_band(table: pd.DataFrame) -> pd.DataFrame:
    """For each screen and for all, by stated chance: the proposals, its mean, and their hits."""
    table = pd.concat([table, table.assign(screen="all")], ignore_index=True)
    labels = [f"to {high:.0%}" for high in BANDS[1:]]
    bands = pd.cut(table["probability"], BANDS, labels=labels, include_lowest=True)
    rows = table.groupby(["screen", bands], observed=True).agg(
        proposals=("hit", "size"), stated=("probability", "mean"), true=("hit", "mean")
    )
    wide = rows.unstack().sort_index(axis=1, level=1)
    return wide.set_axis([*map(" ".join, wide.columns)], axis=1)


def hit_summary(table: pd.DataFrame) -> pd.DataFrame:
    """For each screen and for all: hits over BayBE's, and each band of the stated chances."""
    rows = means(
        table.groupby(["screen", "seed"], as_index=False).agg(hits=("hit", "sum")), "screen"
    )
    peer = pd.read_csv(str(files(__package__) / "baybe.csv"), index_col="screen")
    rows["over_baybe"] = rows["hits"] / peer["hits"]
    rows.loc["all", "over_baybe"] = gmean(rows["over_baybe"])
    return rows.join(by_band(table))


def gain_summary(table: pd.DataFrame) -> pd.DataFrame:
    """`gain` is over our hits with nothing given."""
    rows = means(table, ["method", "given", "screen"])
    rows["gain"] = rows["hits"].div(rows.xs(OURS).xs("nothing")["hits"], level="screen")
    overall = rows.groupby(["method", "given"], sort=False).agg({"cpu": "mean", "gain": gmean})
    return pd.concat([rows, overall.assign(screen="all").set_index("screen", append=True)])


@benchmark("range-screens", grid(screen=[*SCREENS], seed=SEEDS), summarise=hit_summary)
@benchmark(
    "range-easier-chances", grid(screen=[*SCREENS], seed=SEEDS[:5], best=[0.15]), summarise=by_band
)
def proposals(screen: str, seed: int, best: float = BEST_SHARE) -> pd.DataFrame:
    """Hits in 60 experiments on eleven real screens, and the chances that were stated."""
    task = Screen(table_of(screen), share=best)
    tried = task.by_study(seed)
    return tried.loc[~tried.index.duplicated(), ["probability"]].assign(hit=task.hits(tried))


@benchmark(
    "range-molecules",
    grid(screen=WITH_SMILES, method=[OURS], given=["nothing", "molecules"], seed=SEEDS[:24]),
    grid(screen=["arylation"], method=[PEER], given=["nothing", "molecules"], seed=range(3)),
    grid(screen=["deoxyf"], method=[PEER], given=["molecules"], seed=range(3)),
    summarise=gain_summary,
    peers=[PEER],
)
def with_molecules(screen: str, method: str, given: str, seed: int) -> Row:
    """Hits with and without molecules=, beside BayBE's SubstanceParameter."""
    table = table_of(screen)
    smiles = [*table.select_dtypes(exclude="number")] if given == "molecules" else []
    return Screen(table, smiles).score(method, seed)


@benchmark(
    "range-warm-start",
    grid(screen=["nib", *SPLITS], method=[OURS], given=["nothing"], seed=SEEDS),
    grid(screen=["nib", *SPLITS], method=[OURS], given=[*RELATED, "shuffled"], seed=SEEDS[:15]),
    grid(screen=["nib", "arylation"], method=["fixed"], given=RELATED, seed=SEEDS[:10]),
    grid(screen=["nib"], method=[PEER], given=RELATED, seed=SEEDS[:3]),
    summarise=gain_summary,
    peers=[PEER],
)
def after_a_campaign(screen: str, method: str, given: str, seed: int) -> Row:
    """Hits in six batches, after 100 random results of a related screen: as they are, or spoilt."""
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


@benchmark("range-thrift", grid(priced=[False, True], seed=range(20)))
def thrift(priced: bool, seed: int) -> Row:
    """What cost= saves on a catalyst screen, and the hits that it costs."""
    task = Screen(table_of("oer"))
    tried = task.by_study(seed, cost=METAL_PRICES if priced else None)
    return {"hits": task.hits(tried).sum(), "spent": costs(METAL_PRICES, tried).sum()}
