"""One column of a table: the roles that it could have, and what the user says of it."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import plain
from prefwidgets.ranges.model.molecules import structure_svg
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.review import examples

ROLES = {
    "number": "Learn from it: a number",
    "date": "Learn from it: a date",
    "boolean": "Learn from it: yes or no",
    "category": "Learn from it: a category",
    "molecule": "Learn from it: a molecule's SMILES",
    "key": "The name of each row",
    "shown": "Only show it",
    "output": "An output that I measure",
    "cost": "What each row costs",
    "failed": "Says which experiments failed",
}
LEARNED = ("number", "date", "boolean", "category", "molecule")


def role_of(feature: Feature) -> str:
    if not feature.used:
        return "shown"
    return "category" if feature.levels else feature.kind


class Column:
    """It has no `feature` if words such as "failed" are among its numbers, as only in an output."""

    def __init__(self, values: pd.Series, feature: Feature | None) -> None:
        self.name: Any = values.name
        self.values, self._worded = values, feature is None
        self.feature = feature or Feature(self.name, "text", used=False)
        self.unique = values.is_unique and not values.hasnans
        self._says_smiles = "smiles" in str(self.name).casefold()
        self.wishes = ["molecule"] * self._says_smiles + [role_of(feature) if feature else "output"]
        """Its role is the first of these that the goal allows."""
        self.presumed: str | None = None
        """The role that it has in a study with no results yet, which no values can bear out."""
        self.dimension: Any = None
        """What the user or the study has set: an `Interval`'s fields, or a list."""
        self.limits: Json = {"fixed": None, "price": None}

    def allowed(self, goal: str) -> list[str]:
        if goal != "choose" and str(self.name).casefold() == "failed":
            return ["failed"]
        kind, numeric = self.feature.kind, self.values.dtype.kind in "if"
        possible = {
            "number": kind == "number" or (numeric and kind != "boolean"),
            "date": kind == "date" and goal != "space",
            "boolean": kind == "boolean",
            "category": kind != "date",
            "molecule": goal in ("space", "pool") and self._holds_smiles,
            "key": self.unique,
            "shown": True,
            "output": goal != "choose" and (kind == "number" or numeric or self._worded),
            "cost": goal == "pool" and numeric,
        }
        return [role for role in ROLES if possible.get(role) or role == self.presumed]

    def role(self, goal: str) -> str:
        allowed = self.allowed(goal)
        return next(role for role in (*self.wishes, "shown", "failed") if role in allowed)

    @cached_property
    def _holds_smiles(self) -> bool:
        """Most of it, so that a mistyped one is named later. With no RDKit, go by the header."""
        texts = [cell for cell in self.values.dropna().unique()[:10] if isinstance(cell, str)]
        with suppress(ImportError):
            return sum(structure_svg(text) is not None for text in texts) > len(texts) / 2
        return self._says_smiles

    # As an input of a specification.

    def choices(self) -> list[Any]:
        known = self.dimension if isinstance(self.dimension, list) else []
        values = sorted(map(plain, self.values.dropna().unique()), key=str)
        return [*dict.fromkeys(known + values)]

    def interval(self) -> Json:
        """The fields of a number's `Interval`. Until they are set, it spans the values."""
        if isinstance(self.dimension, dict):
            return self.dimension
        codes, whole = self.feature.codes(self.values.dropna()), self.values.dtype.kind == "i"
        lo, hi = map(int if whole else float, (codes.min(), codes.max()))
        return {"lo": lo, "hi": hi, "step": 1 if whole else None, "unit": self.feature.unit}

    def set_limit(self, part: str, value: Any) -> None:
        """`part` is "lo", "hi", "step", "fixed" or "price". None clears it."""
        if part in self.limits:
            self.limits[part] = value
        else:
            self.dimension = self.interval() | {part: value}

    def state(self, goal: str) -> Json:
        """For the browser."""
        role = self.role(goal)
        row = {
            "name": str(self.name),
            "examples": examples(self.values),
            "blanks": int(self.values.isna().sum()),
            "role": role,
            "roles": [(each, ROLES[each]) for each in self.allowed(goal)],
        }
        if goal not in ("space", "pool") or role not in LEARNED or role == "date":
            return row
        if role == "number":
            return row | {"limits": self.limits | (self.interval() if goal == "space" else {})}
        choices = [(each, self.feature.show(each)) for each in self.choices()[:200]]
        return row | {"limits": {"fixed": self.limits["fixed"]}, "choices": choices}
