"""Real conjoint surveys, beside R's bayesm and a plain logit with errors clustered by person."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from prefwidgets.benchmarks.runner import Row, benchmark, grid, timed
from prefwidgets.datasets.surveys import load_electricity, load_rail
from prefwidgets.numerics import Floats
from prefwidgets.preference.study import PreferenceStudy

SURVEYS = {
    "rail": (load_rail, ["price", "time", "change", "comfort"]),
    "electricity": (load_electricity, ["pf", "cl", "loc", "wk", "tod", "seas"]),
}
"""The first feature is the price."""
SPLITS, FOLDS, Z = 25, 5, 1.645
HIERARCHICAL_BAYES = """
library(bayesm); set.seed(1)
rows <- read.csv("rows.csv"); x <- as.matrix(rows[, -(1:4)]); p <- sum(rows$question == 0)
people <- lapply(split(which(rows$held == 0), rows$person[rows$held == 0]), function(k)
  list(y = apply(matrix(rows$chosen[k], p), 2, which.max), X = x[k, , drop = FALSE]))
time <- system.time(fit <- rhierMnlRwMixture(list(p = p, lgtdata = people), list(ncomp = 1),
  list(R = 20000, keep = 20, nprint = 0)))
chances <- sapply(unique(rows$question[rows$held == 1]), function(q) {
  k <- which(rows$question == q)
  odds <- exp(x[k, ] %*% fit$betadraw[rows$person[k[1]] + 1, , 501:1000])
  rowMeans(sweep(odds, 2, colSums(odds), "/"))})
write(c(time[[1]] + time[[2]], chances), "out.txt", 1)
"""


class Survey:
    """`offered` is question by option by feature. `won` is question by option, 1 if chosen.

    With `people`, it has only so many, drawn by the seed.
    """

    def __init__(self, name: str, people: int | None = None, seed: int = 0) -> None:
        load, self.features = SURVEYS[name]
        table = load()
        drawn = np.random.default_rng(seed).permutation(table["id"].unique())[:people]
        self.table = table = table[table["id"].isin(drawn)].reset_index(drop=True)
        self.won = pd.get_dummies(table["choice"]).to_numpy(float)
        sides = range(1, self.won.shape[1] + 1)
        self.offered = np.stack([table[[f"{f}{k}" for f in self.features]] for k in sides], 1)
        self.person = pd.factorize(table["id"])[0]
        self.held = (table.groupby("id").cumcount() % 4 == 3).to_numpy()

    def study(self, rows: Any = slice(None)) -> PreferenceStudy:
        return PreferenceStudy.from_choices(self.table[rows], rater="id", seed=0)

    def chances(self, study: PreferenceStudy, rows: Any, *, personal: bool) -> Floats:
        tables = [pd.DataFrame(each, columns=self.features) for each in self.offered[rows]]
        raters = self.table["id"][rows] if personal else [None] * len(tables)
        return np.array([*map(study.probability, tables, raters)])

    def logit(self, rows: Any) -> tuple[Floats, Floats]:
        """The weights by Newton's method, and their covariance."""
        x, won = self.offered[rows], self.won[rows]
        weights = np.zeros(x.shape[2])
        for _ in range(20):
            chances = softmax(x @ weights, 1)
            centred = x - (chances[:, :, None] * x).sum(1, keepdims=True)
            scores = np.einsum("qj,qjd->qd", won, centred)
            inverse = np.linalg.inv(np.einsum("qj,qjd,qje->de", chances, centred, centred))
            weights = weights + inverse @ scores.sum(0)
        people = pd.DataFrame(scores).groupby(self.person[rows]).sum().to_numpy()
        return weights, inverse @ people.T @ people @ inverse

    def trade_offs(self, method: str, rows: Any) -> tuple[Floats, Floats]:
        """Of each feature for the price, and half the width of its 90% interval."""
        if method == "ours":
            study = self.study(rows)
            found = [study.trade_off(name, self.features[0]) for name in self.features[1:]]
            value, low, high = np.transpose([(each.value, each.low, each.high) for each in found])
            return value, (high - low) / 2
        weights, covariance = self.logit(rows)
        worth = weights[1:] / -weights[0]
        slopes = np.column_stack([worth, np.eye(len(worth))]) / weights[0]
        return worth, Z * np.sqrt((slopes @ covariance * slopes).sum(1))


def _bayesm(survey: Survey) -> tuple[Floats, float]:
    questions, options, _ = survey.offered.shape
    x = pd.DataFrame(survey.offered.reshape(questions * options, -1))
    about = {"person": survey.person, "question": np.arange(questions), "held": 1 * survey.held}
    rows = pd.DataFrame(about).loc[x.index // options].reset_index(drop=True)
    rows["chosen"] = survey.won.ravel()
    with TemporaryDirectory() as folder:
        rows.join((x - x.mean()) / x.std()).to_csv(Path(folder, "rows.csv"), index=False)
        Path(folder, "fit.R").write_text(HIERARCHICAL_BAYES)
        subprocess.run(["Rscript", "fit.R"], cwd=folder, check=True, capture_output=True)
        seconds, *chances = np.loadtxt(Path(folder, "out.txt"))
    return np.reshape(chances, (-1, options)), seconds


def held_out(survey: Survey, method: str) -> Row:
    """Every fourth question of each person is predicted for that person."""
    if method == "ours":
        study, reading = timed(survey.study, ~survey.held)
        _, fitting = timed(lambda: survey.chances(study, survey.table.index == 0, personal=True))
        chances, seconds = survey.chances(study, survey.held, personal=True), reading + fitting
    elif method == "logit":
        (weights, _), seconds = timed(survey.logit, ~survey.held)
        chances = softmax(survey.offered[survey.held] @ weights, 1)
    else:
        chances, seconds = _bayesm(survey)
    won = survey.won[survey.held]
    right = np.mean(chances.argmax(1) == won.argmax(1))
    return {"right": right, "log loss": -np.log(chances[won == 1]).mean(), "seconds": seconds}


def trade_offs(survey: Survey, method: str) -> pd.DataFrame:
    """Everyone's, and how often those of two random halves of the people agree."""
    rng, agreeing = np.random.default_rng(0), []
    for _ in range(SPLITS):
        half = rng.permutation(survey.person.max() + 1)[survey.person] % 2 == 0
        (a, one), (b, other) = (survey.trade_offs(method, rows) for rows in (half, ~half))
        agreeing.append(abs(a - b) < np.hypot(one, other))
    worth, margin = survey.trade_offs(method, survey.person >= 0)
    found = {"worth": worth, "margin": margin, "halves agree": np.mean(agreeing, 0)}
    return pd.DataFrame({"row": survey.features[1:], **found})


def shares(survey: Survey, method: str) -> pd.DataFrame:
    """New people's, in bands of a fifth."""
    stated, fold = np.zeros(survey.won.shape), survey.person % FOLDS
    for k in range(FOLDS):
        stated[fold == k] = survey.chances(survey.study(fold != k), fold == k, personal=False)
    came = pd.DataFrame({"stated": stated.ravel(), "chosen": survey.won.ravel()})
    band = (came["stated"] * 5 // 1 * 20).astype(int).rename("row")
    return came.groupby(band).mean().reset_index()


TASKS = {each.__name__: each for each in (held_out, trade_offs, shares)}


@benchmark(
    "conjoint",
    grid(task=["held_out"], survey=[*SURVEYS], method=["ours", "logit", "bayesm"]),
    grid(task=["trade_offs"], survey=[*SURVEYS], method=["ours", "logit"]),
    grid(task=["shares"], survey=[*SURVEYS], method=["ours"]),
)
def measure(task: str, survey: str, method: str) -> Row | pd.DataFrame:
    """Held-out choices, trade-offs and shares on real surveys; needs R with bayesm."""
    return TASKS[task](Survey(survey), method)
