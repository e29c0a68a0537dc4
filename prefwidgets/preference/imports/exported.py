"""A study's own `answers`, in which a column spells out each ranking and each larger choice."""

import pandas as pd

from prefwidgets.preference.imports import votes
from prefwidgets.preference.imports.cells import refuse_rows
from prefwidgets.preference.imports.columns import Columns
from prefwidgets.preference.imports.rankings import places_in
from prefwidgets.preference.imports.votes import OUTCOMES, SKIP, Votes
from prefwidgets.tables.cells import fold

_HEADERS = ["left", "right", "choice", "ranking"]
_CODES = {"left": 0, "right": 1} | OUTCOMES


def fits(columns: Columns) -> bool:
    return {*_HEADERS} <= {*map(fold, columns.table)} and "ranking" in map(fold, columns.free)


def read(columns: Columns) -> Votes:
    table, answers, numbers = columns.table, [], dict[str, int]()
    headers = [*map(columns.header, _HEADERS)]
    refuse_rows(table.index[~table[headers[2]].isin(_CODES)], f"the choice is one of {[*_CODES]}")
    for *pair, choice, text in table[headers].to_numpy(object):
        places = places_in(text)
        names = [name for place in places for each in place for name in each.split(" | ")] or pair
        offered = [numbers.setdefault(str(name), len(numbers)) for name in names]
        if places and " | " not in text:
            answers.append(votes.ranking([[numbers[name] for name in place] for place in places]))
        else:
            worst = len(offered) - 1 if len(places) > 2 else SKIP
            answers.append(votes.choice(offered, _CODES[choice], worst, sided=False))
    columns.roles |= dict.fromkeys(headers, "option") | {headers[2]: "choice"}
    options, by_row = votes.only_names([*numbers]), pd.Series(answers, table.index, object)
    return votes.as_votes(columns, "a study's answers", options, by_row)
