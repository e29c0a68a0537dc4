"""PrefLib's files of orders, as a table with a count and each alternative's rank."""

import re

import pandas as pd

from prefwidgets.tables.limits import enforce_shape

SUFFIXES = (".soc", ".soi", ".toc", ".toi")
_NAME = re.compile(r"^# ALTERNATIVE NAME (\d+): *(.*?)\s*$", re.M)
_ORDER = re.compile(r"(\d+)[:,] *((?:\d+|\{[\d, ]*\}|[, ])*)")


def holds(content: bytes, name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or b"\n# ALTERNATIVE NAME " in content[:5000]


def read(content: bytes) -> pd.DataFrame:
    """In the older form, a file begins with a count of the alternatives, their names and totals."""
    lines = dict(enumerate((text := content.decode("utf-8-sig")).splitlines(), 1))
    names = dict(_NAME.findall(text))
    if not names and lines[1].strip().isdecimal():
        top = [lines.pop(number, "") for number in range(1, int(lines[1]) + 3)]
        names = {
            k.strip(): name.strip() for k, _, name in (each.partition(",") for each in top[1:-1])
        }
    enforce_shape(len(lines), len(names))
    rows = {}
    for number, line in lines.items():
        if line.strip() and not line.startswith("#"):
            order = _ORDER.fullmatch(line.strip())
            places = re.findall(r"\{.+?\}|\d+", order[2]) if order else []
            ranks = {k: rank for rank, at in enumerate(places, 1) for k in re.findall(r"\d+", at)}
            if not (order and ranks.keys() <= names.keys()):
                raise ValueError(f"Line {number} is not a count and an order of the alternatives.")
            rows[number] = {"": int(order[1]), **ranks}
    given = [*names.values()]
    headers = [
        f"{n} ({k})" if given.count(n) > 1 or n in ("", "count") else n for k, n in names.items()
    ]
    table = pd.DataFrame([*rows.values()], [*rows], ["", *names]).set_axis(
        ["count", *headers], axis=1
    )
    table.attrs["roles"] = {"count": "count"} | dict.fromkeys(headers, "rank")
    return table
