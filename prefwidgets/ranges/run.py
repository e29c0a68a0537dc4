"""Evaluating a batch with the user's function, here or on an executor."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.ranges.model.curves import find_curves
from prefwidgets.tables import require_columns

Function = Callable[[pd.Series], Any]
"""From one design to its outputs: a mapping, or the values in the order of the study's outputs."""


def evaluate(
    function: Function,
    designs: Mapping[int, pd.Series],
    outputs: list[str],
    executor: Executor | None,
) -> Iterator[dict[str, Any]]:
    """A row to tell for each proposal, as soon as it is ready.

    What the function raises is a failed experiment. What the executor raises is not: it stops the
    run, and leaves the rest pending.
    """
    if executor is None:
        for number, design in designs.items():
            yield _row(number, outputs, *_attempt(function, design))
        return
    futures = {executor.submit(_attempt, function, each): n for n, each in designs.items()}
    try:
        for future in as_completed(futures):
            yield _row(futures[future], outputs, *future.result())
    finally:
        for future in futures:
            future.cancel()


def _attempt(function: Function, design: pd.Series) -> tuple[Any, str | None]:
    try:
        return function(design), None
    except Exception as error:
        return None, f"{type(error).__name__}: {error}"


def _row(number: int, outputs: list[str], returned: Any, error: str | None) -> dict[str, Any]:
    row = {} if returned is None else _by_name(returned, outputs)
    values = pd.to_numeric(pd.Series([row.get(name) for name in outputs]), errors="coerce")
    row |= {name: np.nan for name, v in zip(outputs, values, strict=True) if np.isinf(v)}
    if not np.isfinite(values).any():
        error = error or f"No finite output was returned: {returned!r:.200}"
        row |= dict.fromkeys(outputs, np.nan) | {"failed": True, "error": error}
    return row | {"proposal": number}


def _by_name(returned: Any, outputs: list[str]) -> dict[str, Any]:
    if isinstance(returned, pd.DataFrame) and len(returned) == 1:
        returned = returned.iloc[0]
    if not isinstance(returned, Mapping | pd.Series):
        return _paired(outputs, returned)
    row = {str(name): value for name, value in returned.items()}
    for name, curve in find_curves(outputs).items():
        if name in row:
            row |= _paired([*curve.index], row.pop(name))
    require_columns(outputs, row)
    return row


def _paired(names: list[str], values: Any) -> dict[str, Any]:
    if np.size(values) != len(names):
        raise ValueError(
            f"The function returned {np.size(values)} values for the {len(names)} outputs "
            f"{names[:5]}. Return one for each, or a mapping from their names."
        )
    return dict(zip(names, np.ravel(values), strict=True))
