"""A study's results as arrays for the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.constraints import Fixed
from prefwidgets.domain.features import UNSEEN, encode, to_codes
from prefwidgets.numerics import Bools, Floats
from prefwidgets.ranges.model.curves import spread
from prefwidgets.ranges.model.molecules import kriging_weights
from prefwidgets.ranges.results import frames
from prefwidgets.ranges.results.ledger import Design, Ledger, Result, key_of
from prefwidgets.ranges.targets import Ball, Target, Window
from prefwidgets.tables.measurements import limit_as_numbers
from prefwidgets.tables.units import split_header

ENOUGH = 2
"""Values of an output, below which proposals fill the space instead of following the model."""
SETTLING = 20
"""After so many equal readings, an output is expected to move about as far as its target."""
_HUGE = 1e150  # stands for the open end of ">100", and can still be squared

DRIFT = 0.02
"""A held input that is logged as measured may miss by this share of its value, and of its range."""


@dataclass(frozen=True, eq=False)
class Measurements:
    """The results of one ledger, a row for each in the order told, and what they are judged by."""

    domain: Domain
    outputs: list[str]
    ledger: Ledger
    targets: Sequence[Ball | Window] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    cost: str | Mapping[str, float] | None = None
    described: Mapping[str, Any] = field(default_factory=dict)
    """The descriptors, as a journal holds them."""
    correlated: bool = False
    molecules: Sequence[str] = ()
    warm_starts: Sequence[Ledger] = ()

    def fits_as(self, other: Self) -> bool:
        """Whether a model of the one is a model of the other. Targets hardly ever matter."""
        return (
            self.domain is other.domain
            and self.ledger.results is other.ledger.results
            and (self.outputs, self.correlated) == (other.outputs, other.correlated)
            and self.ledger.confirmed == other.ledger.confirmed
            and (self.described, self.molecules) == (other.described, other.molecules)
            and (self.fixed, self.warm_starts) == (other.fixed, other.warm_starts)
            and np.array_equal(self.flat_sd, other.flat_sd)
        )

    @cached_property
    def earlier(self) -> list[Self]:
        """The results of each warm start."""
        return [replace(self, ledger=each, warm_starts=()) for each in self.warm_starts]

    @cached_property
    def results(self) -> list[Result]:
        return [*self.ledger.results.values()]

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """Proposed results as they were proposed, so that it matters not which came back first."""
        return np.argsort([result.proposal or 0 for result in self.results], kind="stable")

    @property
    def offer(self) -> Domain:
        """The domain, narrowed to the fixed values."""
        return self.domain.holding(self.fixed)

    @cached_property
    def units(self) -> dict[str, str]:
        """Each column's: the study's own, that in its name, or the first that it was told in."""
        own = {str(column.name): column.unit for column in self.domain.columns}
        units = {name: own.get(name) or split_header(name)[1] for name in [*own, *self.outputs]}
        return {**self.ledger.units, **{name: unit for name, unit in units.items() if unit}}

    # What was run.

    @cached_property
    def designs(self) -> list[Design]:
        return [result.design for result in self.results]

    @cached_property
    def taken(self) -> list[Option]:
        """The pool's keys that have a result."""
        keys = (key_of(self.domain, design) for design in self.designs)
        return [key for key in keys if key in self.domain.positions]

    @cached_property
    def codes(self) -> Floats:
        codes = np.empty((len(self.results), len(self.domain.features)))
        listed = np.array([not isinstance(design, Mapping) for design in self.designs], dtype=bool)
        if keys := [*compress(self.designs, listed)]:
            codes[listed] = self.domain.codes_of(keys)
        if others := [*compress(self.designs, ~listed)]:
            rows = frames.conditions(self.domain, others, range(len(others)))
            codes[~listed] = to_codes(self.domain.features, rows)
        return codes

    @cached_property
    def never_varied(self) -> list[Any]:
        """The inputs of whose effect no result says anything."""
        codes = pd.DataFrame(np.vstack([self.codes, *(each.codes for each in self.earlier)]))
        features = zip(self.domain.features, codes.nunique(), codes.isna().any(), strict=True)
        return [f.name for f, count, blank in features if count + (blank and f.has_blanks) < 2]

    @cached_property
    def points(self) -> Floats:
        return self.encoded(self.codes, lambda: self.frame)

    def encoded(self, codes: Floats, rows: Callable[[], pd.DataFrame]) -> Floats:
        """In the unit cube. For a molecule that is no level, the `rows` are asked what it is."""
        points, start = encode(self.domain.features, codes), 0
        for feature, column in zip(self.domain.features, codes.T, strict=True):
            if feature.name in self.molecules and (new := column == UNSEEN).any():
                weights = kriging_weights(feature, [*rows()[feature.name][new]])
                points[new, start : start + len(feature.levels)] = weights / np.sqrt(2)
            start += feature.width
        return points

    @cached_property
    def at_fixed(self) -> Bools:
        """Which results were run at the fixed values. Only these can be hits."""
        if not (self.fixed and self.results):
            return np.ones(len(self.results), dtype=bool)
        frame = self.frame.copy()
        for feature in (f for f in self.domain.features if f.name in self.fixed):
            if feature.kind == "number" and not self.domain.finite:
                value, column = self.fixed[feature.name], frame[feature.name]
                slack = DRIFT * min(abs(value), feature.high - feature.low)
                frame[feature.name] = column.mask((column - value).abs() <= slack, value)
        return Fixed(self.fixed).holds(frame)

    # What was measured, a column for each output.

    @cached_property
    def failed(self) -> Bools:
        return np.array([result.failed for result in self.results], dtype=bool)

    @cached_property
    def written(self) -> pd.DataFrame:
        """Each output as it was told: a number, a limit such as "<0.1", or NaN."""
        cells = [[r.outputs.get(name, np.nan) for name in self.outputs] for r in self.results]
        return pd.DataFrame(cells, columns=self.outputs)

    @cached_property
    def _told(self) -> Floats:
        """The value, the lower end and the upper end of each cell."""
        limited = [*self.written.select_dtypes(exclude="number")] if self.results else []
        numbers = self.written.assign(**dict.fromkeys(limited, np.nan)).to_numpy(float)
        told = np.stack([numbers] * 3)
        for name in limited:
            parts = [
                limit_as_numbers(c) if isinstance(c, str) else [c] * 3 for c in self.written[name]
            ]
            told[:, :, self.outputs.index(name)] = np.transpose(parts)
        return told

    @cached_property
    def values(self) -> Floats:
        """What the model learns from: blank where an experiment failed."""
        return np.where(self.failed[:, None], np.nan, self._told[0])

    @property
    def low(self) -> Floats:
        return self._told[1]

    @property
    def high(self) -> Floats:
        return self._told[2]

    @cached_property
    def censored(self) -> NDArray[np.int_]:
        """−1 where the truth is below a limit, +1 where it is above one, and otherwise 0."""
        limits = self.written.to_numpy(object) != self._told[0]
        return np.where(limits & ~np.isnan(self.values), np.where(np.isinf(self.high), 1, -1), 0)

    @cached_property
    def limited(self) -> Floats:
        """`values`, with the limit itself for a censored one; NaN if that is unknown ("n.d.")."""
        upper = np.where(self.high > self.low, self.high, np.nan)
        return np.where(self.censored < 0, upper, self.values)

    @cached_property
    def confirmed(self) -> Bools:
        """The values that the user has vouched for, however odd they look."""
        numbers, mask = [*self.ledger.results], np.zeros(self.values.shape, dtype=bool)
        for number, output, value in self.ledger.confirmed:
            if number in numbers and self.ledger.results[number].outputs.get(output) == value:
                mask[numbers.index(number), self.outputs.index(output)] = True
        return mask

    @cached_property
    def spread(self) -> dict[str, float]:
        return dict(zip(self.outputs, spread(self.values).tolist(), strict=True))

    @cached_property
    def learned(self) -> Floats:
        """`values`, and below them those of the warm starts."""
        return np.vstack([self.values, *(each.values for each in self.earlier)])

    @cached_property
    def flat_sd(self) -> Floats:
        """The sd to expect of an output whose readings are all equal, and so give it no unit.

        Only its targets do. It is a multiple of their farthest bound, and falls as readings agree.
        """
        values, reach = self.learned, np.zeros(len(self.outputs))
        flat, level = spread(values, flat=0) == 0, np.fmax.reduce(values, 0, initial=np.nan)
        for target in self.targets:
            columns = [*map(self.outputs.index, target.outputs)]
            gaps = np.nan_to_num(np.abs(target.ends() - level[columns]), posinf=0)
            reach[columns] = np.maximum(reach[columns], gaps.max(0))
        guess = reach * (SETTLING / (~np.isnan(values)).sum(0).clip(1)) ** 2
        return np.where(flat, np.where(guess > 0, guess, spread(values)), 0)

    # Judged by a target.

    def meeting(self, target: Target) -> Bools:
        """Which results are hits. Of a value such as "<0.1", all that it could be must be."""
        worst = target.select(self.values, self.outputs)
        censored, *ends = (
            target.select(each, self.outputs) for each in (self.censored, self.low, self.high)
        )
        for j in np.flatnonzero(censored.any(0)):
            at_low, at_high = worst.copy(), worst.copy()
            at_low[:, j], at_high[:, j] = (end[:, j].clip(-_HUGE, _HUGE) for end in ends)
            lower = target.miss(at_low, self.spread) > target.miss(at_high, self.spread)
            worst = np.where(lower[:, None], at_low, at_high)
        return target.holds(worst) & self.at_fixed & ~self.failed

    def beyond_detection(self, target: Target) -> str | None:
        """In words, a limit such as "<0.1" that leaves it open whether a result is a hit."""
        low, high = target.ends()
        below, above, censored = (
            target.select(a, self.outputs) for a in (self.low, self.high, self.censored)
        )
        unsure = (censored != 0) & (below < high) & (above > low) & ((below < low) | (above > high))
        for row, j in np.argwhere(unsure)[:1]:
            name = target.outputs[j]
            return (
                f"A reading of {name} such as {self.written[name][row]} cannot show whether a run "
                f"meets {target.name!r}, so it is no hit. The chances are of the true value, and "
                "promise more hits than can be counted. Move the target's bound past that limit."
            )
        return None

    def informs(self, target: Target) -> bool:
        known = ~np.isnan(target.select(self.learned, self.outputs))
        return bool(known.sum(0).min() >= ENOUGH)

    # As the user sees them.

    @cached_property
    def names(self) -> list[str]:
        """What to call each result in a message."""
        return [frames.name_of(self.domain, *each) for each in self.ledger.results.items()]

    @cached_property
    def frame(self) -> pd.DataFrame:
        values = pd.DataFrame(self._told[0], columns=self.outputs)
        return frames.results(self.domain, self.ledger, values)

    def batch(self, numbers: Sequence[int]) -> pd.DataFrame:
        """These proposals, with what was expected of each when it was made."""
        proposals = {number: self.ledger.proposals[number] for number in numbers}
        return frames.batch(self.domain, self.outputs, proposals)
