"""Square tables, in which a cell counts how often one option beat another."""

import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports.cells import counts_in
from prefwidgets.preference.imports.columns import Columns
from prefwidgets.preference.imports.votes import Votes, only_names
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
    rows_win = columns.find("winner") == first
    if not rows_win and columns.find("loser") != first:
        answers = {"Of its row": {"winner": first}, "Of its column": {"loser": first}}
        raise UnclearTable("Does a cell count the wins of its row, or of its column?", answers)
    headers = {spelling(header): header for header in table.columns[1:]}
    rivals, cells = [headers[spelling(name)] for name in table[first]], []
    for j, header in enumerate(rivals):
        counts = counts_in(table[header].drop(table.index[j]).dropna())
        cells += [(table.index.get_loc(row), j, count) for row, count in counts.items() if count]
    cells.sort()
    wins = cells if rows_win else [(j, i, count) for i, j, count in cells]
    given = [Answer(winner, loser, "left", times=n, imported=True) for winner, loser, n in wins]
    roles = dict.fromkeys(table, "unused") | columns.roles | dict.fromkeys(rivals, "count")
    rows, reading = [table.index[i] for i, _, _ in cells], Roles("a square table of wins", roles)
    return Votes(only_names(table[first].tolist()), pd.Series(given, rows, object), reading)
