"""Units of measure: which one a column is in, and converting between them."""

import re
from collections.abc import Hashable

import pandas as pd

SHARE = "fraction"
"""The unit of a percentage as a spreadsheet holds it, where 85% is 0.85."""
CURRENCIES = {"€": "EUR", "£": "GBP", "$": "USD", "₹": "INR", "₽": "RUB", "円": "¥", "zł": "PLN"}

_PREFIXES = {"n": 1e-9, "µ": 1e-6, "m": 1e-3, "c": 1e-2, "d": 0.1, "h": 100, "k": 1e3, "M": 1e6}
_PREFIXES |= {"G": 1e9, "T": 1e12}
_PREFIXED = {"g": "nµmk", "m": "nµmck", "L": "µmcd", "s": "nµm", "Pa": "mhkMG", "mol": "nµm"}
_PREFIXED |= {"M": "nµm", "W": "mkM", "J": "kM", "V": "mk", "Hz": "kMG", "B": "kMGT"}
_SIZES: dict[str, tuple[str, float]] = {
    **{base: (base, 1) for base in [*_PREFIXED, "m²", "K", "rpm", "%", "¥", "CHF", "kr", "Kč"]},
    **{p + base: (base, _PREFIXES[p]) for base, prefixes in _PREFIXED.items() for p in prefixes},
    **{name: (code, 1) for sign, code in CURRENCIES.items() for name in (sign, code)},
    **{"oz": ("g", 28.349523125), "lb": ("g", 453.59237), "ft": ("m", 0.3048)},
    **{"cm²": ("m²", 1e-4), "km²": ("m²", 1e6), "sqft": ("m²", 0.09290304)},
    **{"cm³": ("L", 1e-3), "m³": ("L", 1e3), "min": ("s", 60), "h": ("s", 3600)},
    **{"days": ("s", 86400), "bar": ("Pa", 1e5), "mbar": ("Pa", 100), "psi": ("Pa", 6894.757)},
    **{"Wh": ("J", 3600), "kWh": ("J", 3.6e6), "kcal": ("J", 4184), "°C": ("K", 1)},
    **{"weeks": ("s", 604_800)},
    **{"°F": ("K", 5 / 9), SHARE: ("%", 100), "ppm": ("ppm", 1), "ppb": ("ppm", 1e-3)},
}
"""What each unit measures, and its size. Currencies have no fixed rate, so each is its own kind."""
_ZEROS = {"°C": 273.15, "°F": 459.67 * 5 / 9}
_SPELLINGS = {
    "℃": "°C",
    "degC": "°C",
    "C": "°C",
    "degF": "°F",
    "㎡": "m²",
    "sqm": "m²",
    "lbs": "lb",
}
_SPELLINGS |= {"sec": "s", "seconds": "s", "minutes": "min", "hr": "h", "hours": "h", "d": "days"}
_SPELLINGS |= {"second": "s", "minute": "min", "hour": "h", "day": "days", "week": "weeks"}
_SPELLINGS |= {"grams": "g", "ug": "µg", "um": "µm", "uL": "µL", "uM": "µM", "percent": "%"}
_IN_HEADER = re.compile(
    r"(?P<name>.+?)(?: ?\[| \(|\((?!s\))|, | in | / )(?P<unit>[^()\[\],]+)[)\]]?"
)


def is_unit(text: str) -> bool:
    return all(_symbol(part) in _SIZES for part in text.split("/"))


def split_header(header: Hashable) -> tuple[str, str | None]:
    """A header such as "Mass (kg)" as its name and its unit."""
    text = str(header).strip()
    if (match := _IN_HEADER.fullmatch(text)) and is_unit(match["unit"]):
        return match["name"], match["unit"]
    return text, "%" if "%" in text else None


def unit_of(column: pd.Series) -> str | None:
    """The unit that a column's file gave it, or else the one in its header."""
    return column.attrs.get("units", {}).get(column.name) or split_header(column.name)[1]


def durations_in_hours(frame: pd.DataFrame) -> pd.DataFrame:
    for name in frame.columns[[dtype.kind == "m" for dtype in frame.dtypes]]:
        frame = frame.copy()
        frame[name] = frame[name] / pd.Timedelta(hours=1)
        frame.attrs["units"] = {**frame.attrs.get("units", {}), name: "h"}
    return frame


def convertible(unit: str, to: str) -> bool:
    return _size(unit)[0] == _size(to)[0]


def convert(value: float, unit: str, to: str) -> float:
    """The value in another unit of the same kind."""
    (_, size, zero), (_, new_size, new_zero) = _size(unit), _size(to)
    if (size, zero) == (new_size, new_zero):
        return value
    # Rounded, since 0.57 × 100 is 56.99999999999999 in floating point.
    return float(f"{(value * size + zero - new_zero) / new_size:.13g}")


def with_unit(number: str, unit: str | None) -> str:
    return f"{number}{'' if unit == '%' else ' '}{unit}" if unit else number


def _symbol(text: str) -> str:
    text = text.replace(" ", "").replace("μ", "µ").replace("º", "°").replace("^", "")
    text = re.sub(r"^([µumcd]?)l$", r"\1L", text).replace("m2", "m²").replace("m3", "m³")
    return "%" if "%" in text else _SPELLINGS.get(text, text)


def _size(unit: str) -> tuple[list[str], float, float]:
    """What it measures, its size and its zero. An unknown unit is a kind of its own."""
    (kind, size), *per = [_SIZES.get(each, (each, 1)) for each in map(_symbol, unit.split("/"))]
    for _, divisor in per:
        size /= divisor
    return [kind, *(each for each, _ in per)], size, _ZEROS.get(_symbol(unit), 0)
