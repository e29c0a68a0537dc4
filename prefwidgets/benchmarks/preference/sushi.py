"""The first 200 real respondents of the sushi survey, who answer by their own order of set A."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets import load_sushi
from prefwidgets.datasets.diners import find_favourites, panel_of
from prefwidgets.preference.panels.panel import Panel

REPORTED, BLOCK = 200, 50
"""A job is a block of respondents. The slow peer runs only the first few blocks."""
PANEL = slice(1000, None)
"""The respondents of the warm start and of popularity. Settings were tuned on some of these."""

_survey = cache(load_sushi)


@cache
def _others() -> Panel:
    return panel_of(_survey(), _survey().respondents.index[PANEL])


def _block(number: int) -> range:
    return range(number * BLOCK, (number + 1) * BLOCK)


def favourites(method: str, flips: float, block: int) -> list[dict[str, Any]]:
    questions = 20 if flips else 9
    panel = _others() if method.startswith("warm") else None
    found = find_favourites(_survey(), _block(block), method, questions, flips=flips, panel=panel)
    return [{"questions": count, "found": share} for count, share in found.items()]


def _shares(table: pd.DataFrame) -> pd.DataFrame:
    shown = table[np.where(table["flips"] > 0, table["questions"] == 20, table["questions"] >= 3)]
    summary = shown.groupby(["flips", "questions", "method"])["found"].agg(
        found="mean", blocks="count"
    )
    return summary.assign(respondents=BLOCK * summary.pop("blocks"))


_ALL = range(REPORTED // BLOCK)
BENCHMARKS = [
    Benchmark(
        name="sushi",
        about="how often a real respondent's favourite is found; gp is the peer, PairwiseGP",
        jobs=grid(method=["blend", "winner stays on"], flips=[0, 0.1], block=_ALL)
        + grid(method=["tree", "warm"], flips=[0], block=_ALL)
        + grid(method=["gp"], flips=[0, 0.1], block=[0]),
        measure=favourites,
        peers=["gp"],
        summarise=_shares,
    ),
]
