"""Toshihiro Kamishima's SUSHI survey: free for research, and not to be redistributed."""

from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd

from prefwidgets.datasets.sources import Folder, Source

SOURCE = Source(
    "sushi3-2016",
    "https://www.kamishima.net/asset",
    {"sushi3-2016.zip": "4f8bbf3acd6f796cb3d0add6c73c394664982c57d3b48e75e92014e5278558a8"},
)
SET_A = np.array([0, 1, 2, 3, 4, 6, 7, 8, 26, 29])
"""Set A numbers its items 0 to 9. These are their ids in the table of items."""
GROUPS = [
    "blue-skinned fish",
    "red-meat fish",
    "white-meat fish",
    "eel",
    "clam",
    "squid or octopus",
    "shrimp or crab",
    "roe",
    "other seafood",
    "egg",
    "meat",
    "vegetables",
]
AGES = ["15-19", "20-29", "30-39", "40-49", "50-59", "60+"]
REGIONS = [
    "Hokkaido",
    "Tohoku",
    "Hokuriku",
    "Kanto and Shizuoka",
    "Nagano and Yamanashi",
    "Chukyo",
    "Kinki",
    "Chugoku",
    "Shikoku",
    "Kyushu",
    "Okinawa",
    "abroad",
]
_named = pd.Categorical.from_codes


@dataclass(frozen=True)
class Sushi:
    items: pd.DataFrame
    """100 sushi by name: roll, seafood, group, oiliness (0 to 4, 4 the oiliest), how often eaten
    (0 to 3), price and how often sold (0 to 1)."""
    respondents: pd.DataFrame
    """5,000 people, numbered from 0: gender, age, and where they grew up and live now."""
    orders_a: pd.DataFrame
    """Each respondent's order of the same ten sushi. Columns 1 (best) to 10 hold names."""
    orders_b: pd.DataFrame
    """Each respondent's order of ten sushi drawn from all 100."""
    scores_b: pd.DataFrame
    """Each respondent's scores, 0 to 4 (best), with a column per sushi. Blank where unrated."""


def load_sushi(folder: Folder = None) -> Sushi:
    """100 kinds of sushi, and how 5,000 people ranked them.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        The tables `.items`, `.respondents`, `.orders_a`, `.orders_b` and `.scores_b`.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    items = _items(_read("sushi3.idata", folder))
    names = items.index.to_numpy()
    scores = _read("sushi3b.5000.10.score", folder).set_axis(items.index, axis="columns")
    return Sushi(
        items=items,
        respondents=_respondents(_read("sushi3.udata", folder)),
        orders_a=_orders(_read("sushi3a.5000.10.order", folder, skip=1), names[SET_A]),
        orders_b=_orders(_read("sushi3b.5000.10.order", folder, skip=1), names),
        scores_b=scores.where(scores >= 0).rename_axis("respondent"),
    )


def _read(file: str, folder: Folder, skip: int = 0) -> pd.DataFrame:
    if path := SOURCE.find(file, folder):
        content = path.read_bytes()
    else:
        with ZipFile(SOURCE.download("sushi3-2016.zip")) as archive:
            content = archive.read(f"sushi3-2016/{file}")
    return pd.read_csv(BytesIO(content), sep=r"\s+", header=None, skiprows=skip)


def _items(raw: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "name": raw[1],
        "roll": raw[2] == 0,
        "seafood": raw[3] == 0,
        "group": _named(raw[4], GROUPS),
        "oiliness": 4 - raw[5],  # the survey's 0 is the oiliest
        "how often eaten": raw[6],
        "price": raw[7],
        "how often sold": raw[8],
    }
    return pd.DataFrame(columns).set_index("name")


def _respondents(raw: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "gender": _named(raw[1], ["male", "female"]),
        "age": _named(raw[2], AGES).as_ordered(),
        "childhood region": _named(raw[5], REGIONS),
        "childhood side": _named(raw[6], ["east", "west"]),
        "region": _named(raw[8], REGIONS),
        "side": _named(raw[9], ["east", "west"]),
        "moved": raw[10] == 1,
    }
    return pd.DataFrame(columns).rename_axis("respondent")


def _orders(raw: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    ids = raw.iloc[:, 2:].to_numpy()  # each line starts with "0 10"
    ranks = pd.RangeIndex(1, ids.shape[1] + 1, name="rank")
    return pd.DataFrame(names[ids], columns=ranks).rename_axis("respondent")
