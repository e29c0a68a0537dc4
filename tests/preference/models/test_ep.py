import numpy as np
import pytest
from scipy.stats import norm
from threadpoolctl import threadpool_info, threadpool_limits

import prefwidgets as pw
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.models import gp
from prefwidgets.preference.models.ep import propagate, slip_rate

FEW = Comparisons.tally([0, 1, 3], [1, 2, 2], [False, False, True])
MANY = Comparisons.tally([0, 0, 0, 1, 1, 2, 3, 0], [1, 1, 2, 2, 3, 3, 2, 3], [0] * 7 + [1])
X = np.array([0, 0.3, 0.5, 1])
PRIOR = np.exp(-np.abs(X[:, None] - X))
BOTH = pytest.mark.parametrize("pairs", [FEW, MANY], ids=["by leads", "by options"])


@BOTH
def test_the_posterior_matches_importance_sampling(pairs):
    mean, columns = np.array([0.2, 0, 0, -0.1]), np.linalg.cholesky(PRIOR)
    draws = np.random.default_rng(0).multivariate_normal(mean, PRIOR, 400_000)
    lead = draws[:, pairs.winners] - draws[:, pairs.losers]
    slips = slip_rate(pairs.counts.sum(), 4)
    each = np.where(pairs.tied, norm.pdf(lead), slips + (1 - 2 * slips) * norm.cdf(lead))
    weights = (each**pairs.counts).prod(1)

    fit = propagate(pairs, columns, mean, np.ones(4))
    left, right = fit.explained(columns)
    assert mean + columns @ fit.shift == pytest.approx(weights @ draws / weights.sum(), abs=0.02)
    assert PRIOR - left @ right.T == pytest.approx(np.cov(draws.T, aweights=weights), abs=0.02)


@BOTH
def test_the_likelihood_times_the_prior_is_the_posterior(pairs):
    variances = np.array([1, 2, 0.5, 3])
    fit = propagate(pairs, np.linalg.cholesky(PRIOR), np.zeros(4), variances)
    precision, pull = fit.likelihood(2)
    assert np.linalg.solve(precision + np.diag(1 / variances[:2]), pull) == pytest.approx(
        fit.shift[:2]
    )


def test_thousands_of_repeats_give_the_observed_odds():
    pairs = Comparisons.tally([0] * 4000 + [1] * 1000, [1] * 4000 + [0] * 1000)
    first, second = propagate(pairs, np.eye(2), np.zeros(2), np.full(2, 10.0)).shift
    slips = slip_rate(5000, 2)
    assert slips + (1 - 2 * slips) * norm.cdf(first - second) == pytest.approx(0.8, abs=0.01)


def test_the_group_that_explains_the_answers_gains_variance():
    rng = np.random.default_rng(0)
    x, pairs = rng.normal(size=(30, 2)), rng.choice(30, (60, 2))
    losers, winners = np.take_along_axis(pairs, x[pairs, 0].argsort(1), 1).T
    fit = propagate(Comparisons.tally(winners, losers), x, np.zeros(30), np.ones(2), np.arange(2))
    assert fit.variances[0] > 2 > 1 > fit.variances[1]


def test_a_fit_uses_one_thread_and_leaves_the_setting_as_it_was(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen, study = [], pw.PreferenceStudy({"x": (0, 1)})
    monkeypatch.setattr(gp, "propagate", lambda *a: seen.append(threads()) or propagate(*a))
    study.add({"x": 0}, {"x": 1})
    with threadpool_limits(2, "blas"):
        before = threads()
        study.best()
        assert (seen, threads()) == ([{1}], before)
