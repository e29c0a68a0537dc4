"""Points of a polytope that is too small to hit by luck, or the proof that it is empty."""

import numpy as np

from prefwidgets.domain.axes import Axis, Choices
from prefwidgets.domain.polytope import EXACT, Polytope
from prefwidgets.numerics import Floats

NO_OPTION = "No option meets all the constraints. Loosen one, or widen the space."
_INFEASIBLE = 2  # a status of SciPy's milp


def corners(polytope: Polytope, count: int, rng: np.random.Generator) -> Floats:
    """Far points in random directions, by mixed-integer linear programming.

    A point is `low + expand @ y`. After y comes a switch for each axis, which a part needs to be
    other than 0.
    """
    from scipy.linalg import block_diag
    from scipy.optimize import Bounds, LinearConstraint, milp

    axes, low, size = polytope.axes, polytope.low, len(polytope.axes)
    strides, tops = zip(*map(_unknowns, axes), strict=True)
    axis_of = np.repeat(np.arange(size), [*map(len, strides)])
    expand = np.hstack([block_diag(*strides), np.zeros((size, size))])
    switches = np.eye(expand.shape[1])[-size:]

    def between(matrix: Floats, least: Floats | float, most: Floats | float) -> LinearConstraint:
        unit = np.abs(matrix).max(axis=1, initial=1e-300)  # the solver's tolerance is absolute
        return LinearConstraint(matrix / unit[:, None], least / unit, most / unit)

    start = polytope.weights @ low
    one_of = [np.r_[axis_of == j, np.zeros(size)] for j in range(size) if len(strides[j]) > 1]
    rules = [
        between(polytope.weights @ expand, polytope.at_least - start, polytope.at_most - start),
        between(expand - (np.abs(polytope.high) + 1e-9)[:, None] * switches, -np.inf, -low),
        between(expand + (np.abs(low) + 1e-9)[:, None] * switches, -low, np.inf),
        *(LinearConstraint(parts @ switches, 0, most) for parts, most in polytope.groups),
        *(LinearConstraint(row, 0, 1) for row in one_of),
    ]
    whole = np.r_[~polytope.stepless[axis_of], np.ones(size)]
    bounds = Bounds(0, np.r_[np.take(tops, axis_of), np.ones(size)])
    found, width = [], np.maximum(polytope.high - low, 1e-300)
    for direction in rng.normal(size=(count, size)) / width:
        options = {"mip_rel_gap": 1.0, "node_limit": 10_000}  # any point will do
        answer = milp(
            direction @ expand, integrality=whole, bounds=bounds, constraints=rules, options=options
        )
        if answer.status == _INFEASIBLE:
            raise ValueError(NO_OPTION)
        if answer.x is not None:
            found.append(low + expand @ answer.x)
    return polytope.snap(np.reshape(found, (-1, size)), finer=EXACT)


def _unknowns(axis: Axis) -> tuple[Floats, float]:
    """What one unit of each of an axis's unknowns adds to its lowest value, and their limit."""
    if isinstance(axis, Choices):
        return axis.codes - axis.lo, 1
    if axis.step:
        return np.array([axis.step]), axis.count - 1
    return np.array([axis.hi - axis.lo]), 1
