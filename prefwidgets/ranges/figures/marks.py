"""The results and proposals as a figure marks them: where they lie, and what a hover says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats
from prefwidgets.ranges.figures.wording import MOST_COLUMNS, number, on_screen, single_outputs
from prefwidgets.ranges.results.ledger import Design, key_of
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import Target


@dataclass(frozen=True)
class Marks:
    """Experiments of one kind among `plotting.MARKERS`, a row for each."""

    kind: str
    data: Measurements
    names: list[str]
    turns: Floats
    """Each one's place in the order told, from 1. Proposals follow the results."""
    codes: Floats
    values: Floats
    """What was measured, or what was predicted of a proposal."""

    @classmethod
    def of_results(cls, kind: str, data: Measurements, rows: Sequence[int]) -> "Marks":
        names, turns = (
            [title(data, data.names[row], data.designs[row]) for row in rows],
            np.add(rows, 1.0),
        )
        return cls(kind, data, names, turns, data.codes[rows], data.values[rows])

    def output(self, name: str) -> Floats:
        return self.values[:, self.data.outputs.index(name)]

    def hover(self, row: int) -> str:
        sign = "≈" if self.kind == "proposed" else "="
        outputs = single_outputs(self.data.outputs)[:MOST_COLUMNS]
        return "\n".join(
            [
                self.names[row],
                *settings(self.data.domain.features, self.codes[row]),
                *(f"{name} {sign} {number(self.output(name)[row])}" for name in outputs),
            ]
        )


def experiments(data: Measurements, target: Target) -> Iterator[Marks]:
    """The results at the fixed values, and the pending proposals, in the order drawn."""
    hit, failed = data.meeting(target), data.failed
    for kind, rows in {"measured": ~hit & ~failed, "failed": failed, "hit": hit}.items():
        yield Marks.of_results(kind, data, np.flatnonzero(rows & data.at_fixed).tolist())
    pending = {number: data.ledger.proposals[number] for number in data.ledger.pending}
    predicted = [[each.predicted.get(name) for name in data.outputs] for each in pending.values()]
    yield Marks(
        "proposed",
        data,
        [title(data, f"proposal {number}", each.design) for number, each in pending.items()],
        np.arange(len(pending), dtype=float) + len(failed) + 1,
        data.domain.codes_of([each.design for each in pending.values()]),
        np.array(predicted, dtype=float).reshape(-1, len(data.outputs)),
    )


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
