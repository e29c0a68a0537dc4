"""How people spell one value. A cell has a reading under each convention that allows it."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

from dateutil.parser import parse, parserinfo

from prefwidgets.tables.cells import Cell, Quantity, fold, tidy
from prefwidgets.tables.units import SHARE

BLANKS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "-", "--", "–", "—", "?"}
"""Blank among numbers, dates or yes/no. Among words, NA may well be North America."""
UNDETECTED = {"n.d.", "n.d", "nd", "n.n.", "not detected", "bdl", "<lod", "< lod", "<loq", "< loq"}
"""Results below a limit of detection that is not given."""
YES = {"yes", "y", "true", "wahr", "vrai", "verdadero", "ja", "oui", "sí"}
NO = {"no", "n", "false", "falsch", "faux", "falso", "nein", "non"}

_UNITS = (
    r"[%$€£¥₹₽円℃㎡]|°[CF]?|[kmµμ]g|[kcmµμn]m|[kcm]?m[²³]|[mµμ][lL]|[kMG]?Pa|[kMGT]B|kWh?|km/h"
    r"|[kmµμn]?g/(?:[dmµμ]?[lL]|kg|c?m[³3])|[mµμn]?mol(?:/[lL])?|[mµμn]M|mbar|psi|ppb|kJ"
    r"|kcal|min|ms|oz|lbs?|rpm|ppm|sq ?(?:m|ft)|zł|Kč|руб\.?"
    r"|(?<= )(?:[gmlLshKVW]|m[23]|bar|kr|USD|EUR|GBP|CHF)"  # 2h or 5g alone may be a code
)
_WITH_UNIT = re.compile(rf"(?P<digits>.*\d) ?(?P<unit>{_UNITS})")
_WITH_CURRENCY = re.compile(
    r"(?P<sign>[+-]?)(?P<unit>[$€£¥₹]|(?:USD|EUR|GBP|CHF)(?= )) ?(?P<digits>.+)"
)
_DURATION = re.compile(r"(?:(\d+) days?,? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_LIMIT = re.compile(r"([<≤＜>≥＞])=? ?(.+)")
_TYPOGRAPHY = str.maketrans("−–’０１２３４５６７８９．，－％￥", "--'0123456789.,-%¥")


def _numeral(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"  # or Indian
    return re.compile(
        rf"[+-]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d{{1,3}})?",
        re.ASCII,
    )


_NUMERALS = {
    ".": (_numeral(".", ","), str.maketrans("", "", ", '")),
    ",": (_numeral(",", "."), str.maketrans(",", ".", ". '")),
}


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lower() in BLANKS


def split_limit(cell: Cell) -> tuple[str, Any]:
    """The "<" or ">" of a result that is only a limit, or "", and the rest."""
    if isinstance(cell, str) and (match := _LIMIT.fullmatch(cell)):
        return "<" if match[1] in "<≤＜" else ">", match[2]
    return "", cell


def unit_in(cell: Cell) -> str:
    """The unit of the value that `number_readings` gives, or ""."""
    if not isinstance(cell, str):
        return cell.unit if isinstance(cell, Quantity) else ""
    unit = _split_unit(cell)[1]
    return SHARE if unit == "%" else unit


def _split_unit(cell: str) -> tuple[str, str]:
    """What may be a numeral, and the unit or currency that is written with it."""
    text = cell if cell.isascii() else tidy(cell).translate(_TYPOGRAPHY)
    if ":" in text and (match := _DURATION.fullmatch(text)):
        days, hours, minutes, seconds = (float(part or 0) for part in match.groups())
        return f"{24 * days + hours + minutes / 60 + seconds / 3600:.12f}", "h"
    if match := _WITH_CURRENCY.fullmatch(text):
        return match["sign"] + match["digits"], match["unit"]
    if not text[-2:].isdigit() and (match := _WITH_UNIT.fullmatch(text)):
        return match["digits"], match["unit"]
    return text, ""


def number_readings(cell: Cell) -> dict[object, float]:
    """The cell's value by decimal mark: 1,234 is 1234 under "." and 1.234 under ","."""
    if not isinstance(cell, str):
        return dict.fromkeys(_NUMERALS, cell.value if isinstance(cell, Quantity) else cell)
    if cell.lower() in ("inf", "-inf"):
        return dict.fromkeys(_NUMERALS, float(cell))
    if len(cell) > 60:
        return {}
    numeral, unit = _split_unit(cell)
    if ":" in cell and unit:  # a duration, which has no decimal mark of its own
        return dict.fromkeys(_NUMERALS, float(numeral)) if _DURATION.fullmatch(cell) else {}
    return {
        mark: _value(numeral.translate(plain), unit)
        for mark, (pattern, plain) in _NUMERALS.items()
        if pattern.fullmatch(numeral)
    }


def _value(digits: str, unit: str) -> float:
    if unit == "%":
        return float(Decimal(digits) / 100)  # as floats, 0.7 / 100 is not quite 0.007
    return int(digits) if digits.lstrip("+-").isdigit() else float(digits)


class _Calendar(parserinfo):
    """Months in English, German, French and Spanish, in full or by their first letters."""

    MONTHS: list[Any] = [  # noqa: RUF012
        tuple({name[:end] for name in names.split() for end in range(3, 11)} - {"jui"})
        for names in (
            "january januar jänner janvier enero",
            "february februar février febrero",
            "march märz mrz mars marzo",
            "april avril abril",
            "may mai mayo",
            "june juni juin junio",
            "july juli juillet julio",
            "august août agosto",
            "september septembre septiembre",
            "october oktober octobre octubre",
            "november novembre noviembre",
            "december dezember décembre diciembre",
        )
    ]
    JUMP = [*parserinfo.JUMP, "de"]  # noqa: RUF012


_CALENDAR = _Calendar()
_MONTH = rf"(?:{'|'.join(name for names in _Calendar.MONTHS for name in names)})\.?"
_TIME = r"(?:[ T,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?:Z| ?[+-]\d\d:?\d\d)?)?"
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", re.IGNORECASE)
_IDEOGRAPHIC_DATE = re.compile(r"^(\d{4})年(\d\d?)月(\d\d?)日")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_PLAIN_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|{_MONTH} {_DAY},? \d{{4}}"
    rf"|{_DAY}(?:\.? |-| de ){_MONTH}(?:[ -]| de )(?:\d\d){{1,2}}){_TIME}",
    re.IGNORECASE,
)
_DOTTED_DATE = re.compile(rf"(?:\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.\d\d){_TIME}", re.IGNORECASE)
_EITHER_DATE = re.compile(rf"(\d\d?)([-/])(\d\d?)\2(?:\d\d){{1,2}}{_TIME}", re.IGNORECASE)


def date_readings(cell: Cell) -> dict[object, datetime]:
    """The cell's date by whether the day comes first."""
    text = _IDEOGRAPHIC_DATE.sub(r"\1-\2-\3", _WEEKDAY.sub("", str(cell)))
    with suppress(ValueError):
        if _PLAIN_DATE.fullmatch(text):
            return dict.fromkeys([True, False], parse(text, _CALENDAR))
        if _DOTTED_DATE.fullmatch(text):
            return dict.fromkeys([True, False], parse(text, dayfirst=True))
        if match := _EITHER_DATE.fullmatch(text):
            months = {True: int(match[3]), False: int(match[1])}
            return {
                dayfirst: parse(text, dayfirst=dayfirst)
                for dayfirst, month in months.items()
                if month <= 12
            }
    return {}


def is_value(cell: Cell) -> bool:
    return bool(number_readings(split_limit(cell)[1]) or date_readings(cell))


def meanings(value: object) -> set[object]:
    """All that a value could have been read as, in a column of another kind."""
    text = fold(value)
    found: set[object] = {text, *date_readings(str(value)).values()}
    found |= {f"{number:.12g}" for number in number_readings(str(value)).values()}
    return found | {answer for answer, words in ((True, YES), (False, NO)) if text in words}
