"""Which row of a sheet holds the column names, and whether the next holds their units."""

from itertools import compress, islice, pairwise, takewhile, zip_longest
from statistics import median_high

from prefwidgets.tables.cells import Cell, Rows, fold
from prefwidgets.tables.spellings import UNDETECTED, is_blank, is_value, number_readings
from prefwidgets.tables.unclear import UnclearTable
from prefwidgets.tables.units import is_unit


def find_header(rows: Rows, known: set[str]) -> int:
    """The header's row number. `known` are folded names that the caller expects in it."""
    top = dict(islice(rows.items(), 100))
    first = _first_wide_row(top)
    below = {number: cells for number, cells in top.items() if number > first}
    worded, labels = _worded(below), label_rows(below, set())
    for number in [first, *worded]:
        # Further down, a single match may be a value that happens to be spelled like a name.
        if len(known & set(map(fold, top[number]))) > (number != first):
            return number
    if holds_units(below):
        return first
    if len(worded) > 1 and holds_units(dict(list(below.items())[len(worded) - 1 :])):
        return worded[-2]
    # Columns have different names, so a row that repeats a word is not the header.
    if labels and len({*top[labels[0]], ""}) <= sum(map(bool, top[labels[0]])):
        return first
    if worded and (rival := _rival(top[first], below, worded, first + 1 not in top)):
        message = (
            f"The header could be row {first} {top[first][:3]} or row {rival} {top[rival][:3]}. "
            "Keep one row of column names, with no title above it."
        )
        sparse = len(top[rival]) < len(top[first]) or "" in top[rival]
        units = {f"Row {rival} holds units": {"units": rival}} if sparse else {}
        raise UnclearTable(message, units | _headers(rival, first, *labels[:-1]))
    if _looks_like_data(top[first]):
        message = f"Row {first} looks like data, not like a header. Add a row of column names."
        distinct = len({*top[first]}) == len(top[first])
        raise UnclearTable(message, _headers(0, first) if distinct else _headers(0))
    return first


def _headers(*rows: int) -> dict[str, dict[str, int]]:
    return {f"The names are in row {k}" if k else "There are no names": {"header": k} for k in rows}


def holds_units(body: Rows) -> bool:
    """Whether the first row has words above numbers only, and some of them are known units."""
    first, *rest = [*islice(body.values(), 100)] or [[]]
    units = []
    for cell, column in zip(first, zip_longest(*rest, fillvalue=""), strict=False):
        if is_blank(cell) or fold(cell).strip("[]():") in ("unit", "units", "-"):
            continue
        if is_value(cell) or not (any(map(is_value, column)) or all(map(is_blank, column))):
            return False
        units.append(str(cell).strip("()[] "))
    # Names such as "mass" beside a "T" or an "m" are a header, so half must be known.
    return bool(units) and 2 * sum(map(is_unit, units)) >= len(units)


def label_rows(body: Rows, words: set[str]) -> list[int]:
    """The rows at the top that hold no value, if the first has words above columns of numbers."""
    top = dict(islice(body.items(), 100))
    worded = _worded(top)
    rest = zip_longest(*(top[number] for number in top if number not in worded), fillvalue="")
    numeric = [any(map(is_value, c)) and all(is_value(x) or is_blank(x) for x in c) for c in rest]
    above = compress(top[worded[0]], numeric) if worded else ()
    labels = [c for c in above if not is_blank(c) and fold(c) not in {*words, *UNDETECTED}]
    return worded if len(labels) > 1 else []


def _worded(rows: Rows) -> list[int]:
    """The rows above the first that holds a number or a date."""
    return list(takewhile(lambda number: not any(map(is_value, rows[number])), rows))


def _first_wide_row(rows: Rows) -> int:
    """The first row that is not much narrower than the table, or narrower and set apart from it."""
    filled = {number: len(row) - row.count("") for number, row in rows.items()}
    # Not the widest row, which may be one with stray separators.
    width = median_high([count for count in filled.values() if count > 1] or [1])
    first_full = next(number for number, count in filled.items() if count >= width)
    for number, count in filled.items():
        lacks_only_corner = count == width - 1 and len(rows[number]) == len(rows[first_full])
        set_apart = any(between not in rows for between in range(number, first_full))
        if lacks_only_corner or (count > width / 2 and not set_apart):
            return number
    return first_full


def _rival(first: list[Cell], below: Rows, worded: list[int], gap: bool) -> int | None:
    """A row of words that is the header if `first` is a title as wide as the table."""
    columns = list(zip_longest(*below.values(), fillvalue=""))
    for cell, column in zip(below[worded[-1]], columns, strict=False):
        filled = [each for each in column if not is_blank(each)]
        if not is_blank(cell) and 2 * sum(map(is_value, filled)) >= len(filled):
            return worded[-1]  # a word at the head of numbers or dates
    # Above words, a title shows only by an empty row under it, or by a date or a year in it.
    second, *rest = below
    set_apart = gap and any(number - 1 in below for number in rest)  # unless every row is
    beneath = {cell for number in rest for cell in below[number]}
    could_be_names = len(below[second]) >= len(first) and not any(
        is_blank(cell) or cell in beneath for cell in below[second]
    )
    return second if could_be_names and (set_apart or sum(map(is_value, first)) == 1) else None


def _looks_like_data(cells: list[Cell]) -> bool:
    names = [cell for cell in cells if fold(cell)]
    values = [min(readings.values()) for readings in map(number_readings, names) if readings]
    steps = {after - before for before, after in pairwise(values)}
    rising = all(isinstance(value, int) for value in values) and min(steps, default=1) > 0
    # Ranks are headers, and so are years and wavelengths.
    return 2 * len(values) >= len(names) and not (rising and (steps == {1} or values[0] >= 100))
