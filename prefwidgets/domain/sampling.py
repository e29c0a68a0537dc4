"""Even draws from a polytope.

"Even" is each axis's own draw, given that the constraints hold. A stepless part in a `Cardinality`
would then never be 0, so its own draw is 0 half of the time.

A small grid is listed. Anything else is drawn by hit-and-run (Smith, 1984), with many chains at
once. Its directions are the constraints' circuits: the smallest sets of axes that can move while
the totals stay, such as two parts of a mixture. They follow a thin polytope as well as a round one,
and they keep to a grid.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from prefwidgets.domain.axes import Box, grid, on_grid
from prefwidgets.domain.corners import NO_OPTION, corners
from prefwidgets.domain.polytope import EXACT, Polytope
from prefwidgets.numerics import Bools, Floats

MOST_LISTED = 100_000
CHAINS, CORNERS, TRIAL = 1024, 16, 500
FIRST_SWEEPS, LATER_SWEEPS = 60, 4
"""Steps for each axis: once, to forget where the chains began, and then for each sample."""


class Sampler:
    """Its start has a seed of its own, so a sample depends only on the generator that is passed.

    `known` are points that are already well spread inside, which shorten that start.
    """

    def __init__(self, polytope: Polytope, known: Floats | None = None) -> None:
        self._polytope, self._linked = polytope, polytope.only(polytope.linked)
        self._chances: Floats | None = None
        linked, rng = self._linked, np.random.default_rng(0)
        if (listed := grid(linked.axes, MOST_LISTED)) is None:
            starts = _starts(linked, rng) if known is None else known[:, polytope.linked]
            sweeps = FIRST_SWEEPS if known is None else LATER_SWEEPS
            self._points = _walk(linked, rng.choice(starts, CHAINS), sweeps, rng)
            return
        self._points = listed[linked.contains(listed)]
        if not len(self._points):
            raise ValueError(NO_OPTION)
        density = _density(linked, self._points, [*range(len(linked.axes))])
        self._chances = density / density.sum()

    def inside(self, box: Box, known: Floats) -> "Sampler":
        return Sampler(self._polytope.inside(box), known)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        polytope = self._polytope
        exact = polytope.from_uniform(rng.random((count, len(polytope.axes))))
        if self._chances is None:
            starts = np.resize(rng.permutation(self._points), (count, len(self._linked.axes)))
            exact[:, polytope.linked] = _walk(self._linked, starts, LATER_SWEEPS, rng)
        elif self._linked.axes:
            exact[:, polytope.linked] = rng.choice(self._points, count, p=self._chances)
        points = polytope.snap(exact)
        for finer in range(1, EXACT + 1):  # a point that rounding put outside gets more digits
            if not (outside := ~polytope.contains(points)).any():
                break
            points[outside] = polytope.snap(exact[outside], finer=finer)
        return points


def sampler_for(polytope: Polytope, allows: Callable[[Floats], Bools]) -> Sampler:
    """The sampler whose draws a function of unknown shape lets through.

    One such as "at most two additives" allows only points with exact zeros, which an even draw
    never has. So while next to nothing passes, fewer and fewer parts are used.
    """
    even, rng = Sampler(polytope), np.random.default_rng(0)
    points = even.sample(TRIAL, rng)
    passed, parts = points[allows(points)], polytope.spans_zero & (polytope.low < polytope.high)
    if len(passed) > TRIAL / 100 or passed[:, parts].all(axis=1).any():
        return even
    best, most = (len(passed), even), int(parts.sum())
    while most and best[0] <= TRIAL / 100:
        with suppress(ValueError):  # the sums may need more parts than that
            sparse = Sampler(replace(polytope, groups=[*polytope.groups, (parts, most)]))
            count = int(allows(sparse.sample(TRIAL, rng)).sum())
            best = (count, sparse) if count > best[0] else best
        most //= 2
    return best[1]


def _starts(polytope: Polytope, rng: np.random.Generator) -> Floats:
    """Points inside: lucky draws, and if those are few, corners and blends of corners."""
    points = polytope.snap(polytope.from_uniform(rng.random((CHAINS, len(polytope.axes)))))
    if polytope.contains(points).sum() < CORNERS:
        far = corners(polytope, CORNERS, rng)
        blends = rng.dirichlet(np.ones(len(far)), CHAINS * bool(len(far))) @ far
        points = np.vstack([points, far, polytope.snap(blends, finer=EXACT)])
    if not (inside := polytope.contains(points)).any():
        raise ValueError("The constraints leave too little room to find an option. Loosen one.")
    return points[inside]


def _walk(polytope: Polytope, points: Floats, sweeps: int, rng: np.random.Generator) -> Floats:
    """Metropolis steps, each along one line for all the chains."""
    optional = polytope.grouped & polytope.stepless & polytope.spans_zero
    for _ in range(sweeps * len(polytope.axes)):
        line = _circuit(polytope, rng)
        moving = rng.permutation(np.flatnonzero(line)).tolist()
        if not moving:
            continue
        pair = [j for j in moving if optional[j]][:2]
        if len(pair) == 2 and rng.random() < 1 / 3:
            leading = pair
            proposed, odds = _exchange(polytope, points, line, *pair)
        else:  # the coarsest grid leads, since the others can follow it
            leading = [max(moving, key=lambda j: (polytope.axes[j].step or 0) / abs(line[j]))]
            proposed = _slide(polytope, points, line, leading[0], optional[leading[0]], rng)
            odds = np.ones(len(points))
        following = [j for j in moving if j not in leading]
        for j in moving:
            proposed[:, j] = on_grid(polytope.axes[j], proposed[:, j])
        if polytope.stepless[leading[0]]:  # no step back could land on exactly 0
            odds *= (points[:, [j for j in following if optional[j]]] != 0).all(axis=1)
        odds *= _density(polytope, proposed, following) / _density(polytope, points, following)
        accepted = (rng.random(len(points)) < odds) & ~np.isnan(proposed[:, moving]).any(axis=1)
        np.copyto(points, proposed, where=(accepted & polytope.contains(proposed))[:, None])
    return points


def _circuit(polytope: Polytope, rng: np.random.Generator) -> Floats:
    """A direction of few axes that keeps every total, and a few of the other sums, or else 0."""
    held = polytope.at_least == polytope.at_most
    held[rng.permutation(np.flatnonzero(~held))[: rng.geometric(0.5) - 1]] = True
    order = rng.permutation(np.flatnonzero(polytope.low < polytope.high))
    weights, line = polytope.weights[held][:, order], np.zeros(len(polytope.axes))
    unit = np.abs(weights).max(axis=0, initial=1e-300)
    r = np.linalg.qr(weights / unit).R
    k = int(np.argmin([*(np.abs(r.diagonal()) > 1e-10), False]))  # the first dependent column
    if k < len(order):
        shares = np.r_[-np.linalg.solve(r[:k, :k], r[:k, k]), 1]
        line[order[: k + 1]] = shares * (np.abs(shares) > 1e-10) * unit[k] / unit[: k + 1]
    return line


def _slide(
    polytope: Polytope,
    points: Floats,
    line: Floats,
    j: int,
    optional: bool,
    rng: np.random.Generator,
) -> Floats:
    """Draw axis j afresh from the stretch of the line that lies inside, and let the rest follow."""
    line, axis = line / line[j], polytope.axes[j]
    measures = np.vstack([np.eye(len(line)), polytope.weights])
    rates = measures @ line
    moves = np.abs(rates) > 1e-10 * np.abs(measures) @ np.abs(line)
    limits = np.array([[*polytope.low, *polytope.at_least], [*polytope.high, *polytope.at_most]])
    ends = np.sort(limits[:, moves] / rates[moves], axis=0)[..., None]
    back, on = ends - (measures[moves] / rates[moves, None]) @ points.T
    low = np.maximum(points[:, j] + back.max(axis=0).clip(max=0), axis.lo)
    high = np.minimum(points[:, j] + on.min(axis=0).clip(min=0), axis.hi)
    values = axis.draw(rng.random(len(points)), low, high)
    if optional:
        width = polytope.zero_weights[j]
        left_out = rng.random(len(points)) * (width + high - low) < width
        values[left_out & (low <= 0) & (high >= 0)] = 0
    return points + np.outer(values - points[:, j], line)


def _exchange(
    polytope: Polytope, points: Floats, line: Floats, i: int, j: int
) -> tuple[Floats, Floats]:
    """Where just one of two parts is 0, let the other be 0 in its place. Also, the odds of that."""
    emptied = np.where(points[:, j] == 0, i, j)
    rows = np.arange(len(points))
    proposed = points - np.outer(points[rows, emptied] / line[emptied], line)
    proposed[rows, emptied] = 0
    weight = polytope.zero_weights / np.where(line == 0, 1, np.abs(line))
    one_is_zero = (points[:, i] == 0) != (points[:, j] == 0)
    return proposed, one_is_zero * weight[emptied] / weight[i + j - emptied]


def _density(polytope: Polytope, points: Floats, columns: list[int]) -> Floats:
    density = np.ones(len(points))
    for j in columns:
        density *= polytope.axes[j].density(points[:, j])
    return density
