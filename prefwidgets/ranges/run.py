"""The closed loop: ask, evaluate with the user's function, here or on an executor, and tell."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from typing import Any, Protocol

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from prefwidgets.ranges.model.curves import find_curves
from prefwidgets.ranges.state import RangeState
from prefwidgets.storage.log import Log
from prefwidgets.tables import require_columns

Function = Callable[[pd.Series], Any]
"""From one design to its outputs: a mapping, or the values in the order of the study's outputs."""

FAILURES = (RuntimeError, ArithmeticError, TimeoutError, np.linalg.LinAlgError)
"""With the user's own kinds of error, what a simulation raises for a design that it cannot do."""
PATIENCE = 8
"""How many designs may fail before the function has worked once."""


class Loop(Protocol):
    """What the loop needs of a study."""

    _log: Log[RangeState]

    def ask(self, n: int) -> pd.DataFrame: ...
    def tell(self, results: Any, *, restore: bool) -> Any: ...
    def hits(self) -> pd.DataFrame: ...


def run_loop(
    study: Loop,
    function: Function,
    rounds: int,
    batch: int,
    executor: Executor | None,
    progress: bool,
) -> None:
    """A failure is only recorded once the function has shown that it can work."""
    if not callable(function):
        raise ValueError(f"run needs a function of one design, not {function!r:.80}.")
    left = _rounds_left(study._log, rounds, batch)
    untold: list[dict[str, Any]] = []
    errors, worked = [], False
    with tqdm(total=rounds, initial=rounds - left, unit="round", disable=not progress) as bar:
        for _ in range(left):
            data = study._log.state.data
            waiting = [] if untold else data.ledger.pending
            if (todo := data.batch(waiting) if waiting else study.ask(batch)).empty:
                break
            rows = todo[[column.name for column in data.domain.columns]].astype(object)
            designs = {n: rows.iloc[i] for i, n in enumerate(todo["proposal"])}
            for number, returned, error in _evaluate(function, designs, executor):
                row = _row(data.outputs, returned, error) | {"proposal": number}
                untold.append({name: cell for name, cell in row.items() if np.ndim(cell) == 0})
                errors += [row.get("error")] if row.get("failed") else []
                if worked := worked or returned is not None:
                    while untold:
                        study.tell(untold.pop(0), restore=True)
                elif len(untold) >= PATIENCE:
                    raise _never_worked(errors)
            bar.set_postfix(hits=len(study.hits()), refresh=False)
            bar.update()
    if len(untold) > 1:
        raise _never_worked(errors)
    for row in untold:  # a run of one design can show nothing either way
        study.tell(row, restore=True)
    study._log.append("run", plan=None, until=None)
    if errors:
        warnings.warn(f"{len(errors)} evaluations failed. The last: {errors[-1]}", stacklevel=3)


def _rounds_left(log: Log[RangeState], rounds: int, batch: int) -> int:
    """All of them, unless the same run was interrupted. What is pending is a round of its own."""
    plan = {"rounds": rounds, "batch": batch}
    with log.writing() as state:
        done = state.batches - bool(state.ledger.pending)
        if state.run and state.run[0] == plan:
            return state.run[1] - done
        log.append("run", plan=plan, until=done + rounds)
    return rounds


def _never_worked(errors: list[Any]) -> RuntimeError:
    return RuntimeError(
        f"The function failed for all {len(errors)} designs that it was given, so the run stopped "
        f"and they are still pending. The last: {errors[-1]}\nMend it and run again. If these "
        "designs really do fail, call study.fail(study.pending) first."
    )


def _evaluate(
    function: Function, designs: Mapping[int, pd.Series], executor: Executor | None
) -> Iterator[tuple[int, Any, str | None]]:
    """For each proposal as soon as it is ready: its number, what was returned, and any error.

    What the executor raises is no failed experiment: it stops the run, and leaves the rest pending.
    """
    if executor is None:
        for number, design in designs.items():
            yield number, *_attempt(function, design)
        return
    futures = {executor.submit(_attempt, function, design): n for n, design in designs.items()}
    try:
        for future in as_completed(futures):
            yield futures[future], *future.result()
    finally:
        for future in futures:
            future.cancel()


def _attempt(function: Function, design: pd.Series) -> tuple[Any, str | None]:
    try:
        return function(design), None
    except Exception as error:
        if _is_failure(error):
            return None, f"{type(error).__name__}: {error}"
        error.add_note(
            "This looks like a slip in the function, so the run stopped and the design is still "
            "pending. For an experiment that fails, raise RuntimeError or return NaN."
        )
        raise


def _is_failure(error: Exception) -> bool:
    """Python's other errors, and libraries' kinds of them, say nothing about the design."""
    builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    if builtin in (NotImplementedError, RecursionError):
        return False
    return isinstance(error, FAILURES) or builtin is Exception


def _row(outputs: list[str], returned: Any, error: str | None) -> dict[str, Any]:
    row = {} if returned is None else _by_name(returned, outputs)
    values = pd.to_numeric(pd.Series([row.get(name) for name in outputs]), errors="coerce")
    row |= {name: np.nan for name, v in zip(outputs, values, strict=True) if np.isinf(v)}
    if not np.isfinite(values).any():
        error = error or f"No finite output was returned: {returned!r:.200}"
        row |= dict.fromkeys(outputs, np.nan) | {"failed": True, "error": error}
    return row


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
