"""The blend's prior over tastes: a sum of parts, from trends to one option's own appeal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from prefwidgets.domain.features import Feature, encode
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.models.priors import BROAD, CURVE, PRIOR_VARIANCES, RIPPLE


@dataclass(frozen=True)
class Points:
    """Options as the kernel sees them."""

    unit: Floats
    bases: list[Floats]
    """For each additive part, basis functions whose inner product is its kernel."""
    leaves: Ints
    ids: Ints

    def __getitem__(self, rows: slice) -> "Points":
        bases = [basis[rows] for basis in self.bases]
        return Points(self.unit[rows], bases, self.leaves[rows], self.ids[rows])


class Kernel:
    """Its parts come in the order of `PRIOR_VARIANCES`."""

    def __init__(self, features: Sequence[Feature], table: Floats | None) -> None:
        self.usual = np.array([*PRIOR_VARIANCES.values()])[:, int(table is None)]
        self._features = list(features)
        for j, feature in enumerate(features):
            if table is not None and feature.kind == "number" and feature.low > 0:
                # In a column such as population, a few giants would make the rest look alike.
                skewed = np.nanmedian(feature.to_unit(table[:, j])) < 0.1
                self._features[j] = replace(feature, log=bool(skewed))
        self._floor = np.array([f.low / 10 if f.log else -np.inf for f in self._features])
        self._ordered = np.array(
            [
                k == 0 and feature.kind not in ("category", "boolean")
                for feature in features
                for k in range(feature.width)
            ],
            dtype=bool,
        )
        self._count = max(len(features), 1)

    def points(self, codes: Floats, leaves: Ints, ids: Ints) -> Points:
        unit = encode(self._features, np.maximum(codes, self._floor)) - 0.5
        ordered = unit[:, self._ordered]
        extremity = (ordered**2 - 1 / 12).sum(1, keepdims=True) * np.sqrt(180)
        levels = unit[:, ~self._ordered] * np.sqrt(2)  # these have no shape, only an effect each
        curves = [np.hstack([_bumps(ordered, scale), levels]) for scale in (CURVE, RIPPLE)]
        bases = [unit * np.sqrt(12), extremity, *curves]
        return Points(unit, [basis / np.sqrt(self._count) for basis in bases], leaves, ids)

    def parts(self, points: Points) -> Iterator[Floats]:
        """Each part's covariance among the points."""
        yield from (basis @ basis.T for basis in points.bases)
        yield from self._by_likeness(points, points)

    def between(self, a: Points, b: Points, variances: Floats) -> Floats:
        scaled = [variance * basis for variance, basis in zip(variances, b.bases, strict=False)]
        total = np.hstack(a.bases) @ np.hstack(scaled).T
        for variance, part in zip(variances[len(scaled) :], self._by_likeness(a, b), strict=True):
            total += variance * part
        return total

    def weighted(self, a: Points, b: Points, variances: Floats, weights: Floats) -> Floats:
        """`between(a, b) @ weights`, several times quicker for not adding up the matrices."""
        additive = [
            ours @ (weights @ theirs) for ours, theirs in zip(a.bases, b.bases, strict=True)
        ]
        single = weights.astype(np.float32)  # enough to sort by, and exp is far quicker
        alike = [
            [part @ single for part in self._by_likeness(a[start : start + 200], b, np.float32)]
            for start in range(0, max(len(a.ids), 1), 200)  # blocks that fit the cache
        ]
        return variances @ np.vstack([additive, np.hstack(alike)])

    def for_anyone(self, a: Rows, b: Rows) -> Floats:
        """The usual covariance, without the leaves, which belong to one person's tree."""
        first = self.points(a.codes, np.zeros(len(a.ids), dtype=np.intp), a.ids)
        second = self.points(b.codes, np.ones(len(b.ids), dtype=np.intp), b.ids)
        return self.between(first, second, self.usual)

    def within(self, points: Points, variances: Floats) -> Floats:
        """The diagonal of `between(points, points)`."""
        squares = np.column_stack([(basis**2).sum(1) for basis in points.bases])
        return squares @ variances[: len(points.bases)] + variances[len(points.bases) :].sum()

    def _by_likeness(self, a: Points, b: Points, dtype: type = float) -> Iterator[Floats]:
        """The last five parts. Each is overwritten by the next, which saves memory traffic."""
        left, right = (each.unit / (BROAD * np.sqrt(self._count)) for each in (a, b))
        # With two more columns, one product gives −‖left − right‖² / 2.
        left = np.column_stack([left, (left**2).sum(1), np.full(len(left), -0.5)])
        right = np.column_stack([right, np.full(len(right), -0.5), (right**2).sum(1)])
        part: Floats = left.astype(dtype) @ right.astype(dtype).T
        yield np.exp(part, out=part)
        for _ in range(2):
            yield np.square(np.square(part, out=part), out=part)
        yield np.equal(a.leaves[:, None], b.leaves, out=part)
        yield np.equal(a.ids[:, None], b.ids, out=part)


def _bumps(centred: Floats, lengthscale: float) -> Floats:
    """Gaussian bumps along each column, whose inner product is close to a Gaussian kernel."""
    reach = np.ceil(0.5 / lengthscale + 1)
    offsets = centred[:, :, None] / lengthscale - np.arange(-reach, reach + 1)
    return (
        np.exp(-(offsets**2)).reshape(len(centred), np.prod(offsets.shape[1:]))
        * (2 / np.pi) ** 0.25
    )
