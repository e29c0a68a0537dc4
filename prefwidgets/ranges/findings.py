"""What a range study has to say, in sentences that the widget and the report share."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from prefwidgets.domain.space import Space
from prefwidgets.numerics import Floats
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.ranges.wording import at_fixed, named_outputs, number, on_screen, percent
from prefwidgets.words import counted, listed

MOST_NAMED = 6  # of an input's untried choices
FEW_STEPS = 10
RELATED = 0.4  # a correlation worth the name
EFFECTS = (
    "How far each output typically moves, in its own units, when one input is varied over its "
    "range. These are the model's estimates."
)


class Finding(NamedTuple):
    about: Literal["results", "check", "regions", "experiments"]
    says: str
    warns: bool = True


def tally(study: RangeStudy, target: Ball | Window | None) -> str:
    """Such as "3 hits in 20 results at age 28"."""
    data = study._data
    results = counted(int(data.at_fixed.sum()), "result") + at_fixed(data)
    others = f", and {np.sum(~data.at_fixed):,} at other values" * (not data.at_fixed.all())
    hits = f"{counted(int(data.meeting(target).sum()), 'hit')} in " if target else ""
    earlier = sum(len(each.results) for each in data.warm_starts)
    return hits + results + others + f", after a warm start from {earlier:,}" * bool(earlier)


def findings(study: RangeStudy, target: Ball | Window) -> Iterator[Finding]:
    """The weightiest first. Each is worked out only when it is asked for."""
    for _, doubt in study.outliers().iterrows():
        yield Finding("results", doubt_in_words(doubt))
    if not study._data.informs(target):
        yield Finding("experiments", "The model starts once there are two results.", warns=False)
        return
    if hidden := study._data.beyond_detection(target):
        yield Finding("results", hidden)
    yield from distrust(study, target)
    if target in study.targets and (stalled := study.stalled(target.name)):
        yield Finding("experiments", stalled)
    if lost := lost_constraint(study):
        yield Finding("regions", lost)
    else:
        regions = study.regions(target)
        says = f"Best region: {regions[0]}." if regions else regions.advice
        yield Finding("regions", says, warns=False)
    yield from (Finding("results", each, warns=False) for each in related_campaigns(study))
    if sentence := untried(study):
        yield Finding("experiments", sentence, warns=False)


def lost_constraint(study: RangeStudy) -> str | None:
    """Why a reopened study cannot tell which designs are possible, if it cannot."""
    try:
        study._domain.check_can_ask()
    except ValueError as error:
        return str(error)
    return None


def related_campaigns(study: RangeStudy) -> Iterator[str]:
    """How like this study's own are the results at other fixed values, and each warm start's."""
    data = study._data
    counts = [int(np.sum(~data.at_fixed)), *(len(each.results) for each in data.earlier)]
    for campaign, count in (each for each in enumerate(counts, 1) if each[1]):
        draws = study.fit().relatedness(campaign)
        which = "at other fixed values" if campaign == 1 else f"of warm start {campaign - 1}"
        yield f"The {counted(count, 'result')} {which} {_relation(draws)}."


def _relation(draws: Floats) -> str:
    """From draws of a correlation."""
    related = len(draws) and (draws.min() >= RELATED or draws.max() <= -RELATED)
    if not related and (not len(draws) or np.ptp(draws) > RELATED):
        return "cannot yet be compared with this study's own"
    mean = draws.mean()
    how = "say little of" if abs(mean) <= RELATED else "go with" if mean > 0 else "run against"
    return f"{how} this study's own (correlation {mean:.1f})"


def distrust(study: RangeStudy, target: Ball | Window) -> Iterator[Finding]:
    """The model check's verdict on each of the target's outputs that fails it."""
    check, named = study.check(), named_outputs(study.outputs)
    verdicts = (check[name] for name, columns in named.items() if {*columns} & {*target.outputs})
    return (Finding("check", each.says) for each in verdicts if each.level == "untrusted")


def doubt_in_words(doubt: pd.Series) -> str:
    """A row of `study.outliers()`."""
    value, why = number(doubt["value"], 6), "far from every other"
    if not np.isnan(doubt["expected"]):
        why = f"not near the expected {number(doubt['expected'], 3)}"
    return f"Check {on_screen(doubt['result'])}: its {doubt['output']} of {value} is {why}."


def untried(study: RangeStudy) -> str:
    parts = []
    for name, levels in study.untried().items():
        more = f" and {len(levels) - MOST_NAMED:,} more" * (len(levels) > MOST_NAMED)
        parts.append(f"{name} {', '.join(map(str, levels[:MOST_NAMED]))}{more}")
    return f"Not tried yet: {'; '.join(parts)}." if parts else ""


def usual_stray(study: RangeStudy) -> dict[Any, float]:
    """What to offer for `set_point`: a round fiftieth of each free number's range.

    One that has only a few steps, such as a count, is taken to be set exactly.
    """
    held, space = {*study.fixed, *study._data.never_varied}, study._domain
    if isinstance(space, Space):
        axes = zip(space.dimensions, space.axes, strict=True)
        held |= {name for name, axis in axes if axis.listed(FEW_STEPS) is not None}
    free = [f for f in study._domain.features if f.kind == "number" and f.name not in held]
    return {f.name: float(f"{(f.high - f.low) / 50:.1g}") for f in free if not f.log}


def set_point_in_words(study: RangeStudy, target: Ball | Window, stray: Mapping[Any, float]) -> str:
    point, domain = study.set_point(stray, target), study._domain
    widths = [f"{f.name} ± {f.show(stray[f.name])}" for f in domain.features if stray.get(f.name)]
    straying = f" while its inputs stray ({listed(widths, MOST_NAMED, ', ')})" * bool(widths)
    design = domain.label(domain.option(point))
    beyond = [
        str(f.name)
        for f in domain.features
        if (width := stray.get(f.name)) and not f.low + width <= point[f.name] <= f.high - width
    ]
    remark = f" Its {listed(beyond)} may stray out of the range studied." if beyond else ""
    return f"Set point: {design}. Its chance is {percent(point['chance'])}{straying}.{remark}"


def effects_table(study: RangeStudy) -> pd.DataFrame:
    """`study.effects()` with the weightiest inputs first, and a curve as the mean of its points."""
    effects = study.effects().drop(index=[*study.fixed], errors="ignore")
    named = named_outputs(study.outputs).items()
    shown = pd.DataFrame({name: effects[columns].mean(axis=1) for name, columns in named})
    weight = (shown / shown.max()).max(axis=1)
    return shown.sort_index(key=lambda names: -weight[names])
