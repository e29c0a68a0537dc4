import numpy as np
import pytest
from scipy.optimize import approx_fprime

from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.crowd.likelihood import Choices, normal_draws

UTILITIES = np.array([0.3, -1.1, 0.8, 0.1, -0.4])  # the last is that of "none of these"
A, B, C, D, NONE = np.exp(UTILITIES)


def expected(answers, utilities):
    fit, gradient, information = 0, np.zeros(5), np.zeros((5, 5))
    for sets in Choices.of(answers, {k: k for k in range(4)}).sets:
        for k, options in enumerate(sets.options):
            logs, pull, within = sets.take([k]).expected(utilities[options][None, :, None])
            fit += logs[0]
            gradient[options] += pull[0]
            information[np.ix_(options, options)] += within[0]
    return fit, gradient, information


@pytest.mark.parametrize(
    ("answers", "chance"),
    [
        ([Answer(0, 1, "right", times=3), Answer(2, 3, "skip")], (B / (A + B)) ** 3),
        ([Answer(0, 1, "tie")], np.sqrt(A * B) / (A + B)),
        ([Answer(2, 0, "left", offered=(0, 1, 2), picked=(2,))], C / (A + B + C)),
        ([Answer(0, 1, "none"), Answer(0, 1, "left")], NONE * A / (A + B + NONE) ** 2),
        ([Answer(1, 0, "left", ranking=((1,), (2,), (0,)))], B / (A + B + C) * C / (A + C)),
        ([Answer(1, 0, "left", ranking=((1, 2), (0,)))], B * C / (A + B + C) ** 2),
        (
            [Answer(3, 0, "left", offered=(0, 1, 2, 3), picked=(3, 0))],
            D / (A + B + C + D) / A / (1 / A + 1 / B + 1 / C),
        ),
    ],
)
def test_each_kind_of_answer_has_its_textbook_chance_and_its_derivatives(answers, chance):
    fit, gradient, information = expected(answers, UTILITIES)
    assert fit == pytest.approx(np.log(chance))
    slope, bend = (approx_fprime(UTILITIES, lambda u, k=k: expected(answers, u)[k]) for k in (0, 1))
    assert gradient == pytest.approx(slope, abs=1e-5)
    assert information == pytest.approx(-bend, abs=1e-5)


@pytest.mark.parametrize("dimensions", [1, 2, 3, 7, 40])
def test_draws_have_the_mean_and_covariance_of_the_normal(dimensions):
    draws = normal_draws(dimensions, 8)
    assert draws.mean(1) == pytest.approx(0, abs=1e-12)
    assert draws @ draws.T / draws.shape[1] == pytest.approx(np.eye(dimensions), abs=1e-9)
