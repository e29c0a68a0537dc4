"""Patient message ranking on the Levine vignettes, held out by message."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from prefwidgets.benchmarks.runner import benchmark, grid
from prefwidgets.datasets import load_vignettes, stored_labels
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.text.triage import DIRECT, DIRECTIONS, comparisons, credit

FOLDS, SEEDS, RESAMPLES = 4, range(3), 2000
PAPERS_TREE = "paper's tree"
BASELINES = ["chance", "direct score"]
"""These learn nothing: each is a score, in the column of that name."""
STUDIES = ["study tree", "study tree with directions", "ranking", "ranking with directions"]
LEARNERS = [PAPERS_TREE, *STUDIES, "PairwiseGP"]


def folds(levels: pd.Series, seed: int) -> pd.Series:
    """Each message's fold. Every fold has its share of each level."""
    order = levels.sample(frac=1, random_state=seed).sort_values(kind="stable").index
    return pd.Series(np.arange(len(order)) % FOLDS, order).loc[levels.index]


def urgency(method: str, features: pd.DataFrame, known: pd.Series) -> pd.Series:
    """A score for every message, learned from all comparisons among those of `known` level."""
    if method in BASELINES:
        return features[method]
    pairs = comparisons(known)
    winners, losers = features.loc[pairs["winner"]], features.loc[pairs["loser"]]
    if method == PAPERS_TREE:
        return PreferenceTree().fit(winners, losers).predict(features)
    if method in STUDIES:
        study = PreferenceStudy(features.loc[known.index], goal="rank", seed=0)
        study.add_comparisons(pairs[["winner", "loser"]])
        if method.endswith("directions"):
            study.assume(DIRECTIONS)
        return study.tree.predict(features) if "tree" in method else study.score(features)["mean"]
    if method == "PairwiseGP":
        from prefwidgets.preference.models.pairwise_gp import GaussianProcess

        above, below, points = (each.to_numpy(float) for each in (winners, losers, features))
        differ = (above != below).any(axis=1)  # it cannot compare a point with itself
        mean, _ = GaussianProcess(above[differ], below[differ]).moments(points)
        return pd.Series(mean, features.index)
    raise ValueError(f"There is no method {method!r}. Choose from {LEARNERS}.")


def held_out(
    features: pd.DataFrame,
    levels: pd.Series,
    method: str = PAPERS_TREE,
    *,
    wrong: float = 0,
    seeds: Iterable[int] = SEEDS,
) -> pd.DataFrame:
    """For each seed's split, each message's `urgency` by a model that saw none of its `fold`.

    A share `wrong` of yes/no features is first reversed at random, afresh for each seed.
    """
    tables = []
    for seed in seeds:
        fold, slips = folds(levels, seed), np.random.default_rng(seed).random(features.shape)
        seen = features ^ (slips < wrong) if wrong else features
        scores = [urgency(method, seen, levels[fold != k])[fold == k] for k in range(FOLDS)]
        columns = {"seed": seed, "fold": fold, "level": levels, "urgency": pd.concat(scores)}
        tables.append(pd.DataFrame(columns, levels.index))
    return pd.concat(tables).reset_index(names="case")


def judged_pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """The pairs within each held-out fold, with the credit that each earned."""
    tables = []
    for _, fold in scores.set_index("case").groupby(["seed", "fold"]):
        pairs = comparisons(fold["level"])
        tables.append(pairs.assign(credit=credit(fold["urgency"], pairs)))
    return pd.concat(tables, ignore_index=True)


def accuracy(scores: pd.DataFrame) -> pd.Series:
    """Pair accuracy, its 95% interval, the share of ties, and the accuracy at each gap in level.

    The interval resamples messages within their level. Pairs and repeated splits share their
    messages, so resampling those would claim far more certainty than there is.
    """
    pairs = judged_pairs(scores)
    levels = scores.groupby("case")["level"].first()
    rng, copies = np.random.default_rng(0), np.empty((len(levels), RESAMPLES))
    for members in levels.groupby(levels).indices.values():
        count = len(members)
        copies[members] = rng.multinomial(count, [1 / count] * count, RESAMPLES).T
    totals = pairs.groupby(["winner", "loser"])["credit"].agg(["sum", "count"])
    above, below = (levels.index.get_indexer(totals.index.get_level_values(k)) for k in (0, 1))
    credited, asked = totals.to_numpy().T @ (copies[above] * copies[below])
    low, high = np.quantile(credited / asked, [0.025, 0.975])
    overall = {"accuracy": pairs["credit"].mean(), "low": low, "high": high}
    by_gap = pairs.groupby("gap")["credit"].mean().rename("gap {:g}".format)
    return pd.Series({**overall, "ties": (pairs["credit"] == 0.5).mean(), **by_gap})


def emergencies(scores: pd.DataFrame) -> pd.DataFrame:
    """How often each held-out emergency came below, or level with, a less urgent message."""
    pairs = judged_pairs(scores)
    pairs = pairs[pairs["winner"].isin(scores.loc[scores["level"] == 1, "case"])]
    shares = pd.DataFrame({"below": pairs["credit"] == 0, "level with": pairs["credit"] == 0.5})
    table = shares.groupby(pairs["winner"].rename("case")).mean()
    return table.sort_values(list(table), ascending=False)


def plot_accuracy(summary: pd.DataFrame) -> Figure:
    """Each row of `accuracy` with its interval, against chance."""
    figure = Figure(figsize=(6.5, 1 + 0.28 * len(summary)), layout="constrained")
    axes = figure.subplots()
    names = [" · ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in summary.index]
    axes.hlines(names, summary["low"], summary["high"], color="C0")
    axes.plot(summary["accuracy"], names, "o", color="C0")
    axes.axvline(0.5, color="grey", linestyle=":")
    axes.set(xlabel="held-out pair accuracy, with 95% interval", xlim=(0.3, 1))
    axes.set_ylim(len(names) - 0.5, -0.5)
    return figure


def _by_method(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_index(["features", "method"]).groupby(level=[0, 1], sort=False).apply(accuracy)


@benchmark(
    "triage",
    grid(features=["none"], method=BASELINES, seed=SEEDS),
    grid(features=["yes-no", "probabilities"], method=LEARNERS, seed=SEEDS),
    summarise=_by_method,
    plot=lambda table: plot_accuracy(_by_method(table)),
    peers=["PairwiseGP"],
)
def measure(features: str, method: str, seed: int) -> pd.DataFrame:
    """Pair accuracy on held-out patient vignettes."""
    cases = load_vignettes()
    if features == "none":
        table = stored_labels(cases.messages, {"direct score": DIRECT}).probabilities
        table["chance"] = np.random.default_rng(seed).random(len(table))
    else:
        labels = stored_labels(cases.messages)
        table = labels.table if features == "yes-no" else labels.probabilities
    return held_out(table, cases.levels, method, seeds=[seed])
