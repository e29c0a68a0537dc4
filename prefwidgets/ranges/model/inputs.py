"""How the model sees the unit cube: as numbers, which may warp, and as categories."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.descriptors import similarities
from prefwidgets.ranges.model.limits import first_copies
from prefwidgets.ranges.model.molecules import same_molecules, tanimoto
from prefwidgets.ranges.model.scales import evening_warp
from prefwidgets.tables import require_columns

FEWEST_COPIED = 5
"""So many different readings must each recur exactly before an input is known to do nothing."""


@dataclass(frozen=True, eq=False)
class Number:
    """A column of the unit cube, and the prior of its warp."""

    name: str
    column: int
    warp: float = 0.0
    warp_sd: float = 0.0


@dataclass(frozen=True, eq=False)
class Category:
    """One way in which a category's levels are alike: by identity, structure or descriptor."""

    name: str
    columns: slice
    share: float = 1.0
    """Of the input's prior weight."""
    table: Floats | None = None
    """The similarity of each two levels. Without one, a level is like itself alone."""

    def similarity(self, a: Any, b: Any, xp: Any = np) -> Any:
        """Of each two points. A one-hot column holds 1/√2."""
        theirs = 2 * b[..., self.columns]
        theirs = theirs if self.table is None else theirs @ xp.asarray(self.table)
        return a[..., self.columns] @ theirs.mT


@dataclass(frozen=True, eq=False)
class Inputs:
    """The kernel's terms. They go by name, so that the order of the columns changes nothing."""

    numbers: Sequence[Number]
    categories: Sequence[Category]

    @classmethod
    def of(
        cls,
        features: Sequence[Feature],
        pool: Floats | None = None,
        descriptors: Mapping[Any, pd.DataFrame] | None = None,
        molecules: Collection[str] = (),
    ) -> Self:
        """`pool` holds a table's codes. `descriptors` has a table for a category, by level."""
        descriptors = descriptors or {}
        require_columns(descriptors, [f.name for f in features if f.kind == "category"])
        numbers, categories, end = [], [], 0
        for j, feature in enumerate(features):
            name, start, end = str(feature.name), end, end + feature.width
            if feature.has_blanks:
                numbers.append(Number(name, end - 1))
            if feature.kind != "category":
                codes = None if pool is None else pool[:, j]
                numbers.append(Number(name, start, *_warp_prior(feature, codes)))
                continue
            columns = slice(start, start + len(feature.levels))
            tables = [tanimoto(name, feature.levels)] if name in molecules else []
            if feature.name in descriptors:
                tables += similarities(feature, descriptors[feature.name])
            share = priors.DESCRIBED_SHARE * bool(tables)
            same = same_molecules(feature.levels) if name in molecules else None
            categories.append(Category(name, columns, 1 - share, same))
            categories += [Category(name, columns, share / len(tables), each) for each in tables]
        by_name = attrgetter("name")
        return cls(sorted(numbers, key=by_name), sorted(categories, key=by_name))

    @cached_property
    def names(self) -> list[str]:
        return sorted({term.name for terms in (self.numbers, self.categories) for term in terms})

    @cached_property
    def number_columns(self) -> Ints:
        return np.array([term.column for term in self.numbers], dtype=np.intp)

    @cached_property
    def columns(self) -> Ints:
        """Those of the unit cube that count, and last the campaign's."""
        one_hot = {term.name: term.columns for term in self.categories}.values()
        return np.r_[self.number_columns, *one_hot, -1]

    def heeded_by(self, x: Floats, y: Floats) -> Self:
        """Without any input along which these readings are plainly copies of each other.

        A mix's slump, written again for each age at which its strength was tested, is one
        measurement. Taken for several, it would pass for proof that there is no noise.
        """
        heeded, (_, which, counts) = self, np.unique(y, return_inverse=True, return_counts=True)
        recurring = counts[which] > 1
        for name in self.names if (counts > 1).sum() >= FEWEST_COPIED else ():
            others = heeded.without(name)
            if len(first_copies(x[recurring][:, others.columns])) == recurring.sum():
                continue  # the usual case, which is quick to see
            designs = first_copies(x[:, others.columns])
            copies = np.setdiff1d(first_copies(x[:, heeded.columns]), designs)
            agree = len(first_copies(x[:, others.columns], y)) == len(designs)
            if agree and len(np.unique(y[copies])) >= FEWEST_COPIED:
                heeded = others
        return heeded

    def without(self, name: str) -> Self:
        return replace(
            self,
            numbers=[term for term in self.numbers if term.name != name],
            categories=[term for term in self.categories if term.name != name],
        )


def _warp_prior(feature: Feature, codes: Floats | None) -> tuple[float, float]:
    """Its centre and sd. Values that span decades may well act by their logarithm.

    So the prior reaches halfway to the warp that would space a pool's values evenly.
    """
    if feature.kind == "boolean":
        return 0.0, 0.0
    if codes is not None:
        lean = evening_warp(feature.to_unit(codes)) / 2
        return lean, float(np.hypot(priors.INPUT_WARP_SD, lean))
    logarithm = np.log(feature.high / feature.low) if feature.low > 0 and not feature.log else 0
    return 0.0, float(np.hypot(priors.INPUT_WARP_SD, logarithm / 2))
