"""What each tuned part of a survey's model is worth on real people, by what it is there for."""

from itertools import combinations
from unittest.mock import patch

import numpy as np

from prefwidgets import Panel, PreferenceStudy, datasets
from prefwidgets.benchmarks.runner import Row, benchmark, grid
from prefwidgets.benchmarks.surveys.conjoint import SURVEYS, Survey, held_out


def log_loss(seed: int) -> float:
    """Of every fourth answer of 25 people, from rail and electricity in turn."""
    return held_out(Survey([*SURVEYS][seed % 2], 25, seed), "ours")["log loss"]


def wrong_reasons(seed: int) -> float:
    """How many features' chances are on the wrong side of even.

    `wk` is shuffled, which makes it idle. `loc` is shuffled in most questions, which makes it weak.
    """
    survey, rng = Survey("electricity", 100, seed), np.random.default_rng(seed)
    for feature, share in (("wk", 1), ("loc", 0.7)):
        cells = survey.table.filter(like=feature).sample(frac=share, random_state=rng)
        survey.table.update(cells.set_axis(rng.permutation(cells.index)))
    chances = survey.study().reasons()["chance"]
    return ((chances > 0.5) == (chances.index == "wk")).sum()


def false_segments(seed: int) -> float:
    """Whether any are found when all have the mean taste, as firmly as each minds the price."""
    survey, rng = Survey("rail", 100, seed), np.random.default_rng(seed)
    worths = Panel(survey.study()).part_worths()[survey.features].to_numpy()
    strength = (worths[survey.person, :1] / worths[:, 0].mean()).clip(0)
    felt = survey.offered @ worths.mean(0) * strength + rng.gumbel(size=survey.won.shape)
    study = PreferenceStudy.from_choices(survey.table.assign(choice=1 + felt.argmax(1)))
    return len(Panel(study).segments()) > 0


def _reversed(seed: int, dissenters: int) -> Panel:
    """Twenty travellers, of whom the first few have every answer reversed."""
    survey = Survey("rail", 20, seed)
    choice = 1 + (survey.won.argmax(1) ^ (survey.person < dissenters))
    return Panel(PreferenceStudy.from_choices(survey.table.assign(id=survey.person, choice=choice)))


def camps_missed(seed: int) -> float:
    """Whether no segments are found, when half the people are reversed."""
    return len(_reversed(seed, 10).segments()) == 0


def dissenter_accused(seed: int) -> float:
    """Whether the one person who is reversed is called careless."""
    return 0 in _reversed(seed, 1).careless().index


def newcomer_loss(seed: int, favourites: int = 0) -> float:
    """Of a diner's other pairs after 8, warm from 30 diners who share so many `favourites`."""
    sushi, rng = datasets.load_sushi(), np.random.default_rng(seed)
    orders = sushi.orders_a[1000:].sort_values([*range(1, favourites + 1)])[30 * seed :][:30]
    panel = Panel(PreferenceStudy.from_rankings(orders), sushi.respondents)
    pairs = rng.permutation([*combinations(sushi.orders_a.loc[seed], 2)]).tolist()
    study = PreferenceStudy(sushi.items.loc[sorted(orders.iloc[0])], seed=seed)
    study.warm_start(panel, sushi.respondents.loc[seed, ["gender", "age", "region"]].to_dict())
    study.add_comparisons(pairs[:8])
    return -np.log([study.probability(pair).iloc[0] for pair in pairs[8:]]).mean()


def reordered(seed: int) -> float:
    """Whether a diner's ranking comes back in another order than they gave."""
    sushi = datasets.load_sushi()
    study, order = PreferenceStudy(sushi.items), [*sushi.orders_a.loc[seed]]
    study.add_rankings([order])
    return not study.score(order)["mean"].is_monotonic_decreasing


PARTS = {
    "crowd.logit.VARIANCES": (np.ones(5), log_loss),
    "crowd.logit.NO_APPEAL": (0.5, log_loss),
    "crowd.population.shrunk": (lambda s, n, usual, _: (s + np.diag(usual)) / (n + 1), log_loss),
    "crowd.population.MOST_CURVES": (0, log_loss),
    "crowd.population.REST": (1e-4, log_loss),
    "crowd.population.VARIANCE": (2.0, log_loss),
    "crowd.population.SHARPER": (99, log_loss),
    "crowd.population.CARELESS": (1e-9, log_loss),
    "crowd.population.UNLIKE": (1e-99, dissenter_accused),
    "crowd.logit.TOLD_APART": (-1, wrong_reasons),
    "crowd.effects.SLABS": (np.ones((1, 1)), wrong_reasons),
    "crowd.mixture.STRENGTH_SD": (0, false_segments),
    "crowd.mixture.WIDEST": (1e9, camps_missed),
    "crowd.newcomer.SHARPNESS": (1, newcomer_loss),
    "crowd.newcomer.ATTRIBUTE_RIDGE": (1e-6, newcomer_loss),
    "crowd.newcomer.CLEAREST": (1e9, lambda seed: newcomer_loss(seed, favourites=4)),
    "answers.pairs.NEIGHBOURS": (3 / 11, reordered),
}
"""For each setting: the value that takes its part out, and its measure."""


@benchmark("survey-ablation", grid(part=[*PARTS], seed=range(16)))
def ablate(part: str, seed: int) -> Row:
    """What each tuned part is worth: the same real people with and without it. Lower is better."""
    off, measure = PARTS[part]
    whole = float(measure(seed))
    with patch(f"prefwidgets.preference.{part}", off):
        return {"with": whole, "change": measure(seed) - whole}
