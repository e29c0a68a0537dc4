"""Which rows of a table the study already has.

Rows are compared by their whole content. Equal rows are often true repeats, so they count once only
where the new table agrees with an earlier one: no id or rater has lost a row and gained another.
Where much is shared and yet something changed, the user says whether it is a correction.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from prefwidgets.numerics import Ints
from prefwidgets.preference.imports.votes import IDENTIFIER, Votes, headed, spelt, words
from prefwidgets.tables import UnclearTable

TELLING = 5
"""Fewer anonymous votes than this can agree with an earlier table's by chance."""


class Identity(NamedTuple):
    rows: pd.DataFrame
    """For each answer: a hash of its row's `content`, one of its `subject` (its id and rater, or 0
    if it has neither), and the `number` that it already has in the study, or 0."""
    cells: int
    """A hash of the table, however its columns were understood."""
    replaced: list[int]
    """The answers of an earlier version of the table that this one no longer has."""


def identify(
    votes: Votes, earlier: Sequence[tuple[int, pd.DataFrame]], replace: bool | None
) -> Identity:
    """`earlier` has the `cells` and `rows` of each table so far."""
    rows, cells = _hashed(votes)
    has_ids, replaced = bool(headed(votes.unused, IDENTIFIER)), list[int]()
    for _, old in earlier:
        if np.array_equal(np.sort(old["content"]), np.sort(rows["content"])):
            return Identity(rows.assign(number=_numbers_in(old, rows)), cells, [])
    for old_cells, old in reversed(earlier if replace is not False else []):
        new, old = rows[rows["number"] == 0], old[~old["number"].isin(rows["number"])]
        if new.empty or old.empty:
            continue
        numbers = _numbers_in(old, new)
        gained, lost = new[numbers == 0], old[~old["number"].isin(numbers)]
        changed = gained[gained["subject"].isin(lost["subject"])]
        reread = old_cells == cells
        if not (reread or _alike(old, new, len(new) - len(gained), has_ids, not changed.empty)):
            continue
        if (reread or not changed.empty) and not replace:
            differing = votes.answers.index[(gained if reread else changed).index].unique()
            raise UnclearTable(
                f"It looks like a table that was added before, but rows {differing[:10].tolist()} "
                "differ. It can replace that table, or all its rows can count as well.",
                {
                    "Replace the earlier table": {"replace": True},
                    "Count both tables": {"replace": False},
                },
            )
        rows.loc[new.index, "number"] = numbers
        replaced += lost["number"].tolist() if replace else []
    return Identity(rows, cells, replaced)


def _alike(old: pd.DataFrame, new: pd.DataFrame, shared: int, has_ids: bool, changed: bool) -> bool:
    """Whether two tables share more than two groups of people would by chance."""
    shorter = min(len(old), len(new))
    if has_ids or (new["subject"].all() and not changed):
        return shared > 0
    if new["subject"].all():
        return shared >= shorter / 2
    if new["content"].nunique() <= max(4 * TELLING, len(new) / 2):  # any such table has these rows
        a, b = old["content"].to_numpy(), new["content"].to_numpy()
        shared = ((a[:shorter] == b[:shorter]) | (a[-shorter:] == b[-shorter:])).sum()
    return shared >= max(TELLING, shorter - max(1, shorter / 10))


def _numbers_in(old: pd.DataFrame, new: pd.DataFrame) -> Ints:
    """Each new row's number as an old row of the same content, which is used only once; or 0."""
    old, new = (each.assign(repeat=each.groupby("content").cumcount()) for each in (old, new))
    found = new[["content", "repeat"]].merge(old, how="left", on=["content", "repeat"])
    return found["number"].fillna(0).to_numpy(np.intp)


def _hashed(votes: Votes) -> tuple[pd.DataFrame, int]:
    table, answers = votes.table, votes.answers
    at = table.index.get_indexer(answers.index)
    cells, ids = _hashes(table), _hashes(table[headed(votes.unused, IDENTIFIER)])
    raters = _hashes(answers.filter(["rater"]))
    content = cells[at] + raters + _hashes(answers.filter(["choice", "times"]))
    rows = pd.DataFrame({"content": content, "subject": ids[at] + raters}) % 2**53  # exact in JSON
    return rows.assign(number=0), int(cells.sum() % 2**53)


def _hashes(table: pd.DataFrame) -> Ints:
    """Of each row. Blank cells, the spelling of the others and the columns' order do not count."""
    total = np.zeros(len(table), np.uint64)
    for header in table:
        codes, values = pd.factorize(spelt(table[header]))
        hashes = pd.util.hash_array(np.array([f"{words(header)}={v}" for v in values], object))
        total += np.where(values == "", 0, hashes)[codes]
    return total.view(np.int64)
