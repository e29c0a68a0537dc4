"""A made-up menu and simulated diners in the survey's form, for when the survey cannot be had."""

import numpy as np
import pandas as pd

from prefwidgets.datasets.sushi import AGES, Sushi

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


def made_up_sushi(diners: int = 1200, seed: int = 0) -> Sushi:
    """Twenty sushi with made-up figures, ranked by simulated diners. It describes no real person.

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
