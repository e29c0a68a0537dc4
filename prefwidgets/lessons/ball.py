"""The tolerance ball: how a prediction's mean and variance give the chance of a hit."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.special import chndtr

from prefwidgets.numerics import Floats
from prefwidgets.widgets.explorer.widget import Control, Explorer, Scene

_NOISE = np.random.default_rng(0).standard_normal((500, 2))
_VARIANCES = np.linspace(0.01, 4, 200)


def tolerance_ball() -> Explorer:
    """Two outputs, with the target at the origin. Move the mean, the variance and ε."""
    controls = [
        Control("Distance of the mean", 0, 3, 1.5, step=0.05),
        Control("Variance", 0.01, 4, 0.25, step=0.01),
        Control("Tolerance ε", 0.1, 3, 1, step=0.05),
    ]
    return Explorer(_scene, controls)


def _chance(distance: float, variance: float | Floats, epsilon: float) -> Floats:
    return chndtr(epsilon**2 / variance, 2, distance**2 / variance)


def _scene(distance: float, variance: float, epsilon: float) -> Scene:
    outcomes = np.sqrt(variance) * _NOISE + [distance, 0]
    hit = np.linalg.norm(outcomes, axis=1) <= epsilon
    chance = _chance(distance, variance, epsilon)
    figure = Figure((8.4, 2.9), layout="constrained")
    plane, curve = figure.subplots(1, 2)
    plane.add_patch(Circle((0, 0), epsilon, facecolor="#dcebf8", edgecolor="#1769c2"))
    plane.plot(*outcomes[hit].T, ".", color="#1769c2", markersize=3)
    plane.plot(*outcomes[~hit].T, "x", color="#d9730d", markersize=2.5)
    plane.plot(distance, 0, "o", color="black", markeredgecolor="white")
    plane.set(xlim=(-3.5, 5), ylim=(-3.5, 3.5), aspect=1, xlabel="output 1", ylabel="output 2")
    chances = _chance(distance, _VARIANCES, epsilon)
    highest = chances.max()
    curve.plot(_VARIANCES, chances, color="#1769c2")
    if distance > epsilon:
        best = _VARIANCES[chances.argmax()]
        note = f"best: {highest:.1%} at {best:.1f}"
        curve.annotate(note, (best, highest), (0, 8), textcoords="offset points")
    curve.plot(variance, chance, "o", color="black", clip_on=False)
    curve.set(xlabel="variance", ylabel="chance of a hit", xlim=(0, 4), ylim=(0, 1.15 * highest))
    caption = (
        f"λ = {distance:g}² / {variance:g} = {distance**2 / variance:.3g}, and ε² / v = "
        f"{epsilon**2 / variance:.3g}, so the chance of a hit is {chance:.0%}. "
        f"Of {len(hit)} simulated outcomes, {hit.mean():.0%} land in the ball."
    )
    return Scene(caption, figure)
