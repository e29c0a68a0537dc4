"""Two real conjoint surveys, from the R packages Ecdat and mlogit (GPL 2 or later)."""

from contextlib import suppress

import pandas as pd

from prefwidgets.datasets.sources import GITHUB, DataUnavailable, Folder, Source

RAIL = Source(
    "surveys",
    f"{GITHUB}/vincentarelbundock/Rdatasets/1dcc2bf5f955cc1224a3e1307256e1fe86b68dae/csv/Ecdat",
    {"Train.csv": "0e72d7f6473c06933d1223a44249adecd529b6c7e0d17a34eeb5cec1f2ef8d5d"},
)
ELECTRICITY = Source(
    "surveys",
    f"{GITHUB}/cran/mlogit/9299242ef2590eb7955a43d784636c371936459d/data",
    {"Electricity.rda": "100ef289e7ba045457e29727091c45e5bc8b75cbbf61b833676a4b3faf59178d"},
)


def load_rail(folder: Folder = None) -> pd.DataFrame:
    """Meijer and Rouwendal's 2,929 choices between two Dutch train trips, by 235 people in 1987.

    `id` is the person. Each trip has a price in cents of a guilder, a time in minutes, a number of
    changes, and a class of comfort, of which 0 is the best.

    Args:
        folder: Where `Train.csv` is. By default it is downloaded once.

    Returns:
        A row for each choice, as `PreferenceStudy.from_choices` takes it.

    Raises:
        DataUnavailable: If it cannot be had.
    """
    return pd.read_csv(RAIL.fetch("Train.csv", folder), index_col="rownames")


def load_electricity(folder: Folder = None) -> pd.DataFrame:
    """Kenneth Train's 4,308 choices among four electricity suppliers, by 361 people.

    `id` is the person. Each supplier has a fixed price in cents a kWh (`pf`) and a contract's years
    (`cl`), and may be local (`loc`) or well known (`wk`). With time-of-day (`tod`) or seasonal
    (`seas`) rates, the fixed price is 0.

    Args:
        folder: Where `Electricity.rda` is, or a copy saved as `Electricity.csv`. By default it is
            downloaded once.

    Returns:
        A row for each choice, as `PreferenceStudy.from_choices` takes it.

    Raises:
        DataUnavailable: If it cannot be had.
    """
    with suppress(DataUnavailable):
        if copy := ELECTRICITY.find("Electricity.csv", folder):
            return pd.read_csv(copy)
    import rdata  # slow to import

    table = rdata.read_rda(ELECTRICITY.fetch("Electricity.rda", folder))["Electricity"]
    return table.astype(int).rename(columns=str).reset_index(drop=True)
