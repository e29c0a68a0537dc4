import numpy as np
import pytest
from scipy.spatial.distance import cdist

from prefwidgets.ranges import delta_uniqueness, diversity_score, target_fidelity
from prefwidgets.ranges.diversity import nearest


def test_uniqueness_is_greedy_in_order_and_strict():
    assert delta_uniqueness([0, 1, 2], 1) == 2
    assert delta_uniqueness([1, 0, 2], 1) == 1
    assert delta_uniqueness([[0, 0], [0, 0], [0, 1]], 0) == 2
    assert delta_uniqueness(np.empty((0, 2)), 0.1) == 0


def test_the_score_is_the_normalised_trapezoid():
    hits = np.zeros((4, 5))
    hits[:, 0] = [0, 0.05, 0.16, 0.9]  # N is 4, 3 and 2 at δ = 0, 0.1 and 0.2
    assert diversity_score(hits, 50) == pytest.approx(0.6 / (50 * 0.1 * np.sqrt(5)))
    assert diversity_score([0, 0.05, 0.5], 5) == pytest.approx(0.5)
    assert diversity_score(np.empty((0, 3)), 50) == 0


def test_fidelity_is_the_share_proposed_for_the_target():
    assert target_fidelity(["a", "b", "a", "a"], "a") == 0.75
    assert np.isnan(target_fidelity([], "a"))


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="0 or more"):
        delta_uniqueness([0, 1], -1)
    with pytest.raises(ValueError, match="finite"):
        delta_uniqueness([0, np.nan], 1)
    with pytest.raises(ValueError, match="above 0"):
        diversity_score([0, 1], 0)


def test_nearest_matches_scipy():
    a, b = np.random.default_rng(0).random((2, 500, 4))
    assert nearest(a, b) == pytest.approx(cdist(a, b).min(1))
