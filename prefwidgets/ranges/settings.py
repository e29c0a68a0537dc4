"""A range study's settings: as a journal holds them, whether they are sound, and in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.ranges.cost import costs
from prefwidgets.ranges.model.descriptors import descriptors_from_json, descriptors_to_json
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.search.acquisitions import ACQUISITIONS
from prefwidgets.ranges.targets import Ball, Window, target_from_json, targets_to_json
from prefwidgets.tables import require_columns
from prefwidgets.words import as_list

Settings = Mapping[str, Any]
OPTIONAL = ("fixed", "cost", "descriptors", "molecules")
"""The settings that a journal may lack."""
RESERVED = ("proposal", "target", "probability", "proposed_for", "failed")
"""The columns that a study adds to the user's."""


def to_json(given: Settings) -> dict[str, Any]:
    """Any of the settings, from the form in which a user passes them."""
    stored = dict(given)
    if "targets" in given:
        stored["targets"] = targets_to_json(() if given["targets"] is None else given["targets"])
    stored |= {name: _plainly(given[name]) for name in ("fixed", "cost") if name in given}
    if given.get("molecules") is not None:
        stored["molecules"] = [*map(str, as_list(given["molecules"]))]
    if given.get("descriptors") is not None:
        stored["descriptors"] = descriptors_to_json(given["descriptors"])
    return stored


def _plainly(given: Any) -> Any:
    if isinstance(given, Mapping | pd.Series):
        return {str(name): _plainly(value) for name, value in given.items()}
    return plain(given)


def check(settings: Settings) -> None:
    acquisition, known = settings["acquisition"], [*ACQUISITIONS, "random"]
    if acquisition not in known:
        raise ValueError(f"There is no acquisition {acquisition!r}. Use one of {known}.")
    if not isinstance(settings["correlated"], bool):
        raise ValueError(f"correlated is True or False, not {settings['correlated']!r}.")
    targets = [target_from_json(stored) for stored in settings["targets"]]
    names = [target.name for target in targets]
    for target, name in zip(targets, names, strict=True):
        require_columns(target.outputs, settings["outputs"])
        if not isinstance(name, str) or not name or names.count(name) > 1:
            raise ValueError(f"Each target needs a name of its own, as text: {name!r} is not.")
    if not isinstance(fixed := settings.get("fixed"), Mapping | None):
        raise ValueError(f'fixed= maps inputs to their values: {{"age": 28}}. This is {fixed!r}.')
    if not isinstance(cost := settings.get("cost"), Mapping | str | None):
        raise ValueError(f'cost= is a column, or prices: {{"cement": 0.12}}. This is {cost!r}.')


def check_against(domain: Domain, settings: Settings) -> None:
    """Whether the columns that the settings name suit the space or the pool."""
    check(settings)
    outputs, columns = settings["outputs"], [column.name for column in domain.columns]
    if not outputs or len(set(outputs)) < len(outputs):
        raise ValueError(f'Name each output once, as in outputs=["slump", "flow"], not {outputs}.')
    require_columns(molecules := settings.get("molecules") or (), columns)
    if not (features := domain.features):
        raise ValueError("No column of the pool varies, other than names and ids. Add a feature.")
    for name in {*outputs} & {*columns}:
        raise ValueError(f"{name!r} is an input, so it cannot be an output too. Rename one.")
    ours = {*RESERVED, *(f"{kind}_{name}" for name in outputs for kind in ("predicted", "limit"))}
    for name in ours.intersection([*outputs, *columns]):
        raise ValueError(f"A batch has a column {name!r} of its own. Rename yours.")
    named = [n for key in OPTIONAL if isinstance(by := settings.get(key), Mapping) for n in by]
    for header in (c for c in columns if not isinstance(c, str) and str(c) in named):
        raise ValueError(
            f"A setting names the column {header!r}, whose header is not text. Make the study "
            "from pool.rename(columns=str)."
        )
    for name in {*molecules} - {each.name for each in features if each.kind == "category"}:
        raise ValueError(f"molecules= names {name!r}, which is not a column of SMILES.")
    Inputs.of(features, None, descriptors_from_json(settings.get("descriptors")), molecules)
    domain.holding(settings.get("fixed") or {})
    if (cost := settings.get("cost")) is not None:
        costs(cost, _some_designs(domain).assign(**dict.fromkeys(outputs, 0.0)))


def _some_designs(domain: Domain) -> pd.DataFrame:
    """All of a pool, or enough of a space to have each of its choices."""
    if domain.finite:
        return domain.frame_of([*domain.positions], pd.Index([]))
    return pd.DataFrame({f.name: pd.Series(f.levels or [f.low]) for f in domain.features})


def in_words(name: str, value: Any) -> str:
    if not value and value not in (0, False):
        return "none"
    if name == "targets":
        return "; ".join(target_in_words(target_from_json(stored)) for stored in value)
    if name == "descriptors":
        return ", ".join(f"{len(columns) - 1} for {each}" for each, columns in value.items())
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, Mapping):
        return ", ".join(f"{column} = {each}" for column, each in value.items())
    return str(value)


def target_in_words(target: Ball | Window) -> str:
    if isinstance(target, Ball):
        within = target.tolerances
        parts = [f"{name} {centre:g} ± {within[name]:g}" for name, centre in target.centre.items()]
    else:
        parts = [f"{name} {_between(*ends)}" for name, ends in target.bounds.items()]
    more = f" and {len(parts) - 4} more outputs" if len(parts) > 5 else ""
    return f"“{target.name}” ({', '.join(parts[:4] if more else parts)}{more})"


def _between(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return f"at most {high:g}" if low is None else f"at least {low:g}"
    return f"{low:g} to {high:g}"
