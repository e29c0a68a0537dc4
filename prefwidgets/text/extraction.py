"""Texts and plain questions in, a table of features out."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

import pandas as pd
from tqdm.auto import tqdm

from prefwidgets.text.labels import Labels

MAX_CHARACTERS = 20_000


class ExtractionFailed(Exception):
    """A model could not answer about this text."""


class ModelUnreachable(ExtractionFailed):
    """It could not answer about any other text either."""


class Model(Protocol):
    """What `extract` needs of a model of your own."""

    name: str
    """What its answers are cached under. Never a secret."""

    def answer(self, text: str, questions: Sequence[str]) -> Sequence[float | None]:
        """Answer yes/no questions about one text.

        Args:
            text: What to read.
            questions: Each in plain words.

        Returns:
            The probability of yes for each question, or None where there is no answer.

        Raises:
            ExtractionFailed: If this text cannot be read.
        """


def extract(
    texts: pd.Series | Mapping[str, str] | Sequence[str],
    questions: Mapping[str, str] | Sequence[str],
    model: Model,
    *,
    cache: str | Path | None = "text-features.sqlite",
    progress: bool = True,
) -> Labels:
    """Ask a model yes/no questions about each text.

    Args:
        texts: Each of up to 20,000 characters, in a list or by key.
        questions: In plain words, in a list or by column name.
        model: A `LocalModel`, an `Endpoint`, or any other `Model`.
        cache: Answers go to this file as they come, so calling again resumes, and retries what
            failed. It holds no text. With None, nothing is saved.
        progress: Whether to show a progress bar.

    Returns:
        The answers. A failure is left blank, with its reason in `.failures`.

    Raises:
        ValueError: If two texts have one key, or a question is empty.
    """
    labels = Labels(_texts(texts), _questions(questions), model.name, cache)
    waiting = [key for key in labels.texts.index if labels.unanswered(key)]
    bar = tqdm(waiting, "Reading", unit="text", disable=not (progress and waiting))
    for done, key in enumerate(bar):
        try:
            _ask(model, labels, key)
        except ModelUnreachable as error:
            labels.failures |= dict.fromkeys(waiting[done:], str(error))
            break
        except ExtractionFailed as error:
            labels.failures[key] = str(error)
    if labels.failures:
        key, reason = next(iter(labels.failures.items()))
        count = f"{len(labels.failures)} of {len(labels.texts)}"
        warnings.warn(f"{count} texts have blanks. The first is {key!r}: {reason}", stacklevel=2)
    return labels


def _ask(model: Model, labels: Labels, key: object) -> None:
    text, names = labels.texts[key], labels.unanswered(key)
    if not names:  # a copy of this text came earlier
        return
    if not text.strip():
        raise ExtractionFailed("The text is empty.")
    if len(text) > MAX_CHARACTERS:
        raise ExtractionFailed(f"The text is past the limit of {MAX_CHARACTERS:,} characters.")
    answers = model.answer(text, [labels.questions[name] for name in names])
    pairs = zip(names, answers, strict=True)
    labels.record(key, {name: p for name, p in pairs if p is not None and 0 <= p <= 1})
    if missing := labels.unanswered(key):
        raise ExtractionFailed(f"The model gave no valid answer to {missing}.")


def _texts(texts: pd.Series | Mapping[str, str] | Sequence[str]) -> pd.Series:
    if isinstance(texts, str | pd.DataFrame):
        raise ValueError("texts is a list of texts, or one column such as table['message'].")
    series = pd.Series(texts, dtype="str").fillna("")
    if series.index.has_duplicates:
        key = series.index[series.index.duplicated()][0]
        raise ValueError(f"Two texts have the key {key!r}. Give each its own.")
    return series


def _questions(questions: Mapping[str, str] | Sequence[str]) -> dict[str, str]:
    if isinstance(questions, str):
        questions = [questions]
    named = dict(questions) if isinstance(questions, Mapping) else {q: q for q in questions}
    if not named or not all(isinstance(q, str) and q.strip() for q in named.values()):
        raise ValueError('Give questions such as {"fever": "Does the patient have a fever?"}.')
    return named
