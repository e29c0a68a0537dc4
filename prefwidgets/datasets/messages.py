"""Patient messages: a made-up inbox, and features that were extracted once and stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import pandas as pd

from prefwidgets.text.labels import Labels
from prefwidgets.text.local import DEFAULT_MODEL
from prefwidgets.text.triage import QUESTIONS

STORED = Path(__file__).with_name("triage_features.csv")
"""The default model's probabilities, by a text's fingerprint and a question's words."""


@dataclass(frozen=True)
class Messages:
    messages: pd.Series
    levels: pd.Series
    """The ground truth. 1 is an emergency, and higher levels can wait longer."""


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
