import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from prefwidgets.domain.features import encode
from prefwidgets.domain.space import Space
from prefwidgets.ranges.model.fit import Posterior, Readings, fit_kernel
from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import KernelFamily


def designs(count, numbers, *, category=False):
    rng = np.random.default_rng(0)
    dimensions = {f"x{j}": (0.0, 1.0 + j) for j in range(numbers)}
    space = Space(dimensions | ({"salt": [*"pqr"]} if category else {}))
    sizes = {"salt": pd.DataFrame(rng.random((3, 2)), [*"pqr"])} if category else None
    return Inputs.of(space.features, None, sizes), encode(space.features, space.sample(count, rng))


@pytest.mark.parametrize(("numbers", "category"), [(1, False), (0, True), (3, True), (20, False)])
def test_the_gradient_matches_finite_differences(numbers, category):
    rng, (inputs, x) = np.random.default_rng(0), designs(15, numbers, category=category)
    family = KernelFamily(inputs, x)
    posterior = Posterior(family, Readings.exact(x, rng.lognormal(size=15), np.zeros(15)), None)
    z = rng.normal(size=family.size + 1)
    numeric = approx_fprime(z, lambda z: posterior.cost(z)[0], 1e-6)
    assert posterior.cost(z)[1] == pytest.approx(numeric, abs=2e-3)


def test_the_fitted_covariance_is_the_one_that_predicts():
    inputs, x = designs(15, 2, category=True)
    family = KernelFamily(inputs, x)
    kernel = family.at(z := np.random.default_rng(0).normal(size=family.size))
    assert family.covariance(z)[0] == pytest.approx(kernel(x, x) + kernel.noise * np.eye(15))


def test_near_duplicates_factor_at_every_extreme_of_the_settings():
    rng, (inputs, x) = np.random.default_rng(0), designs(5, 3)
    x = x.repeat(20, 0) + rng.normal(0, 1e-7, (100, 3))
    family, y, none = KernelFamily(inputs, x), rng.normal(size=100), np.zeros(100)
    posterior = Posterior(family, Readings.exact(x, y, none), None)
    for z in rng.choice([-6.0, 6.0], (30, family.size + 1)):
        assert np.isfinite(posterior.cost(z)[0])
        assert np.isfinite(GaussianProcess(family.at(z[:-1]), x, y, none).predict(x + 0.1)).all()


def test_interactions_of_pairs_are_learned_as_such_and_main_effects_are_not():
    inputs, x = designs(200, 4)
    waves = np.sin(9 * x)
    alone, paired = waves.sum(1), waves[:, 0] * waves[:, 1] + waves[:, 2] * waves[:, 3]
    first, second = (
        fit_kernel(inputs, Readings.exact(x, y, np.zeros(200))).kernel for y in (alone, paired)
    )
    assert first.main_effects > 10 * first.pairs
    assert second.pairs > 10 * second.main_effects


@pytest.mark.parametrize("groups", [None, np.array([0, 0, 0, 1, 2, 2, 3, 4, 5, 5, 6, 0])])
def test_held_out_is_what_leaving_them_out_gives(groups):
    rng, (inputs, x) = np.random.default_rng(0), designs(12, 2)
    y, extra = np.sin(4 * x.sum(1)), rng.random(12) / 10
    kernel = fit_kernel(inputs, Readings.exact(x, y, extra)).kernel
    mean, variance = GaussianProcess(kernel, x, y, extra).held_out(groups)
    labels = np.arange(12) if groups is None else groups
    for i in range(12):
        others = GaussianProcess(kernel, *(each[labels != labels[i]] for each in (x, y, extra)))
        assert np.ravel(others.predict(x[[i]])) == pytest.approx([mean[i], variance[i]])


def test_censored_results_give_the_posterior_that_rejection_sampling_does():
    inputs, x = designs(6, 2)
    family = KernelFamily(inputs, x)
    kernel, side = family.at(np.zeros(family.size)), np.array([-1, -1, 1, 1, -1])
    prior = kernel(x, x) + kernel.noise * np.eye(6)
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(6), prior, 600_000)
    kept = draws[(side * (draws[:, :5] - 0.2) > 0).all(1), 5]
    process = GaussianProcess.censored(kernel, x[:5], np.full(5, 0.2), np.zeros(5), side)
    assert np.ravel(process.predict(x[5:])) == pytest.approx([kept.mean(), kept.var()], abs=0.05)


def test_a_wild_step_overflows_nothing():
    inputs, x = designs(10, 20)
    family = KernelFamily(inputs, x)
    assert np.isfinite(family.at(np.full(family.size, 1e4)).lengthscales).all()
