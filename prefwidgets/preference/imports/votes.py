"""What every layout is reduced to, and how that becomes answers.

A layout gives the table's different `options`, and `offered`: by question and position, the number
of an option. With those it gives either the positions that were picked, or a rank for each.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports.cells import refuse_rows, spelt
from prefwidgets.preference.imports.columns import Columns, used_or_not
from prefwidgets.preference.imports.provenance import provenance
from prefwidgets.tables.roles import Roles, headed, words
from prefwidgets.words import listed

ABSENT, SKIP, TIE, NONE = -1, -1, -2, -3
"""An option may be absent, and a pick a skip or a tie. Either may be "none of these"."""
OUTCOMES = {"skip": SKIP, "tie": TIE, "none": NONE}
_SAID = {number: name for name, number in OUTCOMES.items()}
MANY = 50
"""So many choices do not all follow one feature, if it is only a feature."""
_JUDGED = (
    r".*\b(ratings?|scores?|points|goals|rank(ing)?|position|place|margin|result|outcome|w[io]n"
    r"|lost)\b.*"
)
_VERDICTS = {"better", "worse", "best", "worst", "same", "win", "won", "loss", "lost", "draw"}
_PICKED = {"choice", "chosen", "chose", "selected", "picked", "preferred", "winner", "retest"}


@dataclass(frozen=True)
class Votes:
    options: pd.DataFrame
    """Each option once: its name in the index, or else its features in the columns."""
    answers: pd.Series
    """By row, numbered as the table's author sees it. Their options are positions in `options`."""
    reading: Roles
    source: str = "The table"


def as_votes(
    columns: Columns, layout: str, options: pd.DataFrame, answers: pd.Series, personal: bool = False
) -> Votes:
    """`answers` are by row, with None for one that compares nothing."""
    if len(idle := answers.index[answers.isna()].unique()):
        rows = listed(idle, 5, ", ")
        columns.remarks.append(f"Passed over row {rows}, where no two options are compared.")
    answers = answers.dropna()
    _ask_about_verdicts(columns, options, answers)
    distinct = options.columns.empty and not answers.duplicated().any()
    about = provenance(columns, answers.index.unique(), distinct=distinct, personal=personal)
    about = about.reindex(answers.index)
    fields = pd.DataFrame(answers.tolist(), answers.index, Answer._fields, object)
    fields["times"] *= about.pop("times")
    fields = fields.assign(imported=True, **about)[fields["times"] != 0]
    given = [*map(Answer._make, fields.to_numpy(object).tolist())]
    roles = dict.fromkeys(columns.table, "unused") | columns.roles
    reading = Roles(layout, roles, columns.codes, columns.remarks)
    return Votes(options, pd.Series(given, fields.index, object), reading)


def _ask_about_verdicts(columns: Columns, options: pd.DataFrame, answers: pd.Series) -> None:
    """A rating that was given with the choice would explain it, and hide its real reasons."""
    pairs = np.array([(a.winner, a.loser) for a in answers[:2000] if a.decisive], int)
    for name, column in options.items():
        if column.dtype.kind in "iufb":
            leads = np.sign(np.diff(column.to_numpy(float)[pairs.reshape(-1, 2)]))
            lead, differing = abs(np.nansum(leads)), np.nansum(abs(leads))
            restates = bool(headed([name], _JUDGED)) and lead > 0.8 * differing
            # Whatever its header, a tick that only ever the chosen option has.
            restates |= column.nunique() == 2 and lead == len(pairs) >= MANY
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
    return only_names(options.iloc[:, 0].tolist()) if named else options, numbers


def only_names(names: Sequence[Any]) -> pd.DataFrame:
    return pd.DataFrame(index=pd.Index(names, tupleize_cols=False))


def find_opt_out(columns: Columns, options: pd.DataFrame, offered: Ints) -> None:
    """Mark "none of these" where it is written as an option of zeros, in every question."""
    zeros = np.flatnonzero(options.isin([0, "0"]).where(options.notna(), True).all(axis=1))
    there = np.isin(offered, zeros)
    if options.shape[1] and 2 < offered.shape[1] < len(options) and there.any(1).all():
        columns.remarks.append("The option that has only zeros is taken for “none of these”.")
        offered[there] = NONE


def choices(rows: pd.Index, offered: Ints, best: Ints, worst: Any, *, sided: bool) -> pd.Series:
    """An answer for each question, from the positions of the options that were picked."""
    picks = np.column_stack(np.broadcast_arrays(best, worst))
    picked = np.where(picks < 0, 0, np.take_along_axis(offered, picks.clip(0), 1))
    blank = rows[(picked == ABSENT).any(1)]
    refuse_rows(blank, "the option that was picked is blank or unavailable")
    best, worst = np.where(picked == NONE, [NONE, SKIP], picks).T
    refuse_rows(rows[(best == worst) & (best >= 0)], "one option is both the best and the worst")
    questions = zip(offered.tolist(), best.tolist(), worst.tolist(), strict=True)
    return pd.Series([choice(*each, sided=sided) for each in questions], rows, object)


def choice(offered: list[int], best: int, worst: int, *, sided: bool) -> Answer | None:
    if min(offered) < 0:  # the positions of the others are then no longer their sides
        there = [k for k, option in enumerate(offered) if option >= 0]
        best, worst = (there.index(k) if k >= 0 else k for k in (best, worst))
        offered, sided = [offered[k] for k in there], False
    if len({*offered}) < 2:
        return None
    said: Any = _SAID.get(best, "left")
    if len(offered) == 2:
        return Answer(offered[0], offered[1], "right" if best == 1 else said, sided=sided)
    if best == TIE:
        return ranking([[*dict.fromkeys(offered)]])
    left = offered[max(best, 0)]
    right = next(each for each in [offered[worst], *offered] if each != left)
    picked = tuple(k for k in (best, worst) if min(k, best) >= 0)
    return Answer(left, right, said, offered=tuple(offered), picked=picked, sided=sided)


def rankings(rows: pd.Index, offered: Ints, ranks: Floats, *, sided: bool = False) -> pd.Series:
    """An answer for each question. Options with no rank are left out. Two keep their sides."""
    answers, offered = [], np.where(np.isnan(ranks), ABSENT, offered)
    for options, row in zip(offered.tolist(), ranks.tolist(), strict=True):
        if sided and len(options) == 2 and min(options) >= 0:
            best = TIE if row[0] == row[1] else row.index(min(row))
            answers.append(choice(options, best, SKIP, sided=True))
            continue
        ranked = sorted(each for each in zip(row, options, strict=True) if each[1] >= 0)
        places = groupby(ranked, itemgetter(0))
        answers.append(ranking([[option for _, option in place] for _, place in places]))
    return pd.Series(answers, rows, object)


def ranking(places: list[list[Any]]) -> Answer | None:
    options = [option for place in places for option in place]
    if not len(options) == len({*options}) > 1:
        return None
    order = tuple(map(tuple, places)) if len(options) > 2 else ()
    return Answer(options[0], options[-1], "left" if places[1:] else "tie", ranking=order)
