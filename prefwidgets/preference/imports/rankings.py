"""Tables with a ranking on each row, as forms export them.

Either each option has a column, which holds its rank; or each place has a column, which names an
option; or one cell lists the options in order.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.values import plain
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports import ranks, votes
from prefwidgets.preference.imports.columns import Columns, NoLayout, spelt
from prefwidgets.preference.imports.sides import ORDINALS
from prefwidgets.preference.imports.votes import Votes, as_votes
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.roles import words

Knows = Callable[[Any], bool]
Places = list[list[Any]]
"""The options in each place, best first, as they were typed."""

_BRACKETED = re.compile(r"(.*?)\s*\[(.+)\]|(.+) - (.+?)")
_PLACES = {word: k for k, word in enumerate(ORDINALS, 1)} | {"best": 1, "top": 1}
_PLACES |= {"middle": 10**5, "worst": 10**6, "last": 10**6}
_CELLS = {f"The cells are {what}": {"cells": what} for what in ("ranks", "options")}


def read(columns: Columns, knows: Knows) -> Votes:
    """`knows` says whether a cell or a header names one of the study's options."""
    columns.rater()
    cells, table = columns.layout.get("cells"), columns.table
    ranked = [] if cells == "options" or columns.having("option") else ranks.candidates(columns)
    if cells != "ranks" and not columns.having("rank"):
        places = _place_columns(columns, ranked, knows)
        if len(places) > 1 and (not {*places} <= {*ranked} or _hold_keys(table, places, knows)):
            rows = table[places].to_numpy(object).tolist()
            named = [[[cell] for cell in row if _is_name(cell, knows)] for row in rows]
            return _of_places(columns, places, named, "a column for each place")
        if lists := _list_columns(columns, ranked):
            orders = [*map(places_in, table[lists[0]])]
            if re.search(r"\b(worst|least|last)\b.* to .*\b(best|most|first)\b", words(lists[0])):
                orders = [order[::-1] for order in orders]
                columns.remarks.append("As its header says, the worst comes first.")
            if not (cells or columns.having("option")):
                _refuse_tick_lists(table[lists[0]], orders)
            return _of_places(columns, lists, orders, "a cell that lists the options in order")
    if not ranked:
        raise NoLayout(
            f"The columns {[*table][:12]} show no rankings. Give each option a column of ranks "
            "from 1 upwards, or give each place a column, such as 1st choice."
        )
    names = _names(columns, ranked, knows)
    ranked = ranks.chosen(columns, [*names], lambda header: knows(names[header]))
    given = ranks.ranks_in(columns, ranked, len(ranked) + table.isna().all().sum())
    if cells is None and not columns.given.keys() >= {*ranked}:
        ranks.refuse_ratings(columns, ranked, given)
    if np.isnan(given).any():
        columns.codes["blank"] = "left out, and not last"
    answers = votes.rankings(np.tile(np.arange(len(ranked)), (len(table), 1)), given)
    options = pd.DataFrame(index=pd.Index([names[header] for header in ranked]))
    layout = "a ranking on each row, with a column for each option"
    return as_votes(columns, layout, options, pd.Series(answers, table.index, object), True)


def listed(orders: Sequence[Places]) -> tuple[pd.DataFrame, list[Answer | None]]:
    """The different options in these orders, and an answer for each order."""
    typed: dict[Any, tuple[int, Any]] = {}

    def number(option: Any) -> int:
        key = str(option) if isinstance(option, dict) else option
        return typed.setdefault(key, (len(typed), option))[0]

    answers = [votes.ranking([[*map(number, place)] for place in order]) for order in orders]
    return pd.DataFrame(index=pd.Index(pd.Series([each for _, each in typed.values()]))), answers


def places_in(text: Any) -> Places:
    """From "Oak > Elm = Ash", or from "Oak;Elm;Ash;" as Microsoft Forms writes it."""
    places = re.split(" > " if " > " in str(text) else "[;>]", str(text)) if plain(text) else []
    tie = "=" if re.search(r"\S>\S", str(text)) and " > " not in text else " = "
    return [[name.strip() for name in place.split(tie)] for place in places if place.strip()]


def _refuse_tick_lists(column: pd.Series, orders: list[Places]) -> None:
    """Forms write "tick all that apply" in the same way, always in the order that they showed."""
    pairs = {(a[0], b[0]) for order in orders[:1000] for a, b in combinations(order, 2)}
    uneven = len({*map(len, orders)} - {0}) > 1 and not column.astype(str).str.contains(">").any()
    if uneven and not any((b, a) in pairs for a, b in pairs):
        raise UnclearTable(
            f"Column {column.name!r} always lists its options in one order, as ticked boxes do.",
            {"They are ranked, best first": {"cells": "options"}},
        )


def _of_places(columns: Columns, headers: list[Any], orders: list[Places], layout: str) -> Votes:
    columns.give(headers, "option")
    options, answers = listed(orders)
    by_row = pd.Series(answers, columns.table.index, object)
    return as_votes(columns, f"a ranking on each row, with {layout}", options, by_row, True)


def _is_name(cell: Any, knows: Knows) -> bool:
    return not pd.isna(cell) and (
        not isinstance(cell, str) or knows(cell) or not np.isnan(ranks.rank_of(cell))
    )


def _place(header: Any) -> tuple[str, int | None]:
    """A header such as "2nd choice" without its number, and the number."""
    parts = re.sub(r"(?<=\d) (st|nd|rd|th)\b", "", words(header)).split()
    for k in reversed(range(len(parts))):
        if parts[k].isdecimal() or parts[k] in _PLACES:
            return " ".join(parts[:k] + parts[k + 1 :]), int(_PLACES.get(parts[k], parts[k]))
    return "", None


def _place_columns(columns: Columns, ranked: list[Any], knows: Knows) -> list[Any]:
    """In order. Their headers count them, and an option may turn up in any of them."""
    table, groups = columns.table, defaultdict[str, list[Any]](list)
    pools = {h: {*spelt(table[h])} - {""} for h in [*columns.free, *columns.having("option")]}

    def mixed(headers: Sequence[Any]) -> list[Any]:
        return [h for h in headers if any(pools[h] & pools[o] for o in headers if o != h)]

    for header in columns.free:
        groups[_place(header)[0]] += [header] * (_place(header)[1] is not None)
    counted = [each for each in groups.values() if len(each) > 1]
    counted = [each for each in counted if mixed(each) or not ranked or {*each} <= {*ranked}]
    counted = [each for each in counted if not {*each} <= {*ranked}] or counted
    if not (places := columns.having("option")):
        numeric = all({*each} <= {*ranked} for each in counted)
        places = _one_question(counted, "rank" if numeric else "option")
        others = [h for h in pools if h not in places and (h not in ranked or not places)]
        if not places:
            known = [h for h in others if any(map(knows, table[h].dropna()[:100]))]
            texts = [h for h in others if table[h].dtype.kind == "O" or columns.layout.get("cells")]
            texts *= len(ranked) < 3 or columns.layout.get("cells") == "options"  # or who they are
            places = [h for h in known or mixed(texts) if h not in ranked]
            if len(places) > 1 and columns.layout.get("cells") != "options":
                question = f"The headers {places[:12]} do not say which place each column is."
                raise UnclearTable(question, {"The best comes first": {"cells": "options"}})
        names = set().union(*(pools[header] for header in places))
        stray = [h for h in others if h not in places and set() < pools[h] <= names]
        if stray and places[1:]:
            question = f"Column {stray[0]!r} names options too, but not which place they are in."
            raise UnclearTable(
                f"{question} Rename it.", {"Leave it out": {"roles": {stray[0]: "unused"}}}
            )
    order = [_place(header)[1] for header in places]
    return (
        places
        if None in order
        else [h for _, h in sorted(zip(order, places, strict=True), key=lambda e: e[0] or 0)]
    )


def _hold_keys(table: pd.DataFrame, headers: list[Any], knows: Knows) -> bool:
    """Whether small whole numbers under numbered headers are options' keys, and not their ranks."""
    names = [_bare(header) for header in headers]
    cells = pd.unique(table[headers].to_numpy(object).ravel())
    known = all(map(knows, names)), all(knows(cell) for cell in cells if not pd.isna(cell))
    if known[0] != known[1] or isinstance(table.columns, pd.RangeIndex):
        return known[1] or not known[0]
    if all(re.search(rf"\d(st|nd|rd|th)|{'|'.join(_PLACES)}", str(h).lower()) for h in headers):
        return True
    if re.fullmatch(r"|rank|place|choice|pref(erence)?|position|pos", _place(headers[0])[0]):
        question = "The numbers could be each option's rank, or the option in each place."
        raise UnclearTable(question, _CELLS)
    return False


def _list_columns(columns: Columns, ranked: list[Any]) -> list[Any]:
    """The column whose cells list options. Remarks have semicolons too, but their parts differ."""
    found = []
    for header in columns.having("option") or columns.free:
        rows = [*map(places_in, columns.table[header].dropna()[:1000])]
        names = Counter(name for row in rows for place in row for name in place)
        recur = names.total() >= 2 * len(names) or not ranked
        if recur and 2 * sum(len(row) > 1 for row in rows) > len(rows):
            found.append([header])
    return _one_question(found, "option")


def _names(columns: Columns, headers: list[Any], knows: Knows) -> dict[Any, Any]:
    """Forms put the question before each option: "Order [Oak]", or "Order - Oak"."""
    questions = defaultdict(list)
    for header in headers:
        if part := _BRACKETED.fullmatch(str(header)):
            questions[part[1] or part[3]].append(header)
    shared = _one_question([each for each in questions.values() if len(each) > 1], "rank")
    if all(map(knows, headers)) or not shared:
        return {header: header for header in headers}
    others = [header for header in headers if header not in shared]
    if others and ranks.has_gaps(columns, shared) and not columns.given.keys() >= {*others}:
        question = f"Is {others[0]!r} one of the options too? Some ranks are missing without it."
        answers = {"Leave it out": shared, "It is one of the options": headers}
        raise UnclearTable(
            question, {k: {"roles": dict.fromkeys(v, "rank")} for k, v in answers.items()}
        )
    return {h: _bare(h) for h in headers if h in shared or h in columns.given}


def _bare(header: Any) -> Any:
    part = _BRACKETED.fullmatch(str(header))
    return part[2] or part[4] if part else header


def _one_question(questions: list[list[Any]], role: str) -> list[Any]:
    if len(questions) > 1:
        raise UnclearTable(
            f"It has several rankings a row: {[each[0] for each in questions[:5]]}. Keep one.",
            {
                f"Use the one with {each[0]}": {"roles": dict.fromkeys(each, role)}
                for each in questions[:12]
            },
        )
    return questions[0] if questions else []
