"""A ledger as arrays for the model, and as frames for the user."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import encode
from prefwidgets.ranges.model.curves import spread
from prefwidgets.ranges.results.ledger import Design, Ledger
from prefwidgets.ranges.search.acquisitions import Objective
from prefwidgets.ranges.targets import Target

ENOUGH = 2
"""Values of an output, below which proposals fill the space instead of following the model."""


class Measurements:
    """The results of one ledger, a row for each in the order told."""

    def __init__(self, domain: Domain, outputs: list[str], ledger: Ledger) -> None:
        self.domain, self.outputs, self.ledger = domain, outputs, ledger
        self._results = [*ledger.results.values()]
        self.designs = [result.design for result in self._results]
        self.failed = np.array([result.failed for result in self._results], dtype=bool)
        self.told = np.array(
            [[result.outputs.get(name, np.nan) for name in outputs] for result in self._results]
        ).reshape(-1, len(outputs))
        self.values = np.where(self.failed[:, None], np.nan, self.told)
        """What the model learns from: blank where an experiment failed."""
        self.codes = domain.codes_of(self.designs)
        self.points = encode(domain.features, self.codes)
        self.order = np.argsort([result.proposal or 0 for result in self._results], kind="stable")
        """Proposed results as they were proposed, so that it matters not which came back first."""

    @cached_property
    def spread(self) -> dict[str, float]:
        return dict(zip(self.outputs, spread(self.values).tolist(), strict=True))

    def meeting(self, target: Target) -> Any:
        """Which results meet the target."""
        return target.holds(target.select(self.values, self.outputs))

    def informs(self, target: Target) -> bool:
        measured = ~np.isnan(target.select(self.values, self.outputs))
        return bool(measured.sum(0).min() >= ENOUGH)

    def objective(self, target: Target) -> Objective:
        values = target.select(self.values, self.outputs)[self.order]
        hits = self.points[self.order][self.meeting(target)[self.order]]
        complete = values[~np.isnan(values).any(1)]
        return Objective(target, complete, hits, self.spread, self.informs(target))

    @cached_property
    def frame(self) -> pd.DataFrame:
        asked = [self.ledger.proposals.get(result.proposal or 0) for result in self._results]
        designs = self._design_frame(self.designs, [*self.ledger.results])
        about = {
            "proposal": pd.array([result.proposal for result in self._results], dtype="Int64"),
            "proposed_for": pd.array([each and each.target for each in asked], dtype="str"),
            "failed": self.failed,
        }
        notes = pd.DataFrame([result.notes for result in self._results])
        notes = notes.drop(columns=[*about], errors="ignore")
        return _beside(designs, pd.DataFrame(self.told, columns=self.outputs), about, notes)

    def batch(self, numbers: Sequence[int]) -> pd.DataFrame:
        """These proposals, with what was expected of each when it was made."""
        proposals = [self.ledger.proposals[number] for number in numbers]
        designs = self._design_frame([each.design for each in proposals], range(len(numbers)))
        about = {
            "proposal": np.array(numbers, dtype=int),
            "target": pd.array([each.target for each in proposals], dtype="str"),
            "probability": np.array([each.probability for each in proposals], dtype=float),
        }
        predicted = pd.DataFrame(
            np.array(
                [[p.predicted[name] for name in self.outputs] for p in proposals], dtype=float
            ).reshape(-1, len(self.outputs)),
            columns=[f"predicted_{name}" for name in self.outputs],
        )
        return _beside(designs, about, predicted)

    def _design_frame(self, designs: Sequence[Design], index: Sequence[int]) -> pd.DataFrame:
        rows = self.domain.frame_of(designs, pd.Index(index, dtype=int))
        if any(rows.index.names):
            return rows
        return rows.set_axis(rows.index.to_flat_index().rename(self.domain.key_column))


def _beside(first: pd.DataFrame, *others: Any) -> pd.DataFrame:
    """Side by side, row for row, under the first one's index."""
    parts = [first.reset_index(drop=True), *map(pd.DataFrame, others)]
    return pd.concat(parts, axis=1).set_axis(first.index)
