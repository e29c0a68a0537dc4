"""What the user says of a table: their goal, each column's role, and the limits of the inputs."""

from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd

from prefwidgets.domain.features import Feature, infer_features
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.table import Table
from prefwidgets.domain.values import plain
from prefwidgets.preference.imports.layouts import layouts
from prefwidgets.ranges.model.molecules import structure_svg
from prefwidgets.ranges.results.read import holds_results
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.widgets.review import examples
from prefwidgets.widgets.start.folder import AnyStudy
from prefwidgets.words import counted

GOALS = {
    "choose": "Find which row I like best",
    "space": "Find new designs that meet a specification",
    "pool": "Find which rows meet a specification",
    "choices": "Analyse choices that people have made",
    "rankings": "Analyse rankings that people have made",
}
SURVEYS = ("choices", "rankings")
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


def goal_of(study: AnyStudy) -> str:
    if isinstance(study, RangeStudy):
        return "pool" if study._domain.finite else "space"
    return "choose"


class Form:
    """It starts from guesses or, given a study, from that study's own roles."""

    def __init__(self, table: pd.DataFrame, study: AnyStudy | None = None) -> None:
        self.table = table
        mixed = [name for name in table if table[name].dtype == object]
        self._worded = [name for name in mixed if holds_results(table[name])]
        """Numbers with words such as "failed" among them, which only an output can have."""
        found = {c.name: c for c in infer_features(table.drop(columns=self._worded))}
        self.columns = {name: found.get(name, Feature(name, "text", used=False)) for name in table}
        self._roles = {name: self._guess(column) for name, column in self.columns.items()}
        names = [name for name, c in found.items() if c.kind == "name" and self._unique(name)]
        if names:  # a name in words makes a better title than an id
            self._roles[min(names, key=lambda name: table[name].dtype.kind in "if")] = "key"
        self._unsaid = {name for name in table if "smiles" in str(name).casefold()}
        """Those that are molecules wherever the goal allows it, until the user says otherwise."""
        self.dimensions: dict[Any, Any] = {}
        """Those that the user or the study has set: an `Interval`'s fields, or a list."""
        self.fixed: dict[Any, Any] = {}
        self.prices: dict[Any, Any] = {}
        self.learned_cost: Any = None
        """A study's cost column that is learned from too, and so has no role of its own."""
        self._own: dict[Any, str] = {}
        survey = layouts(table)
        self.goal = "choose" if not survey else "rankings" if survey == ["rankings"] else "choices"
        if study and not (survey and goal_of(study) == "choose"):
            self._recall(study)

    def _guess(self, column: Feature) -> str:
        if not column.used:
            return "output" if column.name in self._worded else "shown"
        return "category" if column.levels else column.kind

    def _recall(self, study: AnyStudy) -> None:
        self.goal, domain = goal_of(study), study._domain
        own = {c.name: self._guess(c) if c.used else "shown" for c in domain.columns}
        if isinstance(domain, Table) and not domain.numbered:
            own[domain.key_column] = "key"
        if isinstance(domain, Space):
            for name, each in domain.dimensions.items():
                own[name] = "number" if isinstance(each, Interval) else "category"
                self.dimensions[name] = asdict(each) if isinstance(each, Interval) else each
        if isinstance(study, RangeStudy):
            own |= dict.fromkeys(study.outputs, "output") | dict.fromkeys(
                study.molecules, "molecule"
            )
            self.fixed, cost = study.fixed, study.cost
            if isinstance(cost, dict):
                self.prices = cost
            elif own.get(cost) == "shown":
                own[cost] = "cost"
            else:
                self.learned_cost = cost
        self._own = {name: role for name, role in own.items() if name in self.columns}
        for name, role in self._roles.items():
            # A new column must not become a second key, nor an input that makes it another study.
            if "key" in own.values() if role == "key" else self.goal != "choose":
                self._roles[name] = "shown"
        self._roles |= self._own
        self._unsaid.clear()

    # Roles.

    @cached_property
    def _smiles(self) -> list[Any]:
        """Found late, since only a specification needs RDKit loaded."""
        return [name for name in self.table if _holds_smiles(self.table[name])]

    def allowed(self, name: Any) -> list[str]:
        if self.goal != "choose" and str(name).casefold() == "failed":
            return ["failed"]
        kind, numeric = self.columns[name].kind, self.table[name].dtype.kind in "if"
        possible = {
            "number": kind == "number" or (numeric and kind != "boolean"),
            "date": kind == "date" and self.goal != "space",
            "boolean": kind == "boolean",
            "category": kind != "date",
            "molecule": self.goal in ("space", "pool") and name in self._smiles,
            "key": self._unique(name),
            "shown": True,
            "output": self.goal != "choose"
            and (kind == "number" or numeric or name in self._worded),
            "cost": self.goal == "pool" and numeric,
        }
        if self.table.empty and name in self._own:  # a study that has no results yet
            possible[self._own[name]] = True
        return [role for role in ROLES if possible.get(role)]

    def role(self, name: Any) -> str:
        """What was chosen, for as long as the goal allows it."""
        allowed = self.allowed(name)
        if name in self._unsaid and "molecule" in allowed:
            return "molecule"
        if self._roles[name] in allowed:
            return self._roles[name]
        return "shown" if "shown" in allowed else allowed[0]

    def set_role(self, name: Any, role: str) -> None:
        if role not in (allowed := self.allowed(name)):
            raise ValueError(f"{name!r} cannot be used as {role!r}. Use one of {allowed}.")
        if role in ("key", "cost"):
            self._roles |= dict.fromkeys(self.having(role), "shown")
        self._roles[name] = role
        self._unsaid.discard(name)

    def recasts(self, feature: Feature) -> bool:
        """Whether one of the study's features would be dropped, or learned from in another way."""
        return feature.name not in self.columns or self.role(feature.name) != self._guess(feature)

    def having(self, *roles: str) -> list[Any]:
        return [name for name in self.columns if self.role(name) in roles]

    def one(self, role: str) -> Any:
        return next(iter(self.having(role)), None)

    def _unique(self, name: Any) -> bool:
        return self.table[name].is_unique and not self.table[name].hasnans

    # The inputs of a specification.

    def choices(self, name: Any) -> list[Any]:
        known = self.dimensions.get(name)
        values = sorted(map(plain, self.table[name].dropna().unique()), key=str)
        return [*dict.fromkeys([*(known if isinstance(known, list) else ()), *values])]

    def interval(self, name: Any) -> dict[str, Any]:
        """The fields of a number's `Interval`. Until they are set, it spans the table's values."""
        if isinstance(known := self.dimensions.get(name), dict):
            return known
        column = self.columns[name]
        codes = column.codes(self.table[name].dropna())
        whole = self.table[name].dtype.kind == "i"
        lo, hi = ((int if whole else float)(end) for end in (codes.min(), codes.max()))
        return {"lo": lo, "hi": hi, "step": 1 if whole else None, "unit": column.unit}

    def set_limit(self, name: Any, part: str, value: Any) -> None:
        """`part` is "lo", "hi", "step", "fixed" or "price". None clears it."""
        if part in ("fixed", "price"):
            (self.fixed if part == "fixed" else self.prices)[name] = value
        else:
            self.dimensions[name] = self.interval(name) | {part: value}

    # For the browser.

    def state(self, *, surveys: bool) -> dict[str, Any]:
        return {
            "rows": counted(len(self.table), "row"),
            "goal": self.goal,
            "goals": [each for each in GOALS.items() if surveys or each[0] not in SURVEYS],
            "columns": self._columns(),
        }

    def _columns(self) -> list[dict[str, Any]]:
        rows = []
        for name, column in self.columns.items():
            role, values = self.role(name), self.table[name]
            row = {
                "name": str(name),
                "examples": examples(values),
                "blanks": int(values.isna().sum()),
                "role": role,
                "roles": [(each, ROLES[each]) for each in self.allowed(name)],
            }
            if self.goal in ("space", "pool") and role in LEARNED and role != "date":
                limits = {"fixed": self.fixed.get(name)}
                if role != "number":
                    row["choices"] = [
                        (each, column.show(each)) for each in self.choices(name)[:200]
                    ]
                elif self.goal == "space":
                    limits |= self.interval(name) | {"price": self.prices.get(name)}
                row["limits"] = limits
            rows.append(row)
        return rows


def _holds_smiles(column: pd.Series) -> bool:
    """Most of it does, so that a mistyped one is named later. With no RDKit, the header says so."""
    texts = [cell for cell in column.dropna().unique()[:10] if isinstance(cell, str)]
    with suppress(ImportError):
        return sum(structure_svg(text) is not None for text in texts) > len(texts) / 2
    return "smiles" in str(column.name).casefold()
