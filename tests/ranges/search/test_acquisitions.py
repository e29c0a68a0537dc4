import numpy as np
import pandas as pd
import pytest
from scipy.stats import ncx2

from prefwidgets.ranges import Forecast
from prefwidgets.ranges.search.acquisitions import ACQUISITIONS, Objective
from prefwidgets.ranges.targets import Ball

BALL, SPREAD = Ball({"u": 0, "v": 0}, 1), {"u": 1.0, "v": 1.0}
MEAN = np.array([[0.2, 0.1], [0.5, 0.0], [1.5, 0.5], [2.0, 2.0]])
SD = np.array([0.2, 0.6, 0.5, 1.5])


def scores(name, mean=MEAN):
    frames = (pd.DataFrame(a, columns=["u", "v"]) for a in (mean, SD[:, None].repeat(2, 1)))
    objective = Objective(BALL, np.array([[1.2, 0], [3, 3]]), np.empty((0, 1)), SPREAD)
    return ACQUISITIONS[name](objective, Forecast.independent(*frames))


@pytest.fixture(scope="module")
def squares():
    noise = np.random.default_rng(0).normal(size=(400_000, 1, 2))
    return ((MEAN + SD[:, None] * noise) ** 2).sum(2)


def test_tb_and_hv_are_the_papers():
    tb = ncx2.cdf(1 / SD**2, 2, (MEAN**2).sum(1) / SD**2)
    assert np.exp(scores("tb")) == pytest.approx(tb, rel=0.04)
    assert np.exp(scores("hv")) == pytest.approx([1, 1, *tb[2:]], rel=0.04)


def test_ei_is_the_expected_fall_of_the_squared_distance(squares):
    assert np.exp(scores("ei")) == pytest.approx(np.maximum(1.44 - squares, 0).mean(0), abs=0.003)


def test_lcb_is_the_mean_less_one_sd(squares):
    assert np.sinh(-scores("lcb")) == pytest.approx(squares.mean(0) - squares.std(0), abs=0.04)


def test_bax_takes_the_least_known_design_on_target_or_else_of_all():
    assert scores("bax").argmax() == 1
    assert scores("bax", MEAN + 10).argmax() == 3
