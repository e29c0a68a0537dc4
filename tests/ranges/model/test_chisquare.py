import numpy as np
import pytest
from scipy.special import ive

from prefwidgets.ranges.model.chisquare import log_noncentral_cdf


@pytest.mark.parametrize("degrees", [1, 2, 3, 24])
@pytest.mark.parametrize("radius", [0.01, 1.0, 50.0])
def test_log_tb_matches_the_bessel_series_far_into_the_tail(degrees, radius):
    distance = radius + np.geomspace(1, 1e5, 20)
    orders = degrees / 2 + np.arange(2000)[:, None]
    series = ((radius / distance) ** orders * ive(orders, radius * distance)).sum(0)
    ours = log_noncentral_cdf(np.full(20, radius**2), degrees, distance**2)
    assert ours == pytest.approx(np.log(series) - (distance - radius) ** 2 / 2, rel=0.003)
