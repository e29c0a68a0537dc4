"""From what a user passes, or a journal holds, to a table or a space."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Table
from prefwidgets.tables import Reading, errors_naming, read_table
from prefwidgets.tables.reading import with_text

Options: TypeAlias = pd.DataFrame | str | PathLike[str] | Mapping[str, Any]


def as_domain(
    options: Options,
    *,
    label: Any = None,
    features: Sequence[Any] | None = None,
    constraints: Sequence[Constraint] = (),
    outputs: Collection[str] = (),
    categories: Collection[str] = (),
    **reading: Unpack[Reading],
) -> Domain:
    """The table or space that a study's first argument describes.

    `outputs` are never features, and `categories` always are, however much they look like names.
    """
    features = [features] if isinstance(features, str) else features
    for name in outputs:
        if name in (options if isinstance(options, Mapping) else features or ()):
            raise ValueError(f"{name!r} is an output, so it cannot be a feature too. Remove one.")
    for name in reading if not isinstance(options, str | PathLike) else ():
        raise TypeError(f"Unexpected argument {name}=. Arguments for reading need a file.")
    if isinstance(options, Mapping):
        if label is not None or features is not None:
            raise ValueError("label= and features= are for tables. A space uses every dimension.")
        return Space(options, constraints)
    if isinstance(options, pd.DataFrame):
        table = Table.from_rows(options, label, features, outputs, Path.cwd())
        return _learning(table, categories).under(constraints)
    if not isinstance(options, str | PathLike):
        raise ValueError(
            f"Give a DataFrame, a file's path or a dict, not {type(options).__name__}."
        )
    # Outputs are dropped, so it does not matter what stands among their numbers.
    reading = with_text(reading, outputs)
    rows = read_table(path := Path(options), numbered=label is not None, **reading)
    with errors_naming(path.name):
        table = Table.from_rows(rows, label, features, outputs, path.resolve().parent)
    return _learning(table, categories).under(constraints)


def _learning(table: Table, names: Collection[str]) -> Table:
    used = [feature.name for feature in table.features]
    if {*names} <= {*used}:
        return table
    wider = Table(table.rows, [*used, *names], table.folder)
    wider.guessed = table.guessed
    return wider


def domain_from_json(stored: Mapping[str, Any], folder: Path | None = None) -> Domain:
    """Journals of the same options share one domain, which makes merging a class's quick."""
    return _domain_from_text(json.dumps(stored), folder)


@lru_cache(maxsize=2)
def _domain_from_text(text: str, folder: Path | None) -> Domain:
    stored = json.loads(text)
    return Space.from_json(stored) if "space" in stored else Table.from_json(stored, folder)
