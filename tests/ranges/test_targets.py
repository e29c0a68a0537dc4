from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy.stats import multivariate_normal, ncx2, norm

from prefwidgets.ranges import Forecast
from prefwidgets.ranges.model.chisquare import in_ball, log_in_ball
from prefwidgets.ranges.model.gaussian import Gaussian
from prefwidgets.ranges.model.limits import Placeholder
from prefwidgets.ranges.model.scales import Scale
from prefwidgets.ranges.targets import Ball, Window, target_from_json, targets_to_json


def independent(mean, sd):
    columns = [f"y{k}" for k in range(np.shape(mean)[1])]
    return Forecast.independent(*(pd.DataFrame(a, columns=columns) for a in (mean, sd)))


def gaussian(outputs, latent):
    return Forecast(outputs, latent, [Scale()] * len(outputs), {}, np.ones(len(latent.mean)))


def draws(forecast, row, count=100_000):
    latent = forecast.latent[[row]]
    normal = np.random.default_rng(row).multivariate_normal
    values = normal(latent.mean[0], latent.covariance()[0], count)
    values = np.column_stack([*map(Scale.from_latent, forecast.scales, values.T)])
    for j, (owner, value) in forecast.placeholders.items():
        values[values[:, owner] == forecast.scales[owner].floor, j] = value
    return pd.DataFrame(values, columns=forecast.outputs)


def monte_carlo(target, forecast, count=100_000):
    return [target.contains(draws(forecast, row, count)).mean() for row in range(len(forecast))]


@pytest.mark.parametrize("outputs", [1, 2, 3, 9])
def test_exact_matches_monte_carlo_however_unequal_the_variances(outputs):
    rng = np.random.default_rng(outputs)
    sd = np.exp(rng.uniform(-7, 0.5, (40, outputs)))
    mean = rng.normal(size=sd.shape)
    mean /= np.linalg.norm(mean, axis=1, keepdims=True)
    mean[:20] *= 1 + rng.normal(size=(20, 1)) * np.median(sd[:20], 1, keepdims=True)  # on the edge
    mean[20:] *= rng.random((20, 1))
    z = rng.normal(size=(100_000, outputs))
    counted = [(((m + s * z) ** 2).sum(1) <= 1).mean() for m, s in zip(mean, sd, strict=True)]
    assert np.mean([0.05 < each < 0.95 for each in counted]) > 0.3
    assert in_ball(mean, sd**2) == pytest.approx(counted, abs=0.006)


def test_exact_is_the_noncentral_chi_square_when_variances_are_equal():
    mean = np.random.default_rng(0).normal(0, 0.6, (200, 3))
    variance = np.geomspace(1e-3, 3, 200)
    expected = ncx2.cdf(1 / variance, 3, (mean**2).sum(1) / variance)
    assert in_ball(mean, variance[:, None].repeat(3, 1)) == pytest.approx(expected, abs=1e-3)


def test_tb_matches_monte_carlo_only_where_variances_are_equal():
    forecast = independent([[1.2, 20], [1.0, 22], [1.9, 20]], [[0.5, 5], [0.3, 3], [0.02, 9]])
    ball = Ball({"y0": 1, "y1": 20}, 1, scale={"y1": 10})
    counted, tb = monte_carlo(ball, forecast), ball.probability(forecast, "tb")
    assert tb[:2] == pytest.approx(counted[:2], abs=0.005)
    assert abs(tb[2] - counted[2]) > 0.02
    assert ball.probability(forecast) == pytest.approx(counted, abs=0.005)


def test_tb_survives_a_tiny_variance():
    forecast = independent([[0.5, 0], [1, 0], [2, 0]], np.full((3, 2), 1e-7))
    chance = Ball({"y0": 0, "y1": 0}, 1).probability(forecast, "tb")
    assert chance == pytest.approx([1, 0.5, 0], abs=0.01)


@pytest.mark.parametrize("sd", [[0.3], [0.3, 0.3], [1e-3, 0.5, 2]])
def test_the_logarithm_is_finite_and_monotone_far_into_the_tail(sd):
    mean = np.geomspace(0.5, 1e6, 500)[:, None] * np.ones(len(sd))
    log = log_in_ball(mean, np.tile(np.square(sd), (500, 1)))
    assert np.isfinite(log).all() and (np.diff(log) < 0).all()


def test_the_tail_matches_scipy_where_scipy_reaches():
    mean = np.linspace(1.5, 6, 10)[:, None] * [1, 0]
    expected = ncx2.logcdf(1 / 0.09, 2, mean[:, 0] ** 2 / 0.09)
    assert log_in_ball(mean, np.full((10, 2), 0.09)) == pytest.approx(expected, abs=0.05)


def test_a_window_is_a_product_of_normal_terms():
    forecast = independent([[12, 44, 0]], [[2, 3, 1]])
    expected = (norm.cdf(1.5) - norm.cdf(-1)) * norm.sf(1 / 3)
    assert Window({"y0": (10, 15), "y1": (45, None)}).probability(forecast) == pytest.approx(
        expected
    )
    far = Window({"y2": (100, 101)}).log_probability(forecast)
    assert far == pytest.approx(norm.logsf(100))


def test_correlated_outputs_count_for_balls_and_windows():
    loadings = np.array([[1, 0], [0.95, 0.2]])
    forecast = gaussian(
        ["u", "v"],
        Gaussian(
            np.array([[0, 0], [0.5, -0.2]]), np.ones((2, 2)), loadings, np.zeros(2), np.eye(2)
        ),
    )
    ball, window = Ball({"u": 0, "v": 0}, 1, {"v": 0.5}), Window({"u": (None, 0), "v": (None, 0.3)})
    assert ball.probability(forecast) == pytest.approx(monte_carlo(ball, forecast), abs=0.005)
    boxes = [multivariate_normal(m, loadings @ loadings.T).cdf([0, 0.3]) for m in forecast.mean]
    assert window.probability(forecast) == pytest.approx(boxes, abs=0.005)


def test_correlated_errors_count_for_balls_and_windows():
    correlation, mean = np.array([[1, -0.8], [-0.8, 1]]), np.array([[0, 0], [0.5, -0.2]])
    latent = Gaussian(mean, np.array([[1, 4.0]] * 2), np.eye(2), np.zeros(2), correlation)
    forecast, covariance = gaussian(["u", "v"], latent), [[1, -1.6], [-1.6, 4]]
    ball, window = Ball({"u": 0, "v": 0}, 1.5), Window({"u": (None, 0), "v": (None, 0.3)})
    boxes = [multivariate_normal(m, covariance).cdf([0, 0.3]) for m in mean]
    assert window.probability(forecast) == pytest.approx(boxes, abs=0.005)
    assert ball.probability(forecast) == pytest.approx(monte_carlo(ball, forecast), abs=0.005)
    assert ball.probability(forecast, rough=True) == pytest.approx(
        ball.probability(forecast), abs=0.04
    )


@pytest.mark.parametrize("bins", [slice(None), slice(5, 15), slice(7, 8)])
def test_a_curve_or_part_of_one_matches_monte_carlo(bins):
    rng = np.random.default_rng(0)
    names, axes = [f"bin {i}" for i in range(30)], np.linalg.qr(rng.normal(size=(30, 3)))[0]
    mean = rng.normal(0, 0.05, (4, 30))
    forecast = gaussian(
        names,
        Gaussian(mean, rng.random((4, 3)), axes * [1, 0.5, 0.2], np.full(30, 1e-4), np.eye(3)),
    )
    ball = Ball(dict.fromkeys(names[bins], 0), 0.15 * np.sqrt(len(names[bins])))
    assert ball.probability(forecast) == pytest.approx(
        monte_carlo(ball, forecast, 40_000), abs=0.01
    )


def skewed(shared=0.0):
    """An amount with a floor, its position, which is 5 where it is absent, and a viscosity."""
    mean = np.array([[0.1, 4.5, 2.2], [-0.5, 6.0, 2.5], [0.4, 5.2, 1.5]])
    loadings = np.array([[0.4, 0, 0], [0, 0.8, 0], [shared, 0, 0.5]])
    latent = Gaussian(
        mean, np.array([[1, 1, 1], [2, 1, 0.1], [0.1, 0.2, 2]]), loadings, np.zeros(3), np.eye(3)
    )
    values = np.geomspace(1e-3, 1e6, 400)
    scales = [Scale(floor=0), Scale(), Scale("logarithmic", values, np.log(values))]
    return Forecast(["h", "at", "v"], latent, scales, {1: Placeholder(0, 5.0)}, np.ones(3))


@pytest.mark.parametrize("shared", [0, 0.4])
@pytest.mark.parametrize(
    "target",
    [
        Ball({"h": 0, "at": 5}, 0.4),
        Ball({"h": 0.2, "at": 5, "v": 10}, 1, {"h": 0.5, "v": 8}),
        Ball({"v": 10, "h": 0}, 1, {"h": 0.3, "v": 12}),
        Ball({"at": 5}, 0.1),
        Window({"v": (8, 20), "h": (None, 0)}),
        Window({"at": (4.9, 6), "v": (None, 12)}),
    ],
)
def test_scales_floors_and_placeholders_match_monte_carlo(target, shared):
    forecast = skewed(shared)
    assert target.probability(forecast) == pytest.approx(monte_carlo(target, forecast), abs=0.015)


def test_means_sds_and_quantiles_are_in_the_users_units():
    forecast = skewed()
    for row in range(3):
        values = draws(forecast, row)
        assert forecast.mean[row] == pytest.approx(values.mean(), rel=0.01, abs=0.005)
        assert forecast.sd[row] == pytest.approx(values.std(), rel=0.03, abs=0.005)
        for share in (0.05, 0.5, 0.95):
            expected = values.quantile(share)
            assert forecast.quantile(share)[row] == pytest.approx(expected, rel=0.02, abs=0.01)


def test_the_papers_formula_uses_those_means_and_sds_and_ignores_failures():
    sound = skewed()
    risky, ball = replace(sound, success=np.full(3, 0.5)), Ball({"h": 0.2, "v": 10}, 4)
    variance = sound.variance[:, [0, 2]].mean(1)
    square = ((sound.mean[:, [0, 2]] - [0.2, 10]) ** 2).sum(1)
    expected = ncx2.cdf(16 / variance, 2, square / variance)
    assert ball.probability(risky, "tb") == pytest.approx(expected)
    assert ball.probability(risky) == pytest.approx(ball.probability(sound) / 2)


def test_a_target_beyond_a_floor_is_all_but_impossible_and_still_ranks():
    target = Window({"h": (None, -0.1)})
    assert target.probability(skewed()).max() < 0.002
    assert target.log_probability(skewed()).argsort().tolist() == [2, 0, 1]


def test_edges_are_inside_and_blanks_are_not():
    rows = pd.DataFrame({"y": [0.4, 0.41, np.nan, 0.2]})
    assert Ball({"y": 0.3}, 0.1).contains(rows).tolist() == [True, False, False, True]
    assert Window({"y": (None, 0.4)}).contains(rows).tolist() == [True, False, False, True]


def test_targets_survive_a_journal_and_get_free_names():
    given = [Ball({"y": 1}, 2, {"y": 3}), Window({"y": (1, np.inf)}, "target 1")]
    assert [*map(target_from_json, targets_to_json(given))] == [
        Ball({"y": 1}, 2, {"y": 3}, "target 2"),
        Window({"y": (1, None)}, "target 1"),
    ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Ball({"y": 1}, 0), "epsilon must be a finite number above 0"),
        (lambda: Ball({"y": 1}, np.nan), "epsilon"),
        (lambda: Ball({"y": "high"}, 1), "centre of 'y'"),
        (lambda: Ball([1, 2], 1), "maps outputs to numbers"),
        (lambda: Ball({"slump": 1}, 1, {"slum": 2}), "Did you mean 'slump'"),
        (lambda: Ball({"y": 1}, 1, {"y": -2}), "scale of 'y'"),
        (lambda: Window({"y": (2, 1)}), "reversed"),
        (lambda: Window({"y": (None, None)}), "Both sides"),
        (lambda: Window({"y": 3}), r"\(low, high\)"),
        (lambda: Ball({"y0": 1}, 1).probability(independent([[0]], [[1]]), "mc"), "no method"),
    ],
)
def test_bad_targets_name_the_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.floats(-30, 30), st.floats(-4, 2)), min_size=1, max_size=5),
    st.sampled_from(["exact", "tb"]),
)
def test_a_probability_lies_in_0_to_1_and_never_falls_as_epsilon_grows(outputs, method):
    mean, log_sd = np.transpose(outputs)
    forecast = independent([mean], [10**log_sd])
    balls = [Ball(dict.fromkeys(forecast.outputs, 0), eps) for eps in np.geomspace(0.01, 300, 25)]
    chances = np.array([ball.probability(forecast, method)[0] for ball in balls])
    assert ((chances >= 0) & (chances <= 1)).all()
    assert (np.diff(chances) >= -1e-9).all()
