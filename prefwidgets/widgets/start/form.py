"""What the user says of a table, as the arguments of a study."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from prefwidgets.domain.features import Feature, infer_features
from prefwidgets.domain.space import Interval, Space
from prefwidgets.preference.imports.layouts import kind_of
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.results.read import holds_results
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.tables import errors_naming
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.start.column import LEARNED, ROLES, Column, role_of

AnyStudy = PreferenceStudy | RangeStudy
SURVEYS = ("choices", "rankings")
"""The goals that read a table of answers. The others are "choose", "space" and "pool"."""


def goal_of(study: AnyStudy) -> str:
    if isinstance(study, RangeStudy):
        return "pool" if study._domain.finite else "space"
    return "choose"


class Form:
    """A goal, and each column's role. It starts from guesses or, given a study, from its roles."""

    def __init__(self, table: pd.DataFrame, study: AnyStudy | None) -> None:
        self.table = table
        worded = [n for n in table if table[n].dtype == object and holds_results(table[n])]
        found = {feature.name: feature for feature in infer_features(table.drop(columns=worded))}
        self.columns = {name: Column(table[name], found.get(name)) for name in table}
        if names := [c for c in self.columns.values() if c.feature.kind == "name" and c.unique]:
            # A name in words makes a better title than an id.
            min(names, key=lambda column: column.values.dtype.kind in "if").wishes[-1] = "key"
        self._learned_cost: Any = None
        """A study's cost column that is learned from too, and so has no role of its own."""
        survey = kind_of(table)
        self.goal: str = survey or "choose"
        if study and not (survey and goal_of(study) == "choose"):
            self._recall(study)

    def _recall(self, study: AnyStudy) -> None:
        self.goal, domain = goal_of(study), study._domain
        own = {feature.name: role_of(feature) for feature in domain.columns}
        if domain.keyed:
            own[domain.key_column] = "key"
        dimensions = domain.dimensions if isinstance(domain, Space) else {}
        for name, each in dimensions.items():
            own[name] = "number" if isinstance(each, Interval) else "category"
        fixed, prices = {}, {}
        if isinstance(study, RangeStudy):
            own |= dict.fromkeys(study.outputs, "output")
            own |= dict.fromkeys(study.molecules, "molecule")
            fixed, cost = study.fixed, study.cost
            if isinstance(cost, dict):
                prices = cost
            elif own.get(cost) == "shown":
                own[cost] = "cost"
            else:
                self._learned_cost = cost
        for name, column in self.columns.items():
            # A new column must not become a second key, nor an input that makes it another study.
            guess, dimension = column.wishes[-1], dimensions.get(name)
            harmless = "key" not in own.values() if guess == "key" else self.goal == "choose"
            column.wishes = [own.get(name, guess if harmless else "shown")]
            column.presumed = own.get(name) if self.table.empty else None
            column.dimension = asdict(dimension) if isinstance(dimension, Interval) else dimension
            column.limits = {"fixed": fixed.get(name), "price": prices.get(name)}

    # Roles.

    def having(self, *roles: str) -> list[Any]:
        return [name for name, column in self.columns.items() if column.role(self.goal) in roles]

    def one(self, role: str) -> Any:
        return next(iter(self.having(role)), None)

    def set_role(self, column: Column, role: str) -> None:
        if role not in (allowed := column.allowed(self.goal)):
            raise ValueError(f"{column.name!r} cannot be used as {role!r}. Use one of {allowed}.")
        if role in ("key", "cost"):
            for other in self.having(role):
                self.columns[other].wishes[-1] = "shown"
        column.wishes = [role]

    def recasts(self, feature: Feature) -> bool:
        """Whether one of the study's features would be dropped, or learned from in another way."""
        column = self.columns.get(feature.name)
        return not column or column.role(self.goal) != role_of(feature)

    # The study's arguments.

    def options(self) -> Any:
        if self.goal != "space":
            return self.table.astype(self.categories())
        space: dict[Any, Any] = {}
        for name in self.having(*LEARNED):
            with errors_naming(str(name)):
                column = self.columns[name]
                numeric = column.role(self.goal) == "number"
                space[name] = Interval(**column.interval()) if numeric else column.choices()
        return space

    def categories(self) -> dict[Any, str]:
        """The columns that would not be taken for categories unless they were made so."""
        kinds = {n: self.columns[n].feature.kind for n in self.having("category", "molecule")}
        return {n: "category" for n, kind in kinds.items() if kind not in ("category", "ordered")}

    def arguments(self) -> Json:
        inputs, outputs = self.having(*LEARNED), self.having("output")
        given = {} if self.goal == "space" else {"label": self.one("key"), "features": inputs}
        if self.goal != "choose":
            if not outputs:
                raise ValueError(f"Mark at least one column as “{ROLES['output']}”.")
            if not inputs:
                raise ValueError("Mark at least one column as “Learn from it”.")
            given |= {"outputs": outputs, "fixed": self._limits("fixed")}
            given["molecules"] = self.having("molecule") or None
            given["cost"] = self.one("cost") or self._limits("price") or self._learned_cost
        return {name: value for name, value in given.items() if value is not None}

    def _limits(self, part: str) -> Json | None:
        values = {name: self.columns[name].limits[part] for name in self.having(*LEARNED)}
        return {name: value for name, value in values.items() if value is not None} or None
