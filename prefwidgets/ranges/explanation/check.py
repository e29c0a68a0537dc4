"""Whether the model can be believed: tried on results that it has not seen, and on its record."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import bdtr

from prefwidgets.numerics import Floats
from prefwidgets.ranges.explanation.held_out import BAR, FEWEST_FAMILIES, held_out
from prefwidgets.ranges.explanation.leakage import leaking_inputs
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.targets import target_from_json
from prefwidgets.ranges.wording import named_outputs
from prefwidgets.tables import require_columns
from prefwidgets.words import counted

Level = Literal["trusted", "weak", "untrusted", "unknown"]

GOOD_FIT, FEWEST_TO_TRUST = 0.5, 10
"""The variation that must be explained, over so many different designs."""
LEEWAY, CHANCE_ALONE = 0.1, 0.02
"""A share has fallen short if it is so much too low, and luck would do that this seldom."""
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """On one output, or one curve."""

    level: Level
    says: str
    held_out: pd.DataFrame
    """Each result as `measured` and, if it was judged, as `predicted`, from `low` to `high`."""
    explained: float = np.nan
    covered: float = np.nan
    """The share of the results that lie within their bars."""

    def __repr__(self) -> str:
        return self.says


@dataclass(frozen=True, eq=False, repr=False)
class ModelCheck:
    """`check["yield"]` is the verdict on one output, and `print(check)` says them all."""

    _data: Measurements
    _surrogate: Surrogate

    def __repr__(self) -> str:
        return "\n".join([*self.table["says"], self.chances_say])

    def __getitem__(self, output: str) -> Verdict:
        named = {name: [name] for name in self._data.outputs} | named_outputs(self._data.outputs)
        require_columns([output], named)
        return self._judge(output, named[output])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each output or curve."""
        names = [*named_outputs(self._data.outputs)]
        columns = ["level", "explained", "covered", "says"]
        return pd.DataFrame([vars(self[name]) for name in names], names, columns)

    @cached_property
    def chances(self) -> pd.DataFrame:
        """The chances that proposals were given when they were made, beside what came true."""
        labels = [f"{100 * low:.0f} to {high:.0%}" for low, high in pairwise(BANDS)]
        bands = pd.cut(self._record["stated"], BANDS, labels=labels, include_lowest=True)
        grouped = self._record.groupby(bands.rename("band"), observed=True)
        return pd.concat([grouped.size().rename("proposals"), grouped.mean()], axis=1)

    @property
    def chances_say(self) -> str:
        if self._record.empty:
            return "No proposal with a stated chance has a result yet."
        expected, hits = self._record.sum()
        return (
            f"By their stated chances, {counted(len(self._record), 'proposal')} should have given "
            f"about {counted(round(expected), 'hit')}, and gave {hits:.0f}."
        )

    @cached_property
    def _record(self) -> pd.DataFrame:
        """Each proposal, under its target's outputs. It is judged by that target as it then was."""
        data, rows = replace(self._data, fixed={}), []
        judged: dict[str, Floats] = {}
        for row, result in enumerate(data.results):
            proposal = data.ledger.proposals.get(result.proposal or 0)
            if proposal and proposal.aim and proposal.probability is not None:
                target = target_from_json(proposal.aim)
                if (key := repr(target)) not in judged:
                    blank = np.isnan(target.select(data.values, data.outputs)).any(axis=1)
                    judged[key] = np.where(blank & ~data.failed, np.nan, data.meeting(target))
                rows.append((frozenset(target.outputs), proposal.probability, judged[key][row]))
        record = pd.DataFrame(rows, columns=["outputs", "stated", "came true"])
        return record.set_index("outputs").astype(float).dropna()

    def _judge(self, name: str, outputs: list[str]) -> Verdict:
        data, columns = self._data, [self._data.outputs.index(output) for output in outputs]
        family, quantiles = held_out(data, self._surrogate)
        measured, (low, predicted, high) = data.values[:, columns], quantiles[:, :, columns]
        odd = self._surrogate.outliers[np.argsort(data.order)][:, columns].any(1) & data.at_fixed
        rows = ~np.isnan(measured + predicted).any(axis=1) & ~odd & data.at_fixed
        designs = len(set(family[rows]))
        shown = measured[rows].var(axis=0).argmax() if designs else 0
        parts = {"measured": measured, "predicted": predicted, "low": low, "high": high}
        frame = pd.DataFrame({k: v[:, shown] for k, v in parts.items()}, data.frame.index)
        frame.loc[~rows, ["predicted", "low", "high"]] = np.nan
        frame.attrs["output"] = outputs[shown]
        if designs < FEWEST_FAMILIES:
            says = f"Checking the model takes {FEWEST_FAMILIES} different designs with a {name}"
            return Verdict("unknown", f"{says}{' at the fixed values' * bool(data.fixed)}.", frame)

        error, variation = np.mean((measured - predicted)[rows] ** 2), measured[rows].var(0).mean()
        explained = float(1 - error / variation) if variation else 0.0
        within = (data.high[:, columns] >= low) & (data.low[:, columns] <= high)
        covered = float(within[rows].mean())
        record = self._record.loc[[not aim.isdisjoint(outputs) for aim in self._record.index]]
        level, says = _conclusion(designs, explained, covered, record)
        leaking, suspects = leaking_inputs(data, columns[shown])
        if leaking:
            level, given = "untrusted", ", ".join(map(repr, leaking))
            says = f"Do not trust the model: {name} can be read off {given}."
            says += " Use features= to leave out whatever is only known after a run."
        says += (
            f" On designs that it had not seen, it explains {max(explained, 0):.0%} of the "
            f"variation in {name}, and {covered:.0%} of results fall within their {BAR:.0%} bars."
        )
        if odd.any():
            says += f" That is without {counted(int(odd.sum()), 'outlier')}."
        if suspects and not leaking:
            says += f" It follows {suspects[0]!r} almost exactly: if that is only known after a "
            says += "run, leave it out with features=."
        return Verdict(level, says, frame, explained, covered)


def _conclusion(
    designs: int, explained: float, covered: float, record: pd.DataFrame
) -> tuple[Level, str]:
    stated, came_true = record.mean()
    if _falls_short(covered, BAR, designs):
        return "untrusted", "Do not trust the chances yet: the model is surer than it should be."
    if len(record) and _falls_short(came_true, stated, len(record)):
        return "untrusted", "Do not trust the chances yet: too few of them have come true."
    if explained < GOOD_FIT:
        how = "little" if explained < GOOD_FIT / 2 else "only roughly"
        return "weak", f"The model predicts {how} so far, and its error bars say so."
    if designs < FEWEST_TO_TRUST:
        return "weak", f"With only {designs} designs or series of them, the fit may be luck."
    return "trusted", "The model can be trusted near the results."


def _falls_short(share: float, promised: float, count: int) -> bool:
    luck = bdtr(round(share * count), count, promised)
    return bool(share < promised - LEEWAY and luck < CHANCE_ALONE)
