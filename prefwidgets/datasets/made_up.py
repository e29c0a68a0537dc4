"""Made-up options and people, for lessons and benchmarks. They describe nothing real."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from prefwidgets.datasets.sushi import AGES, Sushi

DISTRICTS = {"centre": 1.25, "east": 0.9, "north": 1.0, "south": 1.05, "west": 0.85}
"""With how dear each is."""
_MENU = [  # name, group, oiliness (0 to 4), price; the first ten are set A
    ("fatty tuna", "fish", 3.8, 4.5),
    ("salmon", "fish", 3.0, 2.0),
    ("sea bream", "fish", 1.2, 2.6),
    ("mackerel", "fish", 2.8, 1.3),
    ("prawn", "shellfish", 1.0, 1.8),
    ("scallop", "shellfish", 1.4, 2.4),
    ("salmon roe", "roe", 2.7, 2.8),
    ("sea urchin", "roe", 3.2, 3.9),
    ("omelette", "not seafood", 1.6, 1.0),
    ("cucumber roll", "not seafood", 0.2, 1.0),
    ("lean tuna", "fish", 1.8, 2.1),
    ("yellowtail", "fish", 3.1, 2.7),
    ("flounder", "fish", 0.9, 3.0),
    ("sardine", "fish", 2.9, 1.1),
    ("crab", "shellfish", 1.1, 3.2),
    ("clam", "shellfish", 0.8, 1.9),
    ("oyster", "shellfish", 2.2, 2.9),
    ("cod roe", "roe", 1.9, 1.4),
    ("avocado roll", "not seafood", 2.6, 1.2),
    ("pickled plum roll", "not seafood", 0.1, 1.0),
]


def made_up_flats(count: int = 200, seed: int = 0) -> pd.DataFrame:
    """Made-up flats with eight features. As in life, rent and rooms go with area.

    Args:
        count: How many.
        seed: The same seed gives the same flats.

    Returns:
        A row for each flat.
    """
    rng = np.random.default_rng(seed)
    area, district = rng.uniform(25, 120, count), rng.choice([*DISTRICTS], count)
    dearness = pd.Series(district).map(DISTRICTS).to_numpy() * rng.lognormal(0, 0.25, count)
    columns = {
        "rent": ((500 + 8 * area) * dearness).round(-1).astype(int),
        "area": area.round().astype(int),
        "rooms": (area / 28 + rng.normal(0, 0.9, count)).round().clip(1, 5).astype(int),
        "commute": rng.integers(5, 61, count),
        "floor": rng.integers(0, 9, count),
        "district": district,
        "balcony": rng.random(count) < 0.5,
        "pets allowed": rng.random(count) < 0.35,
    }
    return pd.DataFrame(columns, pd.Index([f"Flat {k + 1}" for k in range(count)], name="flat"))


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


def made_up_sushi(diners: int = 1200, seed: int = 0) -> Sushi:
    """Twenty sushi with made-up figures, ranked by simulated diners, in the real survey's form.

    We built in that the young and those in the east like oilier sushi, so that there is something
    to find.

    Args:
        diners: How many.
        seed: The same seed gives the same diners.

    Returns:
        The same tables as `load_sushi`, with no scores.
    """
    rng = np.random.default_rng(seed)
    items = pd.DataFrame(_MENU, columns=["name", "group", "oiliness", "price"]).set_index("name")
    ages, east = rng.integers(len(AGES), size=diners), rng.random(diners) < 0.6
    respondents = pd.DataFrame(
        {
            "gender": pd.Categorical(rng.choice(["male", "female"], diners)),
            "age": pd.Categorical.from_codes(ages, AGES, ordered=True),
            "side": pd.Categorical(np.where(east, "east", "west")),
        }
    ).rename_axis("respondent")
    groups, names = pd.factorize(items["group"])
    utility = (
        np.outer(rng.normal(0.4 - 0.12 * ages + 0.25 * east, 0.4), items["oiliness"])
        + np.outer(rng.normal(0.3, 0.3, diners), items["price"])
        + rng.normal(0, 0.8, (diners, len(names)))[:, groups]
        + rng.normal(0, 0.7, (diners, len(items)))
    )

    def orders(offered: np.ndarray) -> pd.DataFrame:
        best_first = np.argsort(-np.take_along_axis(utility, offered, 1))
        ranked = items.index.to_numpy()[np.take_along_axis(offered, best_first, 1)]
        return pd.DataFrame(ranked, respondents.index, pd.RangeIndex(1, 11, name="rank"))

    return Sushi(
        items=items,
        respondents=respondents,
        orders_a=orders(np.tile(np.arange(10), (diners, 1))),
        orders_b=orders(rng.random(utility.shape).argsort(1)[:, :10]),
        scores_b=pd.DataFrame(np.nan, respondents.index, items.index),
    )
