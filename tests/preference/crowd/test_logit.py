from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit, log_expit, log_softmax, softmax
from scipy.stats import multivariate_normal, norm

import prefwidgets as pw
from prefwidgets.preference.crowd import sparse
from prefwidgets.preference.crowd.design import OWN
from prefwidgets.preference.crowd.likelihood import LOGITS
from prefwidgets.preference.explanation.reasons import LIKELY


def made_up(options, votes, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=options)})
    truth = table["x"].to_numpy() + rng.normal(size=options)
    a = rng.integers(options, size=votes)
    b = (a + rng.integers(1, options, votes)) % options
    won = truth[a] - truth[b] + rng.logistic(size=votes) > 0
    study = pw.PreferenceStudy(table, seed=0)
    study.add_comparisons(np.where(won, [a, b], [b, a]).T)
    return study, truth


def crowd_of(study):
    return replace(study._analysis.survey).logit


def test_it_is_close_to_the_exact_posterior_found_by_importance_sampling():
    study, _ = made_up(8, 60)
    crowd, rows = crowd_of(study), study._analysis.rows
    columns = crowd.at(rows)[0]
    prior = columns * crowd.prior @ columns.T + crowd.variances[OWN] * np.eye(8)
    mean, variance, covariance = crowd.moments(rows, rows)
    proposal = multivariate_normal(mean * LOGITS, 1.5 * covariance * LOGITS**2, seed=0)
    draws = proposal.rvs(40_000)
    fit = log_expit(np.subtract(*draws.T[study._analysis.pairs.shown.T])).sum(0)
    weights = softmax(fit + multivariate_normal(cov=prior).logpdf(draws) - proposal.logpdf(draws))
    assert mean * LOGITS == pytest.approx(weights @ draws, abs=0.05, rel=0.1)
    assert variance * LOGITS**2 == pytest.approx(weights @ (draws - weights @ draws) ** 2, rel=0.15)


def test_iterating_gives_what_factorising_does(monkeypatch):
    study, _ = made_up(80, 500)
    rows = study._analysis.rows
    exact = crowd_of(study).moments(rows, rows)
    monkeypatch.setattr(sparse, "DENSE", 0)
    rough = crowd_of(study).moments(rows, rows)
    assert rough.mean == pytest.approx(exact.mean, abs=0.01)
    assert rough.variance == pytest.approx(exact.variance, rel=0.15)


def test_thousands_of_options_are_ranked_with_intervals_that_hold(tmp_path):
    study, truth = made_up(4000, 30_000)
    mean, variance, _ = study._analysis.model.moments(
        study._analysis.rows, study._analysis.rows.take(slice(1))
    )
    errors = (mean - mean.mean() - (truth - truth.mean()) / LOGITS) / np.sqrt(variance)
    assert 0.87 < np.mean(abs(errors) < 1.645) < 0.94
    assert np.corrcoef(study.ranking()["mean"].sort_index(), truth)[0, 1] > 0.88
    assert 0 < study.confidence().chance < 1
    assert "Best on the whole" in pw.write_report(study, tmp_path / "report.html").read_text(
        "utf-8"
    )


def test_people_who_repeat_themselves_do_not_narrow_the_intervals():
    choices = pw.datasets.made_up_survey([{"cost": -1.5, "size": 1}], 60, 10).drop(columns="kind")
    repeated = choices.loc[choices.index.repeat(9)]

    def width(table):
        worth = pw.PreferenceStudy.from_choices(table).trade_off("size", "cost")
        return worth.high - worth.low

    assert width(repeated) > 0.75 * width(choices)


def test_a_ranking_is_no_surer_for_being_repeated_by_the_same_people():
    rng = np.random.default_rng(0)
    votes = pd.DataFrame(
        [(*rng.permutation(3)[:2], k) for k in range(60)], columns=["winner", "loser", "rater"]
    )
    once, often, strangers = (
        pw.PreferenceStudy.from_choices(table).ranking()["sd"].mean()
        for table in (votes, votes.assign(count=25), votes.assign(count=25, rater=None))
    )
    assert often > 0.8 * once and strangers < 0.4 * once


def test_an_assumed_direction_holds_against_the_crowd():
    study = pw.PreferenceStudy.from_choices(pw.datasets.made_up_survey([{"a": -1, "b": 1}], 20))
    study.assume({"a": "more"})
    assert np.diff(study.score(pd.DataFrame({"a": [1.5, 4], "b": 2}))["mean"]) > -1e-3


def test_a_lean_to_one_side_is_learned_and_does_not_count_as_strength():
    strength = {"p": 0.6, "q": 0.3, "r": 0.0, "s": -0.4}
    games = [(a, b, 120 if a == "r" else 12) for a, b in permutations(strength, 2)]
    rows = [
        (a, b, w := round(n * expit(strength[a] - strength[b] + 1)), n - w) for a, b, n in games
    ]
    table = pd.DataFrame(rows, columns=["home", "away", "home wins", "away wins"])
    assert pw.PreferenceStudy.from_choices(table).ranking().index.tolist() == [*strength]


def conjoint(seed, people=150, questions=8):
    """The fare is 0 just where a pass is held, and it varies far more between questions."""
    rng, count = np.random.default_rng(seed), people * questions * 3
    table = pd.DataFrame(
        {"person": np.arange(count) // (3 * questions), "task": np.arange(count) // 3}
    )
    table["pass"], table["seat"] = rng.integers(2, size=(2, count))
    table["fare"] = rng.choice([4, 6], count) * (1 - table["pass"])
    table["length"] = 100 * (table["task"] % 7) + rng.integers(3, size=count)
    tastes = rng.normal([-4, 1, -0.8, -0.05], [0.5, 1, 0.1, 0], (people, 4))[table["person"]]
    felt = (table.iloc[:, 2:] * tastes).sum(axis=1) + rng.gumbel(size=count)
    return table.assign(chosen=1 * (felt == felt.groupby(table["task"]).transform("max")))


def test_trade_offs_are_those_of_a_plain_logit_with_errors_clustered_by_person():
    table = conjoint(0)
    x = table.iloc[:, 2:6].to_numpy(float).reshape(-1, 3, 4)
    won = table["chosen"].to_numpy().reshape(-1, 3)

    def by_person(weights):
        return (log_softmax(x @ weights, 1) * won).sum(1).reshape(150, -1).sum(1)

    weights = minimize(lambda w: -by_person(w).sum(), np.zeros(4)).x
    scores = approx_fprime(weights, by_person, 1e-6)
    bread = np.linalg.inv(
        approx_fprime(weights, lambda w: approx_fprime(w, by_person, 1e-5).sum(0), 1e-4)
    )
    slope = np.array([0, -1, weights[1] / weights[2], 0]) / weights[2]
    margin = 1.645 * np.linalg.norm(scores @ bread @ slope)
    study = pw.PreferenceStudy.from_choices(table)
    worth = study.trade_off("seat", "fare")
    assert worth.value == pytest.approx(-weights[1] / weights[2], abs=margin / 3)
    assert (
        margin < (worth.high - worth.low) / 2 < 1.3 * margin
    )  # it also doubts options' own appeal
    reasons = study.reasons()
    assert (
        reasons.loc["fare", "says"] == "less is better" and reasons.loc["length", "weight"] < 0.01
    )
    assert np.isinf(study.trade_off("seat", "length").high)


def chances_of(offered, utility):
    """From choices among three, in the long layout."""
    noisy = utility + np.random.default_rng(1).gumbel(size=len(offered))
    chosen = np.eye(3, dtype=int)[noisy.reshape(-1, 3).argmax(1)].ravel()
    table = offered.assign(question=np.arange(len(offered)) // 3, chosen=chosen)
    return pw.PreferenceStudy.from_choices(table, rater=False).reasons()["chance"]


def test_a_modest_reason_is_found_beside_a_weighty_one():
    rng = np.random.default_rng(0)
    kind, price, idle = rng.integers(7, size=(3, 9000))
    offered = pd.DataFrame({"kind": np.array([*"abcdefg"])[kind], "price": price, "idle": idle})
    chances = chances_of(offered, 0.075 * kind - price)
    assert chances["kind"] > LIKELY and chances["idle"] < 0.4


def test_a_category_matters_though_it_is_spelt_out_in_columns_of_0_and_1():
    rng = np.random.default_rng(0)
    brand, price = rng.integers(3, size=(2, 1800))
    offered = pd.DataFrame(np.eye(3, dtype=int)[brand], columns=["oak", "elm", "ash"])
    chances = chances_of(offered.assign(price=price), 1.0 * brand - price)
    assert min(chances["oak"], chances["ash"]) > 0.99 and chances["elm"] < 0.5


def test_a_profile_has_no_appeal_beyond_its_features_even_when_shared():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(3, size=(4000, 3)), columns=[*"xyz"])
    noisy = 3.0 * (table == 1).all(axis=1) + rng.gumbel(size=len(table))
    chosen = np.eye(4, dtype=int)[noisy.to_numpy().reshape(-1, 4).argmax(1)].ravel()
    table = table.assign(question=table.index // 4, chosen=chosen)
    study = pw.PreferenceStudy.from_choices(table, rater=False)
    assert [abs(crowd_of(each).own).max() < 0.01 for each in (study, study.shared())] == [True] * 2


def test_a_weight_is_a_share_of_the_variance_within_questions():
    rng = np.random.default_rng(0)
    kind, size = rng.integers(3, size=9000), rng.random(9000) < 0.5
    parts = np.array([0, 1.0, 1.0])[kind], 1.0 * size
    chosen = np.eye(3, dtype=int)[(sum(parts) + rng.gumbel(size=9000)).reshape(-1, 3).argmax(1)]
    table = pd.DataFrame({"kind": np.array([*"abc"])[kind], "size": size, "chosen": chosen.ravel()})
    table["question"] = table.index // 3
    weights = pw.PreferenceStudy.from_choices(table, rater=False).reasons()["weight"]
    x = np.column_stack([kind == 1, kind == 2, size]).reshape(-1, 3, 3)
    plain = minimize(lambda w: -(chosen * log_softmax(x @ w, 1)).sum(), np.zeros(3)).x
    variances = np.array([x[..., :2] @ plain[:2], x[..., 2] * plain[2]]).var(2).mean(1)
    assert weights["kind"] == pytest.approx(variances[0] / sum(variances), abs=0.02)


def test_the_noises_unit_makes_a_probit_of_the_logit():
    leads = np.linspace(-4, 4, 81)
    assert abs(expit(LOGITS * leads) - norm.cdf(leads)).max() < 0.01
