"""The range benchmarks' summaries and plots."""

from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from prefwidgets.benchmarks.ranges.costs import PEER
from prefwidgets.benchmarks.ranges.tasks import TOLERANCE
from prefwidgets.datasets.pools import load_published_scores
from prefwidgets.datasets.sources import DataUnavailable
from prefwidgets.ranges.explanation.check import BANDS


def published() -> pd.DataFrame:
    """The authors' mean scores, with tddft's 0.6 filed under our protocol; empty if not at hand."""
    table = pd.DataFrame(columns=["task", "tolerance_ratio", "acquisition", "mean"])
    with suppress(DataUnavailable):
        table = load_published_scores()
    return pd.DataFrame(
        {
            "task": table["task"],
            "tolerance": table["tolerance_ratio"].where(table["task"] != "tddft", TOLERANCE),
            "acquisition": table["acquisition"].replace("rs", "random"),
            "published": table["mean"].astype(float),
        }
    )


def score_summary(table: pd.DataFrame) -> pd.DataFrame:
    """A row per acquisition and task, and then one over all tasks, with geometric mean ratios."""
    theirs = published().query("tolerance == @TOLERANCE")
    rows = table.groupby(["acquisition", "task"], sort=False).agg(
        seeds=("score", "size"),
        score=("score", "mean"),
        standard_error=("score", "sem"),
        hardest=("hardest", "mean"),
        off_target=("off_target", "mean"),
        cpu=("cpu", "mean"),
    )
    same = theirs.set_index(["acquisition", "task"])["published"].reindex(rows.index)
    best = theirs.groupby("task")["published"].max().reindex(rows.index.get_level_values("task"))
    rows["over_its_published"] = rows["score"] / same
    rows["over_best_published"] = rows["score"] / best.to_numpy()
    ratios = dict.fromkeys(["over_its_published", "over_best_published"], gmean)
    overall = rows.groupby("acquisition", sort=False).agg(
        {"seeds": "min", "score": "mean", "hardest": "mean", "off_target": "mean", "cpu": "mean"}
        | ratios
    )
    return pd.concat([rows, overall.assign(task="all").set_index("task", append=True)])


def score_plot(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 4), layout="constrained")
    axes = figure.subplots()
    tasks = [*table["task"].unique()]
    best = published().query("tolerance == @TOLERANCE").groupby("task")["published"].max()
    axes.bar(tasks, best.reindex(tasks), color="0.85", label="best published")
    for k, (name, runs) in enumerate(table.groupby("acquisition", sort=False)):
        score = runs.groupby("task")["score"].agg(["mean", "sem"]).reindex(tasks)
        places = np.arange(len(tasks)) + 0.11 * (k - 3)
        axes.errorbar(places, score["mean"], score["sem"], fmt="osD^v<x"[k], ms=4, label=name)
    axes.set_ylabel("score (mean ± standard error)")
    axes.tick_params("x", labelsize=9)
    figure.legend(loc="outside upper center", ncols=8, frameon=False)
    return figure


def by_band(table: pd.DataFrame, group: str) -> pd.DataFrame:
    """For each group and for all, by stated chance: the proposals, its mean, and their hits."""
    table = pd.concat([table, table.assign(**{group: "all"})], ignore_index=True)
    labels = [f"to {high:.0%}" for high in BANDS[1:]]
    bands = pd.cut(table["probability"], BANDS, labels=labels, include_lowest=True)
    rows = table.groupby([group, bands], observed=True).agg(
        proposals=("hit", "size"), stated=("probability", "mean"), true=("hit", "mean")
    )
    wide = rows.unstack().sort_index(axis=1, level=1)
    return wide.set_axis([*map(" ".join, wide.columns)], axis=1)


def cost_summary(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.groupby(["task", "method"], sort=False)[["score", "cpu"]].mean()
    peer = table[table["method"] == PEER].groupby("task")["cpu"].mean()
    return rows.assign(cpu_over_peer=rows["cpu"].div(peer, level="task"))
