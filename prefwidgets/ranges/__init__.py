"""Range-aware Bayesian optimisation (Jiang and others, arXiv 2606.11574)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prefwidgets.ranges.diversity import delta_uniqueness, diversity_score, target_fidelity
from prefwidgets.ranges.model.forecast import Forecast

if TYPE_CHECKING:
    from prefwidgets.ranges.botorch import Heaviside, LogToleranceBall, ToleranceBall

__all__ = [
    "Forecast",
    "Heaviside",
    "LogToleranceBall",
    "ToleranceBall",
    "delta_uniqueness",
    "diversity_score",
    "target_fidelity",
]


def __getattr__(name: str) -> Any:
    if name in __all__:  # these import torch, which takes seconds
        return getattr(import_module(f"{__name__}.botorch"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
