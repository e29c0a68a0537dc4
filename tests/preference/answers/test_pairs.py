from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.pairs import Pairs


def pairs_of(order):
    answer = Answer(order[0], order[-1], "left", ranking=tuple((each,) for each in order))
    other = Answer(0, 1, "skip", "someone else")
    return Pairs.of({1: answer._replace(rater="me"), 2: other}, {k: k for k in order}).judged


@pytest.mark.parametrize("count", [3, 5])
def test_a_random_ranking_varies_as_its_weight_in_independent_answers_would(count):
    comparisons = [pairs_of(order).comparisons() for order in permutations(range(count))]
    net = [each.net_wins(count)[0] for each in comparisons]
    weight = comparisons[0].wins(count)[0] + comparisons[0].losses(count)[0]
    assert np.var(net) == pytest.approx(weight)


def test_a_long_ranking_has_few_pairs_and_the_weight_of_all():
    pairs = pairs_of([*range(500)])
    assert len(pairs) < 20 * 500
    assert pairs.weights.sum() == pytest.approx(500 * 499 / 2 * 3 / 501)


def test_a_ranking_stands_against_features_but_not_against_answers():
    study = pw.PreferenceStudy(pd.DataFrame({"x": [5, 6, 4, 3, 2, 1]}, [*"abcdef"]))
    study.add_rankings([[*"abcdef"]])
    assert study.ranking().index.tolist() == [*"abcdef"]
    study.add_comparisons([("d", "c")] * 2)
    assert study.ranking().index.get_loc("d") < study.ranking().index.get_loc("c")
