"""What the cells of a column of choices mean. A code is a whole cell, never a word inside one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Ints
from prefwidgets.preference.imports.columns import HEADERS, Columns
from prefwidgets.preference.imports.sides import MARKS, NUMBERS, ORDINALS, Sides
from prefwidgets.preference.imports.votes import NONE, OUTCOMES, SKIP, TIE
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.roles import words

NONES = r"(none|neither)( one| option| of (these|them|the above))?|no (choice|purchase)|opt ?out"
_WORDS = {HEADERS["tie"]: TIE, NONES: NONE, "skip(ped)?": SKIP}
_SAID = {SKIP: "no answer", TIE: "a tie", NONE: "none of these"}
_SIDE_OR_NAME = {"It gives the side": {"cells": "sides"}, "It gives the name": {"cells": "options"}}


def positions(columns: Columns, header: Any, sides: Sides, stems: Sequence[str]) -> Ints:
    """For each row, the side that a column picks, or one of the `OUTCOMES`.

    Its cells are all marks of the sides, or else all names from their own rows, under some stem.
    """
    column, said = columns.table[header], columns.spelt(header)
    values = {spelling(value): value for value in column.dropna().unique().tolist()}
    given = {spelling(k): _meant(v, sides) for k, v in columns.arguments.get("codes", {}).items()}
    codes = {c: to for c in values for p, to in _WORDS.items() if re.fullmatch(p, words(c))}
    codes |= {c: to for c in values if len(sides.marks) == 2 and (to := _scored(c)) is not None}
    codes |= {"": SKIP} | given
    with_sides = codes | _by_side([c for c in values if c not in codes], sides, given)

    def by_name(stem: str) -> pd.Series:
        names = np.column_stack([columns.spelt(h) for h in sides.columns[stem]])
        named = (names == said.to_numpy()[:, None]) & (names != "")
        return said.map(codes).mask(named.any(1), named.argmax(1))

    readings = {"sides": said.map(with_sides)}
    whole = [stem for stem in stems if stem in sides.whole]
    if whole and all(meaning < 0 for meaning in given.values()):
        readings["options"] = max(map(by_name, whole), key=pd.Series.count)
    if (cells := columns.arguments.get("cells")) in readings:
        readings = {cells: readings[cells]}
    best = max(readings.values(), key=pd.Series.count)
    if best.hasnans:
        raise _unknown(column, best.isna(), sides)
    if any(not each.hasnans and (each != best).any() for each in readings.values()):
        question = f"Column {header!r} could give the chosen option's side, or its name."
        raise UnclearTable(question, _SIDE_OR_NAME)
    shown = with_sides if best is readings.get("sides") else codes
    for code in (each for each in values if each in shown):
        columns.codes[values[code]] = _SAID.get(shown[code]) or f"side {sides.marks[shown[code]]}"
    return best.to_numpy(int)


def _scored(code: str) -> int | None:
    """The side that a score such as 2-1 or ½-½ favours."""
    if not (score := re.fullmatch(r"(\d+|1/2|½) ?[-–:] ?(\d+|1/2|½)", code)):
        return None
    first, second = (int(each) if each.isdecimal() else 0.5 for each in score.groups())
    return TIE if first == second else int(second > first)


def _meant(meaning: Any, sides: Sides) -> int:
    """What a user wrote in `codes=`: a side's mark, left or right, or one of the `OUTCOMES`."""
    known = {"left": 0, "right": len(sides.marks) - 1} | OUTCOMES
    known |= {mark: k for k, mark in enumerate(sides.marks)}
    if words(meaning) not in known:
        raise ValueError(f"A code means one of {[*known]}, not {meaning!r}.")
    return known[words(meaning)]


def _by_side(codes: list[str], sides: Sides, given: dict[str, int]) -> dict[str, int]:
    """The codes that follow one pattern, such as "A" and "B", or "Plan 1" and "Plan 2"."""
    count = len(sides.marks)
    initials = tuple(dict.fromkeys(mark[:1] for mark in sides.marks))  # H and A, for home and away
    families = [sides.marks, *[initials] * (len(initials) == count)]
    families += [NUMBERS[1:], tuple(ascii_lowercase), ORDINALS]
    families += [marks for marks in MARKS if len(marks) == count]
    if "0" in codes and "0" not in sides.marks and str(count) not in codes:
        families = [marks for marks in families if marks[0] != "1"]  # 1 may be "not the first"
    headers = {words(h): k for stem in sides.whole for k, h in enumerate(sides.columns[stem])}
    headers |= {mark: k for k, mark in enumerate(sides.marks) if " " in mark}
    patterns: dict[Any, dict[str, int]] = defaultdict(dict)
    for code in codes:
        parts = words(code).split() if re.fullmatch(r"\w.*", code) else []
        if words(code) in headers:
            patterns["header"][code] = headers[words(code)]
        for family in families if len(parts) <= 2 and not re.search(r"\d[.,]\d", code) else ():
            for k, part in enumerate(parts):
                if part in family[:count] and family.index(part) not in given.values():
                    patterns[family, *parts[:k], "", *parts[k + 1 :]][code] = family.index(part)
    return max(patterns.values(), key=len, default={})


def _unknown(column: pd.Series, unknown: pd.Series, sides: Sides) -> UnclearTable:
    odd = sorted(column[unknown].unique().tolist(), key=str)
    names = ("left", "right") if len(sides.marks) == 2 else sides.marks
    if len(names) > 2 and column.dropna().isin([0, 1]).all():
        question = f"Column {column.name!r} has only 0 and 1, so a row may be one option."
        return UnclearTable(f"{question} Say which column numbers the questions, in question=.", {})
    if column.nunique() - len(odd) < 2 <= len(odd) <= len(names) + 1:  # the sides are among them
        question = f"It is unclear which side {odd} stand for in column {column.name!r}."
        orders = [names, names[::-1]]
        if len(odd) > len(names):
            orders = [(*o[:k], "tie", *o[k:]) for k in (1, 0, len(names)) for o in orders]
        guesses = [dict(zip(odd, order, strict=False)) for order in orders]
    else:
        [(row, cell)] = column[unknown].head(1).to_dict().items()
        place = f"Row {row}: column {column.name!r}"
        question = f"{place} has {cell!r}, which is neither a side nor one of that row's options."
        guesses = [{cell: to} for to in [*OUTCOMES, *names][:12]]

    def label(codes: dict[Any, str]) -> str:
        return ", ".join(f"{c} is {_SAID.get(OUTCOMES.get(to, 0), to)}" for c, to in codes.items())

    return UnclearTable(question, {label(codes): {"codes": codes} for codes in guesses})
