"""A table of answers about texts, kept in a file so that nothing is asked or corrected twice."""

import json
import sqlite3
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from hashlib import sha256
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

_USER = ""
"""Stands in for the model's name on a correction, which holds whichever model is asked."""


class Labels:
    """Model-labelled answers, with a row per text and a column per question."""

    def __init__(
        self, texts: pd.Series, questions: Mapping[str, str], model: str, cache: str | Path | None
    ) -> None:
        self.texts, self.questions, self.model = texts, dict(questions), model
        self.failures: dict[Hashable, str] = {}
        """Why a text has blanks, by its key."""
        self._cache = None if cache is None else Path(cache).expanduser().resolve()
        if self._cache:
            self._cache.parent.mkdir(parents=True, exist_ok=True)
        with self._file() as file:
            self._known: dict[str, float | None] = dict(file.execute("SELECT * FROM answers"))

    @property
    def table(self) -> pd.DataFrame:
        """Yes or no, and blank where there is no answer: the features for a study."""
        probabilities = self.probabilities
        return (probabilities > 0.5).astype("boolean").mask(probabilities.isna())

    @property
    def probabilities(self) -> pd.DataFrame:
        """The probability of yes. An endpoint or a correction gives only 0 or 1."""
        return self._answers(self.model).mask(self.corrected, self._answers(_USER))

    @property
    def corrected(self) -> pd.DataFrame:
        """True where the answer is the user's and not the model's."""
        return self._cells(_USER).isin(list(self._known))

    def correct(self, key: Hashable, name: str, answer: bool | None) -> None:
        """Overrule the model on one text and question. This is saved.

        Args:
            key: The text's.
            name: The question's column.
            answer: True, False, or None for a blank.

        Raises:
            ValueError: If there is no such text or question.
        """
        if key not in self.texts.index:
            raise ValueError(f"No text has the key {key!r}.")
        if name not in self.questions:
            raise ValueError(f"No question is named {name!r}. Choose from {list(self.questions)}.")
        if not isinstance(answer, bool | np.bool_ | None):
            raise ValueError(f"An answer is True, False or None, not {answer!r}.")
        self._save(_USER, key, {name: None if answer is None else float(answer)})

    def record(self, key: Hashable, answers: Mapping[str, float]) -> None:
        """Save the model's answers about one text.

        Args:
            key: The text's.
            answers: The probability of yes, by the question's column.
        """
        self._save(self.model, key, answers)

    def unanswered(self, key: Hashable) -> list[str]:
        """Find what neither the model nor the user has answered about one text.

        Args:
            key: The text's.

        Returns:
            The questions' columns.
        """
        return [
            name
            for name in self.questions
            if not any(self._id(who, key, name) in self._known for who in (self.model, _USER))
        ]

    def __repr__(self) -> str:
        return f"{self._caption()}\n{self.table}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._caption())}</p>{self.table.to_html(max_rows=10)}"

    def _caption(self) -> str:
        blank, corrected = self.table.isna().sum().sum(), self.corrected.sum().sum()
        return f"Model-labelled by {self.model}: {corrected} corrected, {blank} blank."

    def _id(self, who: str, key: Hashable, name: str) -> str:
        """A hash, so that the file holds no text. Editing a text or a question asks it afresh."""
        about = [who, self.questions[name], self.texts[key]]
        return sha256(json.dumps(about).encode()).hexdigest()

    def _cells(self, who: str) -> pd.DataFrame:
        ids = [[self._id(who, key, name) for name in self.questions] for key in self.texts.index]
        return pd.DataFrame(ids, self.texts.index, list(self.questions))

    def _answers(self, who: str) -> pd.DataFrame:
        return self._cells(who).map(self._known.get).astype(float)

    def _save(self, who: str, key: Hashable, answers: Mapping[str, float | None]) -> None:
        rows = {self._id(who, key, name): answer for name, answer in answers.items()}
        with self._file() as file:
            file.executemany("REPLACE INTO answers VALUES (?, ?)", rows.items())
        self._known |= rows

    @contextmanager
    def _file(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        try:
            with closing(sqlite3.connect(self._cache or ":memory:")) as file, file:
                file.execute("CREATE TABLE IF NOT EXISTS answers (id TEXT PRIMARY KEY, yes REAL)")
                yield file
        except sqlite3.Error as error:
            raise OSError(
                f"Cannot keep answers in {self._cache} ({error}). Name another cache=."
            ) from error
