from itertools import permutations, product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal, norm

from prefwidgets.domain.features import Feature
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.models import hypotheses
from prefwidgets.preference.models.basis import PRODUCT, Basis
from prefwidgets.preference.models.ep import Likelihood, slip_rate
from prefwidgets.preference.models.evidence import GaussianEvidence, SequentialEvidence
from prefwidgets.preference.models.posterior import Rows

CODES = np.random.default_rng(0).random((30, 4))
ROWS = Rows(CODES, np.arange(30))
FEATURES = [Feature(name, "number") for name in "abcd"]
STATES = np.array([[1, 0, 0, 0, 1, 0, 0], [2, 1, 0, 0, 0, 1, 1], [0, 0, 0, 0, 0, 2, 0]])


def answers(count):
    pairs = np.random.default_rng(1).permutation(30)[: 2 * count].reshape(-1, 2)
    utility = CODES[:, 0] + 0.5 * CODES[:, 1]
    losers, winners = np.take_along_axis(pairs, utility[pairs].argsort(1), 1).T
    return winners, losers


def test_each_main_part_is_centred_and_varies_by_one():
    basis = Basis(FEATURES, CODES)
    main = basis(CODES)[:, basis.kind != PRODUCT]
    assert main.mean(0) == pytest.approx(0, abs=1e-9)
    assert np.bincount(basis.part[basis.kind != PRODUCT], main.var(0)) == pytest.approx(1)


@pytest.mark.parametrize("directions", [(), (1, -1, 0, 0)])
def test_the_sequential_evidence_matches_monte_carlo(directions):
    basis, pairs = Basis(FEATURES, CODES, directions), Comparisons.tally(*answers(6), [0] * 5 + [1])
    variances = hypotheses._variances(basis, STATES)
    rng, slips, expected = np.random.default_rng(0), slip_rate(6, 12), []
    leads = basis(CODES[pairs.winners]) - basis(CODES[pairs.losers])
    for row in variances:
        scaled = leads * np.sqrt(row[basis.part])
        covariance = scaled @ scaled.T + 2 * row[-1] * np.eye(6)
        lead = rng.multivariate_normal(scaled @ basis.prior_z, covariance, 100_000)
        each = np.where(pairs.tied, norm.pdf(lead), slips + (1 - 2 * slips) * norm.cdf(lead))
        expected.append(np.log(each.prod(1).mean()))
    assert SequentialEvidence(basis, ROWS, pairs)(variances) == pytest.approx(expected, abs=0.25)


def test_the_sequential_evidence_is_assumed_density_filtering_in_some_order():
    basis, pairs = Basis(FEATURES, CODES), Comparisons.tally(*answers(4))
    [row], slips = hypotheses._variances(basis, STATES[1:2]), slip_rate(4, 8)
    leads = (basis(CODES[pairs.winners]) - basis(CODES[pairs.losers])) * np.sqrt(row[basis.part])

    def filtered(order):
        mean, covariance, total = np.zeros(4), leads @ leads.T + 2 * row[-1] * np.eye(4), 0
        for i in order:
            variance = covariance[i, i]
            lead = mean[i] + np.linspace(-8, 8, 2001) * variance**0.5
            prior = softmax(norm.logpdf(lead, mean[i], variance**0.5))
            tilted = prior * (slips + (1 - 2 * slips) * norm.cdf(lead))
            centre = np.average(lead, weights=tilted)
            spread = min(np.average((lead - centre) ** 2, weights=tilted), variance)
            gain = covariance[i] / variance
            mean, total = mean + gain * (centre - mean[i]), total + np.log(tilted.sum())
            covariance = covariance - np.outer(gain, gain) * (variance - spread)
        return total

    [found] = SequentialEvidence(basis, ROWS, pairs)(row[None])
    assert min(abs(filtered(order) - found) for order in permutations(range(4))) < 1e-5


def test_the_gaussian_evidence_is_that_of_a_regression():
    basis = Basis(FEATURES, CODES, (1, 0, 0, 0))
    columns, seen = basis(CODES), np.random.default_rng(2).normal(size=30)
    variances = hypotheses._variances(basis, STATES)
    scaled = [columns * np.sqrt(row[basis.part]) for row in variances]
    expected = [
        multivariate_normal(each @ basis.prior_z, each @ each.T + np.eye(30)).logpdf(seen)
        for each in scaled
    ]
    evidence = GaussianEvidence(basis, Likelihood(columns.T @ columns, seen @ columns))
    assert evidence(variances) == pytest.approx(np.array(expected) - norm.logpdf(seen).sum())


@pytest.mark.parametrize(("count", "directions"), [(2, ()), (14, ()), (8, (0, 0, 1, 0))])
def test_the_search_agrees_with_weighing_every_hypothesis(count, directions):
    basis = Basis(FEATURES, CODES, directions)
    evidence, prior = (
        SequentialEvidence(basis, ROWS, Comparisons.tally(*answers(count))),
        hypotheses._Prior(basis),
    )
    listed = [*map(tuple, prior.everything)]
    others = (each for each in product(*[range(3)] * 6, (0, 1)) if each not in listed)
    states = np.array([*listed, *others])
    log_prior = prior.log_chance(states)
    assert logsumexp(log_prior) == pytest.approx(0, abs=1e-9)
    exact = softmax(log_prior + evidence(hypotheses._variances(basis, states))) @ (
        states[:, :4] > 0
    )
    assert hypotheses.weigh(basis, evidence).chances == pytest.approx(exact, abs=0.08)


def test_a_coins_answers_seldom_seem_to_follow_a_feature():
    """Under a coin, a Bayes factor averages 1 (so passes 20 at most one time in 20)."""
    basis, rng, factors = Basis(FEATURES, CODES), np.random.default_rng(3), []
    states = np.column_stack([np.eye(4, dtype=int), [[2, 0, 0]] * 4])
    for _ in range(40):
        pairs = Comparisons.tally(*np.transpose([rng.permutation(30)[:2] for _ in range(40)]))
        evidence = SequentialEvidence(basis, ROWS, pairs)(hypotheses._variances(basis, states))
        factors.append(evidence - 40 * np.log(0.5))
    assert (np.array(factors) > np.log(20)).mean(0).max() <= 0.05
    assert np.ptp(np.mean(factors, 0)) < 1.5  # no column is favoured
