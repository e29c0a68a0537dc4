"""What the two cards say: what differs between their options, and what they share."""

from typing import Any

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import plain
from prefwidgets.preference.study import Pair
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.choice.renderer import Renderer


def cards(domain: Domain, pair: Pair, renderer: Renderer) -> Json:
    sides = pair.left, pair.right
    options = [domain.option(row) for row in sides]
    titles = [*map(domain.label, options)] if domain.finite else ["Option A", "Option B"]
    shown: list[Json] = [
        {"title": title, "rows": [], "texts": [], **renderer.of(option)}
        for title, option in zip(titles, options, strict=True)
    ]
    shared = []
    for column in domain.columns:
        values = [row[column.name] for row in sides]
        words = _told_apart(column, values)
        if column.kind == "picture" or words == titles:
            continue
        if column.kind != "text" and words[0] == words[1]:
            if column.used or plain(values[0]) is not None:
                shared.append([str(column.name), words[0]])
            continue
        for card, value, text in zip(shown, values, words, strict=True):
            if column.kind != "text":
                card["rows"].append([str(column.name), text, _fraction(column, value)])
            elif plain(value) is not None:
                card["texts"].append(text)
    return {"id": pair.id, "cards": shown, "shared": shared}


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
