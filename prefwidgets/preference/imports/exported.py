"""A study's own `answers`, in which a column spells out each ranking and each larger choice."""

from typing import Any

import pandas as pd

from prefwidgets.preference.imports import votes
from prefwidgets.preference.imports.columns import Columns, refuse_rows
from prefwidgets.preference.imports.rankings import listed, places_in
from prefwidgets.preference.imports.sides import Sides
from prefwidgets.preference.imports.votes import OUTCOMES, SKIP, Votes, as_votes
from prefwidgets.tables.roles import headed


def listing(columns: Columns, sides: Sides) -> Any:
    """The header of that column, if the table is such a one."""
    ours = sides.marks == ("left", "right") and "choice" in columns.table
    return next(iter(headed(columns.free, "ranking")), None) if ours else None


def read(columns: Columns, sides: Sides, listing: Any) -> Votes:
    table, codes = columns.table, {"left": 0, "right": 1} | OUTCOMES
    refuse_rows(~table["choice"].isin(codes), f"the choice is one of {[*codes]}. Correct it.")
    names: dict[Any, int] = {}
    answers = []
    for *pair, choice, text in table[[*sides.columns[""], "choice", listing]].to_numpy(object):
        places = [[n for name in place for n in name.split(" | ")] for place in places_in(text)]
        offered = [
            names.setdefault(str(n), len(names)) for place in places or [pair] for n in place
        ]
        if places and " | " not in text:
            answers.append(votes.ranking([[names[name] for name in place] for place in places]))
        else:
            worst = len(offered) - 1 if len(places) > 2 else SKIP
            answers.append(votes.choice(offered, codes[choice], worst, sided=False))
    columns.give([*sides.columns[""], listing], "option")
    columns.give(["choice"], "choice")
    options = listed([[[name] for name in names]])[0]
    return as_votes(columns, "a study's answers", options, pd.Series(answers, table.index, object))
