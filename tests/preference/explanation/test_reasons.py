import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import norm

import prefwidgets as pw
from prefwidgets.benchmarks.preference.stopping import seeking_a_colour
from prefwidgets.preference.explanation import findings
from prefwidgets.preference.verdict import verdict

FLATS = pw.datasets.made_up_flats(120, seed=3)


def interviewed(utility, answers=40, options=FLATS, **settings):
    study = pw.PreferenceStudy(options, seed=0, **settings)
    pw.Respondent(utility, noise=0.1).answer(study, answers)
    return study


def surveyed(options, utility, count, noise, raters=1):
    rng = np.random.default_rng(0)
    pairs = np.array([rng.choice(len(options), 2, replace=False) for _ in range(count)])
    felt = np.asarray(utility)[pairs] + rng.normal(0, noise, pairs.shape)
    losers, winners = options.index.to_numpy()[np.take_along_axis(pairs, felt.argsort(1), 1).T]
    study = pw.PreferenceStudy(options, seed=0)
    rater = np.arange(count) % raters
    study.add_comparisons(pd.DataFrame({"winner": winners, "loser": losers, "rater": rater}))
    return study


LINEAR = (12 * FLATS["area"] - FLATS["rent"] - 10 * FLATS["commute"]) / 300


@pytest.fixture(scope="module")
def tenant():
    return interviewed(LINEAR, 50)


@pytest.fixture(scope="module")
def thorough():
    return surveyed(FLATS, LINEAR, 500, 0.6)


def probit_draws(study, names):
    """The slopes by an independent fit, which knows that these matter, in straight lines."""
    scaled, answers = FLATS[names] / FLATS[names].std(), study.answers
    leads = scaled.loc[answers["winner"]].to_numpy() - scaled.loc[answers["loser"]].to_numpy()
    fit = minimize(lambda w: -norm.logcdf(leads @ w).sum(), np.zeros(len(names))).x
    z = leads @ fit
    information = np.exp(2 * norm.logpdf(z) - norm.logcdf(z) - norm.logsf(z))
    draws = np.random.default_rng(0).multivariate_normal(
        fit, np.linalg.inv(leads.T * information @ leads), 50_000
    )
    return pd.DataFrame(draws, columns=names) / FLATS[names].std()


def test_reasons_name_what_matters_and_which_way(tenant):
    table = tenant.reasons()
    said = {"rent": "less is better", "area": "more is better", "commute": "less is better"}
    assert table["says"][:3].to_dict() == said
    assert table["chance"].iloc[:3].min() > 0.9 > 0.4 > table["chance"].iloc[3:].max()
    assert table["weight"].sum() == pytest.approx(1)
    assert table["weight"].is_monotonic_decreasing


def test_a_weight_is_a_features_share_of_the_variance(thorough):
    variances = (FLATS[["rent", "area", "commute"]].std() * [1, 12, 10]) ** 2
    shares = thorough.reasons()["weight"][variances.index]
    assert shares.tolist() == pytest.approx(variances / variances.sum(), abs=0.03)


@pytest.mark.parametrize(
    ("name", "truth", "start"), [("area", 12, "A rise"), ("commute", -10, "A fall")]
)
def test_a_trade_off_and_its_interval_agree_with_a_probit_regression(thorough, name, truth, start):
    slopes, found = (
        probit_draws(thorough, ["rent", "area", "commute"]),
        thorough.trade_off(name, "rent"),
    )
    low, middle, high = np.quantile(-slopes[name] / slopes["rent"], [0.05, 0.5, 0.95])
    assert found.value == pytest.approx(truth, rel=0.07)
    assert found.low < min(truth, middle) <= max(truth, middle) < found.high
    assert 0.95 < (found.high - found.low) / (high - low) < 1.25  # it also allows for slips
    assert str(found).startswith(
        f"{start} of 10 in {name} is worth about {round(10 * abs(found.value), -1):.0f} in rent"
    )


def test_intervals_hold_the_middle_nine_tenths_of_the_posterior(thorough):
    curve, analysis = thorough.effect("area"), thorough._analysis
    draws = (
        analysis.effects.of(FLATS.columns.get_loc("area"), curve["value"].to_numpy())
        * analysis.scale
    )
    for outside in (draws < curve["low"].to_numpy(), draws > curve["high"].to_numpy()):
        assert outside.mean(0) == pytest.approx(0.05, abs=0.003)


def test_the_likely_reasons_are_priced_in_the_weightiest_cost(thorough):
    assert {(each.of, each.per) for each in findings.trade_offs(thorough._analysis)} == {
        ("area", "rent"),
        ("commute", "rent"),
    }


def test_nothing_is_priced_in_a_feature_that_does_not_matter(tenant):
    unknown = tenant.trade_off("area", "floor")
    assert unknown.high == np.inf
    assert "cannot yet say" in str(unknown)


@pytest.mark.parametrize("study", ["tenant", "thorough"])
def test_the_effects_add_up_to_the_ranking(study, request):
    tenant = request.getfixturevalue(study)
    total = 0
    for name in ("rent", "area", "commute"):
        curve = tenant.effect(name)
        assert (curve["low"] <= curve["mean"]).all() and (curve["mean"] <= curve["high"]).all()
        total += np.interp(FLATS[name], curve["value"], curve["mean"])
    ranked = tenant.ranking()["mean"][FLATS.index]
    assert np.polyfit(total, ranked, 1) == pytest.approx([1, 0], abs=0.04)
    assert np.corrcoef(total, ranked)[0, 1] > 0.98
    assert tenant.effect("district")["value"].tolist() == sorted(set(FLATS["district"]))
    assert tenant.effect("balcony")["value"].tolist() == [False, True]


def test_a_sweet_spot_a_category_and_a_flag_are_put_in_words():
    taste = -(((FLATS["area"] - 70) / 25) ** 2) + 2 * (FLATS["district"] == "west")
    says = surveyed(FLATS, taste - FLATS["balcony"], 300, 0.2).reasons()["says"]
    assert float(says["area"].removeprefix("best near ")) == pytest.approx(70, abs=8)
    assert says["district"].startswith("west is best")
    assert (says["balcony"], says["floor"]) == ("no is better", "no sign that it matters")


@pytest.mark.parametrize("count", [60, 300])
def test_two_features_that_matter_only_together_are_found(count):
    options = pd.DataFrame(np.random.default_rng(1).random((80, 4)), columns=[*"abcd"])
    table = surveyed(options, (options.a - 0.5) * (options.b - 0.5), count, 0.01).reasons()
    assert table["says"][:2].to_dict() == {"a": "depends on b", "b": "depends on a"}


@pytest.mark.parametrize(("count", "raters"), [(80, 1), (350, 1), (600, 20)])
def test_three_reasons_are_found_among_forty_features(count, raters):
    options = pd.DataFrame(np.random.default_rng(2).random((300, 40)))
    study = surveyed(options, options[5] - options[17] + options[30], count, 0.1, raters)
    assert set(study.reasons().query("chance > 0.85").index) == {5, 17, 30}
    assert study.trade_off(17, 5).value == pytest.approx(-1, abs=0.3)


def test_an_appeal_that_no_feature_shows_is_not_put_down_to_one():
    rng = np.random.default_rng(4)
    options, appeal = pd.DataFrame(rng.random((15, 3))), rng.normal(size=15)
    study = surveyed(options, appeal, 90, 0.05)
    assert study.reasons()["chance"].max() < 0.85
    assert study.ranking()["mean"].corr(pd.Series(appeal), method="spearman") > 0.9


def test_features_that_moved_together_are_not_told_apart_until_a_pair_parts_them():
    size = np.linspace(1, 9, 40)
    options = pd.DataFrame({"size": size, "price": 10 * size, "age": np.cos(99 * size)})
    options.loc[40], options.loc[41] = (2, 80, 0), (8, 20, 0)
    study = pw.PreferenceStudy(options, seed=0)
    for k in range(13):
        study.add(39 - k, 2 * k % 20)
    [doubt] = findings.doubts(study._analysis)
    assert "cannot yet tell size from price" in doubt
    assert not study.tree.splits["firm"].any()
    pair = study.ask()
    assert "parts them" in pair.reason
    assert (pair.left - pair.right)[["size", "price"]].prod() < 0
    pw.Respondent(options["size"]).answer(study, 8)
    assert not findings.doubts(study._analysis)
    assert study.reasons().index[0] == "size"


def test_in_a_space_an_idle_dimension_is_found_out():
    space = {"sugar": (0, 10), "shots": range(1, 5), "idle": (0, 1)}
    study = interviewed(lambda cup: cup["shots"] - abs(cup["sugar"] - 3), 30, space)
    table = study.reasons()
    assert table.index[-1] == "idle"
    assert table["says"]["shots"] == "more is better"
    assert study.effect("shots")["value"].tolist() == [1, 2, 3, 4]


def test_someone_who_has_tuned_a_colour_is_told_what_they_are_after():
    for seed in range(4):
        study, respondent, _ = seeking_a_colour(seed)
        respondent.answer(study, 30)
        assert "hue (" in verdict(study).why


@pytest.mark.parametrize(
    ("ideal", "says"), [(0, "less is better"), (7.2, "best near 7"), (10, "more is better")]
)
def test_an_ideal_near_an_end_is_told_from_one_at_the_end(ideal, says):
    options = pd.DataFrame({"sugar": np.linspace(0, 10, 41)})
    study = surveyed(options, -((options["sugar"] - ideal) ** 2), 90, 0.5)
    assert study.reasons()["says"]["sugar"].startswith(says)


def test_a_slight_dip_is_no_worst_value_however_sure_it_is():
    options = pd.DataFrame({"sugar": np.linspace(0, 10, 41)})
    study = surveyed(options, (options["sugar"] - 1.8) ** 2 / 10, 4000, 0.5, raters=40)
    assert study.effect("sugar")["mean"].argmin() > 2
    assert study.reasons()["says"]["sugar"] == "more is better"


def test_before_any_answer_nothing_is_claimed(flats):
    study = pw.PreferenceStudy(flats)
    assert set(study.reasons()["says"]) == {"not clear yet"}
    for said in (findings.trade_offs, findings.doubts, findings.given):
        assert said(study._analysis) == []
    assert study.effect("rent")["mean"].abs().max() < 1e-9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.effect("Rent"), "Did you mean 'rent'"),
        (lambda s: s.trade_off("district", "rent"), r"use effect\('district'\)"),
        (lambda s: s.trade_off("rent", "rent"), "two features"),
    ],
)
def test_a_mistake_is_named(tenant, call, message):
    with pytest.raises(ValueError, match=message):
        call(tenant)


def test_a_date_is_traded_in_days():
    rng = np.random.default_rng(0)
    days, price = rng.integers(0, 100, 60), rng.uniform(50, 150, 60)
    options = pd.DataFrame({"leaves": pd.to_datetime(days, unit="D"), "price": price})
    worth = surveyed(options, (-2 * days - price) / 60, 300, 0.3).trade_off("leaves", "price")
    assert worth.value == pytest.approx(-2, rel=0.1)
    assert str(worth).startswith("A fall of 10 days in leaves is worth about")
