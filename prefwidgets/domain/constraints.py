"""Rules that the options in a space must obey."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Linear:
    """`at_least` ≤ Σ weight · value ≤ `at_most`: `Linear({"slag": 1, "ash": 1}, at_most=300)`."""

    weights: Mapping[str, float]
    _: KW_ONLY
    at_least: float | None = None
    at_most: float | None = None

    def __post_init__(self) -> None:
        if not any(self.weights.values()):
            raise ValueError("A linear constraint needs a weight that is not zero.")
        if self.at_least is None and self.at_most is None:
            raise ValueError("A linear constraint needs at_least=, at_most= or both.")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError(f"at_least={self.at_least} exceeds at_most={self.at_most}. Swap them.")


class Mixture(Linear):
    """Parts that sum to a total: `Mixture(["oil", "water", "wax"], total=100)`."""

    def __init__(self, parts: Sequence[str], total: float = 1.0) -> None:
        super().__init__(dict.fromkeys(parts, 1.0), at_least=total, at_most=total)


@dataclass(frozen=True)
class Forbid:
    """Values that may not occur together: `Forbid({"milk": "none", "foam": True})`."""

    values: Mapping[str, Any]


Constraint = Linear | Forbid | Callable[[pd.Series], bool]
"""A function is given one option, and says whether it is possible."""


@dataclass(frozen=True)
class _LostFunction:
    """Stands in for a function in a study that was reopened from its journal, which has no code."""

    name: str

    def __call__(self, option: pd.Series) -> bool:
        raise ValueError(
            f"This study has a constraint written in Python ({self.name}), which a journal cannot "
            "hold. To ask for more, resume it with the call that started it, constraints= included."
        )


def constraint_to_json(constraint: Constraint) -> dict[str, Any]:
    if isinstance(constraint, Linear):
        return {"linear": asdict(constraint)}
    if isinstance(constraint, Forbid):
        return {"forbid": dict(constraint.values)}
    if isinstance(constraint, _LostFunction):
        return {"function": constraint.name}
    return {"function": getattr(constraint, "__name__", "a function")}


def constraint_from_json(stored: Mapping[str, Any]) -> Constraint:
    if "linear" in stored:
        return Linear(**stored["linear"])
    return Forbid(stored["forbid"]) if "forbid" in stored else _LostFunction(stored["function"])
