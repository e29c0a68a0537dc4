"""Real conjoint surveys, beside R's bayesm and a plain logit with errors clustered by person."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from prefwidgets.benchmarks.runner import Benchmark, grid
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
    """`offered` is question by option by feature."""

    def __init__(self, name: str) -> None:
        load, self.features = SURVEYS[name]
        self.table = table = load().reset_index(drop=True)
        self.chosen = table["choice"].astype(str).str[-1].astype(int).to_numpy() - 1
        sides = range(1, self.chosen.max() + 2)
        self.offered = np.stack([table[[f"{f}{k}" for f in self.features]] for k in sides], 1)
        self.person = pd.factorize(table["id"])[0]
        self.held = (table.groupby("id").cumcount() % 4 == 3).to_numpy()

    def study(self, rows: Any) -> PreferenceStudy:
        return PreferenceStudy.from_choices(self.table[rows], rater="id", seed=0)

    def chances(self, study: PreferenceStudy, rows: Any, *, personal: bool) -> Floats:
        asked = zip(self.offered[rows], self.table["id"][rows], strict=True)
        options = ((pd.DataFrame(each, columns=self.features), who) for each, who in asked)
        return np.array(
            [study.probability(each, who if personal else None) for each, who in options]
        )

    def logit(self, rows: Any) -> tuple[Floats, Floats]:
        """The weights by Newton's method, and their covariance."""
        x, won = self.offered[rows], np.eye(self.offered.shape[1])[self.chosen[rows]]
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
    rows["chosen"] = np.eye(options)[survey.chosen].ravel()
    with TemporaryDirectory() as folder:
        rows.join((x - x.mean()) / x.std()).to_csv(Path(folder, "rows.csv"), index=False)
        subprocess.run(
            ["Rscript", "-"],
            input=HIERARCHICAL_BAYES.encode(),
            cwd=folder,
            check=True,
            capture_output=True,
        )
        seconds, *chances = np.loadtxt(Path(folder, "out.txt"))
    return np.reshape(chances, (-1, options)), seconds


def held_out(survey: Survey, method: str) -> list[dict[str, Any]]:
    """Every fourth question of each person is predicted for that person."""
    start = process_time()
    if method == "ours":
        study = survey.study(~survey.held)
        survey.chances(study, survey.table.index == 0, personal=True)
        seconds, chances = process_time() - start, survey.chances(study, survey.held, personal=True)
    elif method == "logit":
        chances = softmax(survey.offered[survey.held] @ survey.logit(~survey.held)[0], 1)
        seconds = process_time() - start
    else:
        chances, seconds = _bayesm(survey)
    chosen = survey.chosen[survey.held]
    loss = -np.log(chances[np.arange(len(chosen)), chosen]).mean()
    return [{"right": np.mean(chances.argmax(1) == chosen), "log loss": loss, "seconds": seconds}]


def trade_offs(survey: Survey, method: str) -> list[dict[str, Any]]:
    """Everyone's, and how often those of two random halves of the people agree."""
    rng, agreeing = np.random.default_rng(0), []
    for _ in range(SPLITS):
        half = rng.permutation(survey.person.max() + 1)[survey.person] % 2 == 0
        (a, one), (b, other) = (survey.trade_offs(method, rows) for rows in (half, ~half))
        agreeing.append(abs(a - b) < np.hypot(one, other))
    found = zip(
        survey.features[1:],
        *survey.trade_offs(method, survey.person >= 0),
        np.mean(agreeing, 0),
        strict=True,
    )
    return [
        dict(zip(["row", "worth", "margin", "halves agree"], each, strict=True)) for each in found
    ]


def shares(survey: Survey, method: str) -> list[dict[str, Any]]:
    """New people's, in bands of a fifth."""
    stated, fold = np.zeros(survey.offered.shape[:2]), survey.person % FOLDS
    for k in range(FOLDS):
        stated[fold == k] = survey.chances(survey.study(fold != k), fold == k, personal=False)
    came = pd.DataFrame(
        {"stated": stated.ravel(), "chosen": np.eye(len(stated.T))[survey.chosen].ravel()}
    )
    bands = came.groupby((came["stated"] * 5 // 1 * 20).astype(int).rename("row"))
    return bands.mean().assign(options=bands.size()).reset_index().to_dict("records")


TASKS = {each.__name__: each for each in (held_out, trade_offs, shares)}


def measure(task: str, survey: str, method: str) -> list[dict[str, Any]]:
    return [{"row": ""} | row for row in TASKS[task](Survey(survey), method)]


BENCHMARK = Benchmark(
    name="conjoint",
    about="held-out choices, trade-offs and shares on real surveys; needs R with bayesm",
    jobs=grid(task=["held_out"], survey=[*SURVEYS], method=["ours", "logit", "bayesm"])
    + grid(task=["trade_offs"], survey=[*SURVEYS], method=["ours", "logit"])
    + grid(task=["shares"], survey=[*SURVEYS], method=["ours"]),
    measure=measure,
    summarise=lambda table: table.set_index(["task", "survey", "method", "row"]),
)
