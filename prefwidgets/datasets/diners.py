"""Replaying the diners of a sushi survey, real or made up, as respondents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pandas as pd

from prefwidgets.datasets.sushi import Sushi
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy

IN_ENGLISH = {
    "anago": "sea eel",
    "ebi": "shrimp",
    "ika": "squid",
    "ikura": "salmon roe",
    "kappa_maki": "cucumber roll",
    "maguro": "tuna",
    "tamago": "egg",
    "tekka_maki": "tuna roll",
    "toro": "fatty tuna",
    "uni": "sea urchin",
}


def readable(sushi: Sushi) -> Sushi:
    """For cards: set A has English names, and figures are rounded, with their scales named."""
    names = {name: IN_ENGLISH.get(name, name.replace("_", " ")) for name in sushi.items.index}
    scales = {
        "oiliness": "oiliness (0 to 4)",
        "how often eaten": "how often eaten (0 to 3)",
        "price": "relative price",
        "how often sold": "how often sold (0 to 1)",
    }
    return replace(
        sushi,
        items=sushi.items.round(1).rename(index=names, columns=scales),
        orders_a=sushi.orders_a.map(names.get),
        orders_b=sushi.orders_b.map(names.get),
        scores_b=sushi.scores_b.rename(columns=names),
    )


def set_a(sushi: Sushi) -> pd.DataFrame:
    """The sushi that every diner ranked."""
    return sushi.items[sushi.items.index.isin(sushi.orders_a.iloc[0])]


def find_favourites(
    sushi: Sushi,
    diners: Iterable[int],
    method: str,
    questions: int,
    *,
    flips: float = 0.0,
    panel: Panel | None = None,
) -> pd.Series:
    """The share of diners whose favourite in set A is found, after each number of questions.

    `method` is a strategy, "winner stays on", or, with a panel, "warm".
    """
    menu, found = set_a(sushi), []
    for diner in diners:
        order = sushi.orders_a.loc[diner]
        respondent = Respondent.from_order(order, flips=flips, seed=diner)
        if method == "winner stays on":
            guesses = _winner_stays_on(menu, respondent, diner)
        else:
            study = PreferenceStudy(menu, seed=diner, strategy="blend" if panel else method)
            if panel:
                study.warm_start(panel)
            guesses = _favourites(study, respondent)
        found.append([guess == order.iloc[0] for guess in islice(guesses, questions)])
    counts = pd.RangeIndex(1, questions + 1, name="questions")
    return pd.Series(np.mean(found, 0), counts, name=method)


def _favourites(study: PreferenceStudy, respondent: Respondent) -> Iterator[str]:
    while True:
        respondent.answer(study)
        yield getattr(study.best(), "name", "")


def _winner_stays_on(menu: pd.DataFrame, respondent: Respondent, seed: int) -> Iterator[str]:
    """The baseline with no model: the last winner meets the next option, round and round."""
    champion, *queue = (row for _, row in menu.sample(frac=1, random_state=seed).iterrows())
    while True:
        challenger = queue.pop(0)
        if respondent.choose(champion, challenger) == "right":
            champion, challenger = challenger, champion
        queue.append(challenger)
        yield champion.name


def predict_unseen(
    sushi: Sushi, diners: Iterable[int], strategies: Sequence[str], others: slice
) -> pd.Series:
    """Learn each diner's order of set A, and predict their pairs of the other sushi in set B.

    Returns the mean share of pairs right, with a draw counted as half. "popularity" is the
    mean place that the `others` gave each sushi in set B.
    """
    popularity, right = _popularity(sushi.orders_b.iloc[others]), []
    for diner in diners:
        unseen, study = _unseen(sushi, diner), PreferenceStudy(sushi.items, seed=diner)
        study.add_rankings(sushi.orders_a.loc[[diner]])
        utilities = {"chance": pd.Series(0, unseen), "popularity": popularity.reindex(unseen)}
        for strategy in strategies:
            study.change_settings(strategy=strategy)
            utilities[strategy] = study.score(unseen)["mean"]
        right.append({method: _pairs_right(each) for method, each in utilities.items()})
    return pd.DataFrame(right).mean().rename("pairs right")


def predict_with_others(sushi: Sushi, diners: Sequence[int], others: Sequence[int]) -> pd.DataFrame:
    """The same by diner, from a panel that also has both orders of the `others`."""
    study = PreferenceStudy(sushi.items, seed=0)
    study.add_rankings(sushi.orders_a.loc[[*diners, *others]])
    study.add_rankings(sushi.orders_b.loc[[*others]])
    panel, popularity = Panel(study), _popularity(sushi.orders_b.loc[[*others]])
    everyone, right = study.ranking()["mean"], {}
    for diner in diners:
        unseen = _unseen(sushi, diner)
        right[diner] = {
            "popularity": _pairs_right(popularity.reindex(unseen)),
            "one taste for all": _pairs_right(everyone[unseen]),
            "people like them": _pairs_right(panel.score(unseen, diner)["mean"]),
        }
    return pd.DataFrame(right).T


def _unseen(sushi: Sushi, diner: int) -> list[str]:
    """Their order of set B, without the sushi of set A."""
    order = sushi.orders_b.loc[diner]
    return order[~order.isin(sushi.orders_a.loc[diner])].tolist()


def _popularity(orders: pd.DataFrame) -> pd.Series:
    return -orders.melt().astype({"rank": float}).groupby("value")["rank"].mean()


def _pairs_right(best_first: pd.Series) -> float:
    leads = pd.Series([a - b for a, b in combinations(best_first, 2)], dtype=float).fillna(0)
    return (1 + np.sign(leads.round(9)).mean()) / 2


def tastes_by(panel: Panel, attribute: str) -> pd.DataFrame:
    """For each group of diners: their number, the ends of their ranking, and their first split."""
    assert panel.attributes is not None
    rows = {}
    for group, people in panel.attributes.loc[panel.raters].groupby(attribute, observed=True):
        study = panel.of(*people.index)
        first, second, *_, last = study.ranking().index
        question = next(iter(study.tree.splits["question"]), "")
        rows[group] = len(people), first, second, last, question
    columns = ["diners", "favourite", "second", "liked least", "first question"]
    return pd.DataFrame(rows.values(), pd.Index(rows, name=attribute), columns)
