"""What looks wrong in a sheet of results: enough to refuse it, or only to mention."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from prefwidgets.numerics import Floats
from prefwidgets.ranges.results.ledger import STUDY_ID, Ledger, Result
from prefwidgets.ranges.results.match import Merge
from prefwidgets.ranges.results.measurements import Measurements

AS_RUN = 0.05
"""The share of a dimension's range by which two records of one experiment may differ."""


def refuse_overwriting(data: Measurements, merged: Merge) -> None:
    """A sheet with no study id shows that it is another's only by replacing results wholesale."""
    if data.domain.finite:
        return  # a pool's keys are checked as they are read
    slack = [0 if f.levels else AS_RUN * (f.high - f.low) for f in data.domain.features]
    moves = {}  # for each proposal whose result is replaced, in how many dimensions
    for number, new in merged.corrected.items():
        old = data.ledger.results[number]
        moved = (np.ptp(data.domain.codes_of([old.design, new.design]), axis=0) > slack).sum()
        if moved and number not in merged.named and not old.outputs.items() & new.outputs.items():
            moves[new.proposal] = moved
    if sum(moves.values()) > 1 and len(moves) > merged.matched / 2:
        raise ValueError(
            f"The proposals {[*moves][:10]} already have results, with other designs and other "
            "outputs. If this sheet is from another study, delete its 'proposal' column. If they "
            "are corrections, make them in the results sheet."
        )


def remarks(data: Measurements, merged: Merge, foreign: Collection[int]) -> Iterator[str]:
    """`data` has the merge in it. `foreign` are proposals that this study never made."""
    told = [*merged.new.values(), *merged.corrected.values()]
    if foreign and told:
        yield (
            f"This study never made the proposals {sorted(foreign)[:10]}. Their rows were taken "
            "as results that it had not asked for."
        )
    if others := sum(STUDY_ID in result.notes for result in merged.new.values()):
        yield (
            f"{others} of these rows are from another study's sheet, and were taken as results "
            "that this one had not asked for. If it is the wrong sheet, undo this."
        )
    if merged.outdated:
        yield (
            f"This sheet still has the results {merged.outdated[:10]} as they were before they "
            "were corrected or removed. The later change stands; to reverse it, undo it or edit a "
            "fresh results sheet."
        )
    if merged.shadowed:
        yield (
            f"New rows repeat the designs or outputs of the results {merged.shadowed[:10]}, and "
            "count as replicates or further experiments. If they were edits, undo this and edit "
            "the results sheet, which has ids."
        )
    yield from _odd_corrections(data.ledger, merged)
    if not data.domain.finite:
        yield from _out_of_bounds(data, told)
    yield from _far_out(data, told)


def _odd_corrections(ledger: Ledger, merged: Merge) -> Iterator[str]:
    """Corrections that may really be an old copy of a file, or a second measurement."""
    reversed_, replaced = [], []
    for number in merged.corrected.keys() - merged.named:
        now, (*older, last) = merged.corrected[number].outputs, ledger.earlier[number]
        if now != last.outputs and any(now == each.outputs for each in older):
            reversed_.append(number)
        elif last.outputs and not now.items() & last.outputs.items():
            replaced.append(number)
    if reversed_:
        yield (
            f"The results {sorted(reversed_)[:10]} are back to values that had been corrected. If "
            "this is an old copy of the sheet, undo this."
        )
    if len(replaced) > max(1, merged.matched / 2):
        yield (
            f"Every output of the results {sorted(replaced)[:10]} was replaced. If these are "
            "replicates, undo this and clear their 'proposal' cells."
        )


def _out_of_bounds(data: Measurements, told: Sequence[Result]) -> Iterator[str]:
    codes = data.domain.codes_of([result.design for result in told])
    for feature, column in zip(data.domain.features, codes.T, strict=True):
        if len(outside := column[(column < feature.low) | (column > feature.high)]):
            values = ", ".join(f"{value:g}" for value in outside[:5])
            yield (
                f"{feature.name} = {values} is outside the bounds, {feature.low:g} to "
                f"{feature.high:g}. It is used; proposals stay inside."
            )


def _far_out(data: Measurements, told: Sequence[Result]) -> Iterator[str]:
    """Values as far from all the rest as a lost decimal point or another unit puts them."""
    if len(data.outputs) > 10:  # a curve's tails are flat
        return
    for name, column in zip(data.outputs, data.values.T, strict=True):
        values = column[~np.isnan(column)]
        new = np.isin(values, [result.outputs.get(name, np.nan) for result in told])
        if len(values) <= 8:
            continue
        groups = [values == values.min(), values == values.max()]
        for group in [each for each in groups if each.sum() == 1 and new[each].all()] + [new]:
            odd, rest = values[group], values[~group]
            if len(odd) and len(rest) >= 8 and _gap(odd, rest):
                yield (
                    f"{name} = {odd[0]:g} is far from every other result. It is used, so if it is "
                    "a typing mistake or in another unit, undo this or correct it."
                )
                break


def _gap(odd: Floats, rest: Floats) -> bool:
    """Whether they are far apart for the rest's range, or by a factor such as a percentage's."""
    gap = max(rest.min() - odd.max(), odd.min() - rest.max())
    shrunk = odd.min() > 0 and max(50 * odd.max(), rest.max() / 5) < rest.min()
    return bool(0 < 5 * np.ptp(rest) < gap or shrunk)
