"""A table of answers once it is read, whatever its layout."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports.columns import Columns, spelt, used_or_not
from prefwidgets.tables.roles import Roles, headed, words
from prefwidgets.words import listed

ABSENT, SKIP, TIE, NONE = -1, -1, -2, -3
"""In place of an option that is not there, and of the position of a chosen one."""
OUTCOMES = {"skip": SKIP, "tie": TIE, "none": NONE}
_JUDGED = r"(.* )?(ratings?|scores?|points|goals|rank(ing)?|position|place)"
_VERDICTS = {"better", "worse", "best", "worst", "same", "win", "won", "loss", "lost", "draw"}
_PICKED = {"choice", "chosen", "chose", "selected", "picked", "preferred", "winner", "retest"}
_NAMES = {number: name for name, number in OUTCOMES.items()}


@dataclass(frozen=True)
class Votes:
    options: pd.DataFrame
    """Each option once: its name in the index, or else its features in the columns."""
    answers: list[Answer]
    """Their options are positions in `options`."""
    rows: list[Any]
    """For each answer, the number of its row as the table's author sees it."""
    reading: Roles
    source: str = "The table"

    def first_row_with(self, option: int) -> Any:
        return next(r for r, a in zip(self.rows, self.answers, strict=True) if option in a.options)


def as_votes(
    columns: Columns, layout: str, options: pd.DataFrame, answers: pd.Series, personal: bool = False
) -> Votes:
    """`answers` are by row, with None for one that compares nothing."""
    if len(idle := answers.index[answers.isna()].unique()):
        rows = listed(idle, 5, ", ")
        columns.remarks.append(f"Passed over row {rows}, where no two options are compared.")
    answers = answers.dropna()
    _ask_about_outcomes(columns, options, answers)
    distinct = options.columns.empty and not answers.duplicated().any()
    about = columns.about(answers.index.unique(), distinct=distinct, personal=personal)
    fields = pd.DataFrame(answers.tolist(), answers.index, Answer._fields, object)
    about["times"] = about.get("times", 1)
    fields["times"] *= about.pop("times").reindex(fields.index)
    fields = fields.assign(imported=True, **about.reindex(fields.index))[fields["times"] != 0]
    given = [*map(Answer._make, fields.to_numpy(object).tolist())]
    roles = {header: columns.roles.get(header, "unused") for header in columns.table}
    reading = Roles(layout, roles, columns.codes, columns.remarks)
    return Votes(options, given, fields.index.tolist(), reading)


def _ask_about_outcomes(columns: Columns, options: pd.DataFrame, answers: pd.Series) -> None:
    """A rating that was given with the choice would explain it, and hide its real reasons."""
    for name, column in options.items():
        if column.dtype.kind in "iuf" and headed([name], _JUDGED):
            pairs = [(a.winner, a.loser) for a in answers[:2000] if a.decisive]
            leads = np.sign(np.diff(column.to_numpy(float)[np.array(pairs, int).reshape(-1, 2)]))
            restates = abs(np.nansum(leads)) > 0.8 * np.nansum(abs(leads))
        else:
            restates = column.dtype.kind == "O" and {*spelt(column)} - {""} <= _VERDICTS
        parts = {*words(name).split()}
        restates |= bool(parts & _PICKED) and column.nunique() == 2
        headers = [h for h in columns.having("feature") if parts <= {*words(h).split()}]
        if restates and column.nunique() > 1 and not columns.given.keys() >= {*headers}:
            question = f"{name!r} looks like a verdict on the options, and not a reason for one."
            raise used_or_not(question, headers, "feature", "It was shown with the options")


def numbered(described: pd.DataFrame, *, named: bool) -> tuple[pd.DataFrame, Ints]:
    """The different options in order of appearance, and which each row is, or `ABSENT`."""
    there = described.notna().any(axis=1).to_numpy()
    rows, numbers = described[there], np.full(len(described), ABSENT)
    numbers[there] = rows.groupby([*rows], sort=False, dropna=False, observed=True).ngroup()
    options = rows.iloc[np.unique(numbers[there], return_index=True)[1]].reset_index(drop=True)
    options = options.infer_objects()
    return pd.DataFrame(index=pd.Index(options.iloc[:, 0].tolist())) if named else options, numbers


def opt_out(columns: Columns, options: pd.DataFrame, offered: Ints) -> Bools:
    """Where a set has "none of these" as an option of zeros, which is in every question."""
    zeros = np.flatnonzero(options.isin([0, "0"]).where(options.notna(), True).all(axis=1))
    there = np.isin(offered, zeros) & (options.shape[1] > 0) & (offered.shape[1] > 2)
    if not (there.any(1).all() and len(options) > offered.shape[1]):
        return np.zeros(offered.shape, bool)
    columns.remarks.append("The option that has only zeros is taken for “none of these”.")
    return there


def choices(
    offered: Ints, best: Ints, worst: Ints | None = None, *, sided: bool
) -> list[Answer | None]:
    """An answer for each row of options, from the positions of those that were picked."""
    worst = np.full(len(best), SKIP) if worst is None else worst
    rows = zip(offered.tolist(), best.tolist(), worst.tolist(), strict=True)
    return [choice(*row, sided=sided) for row in rows]


def choice(offered: list[int], best: int, worst: int, *, sided: bool) -> Answer | None:
    if ABSENT in offered:  # the positions of the others are then no longer their sides
        best, worst = (k - offered[: max(k, 0)].count(ABSENT) for k in (best, worst))
        offered, sided = [option for option in offered if option != ABSENT], False
    if len({*offered}) < 2:
        return None
    said: Any = _NAMES.get(best, "left")
    if len(offered) == 2:
        return Answer(offered[0], offered[1], "right" if best == 1 else said, sided=sided)
    if best == TIE:
        return ranking([[*dict.fromkeys(offered)]])
    left = offered[max(best, 0)]
    right = next(each for each in [offered[worst], *offered] if each != left)
    picked = tuple(k for k in (best, worst) if min(k, best) >= 0)
    return Answer(left, right, said, offered=tuple(offered), picked=picked, sided=sided)


def ranking(places: list[list[Any]]) -> Answer | None:
    options = [option for place in places for option in place]
    if not len(options) == len({*options}) > 1:
        return None
    order = tuple(map(tuple, places)) if len(options) > 2 else ()
    return Answer(options[0], options[-1], "left" if places[1:] else "tie", ranking=order)


def rankings(offered: Ints, ranks: Floats) -> list[Answer | None]:
    """An answer for each row of options. Those with no rank are left out."""
    answers = []
    for options, row in zip(offered.tolist(), ranks.tolist(), strict=True):
        ranked = sorted((r, o) for r, o in zip(row, options, strict=True) if r == r and o != ABSENT)
        answers.append(
            ranking([[o for _, o in place] for _, place in groupby(ranked, lambda e: e[0])])
        )
    return answers
