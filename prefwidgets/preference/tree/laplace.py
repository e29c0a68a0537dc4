"""DT-PBO's leaf utilities: a standard normal prior, a probit likelihood, and Laplace's method."""

import numpy as np
import scipy

from prefwidgets.numerics import Floats
from prefwidgets.preference.answers.comparisons import Comparisons


def log_density(z: Floats) -> Floats:
    """Of the standard normal distribution."""
    return -0.5 * (z**2 + np.log(2 * np.pi))


def leaf_posterior(between: Comparisons, leaves: int, noise_ratio: float) -> tuple[Floats, Floats]:
    """The mode and the covariance, given that the utilities sum to zero.

    P(w beats l) = Φ((f_w − f_l) / √(2r)), where r is the noise ratio.
    """
    between = between[between.winners != between.losers]
    noise = np.sqrt(2 * noise_ratio)
    utility = np.zeros(leaves)
    for _ in range(100):  # Newton's method; the log posterior is strictly concave
        z = (utility[between.winners] - utility[between.losers]) / noise
        hazard = np.exp(log_density(z) - scipy.special.log_ndtr(z))
        gradient = between.gather(between.counts * hazard / noise, leaves) - utility
        curvature = between.counts * hazard * (z + hazard) / noise**2
        hessian = np.eye(leaves) + between.laplacian(curvature, leaves)
        step = np.linalg.solve(hessian, gradient)
        utility += step
        if np.abs(step).max() < 1e-9:
            break
    # Answers say nothing of the sum, so conditioning on it only removes its prior variance.
    return utility, np.linalg.inv(hessian) - 1 / leaves
