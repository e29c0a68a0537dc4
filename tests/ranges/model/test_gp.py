import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from prefwidgets.domain.features import encode
from prefwidgets.domain.space import Space
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.fit import Posterior, Readings, fit_kernel
from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import FARTHEST, KernelFamily


def designs(count, numbers, *, category=False):
    rng = np.random.default_rng(0)
    dimensions = {f"x{j}": (0.0, 1.0 + j) for j in range(numbers)}
    space = Space(dimensions | ({"salt": [*"pqr"]} if category else {}))
    sizes = {"salt": pd.DataFrame(rng.random((3, 2)), [*"pqr"])} if category else None
    points = encode(space.features, space.sample(count, rng))
    return Inputs.of(space.features, None, sizes), np.c_[points, np.zeros(count)]


@pytest.mark.parametrize(("numbers", "category"), [(1, False), (0, True), (3, True), (20, False)])
def test_the_gradient_matches_finite_differences(numbers, category):
    rng, (inputs, x) = np.random.default_rng(0), designs(15, numbers, category=category)
    x[10:, -1] = category  # a second campaign
    family = KernelFamily(inputs, x)
    posterior = Posterior(family, Readings.exact(x, rng.lognormal(size=15), np.zeros(15)), None)
    z = rng.normal(size=family.size + 1)
    numeric = approx_fprime(z, lambda z: posterior.cost(z)[0], 1e-6)
    assert posterior.cost(z)[1] == pytest.approx(numeric, abs=2e-3)


def test_the_fitted_covariance_is_the_one_that_predicts():
    inputs, x = designs(15, 2, category=True)
    x[10:, -1] = 2
    family = KernelFamily(inputs, x)
    kernel = family.at(z := np.random.default_rng(0).normal(size=family.size))
    assert family.covariance(z)[0] == pytest.approx(kernel(x, x)[0] + kernel.noise * np.eye(15))


def test_near_duplicates_factor_at_every_extreme_of_the_settings():
    rng, (inputs, x) = np.random.default_rng(0), designs(5, 3)
    x = x.repeat(20, 0) + rng.normal(0, 1e-7, (100, 4)) * [1, 1, 1, 0]
    family, y, none = KernelFamily(inputs, x), rng.normal(size=100), np.zeros(100)
    posterior = Posterior(family, Readings.exact(x, y, none), None)
    for z in rng.choice([-FARTHEST, FARTHEST], (30, family.size + 1)):
        assert np.isfinite(posterior.cost(z)[0])
        assert np.isfinite(GaussianProcess(family.at(z[:-1]), x, y, none).predict(x + 0.1)).all()


def test_main_effects_are_learned_as_such_and_interactions_are_not():
    inputs, x = designs(200, 4)
    waves = np.cos(3 * np.pi * x[:, :4])  # of mean 0, so that a product has no main effect
    alone, paired = waves.sum(1), waves[:, 0] * waves[:, 1] + waves[:, 2] * waves[:, 3]
    first, second = (
        fit_kernel(inputs, Readings.exact(x, y, np.zeros(200))).kernel for y in (alone, paired)
    )
    assert first.main_effects.sum() > 10 * first.signal
    assert second.signal > 2 * second.main_effects.sum()


def test_leave_one_out_is_what_leaving_each_out_gives(monkeypatch):
    monkeypatch.setattr(priors, "NULL_WEIGHT", 0)
    rng, (inputs, x) = np.random.default_rng(0), designs(12, 2)
    y, extra = np.sin(4 * x.sum(1)), rng.random(12) / 10
    kernel = fit_kernel(inputs, Readings.exact(x, y, extra)).kernel
    mean, variance = GaussianProcess(kernel, x, y, extra).held_out()
    for i in range(12):
        others = GaussianProcess(kernel, *(np.delete(each, i, 0) for each in (x, y, extra)))
        assert np.ravel(others.predict(x[[i]])) == pytest.approx([mean[i], variance[i]])


def test_a_prediction_has_the_moments_of_the_mixture_of_its_kernels_and_the_null():
    rng, (inputs, x) = np.random.default_rng(0), designs(11, 2, category=True)
    y, new, x = rng.normal(size=10), x[10:], x[:10]
    kernel = fit_kernel(inputs, Readings.exact(x, y, np.zeros(10))).kernel
    draws = []
    for k, noise in enumerate(kernel.noise):
        gains = np.linalg.solve(kernel(x, x)[k] + noise * np.eye(10), kernel(x, new)[k]).ravel()
        sd = np.sqrt(kernel(new, new)[k].item() - gains @ kernel(x, new)[k].ravel())
        draws += [*rng.normal(gains @ y, sd, 100_000)]
    weight = priors.NULL_WEIGHT / (1 + (priors.UNSURE / np.var(draws)) ** 2)
    draws = np.where(rng.random(len(draws)) < weight, rng.normal(size=len(draws)), draws)
    process, expected = GaussianProcess(kernel, x, y, 0 * y), [draws.mean(), draws.var()]
    assert len({*kernel.signal}) == 4
    assert np.ravel(process.predict(new)) - [0, kernel.noise.mean()] == pytest.approx(
        expected, abs=0.01
    )
    assert [each.item() for each in process.joint(new)] == pytest.approx(expected, abs=0.01)


def test_the_kernels_agree_where_the_results_settle_them():
    spreads = []
    for count in (6, 90):
        inputs, x = designs(count, 2)
        y = np.sin(6 * x[:, 0]) + np.random.default_rng(0).normal(0, 0.2, count)
        spreads.append(np.log(fit_kernel(inputs, Readings.exact(x, y, 0 * y)).kernel.noise).std())
    assert spreads[0] > 1 and spreads[1] == pytest.approx((2 / 90) ** 0.5, rel=0.5)


def test_censored_results_give_the_posterior_that_rejection_sampling_does():
    inputs, x = designs(6, 2)
    family = KernelFamily(inputs, x)
    kernel, side = family.at(np.zeros(family.size)), np.array([-1, -1, 1, 1, -1])
    prior = kernel(x, x)[0] + kernel.noise * np.eye(6)
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(6), prior, 600_000)
    kept = draws[(side * (draws[:, :5] - 0.2) > 0).all(1), 5]
    process = GaussianProcess.censored(kernel, x[:5], np.full(5, 0.2), np.zeros(5), side)
    assert np.ravel(process.predict(x[5:])) == pytest.approx([kept.mean(), kept.var()], abs=0.05)


def test_a_wild_step_overflows_nothing():
    inputs, x = designs(10, 20)
    family = KernelFamily(inputs, x)
    assert np.isfinite(family.at(np.full(family.size, 1e4)).weights).all()
