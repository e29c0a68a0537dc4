from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw

QUICK = ["blend", "tree", "random"]


@pytest.mark.parametrize("strategy", QUICK)
def test_a_circle_gives_equal_utilities_and_can_be_mended(strategy):
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 2, 9]}, [*"ABC"]), strategy=strategy)
    for winner, loser in ("AB", "BC", "CA"):
        study.add(winner, loser)
    assert study.ranking()["mean"].tolist() == pytest.approx([0, 0, 0])
    [circle] = study.circles()
    assert circle["winner"].tolist() == ["C", "A", "B"]
    study.change(3, "right")
    assert (study.circles(), study.best().name) == ([], "A")


def test_ties_alone_give_one_leaf_and_no_favourite(flats):
    study = pw.PreferenceStudy(flats, seed=0)
    for _ in range(8):
        study.tell(study.ask(), "tie")
    assert (len(study.tree.leaves), study.best(), study.confidence()) == (1, None, None)


def test_a_tie_pulls_two_options_together():
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 5, 9]}, [*"ABC"]))
    study.add("A", "B")
    apart = np.ptp(study.ranking().loc[["A", "C"], "mean"])
    study.add("A", "C", tie=True)
    assert np.ptp(study.ranking().loc[["A", "C"], "mean"]) < apart / 2


@pytest.mark.parametrize("strategy", [*QUICK, "gp"])
def test_of_two_rows_with_the_same_features_the_preferred_ranks_higher(strategy):
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 1, 2]}, [*"abc"]), strategy=strategy)
    study.add("b", "a")
    order = study.ranking().index.tolist()
    assert order.index("b") < order.index("a")


@pytest.mark.parametrize("strategy", QUICK)
def test_tiny_and_featureless_tables(strategy):
    with pytest.raises(ValueError, match="only one option"):
        pw.PreferenceStudy(pd.DataFrame({"x": [1]}))
    rows = pd.DataFrame({"name": ["tea", "coffee", "milk"], "constant": 1})
    study = pw.PreferenceStudy(rows, strategy=strategy)
    assert not study.features["used"].any()
    pw.Respondent(pd.Series([1, 2, 0])).answer(study, 5)
    assert study.ranking()["name"].tolist() == ["coffee", "tea", "milk"]
    assert study.reasons().empty


@pytest.mark.parametrize("strategy", QUICK)
def test_the_unrestricted_tree_is_the_papers_whatever_the_strategy(flats, tenant, strategy):
    study = pw.PreferenceStudy(flats, seed=1, strategy=strategy)
    tenant.answer(study, 25)
    study.tell(study.ask(), "tie")
    decisive = study.answers.dropna(subset="winner")
    alone = pw.PreferenceTree().fit(flats.loc[decisive["winner"]], flats.loc[decisive["loser"]])
    columns = ["mean", "variance", "wins", "losses"]
    pd.testing.assert_frame_equal(study.unrestricted_tree.leaves[columns], alone.leaves[columns])
    assert (study.tree._fitted is study.unrestricted_tree._fitted) == (strategy == "tree")


@pytest.mark.parametrize("seed", range(3))
def test_the_tree_finds_a_long_life_in_a_small_country(seed):
    countries = pw.datasets.load_gapminder()
    taste = countries["life expectancy"] / 10 - (countries["population"] > 10_000_000)
    study = pw.PreferenceStudy(countries, seed=seed)
    pw.Respondent(taste).answer(study, 45)
    splits = study.tree.splits
    assert set(splits["feature"][splits["firm"]]) == {"life expectancy", "population"}


def test_the_first_answer_grows_a_split_that_says_it_is_a_guess(flats):
    study = pw.PreferenceStudy(flats, seed=0)
    study.add("flat 0", "flat 1")
    assert study.tree.splits["firm"].tolist() == [False]
    assert all(rule.endswith("only a guess so far.") for rule in study.tree.rules())


def test_someone_who_tosses_a_coin_is_seldom_given_a_firm_reason():
    flats, firm = pw.datasets.made_up_flats(60), 0
    for seed in range(10):
        study = pw.PreferenceStudy(flats, seed=seed)
        pw.Respondent(lambda flat: 0, noise=1, seed=seed).answer(study, 20)
        firm += study.tree.splits["firm"].any()
    assert firm <= 2


@pytest.mark.parametrize(
    "options", [pw.datasets.made_up_flats(80), {"area": (20, 90), "b": (0, 1)}]
)
def test_a_leaf_is_the_average_of_its_options_in_the_ranking(options):
    study = pw.PreferenceStudy(options, seed=0)
    pw.Respondent(lambda flat: flat["area"] / 30).answer(study, 30)
    ranking, leaves, analysis = study.ranking(), study.tree.leaves, study._analysis
    assert len(leaves) > 2
    assert ranking.groupby("leaf")["mean"].mean().tolist() == pytest.approx(leaves["mean"].tolist())
    mean, _, covariance = analysis.posterior.moments(analysis.rows, analysis.rows)
    draws = np.random.default_rng(0).multivariate_normal(mean, covariance, 20_000)
    leads = pd.DataFrame(draws - draws.mean(1, keepdims=True)).T
    leads /= np.sqrt((leads**2).mean(axis=None))  # a clear taste has variance 1
    by_leaf = leads.groupby(study.tree._fitted.option_leaves).mean()
    assert by_leaf.mean(axis=1).tolist() == pytest.approx(leaves["mean"].tolist(), abs=0.01)
    assert by_leaf.var(axis=1).tolist() == pytest.approx(leaves["variance"].tolist(), rel=0.04)


def test_many_answers_give_eight_leaves_unless_more_are_asked_for():
    flats = pw.datasets.made_up_flats(400)
    study = pw.PreferenceStudy(flats, seed=0, strategy="random")
    pw.Respondent(12 * flats["area"] - flats["rent"], noise=50).answer(study, 200)
    assert len(study.tree.leaves) == 8 < len(study.unrestricted_tree.leaves)
    asked = set(study.tree.splits["question"])
    study.change_settings(max_leaves=11)
    assert len(study.tree.leaves) == 11
    assert asked < set(study.tree.splits["question"])
    by_leaf = study.ranking().groupby("leaf")["mean"].mean()
    assert by_leaf.tolist() == pytest.approx(study.tree._fitted.mean)


def test_a_split_that_hundreds_of_answers_agree_with_is_firm_though_its_cause_is_unclear():
    size = np.arange(12)
    study = pw.PreferenceStudy(pd.DataFrame(dict.fromkeys("abcdef", size)), seed=0)
    pairs = pd.DataFrame(combinations(size, 2), columns=["loser", "winner"])
    study.add_comparisons(pairs.assign(count=20))
    assert study.reasons()["chance"].max() < 0.87
    assert study.tree.splits.loc[0, ["agreeing", "firm"]].tolist() == [720, True]


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_rows_and_answers_changes_nothing(flats, taste, seed):
    pairs = np.random.default_rng(seed).permutation(flats.index)[:16].reshape(-1, 2)
    pairs = [sorted(pair, key=taste.get, reverse=True) for pair in pairs]
    forward, backward = pw.PreferenceStudy(flats), pw.PreferenceStudy(flats[::-1])
    for first, last in zip(pairs, pairs[::-1], strict=True):
        forward.add(*first)
        backward.add(*last)
    pd.testing.assert_frame_equal(forward.tree.leaves, backward.tree.leaves)
    pd.testing.assert_frame_equal(forward.reasons(), backward.reasons(), atol=1e-4)


def test_an_edited_row_keeps_the_appeal_that_its_wins_showed():
    table = pd.DataFrame({"rent": [480, 490, 500, 520, 530]}, pd.Index([*"abcde"], name="flat"))
    study = pw.PreferenceStudy(table, seed=0)
    for winner, loser in ["ca", "cb", "cd", "ce", "ab", "eb", "ad", "ed"] * 2:
        study.add(winner, loser)
    before = study.ranking()["mean"]
    study.accept_edits(table.replace(500, 510))
    assert study.best().name == "c"
    assert np.ptp(study.ranking()["mean"][["c", "a"]]) > np.ptp(before[["c", "a"]]) / 2
