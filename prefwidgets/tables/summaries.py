"""Rows that are not data: totals, means and their like, and notes under the table."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile, zip_longest
from math import fsum, inf, isclose
from statistics import fmean, median, pstdev, stdev

from prefwidgets.tables.cells import Cell, Rows, fold
from prefwidgets.tables.spellings import is_blank, number_readings
from prefwidgets.tables.unclear import UnclearTable

Statistic = Callable[[Sequence[float]], float]
_STATISTICS: list[Statistic] = [fsum, fmean, median, stdev, pstdev, min, max, len]
_STATISTICS += [lambda values: stdev(values) / len(values) ** 0.5]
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
        message = f"Is {rows} data, or only a summary or a note? Delete what is not data."
        raise UnclearTable(message, "skip", [sorted(found), certain])
    for number in certain:
        warnings.warn(f"Row {number} is a note or a total, so it is left out.", stacklevel=4)
    return {number: cells for number, cells in body.items() if number not in found}


def _summaries(body: Rows) -> Iterator[tuple[int, bool]]:
    """Each row that may sum up those above it, and whether that is certain."""
    data: list[list[Cell]] = []
    start = 0  # of the rows since the last summary, which a subtotal covers
    last = max((number for number, cells in body.items() if len(cells) > 1), default=0)
    tried = 0  # bounds the work on a long table of people called Max
    for number, cells in body.items():
        label = fold(_label(cells)) if isinstance(_label(cells), str) else ""
        named = len(label) < 40 and bool(_SUMMARY.search(label))
        verdict = None
        if number == last or (named and (tried := tried + 1) < 200):
            blocks = [data, data[start:]] if start else [data]
            verdicts = [_verdict(cells, block, label, named=named) for block in blocks if block]
            verdict = max((each for each in verdicts if each is not None), default=None)
        if verdict is None:
            data.append(cells)
        else:
            start = len(data)
            yield number, verdict


def _verdict(cells: list[Cell], above: list[list[Cell]], label: str, *, named: bool) -> bool | None:
    """True for a sure total, False for a doubt, and None for data. Total is also a yoghurt and
    Average a size, so a label alone proves nothing; nor do the numbers alone."""
    columns = list(zip_longest(*above, cells, fillvalue=""))
    numeric = [column for column in columns if number_readings(column[-1])]
    if not numeric:
        return None
    gap = any(c[-1] == "" and not any(map(is_blank, c[:-1])) for c in columns)
    adds_up = all(_is(fsum, column) for column in numeric)
    total = re.search(rf"\b(?:{_TOTAL})\b", label)
    if total and adds_up and len(above) > 1:
        return True
    if named:
        statistics = [fsum] if total else _STATISTICS
        fits = any(_is(each, column) for each in statistics for column in numeric)
        return False if fits or gap else None
    if len(above) < 3 or not (gap or len(numeric) > 1):
        return None
    if adds_up:
        return gap and bool(number_readings(_label(cells)))  # it has no name, and so is no option
    # The centre point of a factorial design is a mean too, but it is numbered like the other runs.
    unlike = gap or (label and not re.search(r"\d", label) and len(numeric) > 2)
    return False if unlike and all(_is(fmean, column) for column in numeric) else None


def _is(statistic: Statistic, column: Sequence[Cell]) -> bool:
    """Whether the last cell is this statistic of the others, to the digits that it shows."""
    readings = list(map(number_readings, column))
    for mark, stated in readings.pop().items():
        values = [found[mark] for found in readings if abs(found.get(mark, inf)) < 1e100]
        decimals = len(f"{stated:.10g}".partition(".")[2])
        slack = 0.51 / 10**decimals if decimals else 0
        telling = any(values) if statistic is fsum else len(set(values)) > 1
        if telling and isclose(stated, statistic(values), rel_tol=1e-3, abs_tol=slack):
            return True
    return False


def _notes(body: Rows, summaries: list[int]) -> dict[int, bool]:
    """Lone cells at the end, under a gap or a summary, and whether each is surely a note."""
    lone = list(takewhile(lambda number: len(body[number]) == 1, reversed(body)))
    first = min((n for n in lone if n - 1 not in body or n - 1 in summaries), default=None)
    if first is None or len(lone) == len(body):
        return {}
    return {n: bool(_SENTENCE.search(str(body[n][0]))) for n in lone if n >= first}


def _label(cells: list[Cell]) -> Cell:
    return next(cell for cell in cells if cell != "")
