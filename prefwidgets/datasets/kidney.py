"""Real people's choices between two patients who need a kidney (Boerstler and others, AIES 2024).

Its repository states no licence, so it is only ever read from a local folder.
"""

import pandas as pd

from prefwidgets.datasets.sources import GITHUB, DataUnavailable, Folder, Source

FILE = "ipmdata0316722.csv"
SOURCE = Source(
    "kidney",
    f"{GITHUB}/vijaykeswani/Cognitively-Faithful-Decision-Models/2f63b6b5faf96ac207f8b9291ff18687d6772f8d/data",
    {FILE: "67743143e47312566df20bb983fe292358b51c723fa1dcc95acb3733b77d2e0e"},
)
FEATURES = {"alco": "alcohol", "dep": "dependants", "life": "life gained", "crim": "crimes"}


def load_kidney(folder: Folder = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The first study's choices, without its attention checks.

    Args:
        folder: Where the file is. By default, `kidney` under `PREFWIDGETS_DATA`.

    Returns:
        The chosen patients and the others, row for row, indexed by who chose.

    Raises:
        DataUnavailable: If the file is not there.
    """
    if (path := SOURCE.find(FILE, folder)) is None:
        raise DataUnavailable(
            f"Save {SOURCE.address}/{FILE} in a folder named kidney, then pass that as folder=, "
            "or set PREFWIDGETS_DATA to the folder above it."
        )
    table = pd.read_csv(path, index_col="uid").rename_axis("person")
    table = table[~table["pairid"].str.startswith("att")]
    left, right = (table[[side + name for name in FEATURES]] for side in "lr")
    left.columns = right.columns = [*FEATURES.values()]
    chose_left = (table[["chosen"]] == 0).to_numpy().repeat(len(FEATURES), 1)
    return left.where(chose_left, right), right.where(chose_left, left)
