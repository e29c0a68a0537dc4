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
    """A simulated person, who chooses the option that feels better.

    Args:
        utility: A function of an option, or a Series by a table's keys.
        noise: The standard deviation of the Gaussian noise in each feeling, in the utility's unit.
        flips: The chance of giving the wrong answer by mistake.
        seed: It fixes the noise and the mistakes.

    Example:
        >>> study = pw.PreferenceStudy(["tea", "coffee", "cocoa"], seed=0)
        >>> pw.Respondent.from_order(["cocoa", "tea", "coffee"]).answer(study, 3)
        >>> study.best().name
        'cocoa'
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
        """Someone who answers by their own ranking.

        Args:
            best_first: A table's keys. Each place is worth one unit of utility.
            settings: `noise`, `flips` and `seed`.

        Returns:
            The respondent.
        """
        return cls(pd.Series(-np.arange(len(best_first)), index=list(best_first)), **settings)

    def utility(self, option: pd.Series) -> float:
        """How much an option is truly liked.

        Args:
            option: A row, such as a pair's `left`.

        Returns:
            Its utility, with no noise.
        """
        if isinstance(self._utility, pd.Series):
            return self._utility.loc[option.name]
        return self._utility(option)

    def choose(self, left: pd.Series, right: pd.Series) -> Choice:
        """Compare two options.

        Args:
            left: A row, such as a pair's `left`.
            right: The other.

        Returns:
            "left" or "right", for `PreferenceStudy.tell`.
        """
        felt = self._rng.normal([self.utility(left), self.utility(right)], self._noise)
        return "left" if (felt[0] > felt[1]) != (self._rng.random() < self._flips) else "right"

    def answer(self, study: PreferenceStudy, questions: int = 1, rater: Any = None) -> None:
        """Answer a study's next questions, and stop early if none is left.

        Args:
            study: It asks the pairs, and records the answers.
            questions: How many.
            rater: The name under which they are recorded.
        """
        with suppress(NothingToAsk):
            for _ in range(questions):
                pair = study.ask()
                study.tell(pair, self.choose(pair.left, pair.right), rater)
