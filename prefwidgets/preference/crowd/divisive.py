"""The pairs on which people really disagree."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import scipy

from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.pairs import Pairs
from prefwidgets.preference.crowd.survey import Survey

MINORITY = 0.1
"""A smaller side than this share could be nothing but slips."""
CANDIDATES = 200


def split_votes(pairs: Pairs, answers: Mapping[int, Answer], survey: Survey) -> pd.DataFrame:
    """The two options' numbers and their votes, the most divisive first.

    Two options that nobody can tell apart also split the vote. So pairs on which people's tastes
    differ come before those.
    """
    votes = _votes(pairs[~pairs.skipped & ~pairs.tied], answers)
    fewer, more = np.sort(votes[["chose a", "chose b"]].to_numpy(float)).T
    # Clopper and Pearson's lower limit of the smaller side's share.
    least = np.nan_to_num(scipy.special.betaincinv(fewer, more + 1, 0.05))
    [split] = np.nonzero(least > MINORITY)
    split = split[np.argsort(-least[split], kind="stable")[:CANDIDATES]]
    if len(split) > 1:
        population = survey.population
        a, b = (population.at(survey.rows.take(votes[side].to_numpy()[split])) for side in "ab")
        differing = scipy.special.expit(population.sampled.mean @ (a - b).T).std(0)
        merit = least[split] * (0.1 + differing)
        split = split[np.argsort(-merit.round(6), kind="stable")]
    return votes.iloc[split].reset_index(drop=True)


def _votes(pairs: Pairs, answers: Mapping[int, Answer]) -> pd.DataFrame:
    """A rater has one vote on a pair, for the side that they mostly took. An answer with no rater
    has as many as its count."""
    winner, loser = pairs.shown.T
    voter = np.where(pairs.rater >= 0, pairs.rater, -1 - pairs.answer)
    cast = pd.DataFrame({"a": pairs.shown.min(1), "b": pairs.shown.max(1), "voter": voter})
    times = pd.Series([a.times for a in answers.values()], [*answers])[pairs.answer].to_numpy()
    net = cast.assign(net=np.sign(loser - winner) * times).groupby([*cast])["net"].sum()
    net = net.where(net.index.get_level_values("voter") < 0, np.sign(net))
    sides = pd.DataFrame({"chose a": net.clip(lower=0), "chose b": -net.clip(upper=0)})
    return sides.groupby(["a", "b"]).sum().round().astype(int).reset_index()
