"""Rules that options must obey, in a space or in a table.

A new kind is a subclass of `Rule` that says which rows it `holds` for. A space then honours it by
drawing again. `Linear` and `Cardinality` can leave too little to hit by luck, so `polytope` knows
their shape as well.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from prefwidgets.numerics import Bools, Floats
from prefwidgets.tables import require_columns

WEIGHING = 0.005
"""The share by which a total may be off in a design that was really made."""


class Rule(ABC):
    kinds: ClassVar[dict[str, type["Rule"]]] = {}
    kind: ClassVar[str]
    """What a journal calls it."""

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            cls.kind, Rule.kinds[kind] = kind, cls

    @property
    @abstractmethod
    def names(self) -> Collection[str]:
        """The columns that it reads."""

    @abstractmethod
    def holds(self, rows: pd.DataFrame) -> Bools: ...

    def as_made(self) -> "Rule":
        """The rule as a design that was really made must meet it."""
        return self

    def to_json(self) -> Any:
        return asdict(self)  # type: ignore[call-overload]

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        return cls(**stored)


@dataclass(frozen=True)
class Linear(Rule, kind="linear"):
    """A limit on a weighted sum, such as `Linear({"slag": 1, "ash": 1}, at_most=300)`.

    Args:
        weights: By input.
        at_least, at_most: The limits of Σ weight · value. Give one or both.

    Raises:
        ValueError: If every weight is zero, or there is no limit.
    """

    weights: Mapping[str, float]
    _: KW_ONLY
    at_least: float | None = None
    at_most: float | None = None

    def __post_init__(self) -> None:
        if not any(self.weights.values()):
            raise ValueError("A linear constraint needs a weight that is not zero.")
        if self.at_least is None and self.at_most is None:
            raise ValueError("A linear constraint needs at_least=, at_most= or both.")
        if self.ends[0] > self.ends[1]:
            raise ValueError(f"at_least={self.at_least} exceeds at_most={self.at_most}. Swap them.")

    @property
    def names(self) -> Collection[str]:
        return self.weights

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.at_least, self.at_most
        return -np.inf if low is None else low, np.inf if high is None else high

    def holds(self, rows: pd.DataFrame) -> Bools:
        weights = np.array([[*self.weights.values()]], dtype=float)
        return within(_amounts(rows, self.weights), weights, *self.ends)

    def as_made(self) -> Rule:
        total, slack = self.ends[0], WEIGHING * abs(self.ends[0])
        if total != self.at_most:
            return self
        return Linear(self.weights, at_least=total - slack, at_most=total + slack)


class Mixture(Linear):
    """Parts that sum to a total: `Mixture(["oil", "water", "wax"], total=100)`.

    Args:
        parts: The inputs.
        total: What they sum to.
    """

    def __init__(self, parts: Sequence[str], total: float = 1.0) -> None:
        super().__init__(dict.fromkeys(parts, 1.0), at_least=total, at_most=total)


@dataclass(frozen=True)
class Cardinality(Rule, kind="cardinality"):
    """Only so many of these parts are used, and the rest are 0: `Cardinality(salts, at_most=2)`.

    Args:
        parts: The inputs.
        at_most: How many of them may be other than 0.
    """

    parts: Sequence[str]
    at_most: int

    def __post_init__(self) -> None:
        if isinstance(self.parts, str):
            raise ValueError(
                f"List the parts, as in Cardinality([{self.parts!r}, ...], at_most=2)."
            )
        if not isinstance(self.at_most, Integral) or self.at_most < 0:
            raise ValueError(f"at_most counts parts, so it cannot be {self.at_most!r}.")
        object.__setattr__(self, "parts", [*dict.fromkeys(self.parts)])

    @property
    def names(self) -> Collection[str]:
        return self.parts

    def holds(self, rows: pd.DataFrame) -> Bools:
        used = np.nan_to_num(_amounts(rows, self.parts)) != 0  # a table leaves the unused blank
        return np.asarray(used.sum(axis=1) <= self.at_most)


@dataclass(frozen=True)
class _Pattern(Rule):
    values: Mapping[str, Any]

    @property
    def names(self) -> Collection[str]:
        return self.values

    def holds(self, rows: pd.DataFrame) -> Bools:
        same = np.ones(len(rows), dtype=bool)
        for name, value in self.values.items():
            if isinstance(value, Real) and pd.api.types.is_numeric_dtype(rows[name]):
                same &= np.isclose(_amounts(rows, [name])[:, 0], float(value), rtol=1e-9, atol=0)
            else:
                same &= (rows[name] == value).to_numpy(dtype=bool, na_value=False)
        return same

    def to_json(self) -> Any:
        return dict(self.values)

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        return cls(stored)


class Fixed(_Pattern, kind="fixed"):
    """Values that inputs are held at."""


class Forbid(_Pattern, kind="forbid"):
    """Values that may not occur together: `Forbid({"milk": "none", "foam": True})`.

    Args:
        values: By input. A design that has all of them is never offered.
    """

    def holds(self, rows: pd.DataFrame) -> Bools:
        return ~super().holds(rows)


@dataclass(frozen=True)
class Function(Rule, kind="function"):
    """A function of one option. A journal holds no code, so one that was reopened has none."""

    name: str
    function: Callable[[pd.Series], bool] | None = None

    @property
    def names(self) -> Collection[str]:
        return ()

    def code(self) -> Callable[[pd.Series], bool]:
        if self.function is None:
            raise ValueError(
                f"This study has a constraint written in Python ({self.name}), which a journal "
                "cannot hold. To ask for more, resume it with the call that started it, "
                "constraints= included."
            )
        return self.function

    def holds(self, rows: pd.DataFrame) -> Bools:
        function = self.code()
        return np.array([bool(function(row)) for _, row in rows.astype(object).iterrows()], bool)

    def to_json(self) -> Any:
        return self.name

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        return cls(stored)


Constraint = Rule | Callable[[pd.Series], bool]
"""A function is given one option, and says whether it is possible."""


def as_rules(given: Constraint | Iterable[Constraint], columns: Collection[Any]) -> list[Rule]:
    """What a user passed as `constraints=`, checked against the columns that there are."""
    rules = []
    for each in given if isinstance(given, Iterable) else [given]:
        if not (isinstance(each, Rule) or callable(each)):
            raise ValueError(
                "A constraint is a Linear, a Mixture, a Cardinality, a Forbid or a function of a "
                f"row, not {each!r}."
            )
        name = getattr(each, "__name__", "a function")
        rules.append(each if isinstance(each, Rule) else Function(name, each))
        require_columns(rules[-1].names, columns)
    return rules


def meeting(rules: Iterable[Rule], rows: pd.DataFrame) -> Bools:
    """Which rows meet every rule. Functions are slow, so they see only what the rest allow."""
    allowed = np.ones(len(rows), dtype=bool)
    for rule in sorted(rules, key=lambda rule: isinstance(rule, Function)):
        allowed[allowed] = rule.holds(rows if allowed.all() else rows[allowed])
    return allowed


def rules_to_json(rules: Iterable[Rule]) -> list[dict[str, Any]]:
    return [{rule.kind: rule.to_json()} for rule in rules]


def rules_from_json(stored: Iterable[Mapping[str, Any]]) -> list[Rule]:
    return [Rule.kinds[kind].from_json(fields) for each in stored for kind, fields in each.items()]


def within(points: Floats, weights: Floats, low: Floats | float, high: Floats | float) -> Bools:
    """Which points have every weighted sum between its ends, give or take binary rounding."""
    totals, slack = points @ weights.T, 1e-10 * np.abs(points) @ np.abs(weights.T)
    return np.asarray(((totals >= low - slack) & (totals <= high + slack)).all(axis=1))


def _amounts(rows: pd.DataFrame, names: Iterable[str]) -> Floats:
    columns = []
    for name in names:
        try:
            columns.append(rows[name].to_numpy(dtype=float, na_value=np.nan))
        except (TypeError, ValueError):
            raise ValueError(f"{name!r} is not a number. Use Forbid to constrain it.") from None
    return np.column_stack(columns)
