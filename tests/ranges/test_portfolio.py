from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import prefwidgets as pw
from prefwidgets.ranges.cost import costs
from prefwidgets.ranges.portfolio import most_different


def on_the_line(lab, a, **settings):
    study, a = lab.study(told=0, **settings), np.array(a)
    study.tell(lab.measure(pd.DataFrame({"a": a, "b": 1 - a, "price": np.abs(a - 0.45)})))
    return study


def test_the_most_different_points_are_nearly_the_best_subset():
    ratios = []
    for points in np.random.default_rng(1).random((20, 10, 3)):
        best = max(pdist(points[[*subset]]).min() for subset in combinations(range(10), 4))
        ratios.append(pdist(points[most_different(points, 4)]).min() / best)
    assert min(ratios) > 0.8 and np.mean(ratios) > 0.95


@pytest.mark.parametrize(("count", "expected"), [(1, [0.4]), (2, [0.4, 1]), (3, [0.4, 0, 1])])
def test_the_cheapest_hit_comes_first_however_central_it_is(lab, count, expected):
    study = on_the_line(lab, [0, 0.3, 0.4, 0.55, 1])
    assert study.portfolio(count, cost="price")["a"].tolist() == expected


def test_the_studys_own_cost_is_the_default(lab):
    study = on_the_line(lab, [0.25, 0.5, 0.75], cost={"a": 1, "b": 3})
    assert study.portfolio(2)["cost"].tolist() == [1.5, 2.5]


@pytest.mark.filterwarnings("ignore:.*outside the bounds")
def test_a_hit_that_cannot_be_made_is_no_candidate(lab):
    study = on_the_line(lab, [-0.2, 0.1, 0.5, 0.9], constraints=[pw.Linear({"a": 1}, at_most=0.8)])
    assert len(study.hits()) == 4
    assert study.portfolio(3, cost={"a": 1})["a"].tolist() == [0.1, 0.5]


def test_prices_per_unit_and_per_choice_add_up():
    designs = pd.DataFrame({"g": [1, 2, np.nan], "salt": ["K", "Cs", "K"], "oven": [20, 40, 20]})
    prices = {"g": 0.5, "salt": {"K": 1, "Cs": 10}, "oven": {"20": 0, 40: 100}}
    np.testing.assert_array_equal(costs(prices, designs), [1.5, 111, np.nan])


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        ({"salt": 2}, "'K' in some designs, which has no price"),
        ({"salt": {"K": 1}}, "'Cs' in some designs"),
        ({"g": "dear"}, "must be a number"),
        ("prize", "no column 'prize'"),
        (3, "name of a column"),
    ],
)
def test_a_cost_that_cannot_be_worked_out_is_refused(cost, message):
    with pytest.raises(ValueError, match=message):
        costs(cost, pd.DataFrame({"g": [1, 2], "salt": ["K", "Cs"]}))
