"""Meijer and Rouwendal's Dutch rail survey of 1987, from the R package Ecdat (GPL 2 or later)."""

import pandas as pd

from prefwidgets.datasets.sources import Folder, Source, github

SOURCE = Source(
    "surveys",
    github("vincentarelbundock/Rdatasets", "1dcc2bf5f955cc1224a3e1307256e1fe86b68dae", "csv/Ecdat"),
    {"Train.csv": "0e72d7f6473c06933d1223a44249adecd529b6c7e0d17a34eeb5cec1f2ef8d5d"},
)


def load_rail(folder: Folder = None) -> pd.DataFrame:
    """2,929 choices between two train trips by 235 people, as published.

    `id` is the person. Each trip has a price in cents of a guilder, a time in minutes, a number of
    changes, and a class of comfort, of which 0 is the best.
    """
    return pd.read_csv(SOURCE.fetch("Train.csv", folder), index_col="rownames")
