"""How the model sees the columns of the unit cube: which belong together, and which may bend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.limits import first_copies
from prefwidgets.ranges.model.scales import evening_bend
from prefwidgets.tables import require_columns

FEW_DESCRIPTORS = 6
"""Up to this many descriptors of a category have a lengthscale each. More share one."""
FEWEST_COPIED = 5
"""So many different readings must each recur exactly before an input is known to do nothing."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """The kernel's columns are those of the unit cube, and then any descriptors of levels."""

    groups: Ints
    """For each of the kernel's columns, which lengthscale it has. A category's share one."""
    one_hot: Bools
    """Which columns of the unit cube are a category's."""
    descriptors: Floats
    """Columns of the unit cube × descriptors."""
    bend_centre: Floats
    bend_sd: Floats
    """The prior of the bend of each column that is not one-hot."""
    used: Bools
    """Which columns of the unit cube count. The others are taken to be 0."""

    @classmethod
    def of(
        cls,
        features: Sequence[Feature],
        pool: Floats | None = None,
        descriptors: Mapping[Any, pd.DataFrame] | None = None,
    ) -> Self:
        """`pool` holds a table's codes. `descriptors` has a table for a category, by level."""
        descriptors = descriptors or {}
        require_columns(descriptors, [f.name for f in features if f.kind == "category"])
        width = sum(feature.width for feature in features)
        sizes, bends, described = [], [], [np.empty((width, 0))]
        one_hot: list[bool] = []
        shared: list[int] = []
        for j, feature in enumerate(features):
            category, size = feature.kind == "category", feature.width - feature.has_blanks
            codes = None if pool is None else pool[:, j]
            if feature.name in descriptors:
                table = _scaled_descriptors(feature, descriptors[feature.name])
                described.append(
                    np.pad(table, [(len(one_hot), width - len(one_hot) - size), (0, 0)])
                )
                count = table.shape[1]
                shared += [1] * count if count <= FEW_DESCRIPTORS else [count]
            sizes += [size] + [1] * feature.has_blanks
            one_hot += [category] * size + [False] * feature.has_blanks
            bends += [] if category else [_bend_prior(feature, codes)]
            bends += [(0.0, 0.0)] * feature.has_blanks
        centre, sd = np.reshape(bends, (-1, 2)).T
        return cls(
            groups=np.repeat(np.arange(len(sizes + shared)), sizes + shared),
            one_hot=np.array(one_hot, dtype=bool),
            descriptors=np.hstack(described),
            bend_centre=centre,
            bend_sd=sd,
            used=np.ones(width, dtype=bool),
        )

    def heeded_by(self, x: Floats, y: Floats) -> Self:
        """Without any input along which these readings are plainly copies of each other.

        A mix's slump, written again for each age at which its strength was tested, is one
        measurement. Taken for several, it would pass for proof that there is no noise.
        """
        used, groups = self.used.copy(), self.groups[: len(self.used)]
        distinct = len(np.unique(y))
        for group in range(self.count) if len(y) - distinct >= FEWEST_COPIED else ():
            others = x[:, used & (groups != group)]
            designs = first_copies(others)
            copies = np.setdiff1d(first_copies(x[:, used]), designs)
            agree = len(first_copies(others, y)) == len(designs)
            if agree and len(np.unique(y[copies])) >= FEWEST_COPIED:
                used &= groups != group
        return replace(self, used=used)

    @property
    def numbers(self) -> Ints:
        """The positions of the columns that are not one-hot."""
        return np.flatnonzero(~self.one_hot)

    @property
    def ignored_categories(self) -> int:
        return len({*self.groups[np.flatnonzero(self.one_hot & ~self.used)]})

    @property
    def count(self) -> int:
        """How many inputs there are, not counting descriptors."""
        return int(self.groups[len(self.one_hot) - 1]) + 1


def _bend_prior(feature: Feature, codes: Floats | None) -> tuple[float, float]:
    """Its centre and sd. Values that span decades may well act by their logarithm."""
    if feature.kind == "boolean":
        return 0.0, 0.0
    if codes is not None:
        lean = priors.BEND_SHARE * evening_bend(feature.to_unit(codes))
        return lean, float(np.hypot(priors.INPUT_BEND_SD, lean))
    logarithm = np.log(feature.high / feature.low) if feature.low > 0 and not feature.log else 0
    return 0.0, float(np.hypot(priors.INPUT_BEND_SD, priors.BEND_SHARE * logarithm))


def _scaled_descriptors(feature: Feature, table: pd.DataFrame) -> Floats:
    """A row for each level, scaled so that all descriptors together weigh as much as one input."""
    about = f"The descriptors of {feature.name!r}"
    if not isinstance(table, pd.DataFrame) or table.index.has_duplicates:
        raise ValueError(f"{about} must be a DataFrame whose index has each level once.")
    if missing := [level for level in feature.levels if level not in table.index]:
        raise ValueError(f"{about} lack {missing[:10]}. Give each level a row, named in the index.")
    numbers = table.loc[[*feature.levels]].apply(pd.to_numeric, errors="coerce").astype(float)
    for column in numbers.columns[~np.isfinite(numbers).all()]:
        raise ValueError(f"{about} need a number for each level in {column!r}. Fill or drop it.")
    varying = numbers.loc[:, numbers.nunique() > 1].to_numpy()
    return (varying - varying.mean(0)) / varying.std(0) / np.sqrt(max(varying.shape[1], 1))
