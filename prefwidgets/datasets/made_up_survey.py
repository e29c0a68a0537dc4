"""A choice survey of simulated people, whose tastes are known."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd


def made_up_survey(
    tastes: Sequence[Mapping[str, float]],
    raters: int = 100,
    answers: int = 15,
    *,
    quirks: float = 0.0,
    careless: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """Simulated people's choices among 200 made-up options.

    Args:
        tastes: For each kind of rater, the log-odds that one unit of each feature is worth.
        raters: How many. They take the tastes in turn.
        answers: How many each gives.
        quirks: The sd of the noise that each rater adds to every weight.
        careless: How many toss a coin.
        seed: The same seed gives the same survey.

    Returns:
        A row for each choice, as `PreferenceStudy.from_choices` takes it. The column `kind` is the
        truth: the position of the rater's taste, or −1 for a coin.
    """
    rng, usual = np.random.default_rng(seed), pd.DataFrame([*tastes]).fillna(0)
    options = rng.uniform(1, 4.5, (200, usual.shape[1])).round(2)
    kind = np.where(np.arange(raters) < careless, -1, np.arange(raters) % len(usual))
    weights = rng.normal(usual.to_numpy()[kind], quirks) * (kind >= 0)[:, None]
    rater = np.arange(raters).repeat(answers)
    first = rng.integers(len(options), size=len(rater))
    second = (first + rng.integers(1, len(options), len(rater))) % len(options)
    lead = ((options[first] - options[second]) * weights[rater]).sum(1)
    choice = np.where(lead + rng.logistic(size=len(rater)) > 0, "A", "B")
    sides = [
        pd.DataFrame(options[shown], columns=usual.columns + mark)
        for shown, mark in ((first, "_A"), (second, "_B"))
    ]
    return pd.concat(sides, axis=1).assign(choice=choice, rater=rater, kind=kind[rater])
