"""What the two cards say: what differs, what is shared, and each option's picture."""

import re
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image, ImageOps

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import plain
from prefwidgets.files import data_uri
from prefwidgets.preference.study import Pair

LARGEST_SVG = 2_000_000


def cards(domain: Domain, pair: Pair) -> dict[str, Any]:
    sides = pair.left, pair.right
    titles = ["Option A", "Option B"]
    if domain.finite:
        titles = [domain.label(row.name) for row in sides]
    shown: list[dict[str, Any]] = [{"title": title, "rows": [], "texts": []} for title in titles]
    shared = []
    for column in domain.columns:
        values = [row[column.name] for row in sides]
        words = _told_apart(column, values)
        if column.kind in ("picture", "text"):
            for card, value, text in zip(shown, values, words, strict=True):
                if plain(value) is not None and column.kind == "text":
                    card["texts"].append(text)
                elif plain(value) is not None and "picture" not in card:
                    card |= _picture(text, getattr(domain, "folder", None))
        elif words[0] == words[1]:
            shared.append([str(column.name), words[0]])
        elif words != titles:
            for card, value, text in zip(shown, values, words, strict=True):
                card["rows"].append([str(column.name), text, _fraction(column, value)])
    return {"id": pair.id, "cards": shown, "shared": shared, "reason": pair.reason}


def _told_apart(column: Feature, values: list[Any]) -> list[str]:
    """With few digits, but enough that different values never read the same."""
    typed = all(float(f"{x:.7g}") == x for x in values if isinstance(x, float))  # such as 1032.5
    for digits in range(7 if typed else 4, 18):
        words = [column.show(value, digits) for value in values]
        if words[0] != words[1] or plain(values[0]) == plain(values[1]):
            break
    return words


def _fraction(column: Feature, value: Any) -> float | None:
    """How far along its range a value is, for a small bar."""
    if not column.used or column.kind not in ("number", "ordered") or plain(value) is None:
        return None
    return float(column.to_unit(column.codes(pd.Series([value]))).clip(0, 1)[0])


def _picture(source: str, folder: Path | None) -> dict[str, str]:
    """An address is left to the browser. The kernel reads only images inside the table's folder."""
    if re.match(r"(?i)https?://|data:image/", source):
        return {"picture": source}
    try:
        path = Path(folder or "", source.replace("\\", "/")).resolve()
        if folder is None or not path.is_relative_to(folder.resolve()):
            return {"note": f"Not shown: {source} is outside the table's folder."}
        if not path.is_file():
            return {"note": f"Not shown: there is no file {source}."}
        return {"picture": _thumbnail(path, path.stat().st_mtime)}
    except (OSError, ValueError, Image.DecompressionBombError):
        return {"note": f"Not shown: {source} is not a picture that can be read."}


@lru_cache(maxsize=200)
def _thumbnail(path: Path, modified: float) -> str:
    if path.suffix.lower() == ".svg" and path.stat().st_size <= LARGEST_SVG:
        return data_uri("image/svg+xml", path.read_bytes())
    with Image.open(path, formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
        image.thumbnail((640, 640))
        ImageOps.exif_transpose(image).convert("RGBA").save(small := BytesIO(), "WEBP", method=0)
    return data_uri("image/webp", small.getvalue())
