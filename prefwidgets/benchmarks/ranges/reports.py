"""The range benchmarks' summaries and plots."""

from contextlib import suppress

import pandas as pd
from scipy.stats import gmean

from prefwidgets.benchmarks.ranges.paper import TOLERANCE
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
