"""What looks wrong in a sheet of results: enough to refuse it, or only to mention."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.outliers import FAR, ranges_beyond
from prefwidgets.ranges.results.frames import name_of
from prefwidgets.ranges.results.ledger import Design, Result, key_of, rounded
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import Sheet
from prefwidgets.ranges.results.told import shown
from prefwidgets.tables import UnclearRows
from prefwidgets.words import listed

ENOUGH_TO_COMPARE, LATEST = 8, 50
MOST_OUTPUTS = 10
"""More outputs than this are a curve, whose tails are flat and so have nothing to compare with."""
AS_RUN = 0.1
"""The share of an input's range by which a run may miss its proposal, and still be like it."""
_THEIRS = {"The rows are another study's, and this one should learn from them": {"foreign": True}}


def refuse_foreign(sheet: Sheet, known: Collection[int]) -> None:
    """Ask about rows, other than the `known`, that name another study or misfit their proposals.

    Every study numbers its proposals from 1, so the wrong file can pass for ours. A program's own
    numbers are asked about only where they would replace results.
    """
    domain, ledger = sheet.data.domain, sheet.data.ledger
    rows = [row for i, row in enumerate(sheet.rows) if i not in known]
    if not sheet.foreign and (places := [row.place for row in rows if row.foreign]):
        question = f"The rows {listed(places, between=', ')} are from another study's sheet."
        raise UnclearRows(question, _THEIRS)
    numbered = [row for row in rows if row.claim is not None and row.number is None]
    asked = numbered if sheet.file else [row for row in numbered if row.claim in ledger.answered]
    designs = [(row, ledger.design_of(row.claim)) for row in asked]
    unknown = [row.place for row, design in designs if design is None]
    moved = [row.place for row, design in designs if design and _unlike(domain, design, row.design)]
    if sheet.foreign is None and (unknown or len(moved) > max(1, len(numbered) / 2)):
        fault = "this study never made" if unknown else "had quite other designs"
        raise UnclearRows(
            f"The rows {listed(unknown or moved, between=', ')} have the numbers of proposals "
            f"that {fault}, so they may be from another study.",
            _THEIRS | {"They are this study's, as they were run": {"foreign": False}},
        )


def _unlike(space: Domain, one: Design, other: Design) -> bool:
    """Whether most inputs differ, and one by far. A pool's keys were checked as they were read."""
    if space.finite:
        return False
    features = [f for f in space.features if one[f.name] is not None]  # it may be newer
    moved = [f for f in features if rounded(one[f.name]) != rounded(other[f.name])]
    return len(moved) > len(features) / 2 and any(
        f.kind != "number" or abs(one[f.name] - other[f.name]) > AS_RUN * (f.high - f.low)
        for f in moved
    )


def remarks(data: Measurements, told: Mapping[int, Result]) -> Iterator[str]:
    """On what is new in these results, which `data` already holds."""
    was = {n: data.ledger.earlier[n][-1] for n in told if n in data.ledger.earlier}
    moved = {n: each for n, each in told.items() if n not in was or each.where != was[n].where}
    yield from _off_the_pool(data, moved) if data.domain.finite else _out_of_bounds(data, moved)
    proposed = {n for n, each in moved.items() if each.proposal is not None and data.fixed}
    held = zip(data.ledger.results, data.at_fixed, strict=True) if proposed else ()
    if off := [name_of(data.domain, n, told[n]) for n, at in held if n in proposed and not at]:
        yield f"Only runs at the fixed values can be hits, and {listed(off, 5)} ran at others."
    told = {n: each for n, each in told.items() if n not in was or each.outputs != was[n].outputs}
    # What is not far from the latest results is not far from all, and that is quick to see.
    latest = dict(islice(reversed(data.ledger.results.items()), len(told) + LATEST)) | told
    suspect = any(far_out(latest, data.outputs, told))
    for number, name in far_out(data.ledger.results, data.outputs, told) if suspect else ():
        yield (
            f"{name} = {shown(told[number].outputs[name])} in "
            f"{name_of(data.domain, number, told[number])} is far from every other result. If it "
            "is a typing mistake or in another unit, correct it."
        )


def _out_of_bounds(data: Measurements, told: Mapping[int, Result]) -> Iterator[str]:
    for feature in (feature for feature in data.domain.features if feature.kind == "number"):
        values = [result.design[feature.name] for result in told.values()]
        if outside := [
            shown(value) for value in values if not feature.low <= value <= feature.high
        ]:
            yield (
                f"{feature.name} = {listed(outside, 5, ', ')} is outside the bounds, "
                f"{feature.low:g} to {feature.high:g}. It is used; proposals stay inside."
            )


def _off_the_pool(data: Measurements, told: Mapping[int, Result]) -> Iterator[str]:
    pool = data.domain
    runs = [
        name_of(pool, number, result) + _unlisted(pool, result.design)
        for number, result in told.items()
        if isinstance(result.design, Mapping)
    ]
    if runs:
        yield f"The pool has no row like {listed(runs, 5)}. Such runs are still learned from."


def _unlisted(pool: Domain, design: Mapping[str, Any]) -> str:
    """What sets a run apart: how it left its own row, or else the choices that the pool lacks."""
    if key_of(pool, design) in pool.positions:
        names = [name for name in design if name != pool.key_column]
    else:
        choices = {str(f.name): [None, *map(plain, f.levels)] for f in pool.features if f.levels}
        names = [name for name in choices if design.get(name) not in choices[name]]
    return f" ({', '.join(f'{name} {shown(design[name])}' for name in names)})" if names else ""


def far_out(
    results: Mapping[int, Result], names: Sequence[str], among: Collection[int]
) -> Iterator[tuple[int, str]]:
    """Results and outputs as far from all the rest as a lost decimal point or another unit is.

    That may be the highest value, the lowest, or all the values of `among` together.
    """
    sound = {n: result.outputs for n, result in results.items() if not result.failed}
    for name in names if len(names) <= MOST_OUTPUTS else ():
        numbers = [n for n, outputs in sound.items() if isinstance(outputs.get(name), float)]
        if len(numbers) <= ENOUGH_TO_COMPARE:
            continue
        values = np.array([sound[number][name] for number in numbers])
        new = np.array([number in among for number in numbers])
        ends = [np.arange(len(values)) == end for end in (values.argmax(), values.argmin())]
        for group in [new, *(end for end in ends if new[end].all())]:
            odd, rest = values[group], values[~group]
            if len(odd) and len(rest) >= ENOUGH_TO_COMPARE and _far_apart(odd, rest):
                yield numbers[int(group.argmax())], name
                break


def _far_apart(odd: Floats, rest: Floats) -> bool:
    """As the model judges it; or smaller by a factor such as a percentage's."""
    shrunk = odd.min() > 0 and max(50 * odd.max(), rest.max() / 5) < rest.min()
    return bool(shrunk or ranges_beyond(odd, rest).min() > FAR)
