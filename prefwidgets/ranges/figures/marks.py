"""The results, the proposals and the target as a figure marks them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.figures.plotting import Hover, Trace, markers
from prefwidgets.ranges.results.ledger import Design, key_of
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Target
from prefwidgets.ranges.wording import MOST_COLUMNS, number, on_screen, single_outputs


class Marks:
    """A row for each result, in the order told, and then one for each pending proposal."""

    def __init__(self, data: Measurements) -> None:
        pending = [data.ledger.proposals[number] for number in data.ledger.pending]
        designs = [each.design for each in pending]
        predicted = [[each.predicted.get(name) for name in data.outputs] for each in pending]
        self._data, self._designs = data, data.designs + designs
        self._names = data.names + [f"proposal {number}" for number in data.ledger.pending]
        self.proposed = len(data.values) + np.arange(len(pending))
        self.codes = np.vstack([data.codes, data.domain.codes_of(designs)])
        values = np.vstack([data.values, *np.array(predicted, dtype=float)])
        self.outputs: dict[str, Floats] = dict(zip(data.outputs, values.T, strict=True))
        """What was measured, or what was predicted of a proposal."""

    def kinds(self, target: Target) -> dict[str, Ints]:
        """The rows of each kind of marker, in the order drawn. Results are at the fixed values."""
        hit, failed = self._data.meeting(target), self._data.failed
        kinds = {"measured": ~hit & ~failed, "failed": failed, "hit": hit}
        results = {kind: np.flatnonzero(rows & self._data.at_fixed) for kind, rows in kinds.items()}
        return results | {"proposed": self.proposed}

    def traces(self, target: Target, x: Floats, y: Floats, **style: Any) -> list[Trace]:
        """One for each kind, given where each row goes."""
        kinds = self.kinds(target).items()
        return [markers(kind, x[rows], y[rows], self.hover(rows), **style) for kind, rows in kinds]

    def hover(self, rows: Ints) -> Hover:
        data, outputs = self._data, single_outputs(self._data.outputs)[:MOST_COLUMNS]

        def text(point: int) -> str:
            row = rows[point]
            sign = "≈" if row in self.proposed else "="
            values = [f"{name} {sign} {number(self.outputs[name][row])}" for name in outputs]
            name = title(data, self._names[row], self._designs[row])
            return "\n".join([name, *settings(data.domain.features, self.codes[row]), *values])

        return text


def title(data: Measurements, name: str, design: Design) -> str:
    """A result's or a proposal's name, with what the pool calls its design."""
    key = key_of(data.domain, design)
    called = data.domain.label(key) if key in data.domain.positions else name
    return on_screen(name) if called == name else f"{name}: {called}"


def settings(features: Sequence[Feature], codes: Floats, first: Sequence[int] = ()) -> list[str]:
    """A design in the user's values, a line for an input, from those at the positions `first`."""
    shown = [*dict.fromkeys([*first, *range(len(features))])][:MOST_COLUMNS]
    return [
        f"{features[j].name}: {features[j].show(features[j].value(codes[j]), 4)}"
        for j in shown
        if not (features[j].levels and codes[j] < 0)
    ]


def places(features: Sequence[Feature], codes: Floats, axes: Sequence[int]) -> list[Floats]:
    """Where designs go along each axis. Those of one level are spread out, each always alike."""
    others, found = np.nan_to_num(np.delete(codes, axes, axis=1)), []
    for position in axes:
        feature, along = features[position], codes[:, position]
        if feature.kind not in ("number", "date"):
            weights = np.random.default_rng(position).uniform(10, 100, others.shape[1])
            along = np.where(along < 0, np.nan, along + 0.7 * ((others @ weights + 0.5) % 1 - 0.5))
        found.append(along)
    return found


def extent(target: Target, output: str, values: Any) -> Floats:
    """What a target allows of one output. An open side ends a little beyond `values`."""
    ends = dict(zip(target.outputs, np.transpose(target.ends()), strict=True))
    allowed = ends.get(output, [-np.inf, np.inf])
    seen = np.ma.masked_invalid([*values, *allowed])
    margin = (seen.ptp() or abs(seen.max()) or 1) / 20
    return np.clip(allowed, seen.min() - margin, seen.max() + margin)


def chosen_target(study: RangeStudy, target: Target | str | None) -> Target:
    """A target itself, which need not be the study's; or the one named; or the first."""
    if not (targets := study._chosen(target)):
        raise ValueError("The study has no target. Pass one, or add one with study.set_target.")
    return targets[0]
