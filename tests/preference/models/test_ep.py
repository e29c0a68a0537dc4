import numpy as np
import pytest
from scipy.stats import norm
from threadpoolctl import threadpool_info, threadpool_limits

import prefwidgets as pw
from prefwidgets.domain.features import Feature
from prefwidgets.preference.comparisons import Comparisons
from prefwidgets.preference.models import blend
from prefwidgets.preference.models.ep import propagate, slip_rate
from prefwidgets.preference.models.kernel import PRIOR_VARIANCES, Kernel
from prefwidgets.preference.questions import expected_maximum

FEW = Comparisons.tally([0, 1, 3], [1, 2, 2], [False, False, True])
MANY = Comparisons.tally([0, 0, 0, 1, 1, 2, 3, 0], [1, 1, 2, 2, 3, 3, 2, 3], [0] * 7 + [1])


@pytest.mark.parametrize("pairs", [FEW, MANY], ids=["by leads", "by options"])
def test_the_posterior_matches_importance_sampling(pairs):
    x, mean = np.array([0, 0.3, 0.5, 1]), np.array([0.2, 0, 0, -0.1])
    prior = np.exp(-np.abs(x[:, None] - x))
    draws = np.random.default_rng(0).multivariate_normal(mean, prior, 400_000)
    lead = draws[:, pairs.winners] - draws[:, pairs.losers]
    slips = slip_rate(pairs.counts.sum(), 4)
    each = np.where(pairs.tied, norm.pdf(lead), slips + (1 - 2 * slips) * norm.cdf(lead))
    weights = (each**pairs.counts).prod(1)

    posterior = propagate(pairs, mean, prior[None], np.ones(1), strength=1e9)
    left, right = posterior.explained(prior)
    assert mean + prior @ posterior.weights == pytest.approx(
        weights @ draws / weights.sum(), abs=0.02
    )
    assert prior - left @ right.T == pytest.approx(np.cov(draws.T, aweights=weights), abs=0.02)


def test_thousands_of_repeats_give_the_observed_odds():
    pairs = Comparisons.tally([0] * 4000 + [1] * 1000, [1] * 4000 + [0] * 1000)
    posterior = propagate(pairs, np.zeros(2), np.eye(2)[None], np.array([10.0]), strength=1)
    lead = posterior.variances[0] * (posterior.weights[0] - posterior.weights[1])
    slips = slip_rate(5000, 2)
    assert slips + (1 - 2 * slips) * norm.cdf(lead) == pytest.approx(0.8, abs=0.01)


def test_the_part_that_explains_the_answers_gains_variance():
    rng = np.random.default_rng(0)
    x, pairs = rng.normal(size=(30, 2)), rng.choice(30, (60, 2))
    losers, winners = np.take_along_axis(pairs, x[pairs, 0].argsort(1), 1).T
    parts = np.array([np.outer(column, column) for column in x.T])
    fit = propagate(Comparisons.tally(winners, losers), np.zeros(30), parts, np.ones(2), 1)
    assert fit.variances[0] > 2 > 1 > fit.variances[1]


def test_the_kernel_agrees_with_its_parts_and_is_a_covariance():
    rng = np.random.default_rng(0)
    kernel = Kernel([Feature("x", "number"), Feature("c", "category", levels=(0, 1, 2))], None)
    codes = np.column_stack([rng.random(20), rng.integers(3, size=20)])
    points, variances = (
        kernel.points(codes, np.arange(20) % 4, np.arange(20)),
        rng.random(len(PRIOR_VARIANCES)),
    )
    total = kernel.between(points, points, variances)
    assert total == pytest.approx(sum(map(np.multiply, variances, kernel.parts(points))))
    weights = rng.normal(size=20)
    assert total @ weights == pytest.approx(
        kernel.weighted(points, points, variances, weights), abs=1e-4
    )
    assert total.diagonal() == pytest.approx(kernel.within(points, variances))
    assert np.linalg.eigvalsh(total).min() > 0


def test_eubo_matches_monte_carlo():
    draws = np.random.default_rng(0).multivariate_normal([0.3, 0.5], [[1, 0.4], [0.4, 0.5]], 10**6)
    assert expected_maximum(0.3, 0.5, 1 + 0.5 - 0.8) == pytest.approx(
        draws.max(1).mean(), abs=0.003
    )


def test_a_fit_uses_one_thread_and_leaves_the_setting_as_it_was(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen, study = [], pw.PreferenceStudy({"x": (0, 1)})
    monkeypatch.setattr(blend, "propagate", lambda *a: seen.append(threads()) or propagate(*a))
    study.add({"x": 0}, {"x": 1})
    with threadpool_limits(2, "blas"):
        before = threads()
        study.best()
        assert (seen, threads()) == ([{1}], before)
