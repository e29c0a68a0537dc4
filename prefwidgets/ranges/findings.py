"""What a range study has to say, in sentences that the widget and the report share."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from prefwidgets.ranges.explanation.regions import Region
from prefwidgets.ranges.figures.wording import at_fixed, number, single_outputs
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.words import counted

MOST_NAMED = 6  # of an input's untried choices
NO_REGION = (
    "No range of settings is yet known in which 8 runs in 10 are hits. More results, or a wider "
    "target, may give one."
)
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
    data = study.data
    results = counted(int(data.at_fixed.sum()), "result") + at_fixed(
        data.domain.features, data.fixed
    )
    others = f", and {np.sum(~data.at_fixed):,} at other values" * (not data.at_fixed.all())
    hits = f"{counted(int(data.meeting(target).sum()), 'hit')} in " if target else ""
    return hits + results + others


def findings(study: RangeStudy, target: Ball | Window) -> Iterator[Finding]:
    """The weightiest first. Each is worked out only when it is asked for."""
    for _, doubt in study.outliers().iterrows():
        yield Finding("results", doubt_in_words(doubt))
    if not study.informs(target):
        yield Finding("experiments", "The model starts once there are two results.", warns=False)
        return
    yield from distrust(study, target)
    if target in study.targets and (stalled := study.stalled(target.name)):
        yield Finding("experiments", stalled)
    for region in study.regions(target)[:1]:
        yield Finding("regions", f"Best region: {region.says}.", warns=False)
    if sentence := untried(study):
        yield Finding("experiments", sentence, warns=False)


def distrust(study: RangeStudy, target: Ball | Window) -> Iterator[Finding]:
    """The model check's verdict on each of the target's outputs that fails it."""
    names = [name for name in single_outputs(study.outputs) if name in target.outputs]
    names += [name for name, curve in study.curves.items() if curve.index[0] in target.outputs]
    verdicts = map(study.check().__getitem__, names)
    return (Finding("check", each.says) for each in verdicts if each.level == "untrusted")


def doubt_in_words(doubt: pd.Series) -> str:
    """A row of `study.outliers()`."""
    value, expected = number(doubt["value"], 6), number(doubt["expected"], 3)
    why = (
        "far from every other"
        if np.isnan(doubt["expected"])
        else f"not near the expected {expected}"
    )
    return f"Check {doubt['result']}: its {doubt['output']} of {value} is {why}."


def untried(study: RangeStudy) -> str:
    parts = []
    for name, levels in study.untried().items():
        more = f" and {len(levels) - MOST_NAMED:,} more" * (len(levels) > MOST_NAMED)
        parts.append(f"{name} {', '.join(map(str, levels[:MOST_NAMED]))}{more}")
    return f"Not tried yet: {'; '.join(parts)}." if parts else ""


def run_to_test(study: RangeStudy, region: Region) -> str:
    """The run that would best test a region."""
    return study.domain.label(study.domain.option(region.test))


def regions_table(study: RangeStudy, target: Ball | Window) -> pd.DataFrame:
    """Numbered as on the map."""
    regions = study.regions(target) if study.informs(target) else []
    rows = [(region.says, run_to_test(study, region)) for region in regions]
    return pd.DataFrame(rows, range(1, len(rows) + 1), ["region", "to test it, run"])


def effects_table(study: RangeStudy) -> pd.DataFrame:
    """`study.effects()` with the weightiest inputs first, and a curve as the mean of its points."""
    effects = study.effects()
    curves = {name: effects[curve.index].mean(axis=1) for name, curve in study.curves.items()}
    shown = effects[single_outputs(study.outputs)].assign(**curves)
    weight = (shown / shown.max()).max(axis=1)
    return shown.drop(index=[*study.fixed], errors="ignore").sort_index(
        key=lambda names: -weight[names]
    )
