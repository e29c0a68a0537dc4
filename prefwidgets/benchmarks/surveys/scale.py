"""Ranking options that have no features, beside choix and evalica: accuracy, time and memory."""

from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.runner import Row, benchmark, grid, timed, with_peak_memory
from prefwidgets.datasets.sources import GITHUB, Source
from prefwidgets.preference.study import PreferenceStudy

LLMFAO = Source(
    "surveys",
    f"{GITHUB}/dustalov/evalica/2ebe79e3a191875aa0c4cc295c7f1c192e24214b",
    {"llmfao.csv": "106564a4bf06f047a4662979384313c22d9b4ca901e780f9e8419f8e5581adb1"},
)
"""Dmitry Ustalov's 8,931 crowd votes between 59 language models."""
HELD_OUT = 100_000


def _splits(data: str) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Votes to learn from and votes to predict. Made-up options have five votes each."""
    rng = np.random.default_rng(1)
    if data == "llmfao":
        votes = pd.read_csv(LLMFAO.fetch("llmfao.csv", None))[["left", "right", "winner", "worker"]]
        fold = rng.permutation(len(votes)) % 5
        return [(votes[fold != k], votes[fold == k]) for k in range(5)]
    count = int(data)
    utility, size = rng.standard_normal(count), 5 * count + HELD_OUT
    left = rng.integers(count, size=size)
    right = (left + rng.integers(1, count, size)) % count
    won = utility[left] - utility[right] + rng.logistic(size=size) > 0
    votes = pd.DataFrame({"left": left, "right": right, "winner": np.where(won, "left", "right")})
    return [(votes[:-HELD_OUT], votes[-HELD_OUT:])]


def ours(votes: pd.DataFrame) -> pd.Series:
    """From the table to the ranking with its standard deviations, which the peers do not give."""
    return PreferenceStudy.from_choices(votes).ranking()["mean"]


def choix_ilsr(votes: pd.DataFrame) -> pd.Series:
    return _choix(votes, "ilsr_pairwise", 1 / votes["left"].nunique())


def choix_opt(votes: pd.DataFrame) -> pd.Series:
    """With the made-up data's true prior."""
    return _choix(votes, "opt_pairwise", 0.5, method="BFGS" if len(votes) < 9000 else "Newton-CG")


def _choix(votes: pd.DataFrame, name: str, alpha: float, **more: Any) -> pd.Series:
    import choix

    votes = votes[votes["winner"] != "tie"]  # it has no ties
    codes, names = pd.factorize(votes[["left", "right"]].to_numpy().ravel())
    pairs = codes.reshape(-1, 2)
    pairs = np.where(votes[["winner"]] == "left", pairs, pairs[:, ::-1]).tolist()
    return pd.Series(getattr(choix, name)(len(names), pairs, alpha=alpha, **more), names)


def evalica_bt(votes: pd.DataFrame) -> pd.Series:
    """With one draw against a dummy for each option, or an unbeaten one spoils every score."""
    names = pd.unique(votes[["left", "right"]].to_numpy().ravel())
    draws = pd.DataFrame({"left": names, "right": -1, "winner": "tie"})
    return _evalica(pd.concat([votes, draws]), "bradley_terry")


def evalica_elo(votes: pd.DataFrame) -> pd.Series:
    return _evalica(votes, "elo")


def _evalica(votes: pd.DataFrame, name: str) -> pd.Series:
    import evalica

    sides = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    winners = [sides[each] for each in votes["winner"]]
    return getattr(evalica, name)(votes["left"], votes["right"], winners).scores


METHODS = {each.__name__: each for each in (ours, choix_ilsr, choix_opt, evalica_bt, evalica_elo)}


def _held_out(data: str, method: str) -> Row:
    right, times = [], []
    for known, new in _splits(data):
        METHODS[method](known[:20])  # so that importing is not timed
        scores, seconds = timed(METHODS[method], known)
        times.append(seconds)
        new = new[new["winner"] != "tie"]
        left, other = (new[side].map(scores).fillna(scores.median()) for side in ("left", "right"))
        right.append((1 + np.sign(left - other) * np.where(new["winner"] == "left", 1, -1)) / 2)
    return {"right": pd.concat(right).mean(), "seconds": min(times)}


@benchmark(
    "many-options",
    grid(data=["llmfao", "200", "2000"], method=[*METHODS]),
    # The other peers hold a dense matrix of the options: 3.2 GB for 20,000.
    grid(data=["20000", "200000"], method=["ours", "evalica_elo"]),
    peers=METHODS.keys() - {"ours"},
)
def measure(data: str, method: str) -> Row:
    """Held-out votes, CPU and memory with no features; needs choix and evalica."""
    return with_peak_memory(_held_out, data, method)
