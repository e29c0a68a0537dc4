"""Draws against distributions that are known exactly, or listed by brute force."""

from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import prefwidgets as pw
from prefwidgets.domain import sampling
from prefwidgets.domain.space import Space

PARTS = [*"abcdef"]


def sample(dimensions, *constraints, count=2000):
    space = Space(dimensions, constraints)
    points = space.sample(count, np.random.default_rng(0))
    assert len(points) == count or (any(map(callable, constraints)) and len(points) > count / 2)
    return space.frame(points)


def assert_follows(values, distribution):
    assert stats.kstest(values, distribution).statistic < 0.05


def assert_evenly_over(rows, expected):
    seen = Counter(rows)
    assert set(seen) == set(expected)
    assert stats.chisquare([*seen.values()]).pvalue > 1e-4


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_trace_ingredient_covers_its_range_wherever_it_is_listed(place):
    parts = [("oil", (0, 100)), ("water", (0, 100))]
    parts.insert(place, ("dye", (0.02, 0.07)))
    rows = sample(dict(parts), pw.Mixture(["oil", "water", "dye"], 100))
    assert rows.sum(axis=1).to_numpy() == pytest.approx(100, abs=1e-8)
    assert_follows(rows["dye"], stats.uniform(0.02, 0.05).cdf)
    assert_follows(rows["oil"], stats.uniform(0, 100).cdf)
    assert rows.equals(rows.round(5))


@pytest.mark.parametrize("size", [3, 7, 20])
def test_a_simplex_is_filled_evenly(size):
    parts = [f"x{j}" for j in range(size)]
    dimensions = dict.fromkeys(parts, (0, 5))
    below = sample(dimensions, pw.Linear(dict.fromkeys(parts, 1), at_most=5)) / 5
    assert_follows(below.sum(axis=1), stats.beta(size, 1).cdf)
    assert_follows(below["x0"], stats.beta(1, size).cdf)
    assert_follows(sample(dimensions, pw.Mixture(parts, 5))["x1"] / 5, stats.beta(1, size - 1).cdf)


def test_an_order_gives_order_statistics():
    rules = [pw.Linear({x: 1, y: -1}, at_most=0) for x, y in pairwise(PARTS)]
    rows = sample(dict.fromkeys(PARTS, (0, 1)), *rules)
    for k, name in enumerate(PARTS):
        assert_follows(rows[name], stats.beta(k + 1, 6 - k).cdf)


def test_a_thin_slab_and_a_narrow_range_are_filled():
    slab = pw.Linear({"a": 1, "b": 1}, at_least=70.011, at_most=70.014)
    rows = sample(dict.fromkeys("abc", (0, 100)), slab, pw.Linear({"c": 1}, at_most=0.02))
    assert_follows(rows["a"], stats.uniform(0, 70).cdf)
    assert_follows(rows["c"], stats.uniform(0, 0.02).cdf)


def test_two_equalities_hold_at_once():
    rules = pw.Mixture([*"abc"], 1), pw.Linear({"a": 1, "b": 2, "c": 4}, at_least=2, at_most=2)
    rows = sample(dict.fromkeys("abc", (0, 1)), *rules)
    assert rows["a"].to_numpy() == pytest.approx(2 * rows["c"].to_numpy(), abs=1e-8)
    assert_follows(rows["c"], stats.uniform(0, 1 / 3).cdf)


def test_a_log_scale_is_kept_in_a_mixture():
    dimensions = {"salt": pw.Interval(1e-4, 50, log=True), "oil": (0, 100), "water": (0, 100)}
    rows = sample(dimensions, pw.Mixture([*dimensions], 100))

    def mass(x):  # the density is (100 − x) / x
        return 100 * np.log(x / 1e-4) - (x - 1e-4)

    assert_follows(rows["salt"], lambda x: mass(x) / mass(50))


GRIDS = {
    "mixture": (dict.fromkeys("abcd", range(7)), [pw.Mixture([*"abcd"], 6)]),
    "few parts": (
        dict.fromkeys("abcd", range(7)),
        [pw.Mixture([*"abcd"], 6), pw.Cardinality([*"abcd"], at_most=2)],
    ),
    "unlike steps": (
        {"a": range(0, 13, 4), "b": range(13), "c": [0, 1, 5, 10], "m": ["x", "y"]},
        [pw.Mixture([*"abc"], 12), pw.Forbid({"m": "x", "c": 5}), lambda row: row["b"] != 3],
    ),
    "weights": (
        dict.fromkeys("abc", range(16)),
        [pw.Linear({"a": 2, "b": 3, "c": 5}, at_least=30, at_most=30)],
    ),
}


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize("name", GRIDS)
def test_every_allowed_point_of_a_grid_is_as_likely(name, walk, monkeypatch):
    if walk:
        monkeypatch.setattr(sampling, "MOST_LISTED", 0)
    dimensions, rules = GRIDS[name]
    every = pd.DataFrame(product(*dimensions.values()), columns=[*dimensions])
    for rule in rules:
        every = every[every.apply(rule, axis=1) if callable(rule) else rule.holds(every)]
    rows = sample(dimensions, *rules, count=1000)
    assert_evenly_over(rows.itertuples(index=False), every.itertuples(index=False))


def used(rows):
    return [tuple(rows.columns[row]) for row in rows.to_numpy() != 0]


def test_every_set_of_additives_is_as_likely():
    rows = sample(dict.fromkeys("abcde", (0, 3)), pw.Cardinality([*"abcde"], at_most=2), count=1000)
    assert_evenly_over(used(rows), [c for k in range(3) for c in combinations("abcde", k)])
    assert_follows(rows.to_numpy()[rows != 0], stats.uniform(0, 3).cdf)


def test_parts_change_places_where_none_can_be_left_out():
    """A pair's weight is the density of its sum at the total."""
    tops = {"a": 6, "b": 7, "c": 9}
    rules = pw.Mixture([*tops], 10), pw.Cardinality([*tops], at_most=2)
    shares = pd.Series(used(sample({k: (0, top) for k, top in tops.items()}, *rules)))
    exact = pd.Series([3 / 42, 5 / 54, 6 / 63], [*combinations("abc", 2)])
    for pair, share in (exact / exact.sum()).items():
        assert shares.map(pair.__eq__).mean() == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize(("size", "most"), [(5, 2), (5, 4), (16, 2)])
def test_a_function_that_wants_zeros_gets_them(size, most):
    dimensions = {f"x{j}": (0, 1) for j in range(size)}
    rows = sample(dimensions, lambda row: np.count_nonzero(row) <= most, count=200)
    assert (rows != 0).sum(axis=1).max() == most and (rows != 0).any().all()


def test_one_point_in_a_vast_grid_is_found():
    weights = dict(zip(PARTS, 10 ** np.arange(6), strict=True))
    rule = pw.Linear(weights, at_least=314159, at_most=314159)
    assert sample(dict.fromkeys(PARTS, range(10)), rule, count=2).iloc[0].tolist() == [
        9,
        5,
        1,
        4,
        1,
        3,
    ]


@pytest.mark.parametrize(
    ("dimension", "rules"),
    [
        ((0, 1), [pw.Mixture(PARTS, 7)]),
        ((0, 1), [pw.Mixture(PARTS, 2.5), pw.Cardinality(PARTS, at_most=2)]),
        ((1, 2), [pw.Cardinality(PARTS, at_most=5)]),
        (range(0, 100, 2), [pw.Mixture(PARTS, 51)]),
        ([0, 1], [pw.Forbid({"a": 0}), pw.Forbid({"a": 1})]),
    ],
)
def test_no_option_is_said_where_it_is_true(dimension, rules):
    with pytest.raises(ValueError, match="No option meets"):
        sample(dict.fromkeys(PARTS, dimension), *rules)


def test_bad_luck_is_not_called_a_proof(monkeypatch):
    monkeypatch.setattr("prefwidgets.domain.space.MOST_TRIED", 100)
    with pytest.raises(ValueError, match=r"None of .* that were tried"):
        sample({"a": (1, 2)}, lambda row: row["a"] == np.sqrt(2), count=5)


def test_a_move_keeps_the_trace_the_total_and_the_number_of_parts():
    dimensions = {"dye": (0.01, 0.09), "salt": pw.Interval(1e-4, 10, log=True)}
    dimensions |= dict.fromkeys("abcd", (0, 100))
    space = Space(dimensions, [pw.Mixture([*dimensions], 100), pw.Cardinality([*"abcd"], 2)])
    rng = np.random.default_rng(0)
    parents = space.sample(300, rng)
    moved = parents.copy()
    moved[np.arange(300), rng.integers(2, 6, 300)] = rng.uniform(1, 80, 300)
    children = space.snap(moved)
    assert space.allows(children).all()
    assert children[:, 0] == pytest.approx(parents[:, 0], abs=1e-4)
    assert np.median(np.abs(children[:, 1] / parents[:, 1] - 1)) < 0.01


def test_kept_columns_stay_while_the_others_make_up_the_total():
    space = Space(dict.fromkeys("abc", (0, 10)), [pw.Mixture([*"abc"], 10)])
    points = space.snap(np.array([[1.23456, 2, 0], [7, 7, 3]]), keep=(0, 1))
    assert points.tolist() == [[1.23456, 2, 6.76544], [7, 7, 0]]
    assert space.allows(points).tolist() == [True, False]


def test_fixed_inputs_are_held_even_off_the_grid():
    dimensions = {"a": range(11), "b": (0, 10), "c": (0, 10), "oven": [20, 40], "m": [*"xy"]}
    space = Space(dimensions, [pw.Mixture([*"abc"], 10)])
    held = space.holding({"a": 2.5, "oven": 41.5, "m": "y"})
    rows = held.frame(held.sample(2000, np.random.default_rng(0)))
    assert rows[["a", "oven", "m"]].drop_duplicates().to_numpy().tolist() == [[2.5, 41.5, "y"]]
    assert_follows(rows["b"], stats.uniform(0, 7.5).cdf)
    assert held.features == space.features
    with pytest.raises(ValueError, match="'m' cannot be 'z'"):
        space.holding({"m": "z"})
