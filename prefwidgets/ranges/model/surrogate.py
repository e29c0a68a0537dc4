"""The model of all the outputs: a Gaussian process for each output, or for each component."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.curves import MOST_ALONE, Components, find_curves, spread
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.gp import GaussianProcess, Kernel, fit_kernel
from prefwidgets.threads import one_thread

Mask = NDArray[np.bool_]
Progress = Callable[[int, int], None]
"""Called with the number of processes fitted so far, and the number in all."""

ALWAYS_REFIT_UP_TO, GROWTH, MOST_ROWS_FITTED = 50, 1.25, 400


@dataclass(frozen=True, eq=False)
class _Group:
    """Outputs that are modelled together, and the results that measured any of them."""

    columns: Mask
    rows: Mask
    curve: bool
    components: Components


class Surrogate:
    """Fitted on creation to `y`, with NaN for blanks, at points `x` of the unit cube.

    It depends on the data alone. `earlier` only saves time, by lending kernels already fitted.
    """

    def __init__(
        self,
        x: Floats,
        y: Floats,
        outputs: list[str],
        *,
        correlated: bool = False,
        earlier: "Surrogate | None" = None,
        progress: Progress | None = None,
    ) -> None:
        self.outputs, self._x = outputs, x
        self._kernels: dict[bytes, Kernel] = {}
        self._lent = earlier._kernels if earlier else {}
        self._fit(y, np.zeros_like(y), progress)
        if correlated:
            self._correlate(y, progress)

    def forecast(self, points: Floats) -> Forecast:
        """What a new measurement at each point of the unit cube would give."""
        mean, variance = np.empty((2, len(points), len(self.processes)))
        with one_thread():
            for k, process in enumerate(self.processes):
                mean[:, k], variance[:, k] = process.predict(points)
        return self._combine(mean, variance)

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """Each result's mean and sd as the other results predict it, under the same kernels."""
        mean, variance = np.empty((2, len(self._x), len(self.processes)))
        for k, (process, measured) in enumerate(zip(self.processes, self._rows, strict=True)):
            mean[measured, k], variance[measured, k] = process.leave_one_out()
            mean[~measured, k], variance[~measured, k] = process.predict(self._x[~measured])
        forecast = self._combine(mean, variance)
        return forecast.mean, forecast.sd

    def _combine(self, mean: Floats, variance: Floats) -> Forecast:
        outputs = self.centre + mean @ self.loadings.T
        return Forecast(self.outputs, outputs, variance, self.loadings, self.residual)

    def _fit(self, y: Floats, noise: Floats, progress: Progress | None) -> None:
        groups = _groups(y, noise, self.outputs)
        total = sum(group.components.scores.shape[1] for group in groups)
        self.centre, self.residual = np.full(y.shape[1], np.nan), np.zeros(y.shape[1])
        self.loadings = np.zeros((y.shape[1], total))
        self.processes: list[GaussianProcess] = []
        self._rows: list[Mask] = []
        for group in groups:
            parts, x = group.components, self._x[group.rows]
            self.centre[group.columns], self.residual[group.columns] = parts.centre, parts.residual
            settled = _settled_rows(x, y[np.ix_(group.rows, group.columns)])
            cells = np.ix_(np.flatnonzero(group.rows)[settled], np.flatnonzero(group.columns))
            old = Components.of(y[cells], noise[cells], group.curve, parts.scores.shape[1])
            for k, scores in enumerate(parts.scores.T):
                if progress:
                    progress(len(self.processes), total)
                kernel = self._kernel(x[settled], old.scores[:, k], old.score_noise[:, k])
                self.loadings[group.columns, len(self.processes)] = parts.loadings[:, k]
                self.processes.append(GaussianProcess(kernel, x, scores, parts.score_noise[:, k]))
                self._rows.append(group.rows)
        if progress:
            progress(total, total)

    def _correlate(self, y: Floats, progress: Progress | None) -> None:
        """Refit as a triangular linear model of coregionalisation.

        Each output is a weighted sum of the better-measured ones plus a process of its own, so one
        that is seldom measured borrows their shape.
        """
        blank, expected = np.isnan(y), self.forecast(self._x)
        filled, doubt = np.nan_to_num(
            [np.where(blank, expected.mean, y), blank * expected.variance]
        )
        process_of = {
            int(column.argmax()): process
            for column, process in zip(self.loadings.T != 0, self.processes, strict=True)
            if column.sum() == 1
        }
        chain = sorted(process_of, key=lambda j: blank[:, j].sum())
        size, weights = spread(y), np.zeros((y.shape[1],) * 2)
        standard = (filled - self.centre) / size
        for place, j in enumerate(chain):
            before = chain[:place]
            slopes = process_of[j].slopes(standard[~blank[:, j]][:, before])
            weights[j, before] = slopes * size[j] / size[before]
        self._fit(y - filled @ weights.T, doubt @ weights.T**2, progress)
        mixing = np.eye(len(weights))
        for j in chain:
            mixing[j] += weights[j] @ mixing
        self.centre = np.where(blank.all(0), np.nan, mixing @ np.nan_to_num(self.centre))
        self.loadings = mixing @ self.loadings

    def _kernel(self, *data: Floats) -> Kernel:
        key = blake2b(b"".join(array.tobytes() for array in data)).digest()
        self._kernels[key] = self._kernels.get(key) or self._lent.get(key) or fit_kernel(*data)
        return self._kernels[key]


def _groups(y: Floats, noise: Floats, outputs: list[str]) -> list[_Group]:
    """Each long curve, and each other output alone, unless those are too many.

    A short one is no quicker as components, and "y1" to "y12" may well differ in their units.
    """
    measured = ~np.isnan(y)
    curves = [
        np.isin(outputs, c.index) for c in find_curves(outputs).values() if len(c) > MOST_ALONE
    ]
    others = ~np.any(curves, axis=0) & measured.any(0)
    rest = [others] if others.sum() > MOST_ALONE else [*np.diag(others)]
    groups = []
    for position, mask in enumerate([*curves, *rest]):
        columns, curve = mask & measured.any(0), position < len(curves)
        if columns.any():
            rows = measured[:, columns].sum(1) > 0
            cells = np.ix_(rows, columns)
            groups.append(
                _Group(columns, rows, curve, Components.of(y[cells], noise[cells], curve))
            )
    return groups


def _settled_rows(x: Floats, values: Floats) -> NDArray[np.intp]:
    """The results that kernels are fitted to; every result then informs the posterior.

    They change only when the data has grown by a quarter, or gains a replicate (the best
    evidence of noise) or an output's first value.
    """
    count = ALWAYS_REFIT_UP_TO
    while int(count * GROWTH) <= len(x):
        count = int(count * GROWTH)
    count = min(count, len(x))
    early = np.linspace(0, count - 1, min(count, MOST_ROWS_FITTED)).round().astype(np.intp)
    designs = [row.tobytes() for row in x]
    _, design, repeats = np.unique(designs, return_inverse=True, return_counts=True)
    replicates = np.flatnonzero(repeats[design] > 1)[: MOST_ROWS_FITTED // 4]
    return np.unique(np.concatenate([early, replicates, np.isnan(values).argmin(0)]))
