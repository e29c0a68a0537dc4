"""Rows that are not data: totals, means and their like, and notes under the table."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile, zip_longest
from math import fsum, inf, isclose
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.tables.cells import Cell, Rows, fold
from prefwidgets.tables.spellings import is_blank, number_readings
from prefwidgets.tables.unclear import UnclearTable

Statistic = Callable[[Any], Any]
Columns = list[tuple[Cell, ...]]
"""The cells above a row, each column ending in that row's own."""
_SPREADS: list[Statistic] = [
    np.std,
    partial(np.std, ddof=1),
    lambda x: np.std(x, ddof=1) / len(x) ** 0.5,
]
_STATISTICS: list[Statistic] = [fsum, fmean, np.median, min, max, len, *_SPREADS]
_TOTAL = (
    r"(?:sub-?)?total[se]?|sum|suma|(?:zwischen)?summe|gesamt|razem|итого|всего|[合小総总][計计]"
)
_SUMMARY = re.compile(
    rf"\b(?:{_TOTAL}|average|avg|mean|median|sd|sem|std|stdev|deviation|min(?:imum)?|max(?:imum)?"
    r"|count|mittelwert|durchschnitt|moyenne|media|promedio|среднее|平均値?)\b"
)
_SENTENCE = re.compile(r"^[*#(]|: |(?:\S+ ){3}")


def without_summaries(body: Rows) -> Rows:
    """The rows of data. Only what is beyond doubt is left out unasked, and then with a warning."""
    found = dict(_summaries(body))
    found |= _notes(body, list(found))
    certain = sorted(number for number in found if found[number])
    if doubts := sorted(found.keys() - certain):
        rows = " and ".join(f"row {number} ({_label(body[number])!r})" for number in doubts[:10])
        verb = "Are" if doubts[1:] else "Is"
        message = f"{verb} {rows} data, or only a summary or a note? Delete what is not data."
        without = f"Leave out row {', '.join(map(str, doubts))}"
        raise UnclearTable(
            message, {without: {"skip": sorted(found)}, "Keep it": {"skip": certain}}
        )
    for number in certain:
        warnings.warn(f"Row {number} is a note or a total, so it is left out.", stacklevel=4)
    return {number: cells for number, cells in body.items() if number not in found}


def refuse_summaries(frame: pd.DataFrame) -> None:
    """A DataFrame may have come from a sheet that ends with a mean or a total."""
    tail = frame.tail(4)
    if len(frame) > 2 and any(map(_is_summary_word, [*tail.index, *tail.to_numpy().flat])):
        labels = [] if isinstance(frame.index, pd.RangeIndex) else [frame.index.to_series()]
        cells = pd.concat([*labels, frame], axis=1).astype(object)
        rows = dict(enumerate(cells.where(cells.notna(), "").astype(str).to_numpy().tolist(), 1))
        for number, _ in _summaries({n: row for n, row in rows.items() if any(row)}):
            raise ValueError(f"Row {number} sums up the rows above it. Drop it, or rename it.")


def _is_summary_word(cell: object) -> bool:
    return isinstance(cell, str) and bool(_SUMMARY.fullmatch(fold(cell)))


def _summaries(body: Rows) -> Iterator[tuple[int, bool]]:
    """Each row that may sum up those above it, and whether that is certain."""
    data: list[list[Cell]] = []
    start = 0  # of the rows since the last summary, which a subtotal covers
    ending = [number for number, cells in body.items() if len(cells) > 1][-8:]
    effort = 0  # bounded, for a long table of people called Max
    for number, cells in body.items():
        label = fold(_label(cells)) if isinstance(_label(cells), str) else ""
        named = len(label) < 40 and _SUMMARY.search(label)
        verdicts = []
        if number in ending[-2:] or (named and (number in ending or effort < 500_000)):
            for above in filter(None, [data[start:], data] if start else [data]):
                effort += len(above) * len(cells)
                columns = list(zip_longest(*above, cells, fillvalue=""))
                verdicts.append(
                    _if_named(columns, label, number in ending) if named else _if_not(columns)
                )
        if any(verdict is not None for verdict in verdicts):
            start = len(data)
            yield number, any(verdicts)
        else:
            data.append(cells)


def _if_named(columns: Columns, label: str, at_end: bool) -> bool | None:
    """True for a sure total, False for a doubt, and None for data. Total is also a yoghurt and
    Average a size, so the label alone proves nothing."""
    if not (fits := [_fits(column) for column in columns if number_readings(column[-1])]):
        return None
    total = re.search(rf"\b(?:{_TOTAL})\b", label)
    if total and len(columns[0]) > 2 and all(fsum in each for each in fits):
        return True
    share = max(fmean(s in each for each in fits) for s in ([fsum] if total else _STATISTICS))
    likely = total or (at_end and _SUMMARY.fullmatch(label))  # unlike a "Social media" mid-table
    enough = share > 0 if likely else share >= (0.5 if at_end else 1)
    return False if enough or ((likely or at_end) and _has_gap(columns)) else None


def _if_not(columns: Columns) -> bool | None:
    """The same for a last row whose label is no known word, or which has none."""
    numeric, gap = [column for column in columns if number_readings(column[-1])], _has_gap(columns)
    if len(columns[0]) < 4 or len(numeric) < (1 if gap else 2):
        return None
    label = _label([column[-1] for column in columns])
    if all(fsum in _fits(column) for column in numeric):
        return gap and bool(number_readings(label))  # it has no name, and so is no option
    # The centre point of a factorial design is a mean too, but it is numbered like the other runs.
    bare = number_readings(label) and any(len({*column}) > 3 for column in numeric)
    unlike = gap or bare or (len(numeric) > 2 and not re.search(r"\d", str(label)))
    common = set.intersection({fmean, *_SPREADS}, *map(_fits, numeric)) if unlike else None
    return False if common else None


def _has_gap(columns: Columns) -> bool:
    """Whether the last row is blank where no other is."""
    return any(column[-1] == "" and not any(map(is_blank, column[:-1])) for column in columns)


def _fits(column: Sequence[Cell]) -> set[Statistic]:
    """The statistics of the other cells that the last one equals, to the digits that it shows."""
    readings = {cell: number_readings(cell) for cell in set(column)}
    fits = set()
    for mark, stated in readings[column[-1]].items():
        values = [v for cell in column[:-1] if abs(v := readings[cell].get(mark, inf)) < 1e100]
        decimals = len(f"{stated:.10g}".partition(".")[2])
        close = partial(isclose, stated, rel_tol=1e-3, abs_tol=0.51 / 10**decimals * bool(decimals))
        telling = _STATISTICS if len(set(values)) > 1 else [fsum] if any(values) else []
        fits |= {statistic for statistic in telling if close(statistic(values))}
    return fits


def _notes(body: Rows, summaries: list[int]) -> dict[int, bool]:
    """Lone cells at the end, under a gap or a summary, and whether each is surely a note."""
    lone = list(takewhile(lambda number: len(body[number]) == 1, reversed(body)))
    first = min((n for n in lone if n - 1 not in body or n - 1 in summaries), default=None)
    if first is None or len(lone) == len(body):
        return {}
    return {n: bool(_SENTENCE.search(str(body[n][0]))) for n in lone if n >= first}


def _label(cells: list[Cell]) -> Cell:
    return next(cell for cell in cells if cell != "")
