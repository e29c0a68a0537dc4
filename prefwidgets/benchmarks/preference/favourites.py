"""Finding the favourite, where the tastes are real. The method "gp" is the peer, PairwiseGP."""

from functools import cache

import pandas as pd

from prefwidgets.benchmarks.runner import Row, benchmark, grid, means
from prefwidgets.datasets import diners, load_candy, load_sushi
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy

BLOCK, BLOCKS = 50, range(4)
"""A job is a block of the sushi survey's first 200 respondents. The slow peer runs only one."""
PANEL = slice(1000, None)
"""The respondents of the warm start. Settings were tuned on some of these."""


@benchmark(
    "candy",
    grid(method=["blend"], seed=range(150)),
    grid(method=["tree", "random"], seed=range(40)),
    grid(method=["gp"], seed=range(20)),
    peers=["gp"],
)
def candy(method: str, seed: int) -> Row:
    """Regret after 25 questions about 85 sweets."""
    sweets = load_candy()
    utility = (sweets.winpercent - sweets.winpercent.mean()) / sweets.winpercent.std()
    study = PreferenceStudy(sweets.items, seed=seed, strategy=method)
    Respondent(utility, noise=0.2, seed=seed).answer(study, 25)
    return {"regret": utility.max() - utility[study.ranking().index[0]]}


@cache
def _others() -> Panel:
    survey = load_sushi()
    study = PreferenceStudy(diners.set_a(survey), seed=0)
    study.add_rankings(survey.orders_a.iloc[PANEL])
    return Panel(study)


@benchmark(
    "sushi",
    grid(method=["blend", "winner stays on"], flips=[0, 0.1], block=BLOCKS),
    grid(method=["tree", "warm"], flips=[0], block=BLOCKS),
    grid(method=["gp"], flips=[0, 0.1], block=[0]),
    peers=["gp"],
    summarise=lambda table: means(table.drop(columns="block"), ["flips", "questions", "method"]),
)
def sushi(method: str, flips: float, block: int) -> pd.DataFrame:
    """How often a real respondent's favourite of ten sushi is found."""
    people, counts = range(block * BLOCK, (block + 1) * BLOCK), [20] if flips else [5, 7, 9]
    panel = _others() if method == "warm" else None
    found = diners.find_favourites(
        load_sushi(), people, method, counts[-1], flips=flips, panel=panel
    )
    return found[counts].reset_index(name="found")
