"""Patient messages: Levine and others' vignettes (MIT), a made-up inbox, and stored features."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import pandas as pd

from prefwidgets.datasets.sources import GITHUB, Folder, Source
from prefwidgets.text.labels import Labels
from prefwidgets.text.local import DEFAULT_MODEL
from prefwidgets.text.triage import QUESTIONS

VIGNETTES = Source(
    "triage",
    f"{GITHUB}/beamlab-hsph/gpt3-clinical-vignettes/4ef9e41e471d5d73af5250b30e44559c95516fe8/data/raw",
    {"vignettes-2020.tsv": "74d19dc34d179065dffa4e779f3fda69a512f9a3a4cb967d9c9532f1ad9b01c1"},
)
LEVELS = {"Emergent": 1, "1 day": 2, "1 week": 3, "Self-care": 4}
STORED = Path(__file__).with_name("triage_features.csv")
"""The default model's probabilities, by a text's fingerprint and a question's words."""


@dataclass(frozen=True)
class Messages:
    messages: pd.Series
    levels: pd.Series
    """The ground truth. 1 is an emergency, and higher levels can wait longer."""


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
    table = pd.read_csv(VIGNETTES.fetch("vignettes-2020.tsv", folder), sep="\t", index_col="Case #")
    table = table.rename_axis("case")
    details = table["Additional Details"].str.replace('"', "").str.strip("; ")
    return Vignettes(
        messages=(table["Current Problem"] + ". " + details + ".").rename("message"),
        levels=table["Correct Triage"].map(LEVELS).rename("level"),
        diagnoses=table["Correct Diagnosis"].rename("diagnosis"),
    )


def made_up_inbox() -> Messages:
    """32 made-up messages, eight at each of the levels 1 to 4. Nothing is downloaded.

    A language model wrote them and set their levels. No such patients exist.
    """
    table = pd.read_csv(Path(__file__).with_name("made_up_inbox.csv"), index_col="id")
    return Messages(table["message"], table["level"])


def stored_labels(messages: pd.Series, questions: Mapping[str, str] = QUESTIONS) -> Labels:
    """What `extract` gave with the default model on the made-up inbox or the vignettes.

    `python scripts/label_messages.py` regenerates them. Corrections to them are not saved.

    Args:
        messages: Some of those messages.
        questions: Some of the default questions, by column name.

    Returns:
        The model-labelled answers.

    Raises:
        ValueError: For any other message or question.
    """
    stored = pd.read_csv(STORED, index_col="text", dtype={"text": str})
    labels = Labels(messages, questions, DEFAULT_MODEL, cache=None)
    for key, text in messages.items():
        try:
            answers = stored.loc[fingerprint(text), list(questions.values())]
        except KeyError:
            raise ValueError(
                f"No answers to these questions are stored for message {key!r}. "
                "Use prefwidgets.text.extract."
            ) from None
        labels.record(key, dict(zip(questions, answers, strict=True)))
    return labels


def fingerprint(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
