"""Square tables, in which a cell counts how often one option beat another."""

from typing import Any

import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports.columns import Columns, counts_in
from prefwidgets.preference.imports.votes import Votes
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.roles import Roles


def fits(table: pd.DataFrame) -> bool:
    """Whether the first column names the other columns."""
    if not 1 < len(table) < table.shape[1]:
        return False
    names = {*map(spelling, table.iloc[:, 0])}
    return len(names) == len(table) and names <= {*map(spelling, table.columns[1:])}


def read(columns: Columns) -> Votes:
    table, first = columns.table, columns.table.columns[0]
    if not (wins := columns.find("winner", "winners?") == first) and (
        columns.find("loser", "losers?") != first
    ):
        raise UnclearTable(
            "Does a cell count the wins of its row, or of its column?",
            {"Of its row": {"winner": first}, "Of its column": {"loser": first}},
        )
    headers = {spelling(header): header for header in table.columns[1:]}
    rivals, answers = [headers[spelling(name)] for name in table[first]], {}
    for j, header in enumerate(rivals):
        counts = counts_in(table[header].drop(table.index[j]).dropna())
        for row, count in counts[counts > 0].items():
            i: Any = table.index.get_loc(row)
            winner, loser = (i, j) if wins else (j, i)
            answers[i, j] = Answer(winner, loser, "left", times=count, imported=True)
    roles = dict.fromkeys(table, "unused") | columns.roles | dict.fromkeys(rivals, "count")
    cells, options = sorted(answers), pd.DataFrame(index=pd.Index(table[first].tolist()))
    rows = [table.index[i] for i, _ in cells]
    return Votes(options, [answers[c] for c in cells], rows, Roles("a square table of wins", roles))
