"""The range benchmarks' summaries and plots."""

from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binomtest, gmean

from prefwidgets.benchmarks.ranges.costs import PEER
from prefwidgets.benchmarks.ranges.tasks import TOLERANCE
from prefwidgets.datasets.pools import load_published_scores
from prefwidgets.datasets.sources import DataUnavailable

_BANDS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]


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


def calibration_summary(table: pd.DataFrame) -> pd.DataFrame:
    """By stated chance: how many proposals, the mean chance, and the share that hit."""
    bands = pd.cut(table["probability"], _BANDS, include_lowest=True).rename("chance")
    rows = table.groupby(bands, observed=True).agg(
        proposals=("hit", "size"), stated=("probability", "mean"), hit=("hit", "mean")
    )
    counts = zip(rows["proposals"], rows["hit"], strict=True)
    rows[["low_95", "high_95"]] = [binomtest(round(n * p), n).proportion_ci() for n, p in counts]
    return rows


def calibration_by_screen(table: pd.DataFrame) -> pd.DataFrame:
    parts = {name: calibration_summary(rows) for name, rows in table.groupby("screen", sort=False)}
    return pd.concat(parts, names=["screen"])


def calibration_plot(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(5, 4.5), layout="constrained")
    axes, rows = figure.subplots(), calibration_summary(table)
    axes.plot([0, 1], [0, 1], color="0.7")
    errors = [rows["hit"] - rows["low_95"], rows["high_95"] - rows["hit"]]
    axes.errorbar(rows["stated"], rows["hit"], errors, fmt="o-")
    axes.set(xlabel="chance stated with the proposal", ylabel="share that hit (95% interval)")
    return figure


def tolerance_summary(table: pd.DataFrame) -> pd.DataFrame:
    """Scores, and each as a multiple of random search's, beside the same for the published TB."""
    rows = table.pivot_table("score", ["task", "tolerance"], "acquisition", sort=False)
    theirs = published().set_index(["task", "tolerance", "acquisition"])["published"].unstack()
    theirs = theirs.reindex(rows.index).reindex(columns=["tb", "random"])
    rows = rows.reindex(columns=["diverse", "tb", "random"])
    return rows.assign(
        diverse_lead=rows["diverse"] / rows["random"],
        tb_lead=rows["tb"] / rows["random"],
        published_tb_lead=theirs["tb"] / theirs["random"],
    )


def cost_summary(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.groupby(["task", "method"], sort=False)[["score", "cpu"]].mean()
    peer = table[table["method"] == PEER].groupby("task")["cpu"].mean()
    return rows.assign(cpu_over_peer=rows["cpu"].div(peer, level="task"))


def scale_summary(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_index(["results", "pool", "outputs", "method"])


def correlation_summary(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="seed").groupby(["task", "blank", "correlated"], sort=False).mean()
