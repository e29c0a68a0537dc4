from itertools import product

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.ranges.explanation.design_space import Cloud, DesignSpace
from prefwidgets.ranges.maps import probability_map
from prefwidgets.report.page import report_html

SQUARE = dict.fromkeys("abc", (0, 1))
HIGH = pw.Window({"y": (0, None)}, name="high")


def draws(study, count, seed=0):
    return study._domain.frame(study._domain.sample(count, np.random.default_rng(seed)))


def taught(options, truth, count=80, target=HIGH, **settings):
    study = pw.RangeStudy(options, "y", target, seed=0, **settings)
    rows = options.sample(count, random_state=0) if study._domain.finite else draws(study, count)
    study.tell(rows.assign(y=truth(rows)))
    return study


def assert_comes_true(study, region, truth, rows):
    rows = rows[region.contains(rows)]
    assert region.chance >= 0.8 and region.contains(region.test).item()
    assert study.targets[0].contains(rows.assign(y=truth(rows))).mean() == pytest.approx(
        region.chance, abs=0.1
    )


def test_a_region_names_the_inputs_that_matter_in_round_numbers():
    def truth(x):
        return 4 - (x["heat"] - 92) ** 2 - 6 * (x["roast"] == "light")

    space = {"heat": pw.Interval(85, 96, unit="°C"), "roast": ["light", "mid", "dark"], "x": (0, 1)}
    study = taught(space, truth)
    (region,) = study.regions()
    assert region.limits == {"heat": (90, 94), "roast": ["mid", "dark"]}
    assert str(region) == (
        "heat 90 to 94 °C, roast mid or dark, any x: nearly all runs meet 'high', and the chance "
        f"is {region.worst:.0%} at worst"
    )
    assert region.share > 0.95
    assert_comes_true(study, region, truth, draws(study, 4000, 1))


def test_two_islands_are_two_regions_with_the_larger_first():
    def truth(x):
        return np.cos(8 * (x["a"] - 0.25)) - 0.5

    first, second = taught(SQUARE, truth).regions()
    assert first.limits["a"] == pytest.approx((0.12, 0.38), abs=0.03)
    assert second.limits == {"a": pytest.approx((0.9, 1), abs=0.03)}


@pytest.mark.parametrize(("centre", "radius"), [(0.4, 0.07), (0.38, 0.07), (0.39, 0.06)])
def test_a_region_too_small_for_luck_is_found(centre, radius):
    def truth(x):
        return radius**2 - ((x[[*"abcd"]] - centre) ** 2).sum(axis=1)

    study = taught(dict.fromkeys("abcd", (0, 1)), truth, 60)
    near = 0.3 + 0.2 * draws(study, 20_000, 1)
    study.tell(near.assign(y=truth(near)).head(60))
    assert_comes_true(study, study.regions()[0], truth, near)


def test_regions_keep_to_constraints_and_fixed_values():
    def truth(x):
        return 0.02 - (x["a"] - x["age"] / 40) ** 2

    rules = [pw.Mixture([*"abc"]), pw.Cardinality(["b", "c"], at_most=1)]
    study = taught(SQUARE | {"age": [7, 28]}, truth, constraints=rules, fixed={"age": 28})
    region = study.regions()[0]
    assert_comes_true(study, region, truth, draws(study, 4000, 1))
    assert region.test["age"] == 28 and region.test[[*"abc"]].sum() == pytest.approx(1)
    assert "age" not in region.limits and "age 28" in region.says
    study.set_fixed({"age": 7})
    assert study.regions()[0].limits["a"][1] < 0.4


def test_a_region_that_limits_every_input_still_names_the_constraints():
    rules = [pw.Linear({"a": 1, "b": 1}, at_most=1.5)]
    space = dict.fromkeys("ab", (0.0, 1.0))
    study = taught(
        space, lambda x: 0.06 - (x["a"] - 0.7) ** 2 - (x["b"] - 0.7) ** 2, constraints=rules
    )
    region = study.regions()[0]
    assert {*region.limits} == {"a", "b"} and "as the constraints allow" in region.says


def test_a_pools_region_is_tested_by_a_row_that_was_not_run():
    def truth(x):
        return x["dose"] - 6.5 - 9 * (x["salt"] == "Na")

    pool = pd.DataFrame(
        product(range(10), ["K", "Na", "Cs"], range(6)), columns=["dose", "salt", "day"]
    )
    pool.loc[3, "day"] = np.nan
    study = taught(pool, truth, 50)
    (region,) = study.regions()
    assert region.limits == {"dose": (7, 9), "salt": ["Cs", "K"]}
    assert region.test.name not in study.results.index
    assert_comes_true(study, region, truth, pool)


def test_there_is_no_region_without_grounds(lab):
    assert lab.study(told=0).regions() == []
    assert (
        taught(SQUARE, lambda x: np.random.default_rng(0).normal(-0.5, 1, len(x))).regions() == []
    )
    assert taught(SQUARE, lambda x: x["a"] - 5).regions() == []
    with pytest.raises(ValueError, match="between 0 and 1"):
        lab.study().regions(chance=80)


def test_targets_take_turns_and_a_low_bar_leaves_no_limits(lab):
    study = lab.study(30, targets=[lab.target, pw.Window({"z": (-9, 9)}, name="easy")])
    assert [region.target for region in study.regions()][:3] == ["line", "easy", "line"]
    assert study.regions("easy")[0].limits == {}


def test_a_draft_target_and_a_function_are_respected():
    study = taught(SQUARE, lambda x: x["a"] + x["b"], 30, constraints=[lambda row: row["b"] < 0.5])
    region = study.regions(pw.Window({"y": (1, None)}))[0]
    rows = draws(study, 1000, 1).loc[region.contains]
    assert (rows["a"] + rows["b"] >= 1).mean() == pytest.approx(region.chance, abs=0.1)
    assert region.test["b"] < 0.5


def test_effects_are_the_roots_of_sobols_total_effects():
    study = taught(dict.fromkeys("abcd", (-1, 1)), lambda x: 3 * x["a"] + 3 * x["b"] * x["c"], 100)
    assert study.effects()["y"].to_dict() == pytest.approx(
        {"a": 3**0.5, "b": 1, "c": 1, "d": 0}, abs=0.12
    )


def test_effects_are_blank_before_there_are_results(lab):
    assert lab.study(told=0, options=lab.pool()).effects().isna().all(axis=None)


def test_known_hits_do_not_carry_a_pools_doubtful_rows():
    rng = np.random.default_rng(0)
    pool = pd.DataFrame(product(range(8), range(8), range(4)), columns=[*"abc"])
    truth = pd.Series(pool["a"] + pool["b"] - 9 + rng.normal(0, 1, len(pool)), name="y")
    study = pw.RangeStudy(pool, "y", HIGH, seed=0)
    for _ in range(6):
        study.tell(study.ask(5).join(truth))
    untried = pool.drop(study.results.index)
    chances = study.probability(untried)["high"]
    means = [chances[region.contains(untried)].mean() for region in study.regions(chance=0.9)]
    assert np.nanmin(means) >= 0.9
    missed = study.regions(chance=0.999)
    left = chances[missed.nearest.contains(untried)].mean()
    assert f"but only {left:.0%} for the untried" in missed.advice


def bowl(x):
    return 0.12 - (x["a"] - 0.5) ** 2 - (x["b"] - 0.4) ** 2 - x["c"] / 30


@pytest.mark.parametrize("rules", [[], [pw.Linear({"a": 1, "c": 1}, at_most=1.3)]])
def test_the_worst_corner_is_stated_and_throughout_it_reaches_the_chance(rules):
    study = taught(SQUARE, bowl, 50, constraints=rules)
    rows = draws(study, 60_000, 1)
    chances = study.probability(rows)["high"]
    usual, safe = study.regions()[0], study.regions(throughout=True)
    assert usual.worst < 0.5 and usual.untried == np.inf and safe[0].share > 0.3
    for region in (usual, *safe):
        lowest = chances[region.contains(rows)].min()
        assert lowest - 0.2 <= region.worst <= lowest + 0.005
    assert min(region.worst for region in safe) >= 0.8


def test_a_pools_region_counts_its_untried_rows_and_one_with_none_is_no_finding():
    pool = pd.DataFrame(product(range(12), range(6)), columns=["dose", "day"])
    rows = pool.assign(y=(pool["dose"] - 5.5) ** 2 - 15)
    study = pw.RangeStudy(pool, "y", HIGH)
    study.tell(rows[(pool["dose"] < 10) | (pool["day"] % 2 == 0)])
    (region,) = study.regions()
    assert region.limits == {"dose": (10, 11)} and region.untried == 6
    assert region.worst == study.probability()["high"][pool["dose"] >= 10].min()
    assert "6 of 12 designs untried" in region.says
    study.tell(rows)  # a finished screen can only be described
    assert [region.untried for region in study.regions()] == [0, 0]


def test_with_no_region_the_nearest_miss_says_what_to_run():
    rng = np.random.default_rng(0)
    regions = taught(SQUARE, lambda x: 2 * x["a"] - 1.9 + rng.normal(0, 0.3, len(x))).regions()
    assert regions == [] and 0.3 < regions.nearest.chance < 0.8
    assert regions.nearest.limits["a"][0] > 0.7 and regions.nearest.test["a"] > 0.7
    assert f"The nearest miss is {regions.nearest}. Run a " in repr(regions)
    assert "hardly any runs" in repr(taught(SQUARE, lambda x: x["a"] - 5).regions())


def test_a_reopened_study_asks_for_its_function_before_it_promises_anything():
    rules = [lambda row: row["b"] < 0.5]
    taught(SQUARE, lambda x: x["a"] + x["b"] - 1, 20, constraints=rules, path="s.jsonl")
    study = pw.load("s.jsonl")
    for promise in (study.regions, lambda: study.set_point({}), lambda: probability_map(study)):
        with pytest.raises(ValueError, match="constraint written in Python"):
            promise()
    assert "constraint written in Python" in report_html(study) and len(
        study.predict(study.results)
    )


def test_only_inputs_that_clearly_matter_are_firm(lab):
    rng = np.random.default_rng(0)
    idle = pd.DataFrame(rng.random((60, 100))).add_prefix("idle ")
    pool = lab.designs(60).assign(salt=rng.choice([*"pqr"], 60)).join(idle)
    study = pw.RangeStudy(pool, "y")
    assert study._firm_features() == []
    study.tell(pool.assign(y=8 * (pool["a"] - 0.5) ** 2 + (pool["salt"] == "q")))
    firm = study._firm_features()
    assert firm[:2] == ["a", "salt"] and len(firm) <= 5


def ridge(x):
    """Lowest in one corner of six inputs, which no few hundred draws come near."""
    return 0.8 - 0.15 * x[[*"abc"]].sum(axis=1) - 0.15 * (1 - x[[*"def"]]).sum(axis=1)


def dent(x):
    """Lowest halfway along an edge, and at one level, so that no corner shows it."""
    return 1 + 2 * (x["a"] - 0.5) ** 2 - 0.3 * (x["b"] + x["c"]) - 0.35 * (x["salt"] == "q")


@pytest.mark.parametrize(
    ("space", "truth", "ticks"),
    [(dict.fromkeys("abcdef", (0, 1)), ridge, 3), (SQUARE | {"salt": [*"pqr"]}, dent, 17)],
)
def test_the_worst_chance_is_the_lowest_on_a_grid_through_the_corners(space, truth, ticks):
    rng = np.random.default_rng(0)
    study = taught(space, lambda x: truth(x) + rng.normal(0, 0.1, len(x)), 100)
    region = study.regions()[0]
    limits = (space | region.limits).values()
    axes = [each if isinstance(each, list) else np.linspace(*each, ticks) for each in limits]
    lowest = study.probability(pd.DataFrame(product(*axes), columns=[*space]))["high"].min()
    drawn = study.probability(draws(study, 400, 1).loc[region.contains])["high"].min()
    assert region.worst == pytest.approx(lowest, abs=0.005)
    assert lowest < drawn - 0.05  # so the search, and not luck, has found it


@pytest.mark.parametrize("corner", [(1, 1, 0), (0, 0, 1)])
def test_a_corner_that_no_slope_leads_to_is_found(monkeypatch, corner):
    def scored(self, codes, forecast=None):
        away = np.abs(codes - corner).mean(axis=1)
        return Cloud(codes, np.where(away == 0, 0.25, 0.99 - away / 10), np.ones(len(codes), bool))

    monkeypatch.setattr(DesignSpace, "scored", scored)
    (region,) = taught(SQUARE, bowl, 5).regions()
    assert (region.limits, region.worst) == ({}, 0.25)
