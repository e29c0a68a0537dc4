import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.linalg import null_space
from scipy.optimize import approx_fprime, minimize
from scipy.stats import norm

import prefwidgets as pw
from prefwidgets.domain.features import to_codes
from prefwidgets.preference.tree.nodes import Fork
from prefwidgets.preference.tree.splits import roundest

seeds = st.integers(0, 10**6)


def comparisons(seed, count=30):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "x": rng.integers(0, 12, 2 * count) * 1.5,
            "y": np.where(rng.random(2 * count) < 0.2, np.nan, rng.normal(size=2 * count)),
            "flag": pd.array(rng.choice([True, False, None], 2 * count), dtype="boolean"),
            "kind": rng.choice(["a", "b", "c", "d", None], 2 * count),
        }
    )
    return rows[:count], rows[count:]


def every_split(column):
    blank, values = column.isna().to_numpy(), sorted(column.dropna().unique())
    if column.name == "kind":
        sides = [column.isin(chosen) for k in range(5) for chosen in combinations(values, k)]
    else:
        sides = [(column <= value).fillna(False) for value in values]
    for side in sides:
        yield side.to_numpy(bool)
        yield side.to_numpy(bool) | blank


def z_values(yes):
    winner, loser = np.split(yes.astype(int), 2)
    return winner - loser


@given(seeds)
def test_every_node_takes_the_best_split_by_brute_force(seed):
    winners, losers = comparisons(seed, 16)
    tree = pw.PreferenceTree(max_depth=3).fit(winners, losers)

    def check(node, winners, losers):
        rows = pd.concat([winners, losers])
        best = max((abs(z_values(s).sum()) for c in rows for s in every_split(rows[c])), default=0)
        if not isinstance(node, Fork):
            assert best == 0 or len(node.path) == 3
            return
        yes = node.split.says_yes(to_codes(tree._fitted.features, rows)[:, node.split.column])
        z = z_values(yes)
        assert abs(z.sum()) == best > 0
        assert node.consistency == pytest.approx(abs(z.mean()))
        for child, answer in ((node.above, node.liked), (node.below, not node.liked)):
            kept = (z == 0) & (yes[: len(z)] == answer)
            check(child, winners[kept], losers[kept])

    check(tree._fitted.root, winners, losers)


@pytest.mark.parametrize("ratio", [0.05, 0.25, 2.0])
def test_leaves_match_a_general_optimiser_on_the_sum_to_zero_plane(ratio):
    winners, losers = comparisons(1, 60)
    tree = pw.PreferenceTree(noise_ratio=ratio, max_depth=3).fit(winners, losers)
    won, lost = tree.apply(winners).to_numpy(), tree.apply(losers).to_numpy()
    plane = null_space(np.ones((1, len(tree.leaves))))

    def cost(point):
        f = plane @ point
        return f @ f / 2 - norm.logcdf((f[won] - f[lost]) / np.sqrt(2 * ratio)).sum()

    mode = minimize(cost, np.zeros(plane.shape[1]), tol=1e-10).x
    hessian = approx_fprime(mode, lambda point: approx_fprime(point, cost, 1e-5), 1e-5)
    assert len(tree.leaves) > 4
    assert tree.leaves["mean"].to_numpy() == pytest.approx(plane @ mode, abs=1e-5)
    assert tree._fitted.covariance == pytest.approx(
        plane @ np.linalg.inv(hessian) @ plane.T, abs=1e-3
    )


def test_equal_scores_go_to_fewest_contradictions_then_the_widest_gap():
    winners = pd.DataFrame({"mixed": [1, 1, 0], "clean": [1, 0, 0]})
    losers = pd.DataFrame({"mixed": [0, 0, 1], "clean": [0, 0, 0]})
    assert pw.PreferenceTree().fit(winners, losers).splits["feature"][0] == "clean"
    winners = pd.DataFrame({"narrow": [51, 100], "wide": [9, 10]})
    losers = pd.DataFrame({"narrow": [50, 0], "wide": [2, 0]})
    assert pw.PreferenceTree().fit(winners, losers).splits["question"][0] == "Is wide ≤ 6?"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(2, 3, 2.5), (93, 118, 100), (-3, 40, 0), (0.1231, 0.1249, 0.124), (1.2e-8, 2.7e-8, 2e-8)],
)
def test_thresholds_are_round(low, high, expected):
    assert roundest(low, high) == expected


def obeys(row, rule):
    """Reads a printed rule as a person would."""
    for part in rule.split(" and "):
        name = re.search("x|y|flag|kind", part)[0]
        value, text = row[name], part.strip("()").removesuffix(" or blank")
        if pd.isna(value):
            holds = "blank" in part
        elif " is " in text:
            words = text.split()[2:]
            shown = {True: "yes", False: "no"}.get(value, value) if name != "y" else None
            holds = words == ["known"] or (shown in words) != (words[0] in ("not", "neither"))
        else:
            holds = eval(text.replace("≤", "<="), {name: value})
        if not holds:
            return False
    return True


@given(seeds)
def test_printed_rules_route_every_row_as_apply_does(seed):
    tree = pw.PreferenceTree().fit(*comparisons(seed))
    rows = comparisons(seed + 1, 12)[0]
    for (_, row), leaf in zip(rows.iterrows(), tree.apply(rows), strict=True):
        assert [k for k, rule in tree.leaves["rule"].items() if obeys(row, rule)] == [leaf]


@given(seeds, st.sampled_from([1e-8, 0.3048, 1.8, 1e9]))
def test_order_and_units_leave_the_meaning_alone(seed, factor):
    winners, losers = comparisons(seed)
    order = np.random.default_rng(seed).permutation(len(winners))

    def converted(rows):
        return rows.assign(x=(rows["x"] + 32) * factor, y=rows["y"] * factor)

    tree = pw.PreferenceTree().fit(winners, losers)
    other = pw.PreferenceTree().fit(converted(winners).iloc[order], converted(losers).iloc[order])
    rows = pd.concat([winners, losers])
    assert other.predict(converted(rows)).tolist() == pytest.approx(tree.predict(rows).tolist())


def test_unseen_categories_and_blanks_have_a_leaf():
    tree = pw.PreferenceTree().fit(pd.DataFrame({"milk": ["oat"]}), pd.DataFrame({"milk": ["soy"]}))
    mean, sd = tree.predict(pd.DataFrame({"milk": ["oat", "goat", None]}), return_std=True)
    assert mean[0] > 0 > mean[1] == mean[2]
    assert (sd > 0).all()


def test_dates_and_ordered_categories_read_in_their_own_terms():
    days = pd.to_datetime(["2026-03-01", "2026-03-03"])
    tree = pw.PreferenceTree().fit(pd.DataFrame({"day": days[:1]}), pd.DataFrame({"day": days[1:]}))
    assert tree.leaves["rule"].tolist() == ["day ≤ 2026-03-02", "day > 2026-03-02"]
    sizes = pd.DataFrame({"size": pd.Categorical([*"SML"], [*"SML"], ordered=True)})
    tree = pw.PreferenceTree().fit(sizes.iloc[[0, 1]], sizes.iloc[[2, 2]])
    assert tree.leaves["rule"].tolist() == ["size is S or M", "size is L"]


def test_stability_tells_a_real_split_from_a_chance_one():
    rng = np.random.default_rng(0)
    a, b = (pd.DataFrame(rng.random((80, 5))) for _ in range(2))
    keep = np.tile((a[2] > b[2]).to_numpy()[:, None], 5)
    real = pw.PreferenceTree().fit(a.where(keep, b), b.where(keep, a)).splits.iloc[0]
    chance = pw.PreferenceTree().fit(a, b).splits.iloc[0]
    assert (real["feature"], real["stability"]) == (2, pytest.approx(1, abs=0.03))
    assert chance["stability"] < 0.7


def test_bad_input_names_the_cause():
    rows = pd.DataFrame({"price": [1, 2]})
    with pytest.raises(ValueError, match="2 winners and 1 losers"):
        pw.PreferenceTree().fit(rows, rows[:1])
    with pytest.raises(ValueError, match="not fitted"):
        pw.PreferenceTree().apply(rows)
    with pytest.raises(ValueError, match="Did you mean 'Price'"):
        pw.PreferenceTree().fit(rows[:1], rows[1:]).apply(pd.DataFrame({"Price": [1]}))
    with pytest.raises(ValueError, match="noise_ratio"):
        pw.PreferenceTree(noise_ratio=0)


def test_features_that_say_the_same_share_their_stability():
    rows = pd.DataFrame({"kind": ["a", "b"], "x": [1.0, 2.0]})
    tree = pw.PreferenceTree().fit(rows.iloc[[0] * 20], rows.iloc[[1] * 20])
    assert tree.splits["stability"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("agree", "against", "firm"), [(1, 0, False), (2, 0, True), (5, 1, True), (76, 67, False)]
)
def test_a_firm_split_leads_by_more_than_a_coin_usually_would(agree, against, firm):
    winners = pd.DataFrame({"sunny": [True] * agree + [False] * against})
    splits = pw.PreferenceTree().fit(winners, ~winners).splits
    assert splits[["agreeing", "contradicted", "firm"]].to_numpy().tolist() == [
        [agree, against, firm]
    ]
