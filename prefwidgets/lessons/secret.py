"""A taste that the reader is told and the study is not, to see whether the tree finds it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prefwidgets.preference.study import PreferenceStudy


@dataclass(frozen=True, repr=False)
class SecretTaste:
    """A yes-or-no column decides, and a number settles what it leaves open."""

    flag: str
    number: str
    sign: int
    utility: pd.Series
    """Of each option, for a simulated respondent."""

    def __repr__(self) -> str:
        return (
            f"Choose the one where “{self.flag}” is yes. If both are, or neither, choose the one "
            f"with the {'higher' if self.sign > 0 else 'lower'} “{self.number}”."
        )

    def check(self, study: PreferenceStudy) -> pd.DataFrame:
        """For each feature: whether it is in the secret, and what the study makes of it."""
        table, splits = study.reasons(), study.tree.splits
        firm = splits.groupby("feature")["firm"].any().map({True: "firm", False: "a guess"})
        columns = {
            "in the secret": table.index.isin([self.flag, self.number]),
            "chance that it matters": table["chance"].round(2),
            "says": table["says"],
            "split": firm.reindex(table.index).fillna("none"),
        }
        return pd.DataFrame(columns, table.index)


def secret_taste(options: pd.DataFrame, seed: int = 0) -> SecretTaste:
    """Draw a rule that is easy to answer by, to see whether a study finds it.

    Args:
        options: A table with a True/False column and a column of numbers.
        seed: Each one draws a rule afresh.

    Returns:
        The secret, which prints as an instruction. Its `utility` is for a `Respondent`, and its
        `check(study)` sets it beside what the study found.

    Raises:
        ValueError: If the table lacks such columns.
    """
    flags, numbers = (options.select_dtypes(kind).columns for kind in ("bool", "number"))
    if flags.empty or numbers.empty:
        raise ValueError("A secret taste needs a table with a True/False column and a number.")
    rng = np.random.default_rng(seed)
    flag, number, sign = rng.choice(flags), rng.choice(numbers), int(rng.choice([-1, 1]))
    utility = 3 * options[flag] + 3 * sign * options[number].rank(pct=True)
    return SecretTaste(str(flag), str(number), sign, utility)
