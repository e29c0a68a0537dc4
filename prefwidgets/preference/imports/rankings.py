"""Tables with a ranking on each row, as forms export them.

Either each option has a column, which holds its rank; or each place has a column, which names an
option; or one cell lists the options in order.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.values import plain
from prefwidgets.preference.imports import ranks, votes
from prefwidgets.preference.imports.columns import Columns, NoLayout, which_roles
from prefwidgets.preference.imports.provenance import find_rater
from prefwidgets.preference.imports.sides import ORDINALS
from prefwidgets.preference.imports.votes import Votes
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.matching import grouped
from prefwidgets.tables.roles import words

Knows = Callable[[Any], bool]
Places = list[list[Any]]
"""The options in each place, best first, as they were typed."""

_BRACKETED = re.compile(r"(.*?)\s*\[(.+)\]|(.+) - (.+?)")
_PLACES = {word: k for k, word in enumerate(ORDINALS, 1)} | {"best": 1, "top": 1}
_PLACES |= {"middle": 10**5, "worst": 10**6, "last": 10**6}
_LAYOUT = "a ranking on each row, with"


def read(columns: Columns, knows: Knows) -> Votes:
    """`knows` says whether a cell or a header names one of the study's options."""
    find_rater(columns)
    cells, table = columns.arguments.get("cells"), columns.table
    ranked = [] if cells == "options" or columns.having("option") else ranks.candidates(columns)
    if cells != "ranks" and not columns.having("rank"):
        places = columns.having("option") or _place_columns(columns, ranked, knows)
        if all(_place(header)[1] is not None for header in places):
            places.sort(key=lambda header: _place(header)[1] or 0)
        if places[1:] and (not {*places} <= {*ranked} or _hold_keys(table[places], knows)):
            columns.give(places, "option")
            rows = table[places].to_numpy(object).tolist()
            orders = [[[cell] for cell in row if _is_name(cell, knows)] for row in rows]
            return of_orders(columns, f"{_LAYOUT} a column for each place", orders)
        for header in _list_column(columns, ranked):
            return _of_lists(columns, header)
    if not ranked:
        raise NoLayout(
            f"The columns {[*table][:12]} show no rankings. Give each option a column of ranks "
            "from 1 upwards, or give each place a column, such as 1st choice."
        )
    return _of_ranks(columns, _names(columns, ranked, knows), knows)


def of_orders(columns: Columns, layout: str, orders: Sequence[Places]) -> Votes:
    """From an order for each row."""
    numbers, names = dict[Any, int](), list[Any]()

    def number(option: Any) -> int:
        if (key := str(option) if isinstance(option, dict) else option) not in numbers:
            numbers[key] = len(names)
            names.append(option)
        return numbers[key]

    answers = [votes.ranking([[*map(number, place)] for place in order]) for order in orders]
    by_row = pd.Series(answers, columns.table.index, object)
    return votes.as_votes(columns, layout, votes.only_names(names), by_row, personal=True)


def _one_question(questions: Iterable[Iterable[Any]], role: str) -> list[Any]:
    found = [*map(list, questions)]
    if found[1:]:
        question = f"It has several rankings a row: {[each[0] for each in found[:5]]}. Keep one."
        raise which_roles(question, {f"Use the one with {q[0]}": (q, role) for q in found[:12]})
    return found[0] if found else []


# A column for each option.


def _of_ranks(columns: Columns, names: dict[Any, Any], knows: Knows) -> Votes:
    table = columns.table
    headers = ranks.among(columns, [*names], [h for h, name in names.items() if knows(name)])
    given = ranks.ranks_in(columns, headers, len(headers) + table.isna().all().sum())
    if not columns.arguments.get("cells") and not columns.given.keys() >= {*headers}:
        ranks.refuse_ratings(columns, headers, given)
    if np.isnan(given).any():
        columns.codes["blank"] = "left out, and not last"
    answers = votes.rankings(table.index, np.indices(given.shape)[1], given)
    options, layout = votes.only_names([*map(names.get, headers)]), "a column for each option"
    return votes.as_votes(columns, f"{_LAYOUT} {layout}", options, answers, personal=True)


def _names(columns: Columns, headers: list[Any], knows: Knows) -> dict[Any, Any]:
    """By header, the option that it ranks."""
    questions = grouped(headers, lambda header: _parts(header)[0])
    questions.pop(None, None)
    shared = _one_question((each for each in questions.values() if len(each) > 1), "rank")
    if all(map(knows, headers)) or not shared:
        return {header: header for header in headers}
    others = [header for header in headers if header not in shared]
    if others and ranks.has_gaps(columns, shared) and not columns.given.keys() >= {*others}:
        question = f"Is {others[0]!r} one of the options too? Some ranks are missing without it."
        answers = {"Leave it out": (shared, "rank"), "It is one of the options": (headers, "rank")}
        raise which_roles(question, answers)
    return {h: _parts(h)[1] for h in headers if h in shared or h in columns.given}


def _parts(header: Any) -> tuple[str | None, Any]:
    """Forms put the question before each option: "Order [Oak]", or "Order - Oak"."""
    part = _BRACKETED.fullmatch(str(header))
    return (part[3] or part[1], part[4] or part[2]) if part else (None, header)


# A column for each place.


def _place(header: Any) -> tuple[str, int | None]:
    """A header such as "2nd choice" without its number, and the number."""
    parts = re.sub(r"(?<=\d) (st|nd|rd|th)\b", "", words(header)).split()
    for k in reversed(range(len(parts))):
        if parts[k].isdecimal() or parts[k] in _PLACES:
            return " ".join(parts[:k] + parts[k + 1 :]), int(_PLACES.get(parts[k], parts[k]))
    return "", None


def _place_columns(columns: Columns, ranked: list[Any], knows: Knows) -> list[Any]:
    """Their headers count them, and an option may turn up in any of them."""
    told = columns.arguments.get("cells") == "options"
    pools = {header: {*columns.spelt(header)} - {""} for header in columns.free}

    def mixed(headers: Sequence[Any]) -> list[Any]:
        return [h for h in headers if any(pools[h] & pools[o] for o in headers if o != h)]

    groups = grouped((h for h in pools if _place(h)[1] is not None), lambda h: _place(h)[0])
    numeric = [each for each in groups.values() if len(each) > 1 and {*each} <= {*ranked}]
    named = [each for each in groups.values() if len(each) > 1 and each not in numeric]
    named = [each for each in named if mixed(each) or not ranked]
    places = _one_question(named, "option") or _one_question(numeric, "rank")
    others = [h for h in pools if h not in places and (h not in ranked or not places)]
    if not places:
        known = [h for h in others if any(map(knows, columns.table[h].dropna()[:100]))]
        # Beside several columns of ranks, words say who the raters are.
        texts = [h for h in others if told or (columns.is_text(h) and len(ranked) < 3)]
        places = [h for h in known or mixed(texts) if h not in ranked]
        if places[1:] and not told:
            question = f"The headers {places[:12]} do not say which place each column is."
            raise UnclearTable(question, {"The best comes first": {"cells": "options"}})
    names = set().union(*(pools[header] for header in places))
    stray = [h for h in others if h not in places and set() < pools[h] <= names]
    if stray and places[1:]:
        question = f"Column {stray[0]!r} names options too, but not which place they are in."
        raise which_roles(f"{question} Rename it.", {"Leave it out": (stray[:1], "unused")})
    return places


def _hold_keys(table: pd.DataFrame, knows: Knows) -> bool:
    """Whether small whole numbers under numbered headers are options' keys, and not their ranks."""
    by_headers = all(knows(_parts(header)[1]) for header in table)
    by_cells = all(knows(cell) for header in table for cell in table[header].dropna().unique())
    if by_headers != by_cells or table.columns.dtype.kind == "i":
        return by_cells or not by_headers
    if all(re.search(rf"\d(st|nd|rd|th)|{'|'.join(_PLACES)}", str(h).lower()) for h in table):
        return True
    if re.fullmatch(r"|rank|place|choice|pref(erence)?|position|pos", _place(table.columns[0])[0]):
        question = "The numbers could be each option's rank, or the option in each place."
        answers = {f"The cells are {what}": {"cells": what} for what in ("ranks", "options")}
        raise UnclearTable(question, answers)
    return False


def _is_name(cell: Any, knows: Knows) -> bool:
    if isinstance(cell, str):
        return knows(cell) or not np.isnan(ranks.rank_of(cell))
    return not pd.isna(cell)


# A cell that lists the options.


def places_in(text: Any) -> Places:
    """From "Oak > Elm = Ash", or from "Oak;Elm;Ash;" as Microsoft Forms writes it."""
    places = re.split(" > " if " > " in str(text) else "[;>]", str(text)) if plain(text) else []
    tie = "=" if re.search(r"\S>\S", str(text)) and " > " not in text else " = "
    return [[name.strip() for name in place.split(tie)] for place in places if place.strip()]


def _list_column(columns: Columns, ranked: list[Any]) -> list[Any]:
    """The column that lists options. Remarks have semicolons too, but their parts differ."""
    found = []
    for header in columns.having("option") or columns.free:
        rows = [*map(places_in, columns.table[header].dropna()[:1000])]
        names = Counter(name for row in rows for place in row for name in place)
        recur = names.total() >= 2 * len(names) or not ranked
        if recur and 2 * sum(len(row) > 1 for row in rows) > len(rows):
            found.append([header])
    return _one_question(found, "option")


def _of_lists(columns: Columns, header: Any) -> Votes:
    orders = [*map(places_in, columns.table[header])]
    if re.search(r"\b(worst|least|last)\b.* to .*\b(best|most|first)\b", words(header)):
        orders = [order[::-1] for order in orders]
        columns.remarks.append("As its header says, the worst comes first.")
    # Forms write "tick all that apply" in the same way, always in the order that they showed.
    told = columns.arguments.get("cells") or columns.having("option")
    arrows, lengths = columns.spelt(header).str.contains(">").any(), {*map(len, orders)} - {0}
    pairs = {(a[0], b[0]) for order in orders[:1000] for a, b in combinations(order, 2)}
    if len(lengths) > 1 and not (told or arrows or any((b, a) in pairs for a, b in pairs)):
        question = f"Column {header!r} always lists its options in one order, as ticked boxes do."
        raise UnclearTable(question, {"They are ranked, best first": {"cells": "options"}})
    columns.give([header], "option")
    return of_orders(columns, f"{_LAYOUT} a cell that lists the options in order", orders)
