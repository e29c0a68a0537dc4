"""Patient vignettes that Levine and others wrote and triaged (MIT)."""

from dataclasses import dataclass

import pandas as pd

from prefwidgets.datasets.messages import Messages
from prefwidgets.datasets.sources import Folder, Source, github

SOURCE = Source(
    "triage",
    github(
        "beamlab-hsph/gpt3-clinical-vignettes",
        "4ef9e41e471d5d73af5250b30e44559c95516fe8",
        "data/raw",
    ),
    {"vignettes-2020.tsv": "74d19dc34d179065dffa4e779f3fda69a512f9a3a4cb967d9c9532f1ad9b01c1"},
)
LEVELS = {"Emergent": 1, "1 day": 2, "1 week": 3, "Self-care": 4}


@dataclass(frozen=True)
class Vignettes(Messages):
    diagnoses: pd.Series
    """They give the level away, so they are never a feature."""


def load_vignettes(folder: Folder = None) -> Vignettes:
    """48 short cases, twelve at each level: 1 emergent, 2 a day, 3 a week and 4 self-care.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        Their `.messages`, `.levels` and `.diagnoses`.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    table = pd.read_csv(SOURCE.fetch("vignettes-2020.tsv", folder), sep="\t", index_col="Case #")
    table = table.rename_axis("case")
    details = table["Additional Details"].str.replace('"', "").str.strip("; ")
    return Vignettes(
        messages=(table["Current Problem"] + ". " + details + ".").rename("message"),
        levels=table["Correct Triage"].map(LEVELS).rename("level"),
        diagnoses=table["Correct Diagnosis"].rename("diagnosis"),
    )
