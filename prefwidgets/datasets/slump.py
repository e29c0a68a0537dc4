"""I-Cheng Yeh's concrete slump test, from the UCI repository (CC BY 4.0)."""

import pandas as pd

from prefwidgets.datasets.labs import Screen
from prefwidgets.datasets.sources import Folder, Source, github

SOURCE = Source(
    "slump",
    github(
        "natalipivnitskaya/Strength-of-Concrete-Analysis",
        "af94fa906c502a30eec879c9c5491cd12c4c9a50",
        "data",
    ),
    {"slump_test.data": "6745397c9c9d9aa37c59c554d6d866f7975decddeb3a140a485b0862fca11d70"},
)
INGREDIENTS = [
    "cement",
    "slag",
    "fly ash",
    "water",
    "superplasticiser",
    "coarse aggregate",
    "fine aggregate",
]
OUTPUTS = ["slump", "flow", "strength"]


def load_slump(folder: Folder = None) -> Screen:
    """103 concrete mixes by number, each of seven ingredients in kg/m³.

    The outputs are slump and flow in cm, and compressive strength after 28 days in MPa.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.designs`, `.outputs`, and `.measure(batch)`, which looks up a batch's outputs.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    path = SOURCE.fetch("slump_test.data", folder)
    table = pd.read_csv(path, header=0, names=["mix", *INGREDIENTS, *OUTPUTS], index_col="mix")
    return Screen(table[INGREDIENTS], table[OUTPUTS])
