"""A simulated person, for tutorials and benchmarks."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.preference.answers.answer import Choice
from prefwidgets.preference.questions.strategies import NothingToAsk
from prefwidgets.preference.study import PreferenceStudy


class Respondent:
    """Feels each option as its utility plus Gaussian `noise`, and slips with chance `flips`.

    `utility` is a function of an option, or a Series by a table's keys.
    """

    def __init__(
        self,
        utility: Callable[[pd.Series], float] | pd.Series,
        *,
        noise: float = 0.0,
        flips: float = 0.0,
        seed: int = 0,
    ) -> None:
        self._utility, self._noise, self._flips = utility, noise, flips
        self._rng = np.random.default_rng(seed)

    @classmethod
    def from_order(cls, best_first: Sequence[Any] | pd.Series, **settings: Any) -> Self:
        """Someone who answers by their own ranking of a table's keys."""
        return cls(pd.Series(-np.arange(len(best_first)), index=list(best_first)), **settings)

    def utility(self, option: pd.Series) -> float:
        if isinstance(self._utility, pd.Series):
            return self._utility.loc[option.name]
        return self._utility(option)

    def choose(self, left: pd.Series, right: pd.Series) -> Choice:
        felt = self._rng.normal([self.utility(left), self.utility(right)], self._noise)
        return "left" if (felt[0] > felt[1]) != (self._rng.random() < self._flips) else "right"

    def answer(self, study: PreferenceStudy, questions: int = 1, rater: Any = None) -> None:
        """Answer so many questions, or until none is left."""
        with suppress(NothingToAsk):
            for _ in range(questions):
                pair = study.ask()
                study.tell(pair, self.choose(pair.left, pair.right), rater)
