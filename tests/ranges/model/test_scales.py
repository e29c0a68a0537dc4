"""Ordinary lab data, through the study: scales, slips, floors, limits and failures."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from prefwidgets import Ball, RangeStudy, Window
from prefwidgets.ranges.model.scales import Scale, warp


def told(lab, y, target=None, **settings):
    study = RangeStudy(lab.space, "y", target, seed=0, **settings)
    study.tell(lab.designs(len(y)).assign(y=y))
    return study


def test_a_warp_of_the_log_ratio_is_the_logarithm_and_a_scale_inverts():
    values = np.geomspace(2, 600, 9)
    assert warp((values - 2) / 598, np.log(300)) == pytest.approx(np.linspace(0, 1, 9))
    logs = Scale.warped(np.log(300), 2, 600).to_latent(values)
    assert logs == pytest.approx(np.linspace(0, 1, 9), abs=1e-4)
    wide = np.linspace(-900, 2000, 50)
    for scale in (
        Scale.warped(3, 2, 600),
        Scale.warped(-2, 2, 600),
        Scale.ranked(values, 0 * values),
    ):
        assert (np.diff(scale.to_latent(wide)) > 0).all()
        assert scale.from_latent(scale.to_latent(wide)) == pytest.approx(wide)


def test_a_scale_by_rank_makes_any_readings_gaussian():
    readings = np.random.default_rng(0).beta(0.3, 0.6, 2000)
    scores = Scale.ranked(readings, 0 * readings).to_latent(readings)
    shares = np.arange(1, 12) / 12
    assert np.quantile(scores, shares) == pytest.approx(norm.ppf(shares), abs=0.03)


def test_an_output_that_spans_decades_is_found_as_if_its_logarithm_were_given(lab):
    def rate(rows):
        return np.exp(9 * rows["a"] - 4 * rows["b"])

    study = told(lab, rate(lab.designs(25)), Window({"y": (2, 4)}))
    assert study.scales["y"] == "logarithmic"
    assert rate(study.ask(10)).between(2, 4).all()
    assert (study.predict(lab.designs(500, seed=1))[0]["y"] > 0).all()


def test_a_pools_input_that_acts_by_its_logarithm_is_learned(lab):
    pool = lab.designs(300).assign(b=lambda rows: 10 ** (5 * rows["b"]))
    truth = np.sin(np.log10(pool["b"])) + pool["a"]
    study = RangeStudy(pool, "y", seed=0)
    study.tell(pool.assign(y=truth).head(30))
    assert (study.predict()[0]["y"] - truth).std() < 0.05


@pytest.mark.parametrize("slips", [{}, {3: 900}, {3: 2}, {3: 900, 9: -300, 20: 750}])
def test_slips_are_pointed_out_and_spoil_nothing(lab, slips):
    def truth(rows):
        return 50 + 40 * rows["a"] + 20 * np.sin(3 * rows["b"])

    y = truth(lab.designs(30)) + np.random.default_rng(1).normal(size=30)
    y.update(pd.Series(slips, dtype=float))
    study, new = told(lab, y), lab.designs(200, seed=2)
    assert np.flatnonzero(study.fit().outliers).tolist() == [*slips]
    assert (study.predict(new)[0]["y"] - truth(new)).std() < 1.5


def test_the_best_of_skewed_results_is_not_taken_for_a_slip(lab):
    rng = np.random.default_rng(0)
    studies = [told(lab, rng.lognormal(0, 1.5, 25)) for _ in range(8)]
    assert not any(study.fit().outliers.any() for study in studies)


@pytest.mark.parametrize(("sign", "end"), [(1, 0), (-1, 100)])
def test_chances_come_true_for_an_output_that_is_mostly_at_its_end(lab, sign, end):
    def truth(rows):
        return end + sign * (30 * (rows["a"] - rows["b"] - 0.3)).clip(0)

    study, new = told(lab, truth(lab.designs(40)), Ball({"y": end}, 0.1)), lab.designs(400, seed=1)
    chance, hit = study.probability(new).iloc[:, 0], (truth(new) - end).abs() <= 0.1
    assert chance.mean() == pytest.approx(hit.mean(), abs=0.05)
    assert ((chance - hit) ** 2).mean() < 0.03


def test_an_absent_peak_takes_its_position_with_it(lab):
    def measure(rows):
        height = (rows["a"] - 0.5).clip(0)
        return rows.assign(height=height, at=(400 + 90 * rows["b"]).where(height > 0, 444))

    targets = [Ball({"height": 0, "at": 444}, 0.01), Window({"at": (470, 480)})]
    study, new = RangeStudy(lab.space, ["height", "at"], targets), measure(lab.designs(500, seed=1))
    study.tell(measure(lab.designs(40)))
    true = [target.contains(new).mean() for target in targets]
    assert study.probability(new).mean().tolist() == pytest.approx(true, abs=0.03)


@pytest.mark.parametrize("written", ["<0.4", "n.d."])
def test_values_below_a_limit_say_that_and_no_more(lab, written):
    truth = lab.designs(40).sum(axis=1) - 0.4
    study = told(lab, truth.astype(object).where(truth > 0.4, written), Window({"y": (None, 0.2)}))
    corners = pd.DataFrame({"a": [0.1, 0.8], "b": [0.1, 0.7]})
    assert study.probability(corners).iloc[:, 0].tolist() == pytest.approx([1, 0], abs=0.1)
    assert study.predict(corners)[0]["y"].tolist() == pytest.approx([0, 1.1], abs=0.05)


def test_a_level_that_always_fails_is_learned_and_avoided(lab):
    rows = lab.designs(32).assign(oil=["olive", "palm", "corn", "soy"] * 8)
    study = RangeStudy(lab.space | {"oil": [*rows["oil"][:4]]}, "y", lab.target, seed=0)
    failed = rows["oil"] == "palm"
    study.tell(rows.assign(y=(rows["a"] + rows["b"]).mask(failed), failed=failed))
    palm, corn = study.probability({"a": 0.5, "b": 0.5, "oil": ["palm", "corn"]})["line"]
    assert palm < 0.15 and corn > 0.85
    assert "palm" not in study.ask(20)["oil"].tolist()


def test_the_order_of_the_inputs_changes_no_chance():
    rows = pd.DataFrame(np.random.default_rng(0).random((60, 20))).add_prefix("x")
    y, chances = np.sin(4 * rows["x0"]) + rows["x3"], []
    for names in ([*rows], [*rows][::-1]):
        study = RangeStudy(dict.fromkeys(names, (0.0, 1.0)), "y", Window({"y": (1, None)}))
        study.tell(rows.assign(y=y).head(30))
        chances.append(study.probability(rows).to_numpy())
    assert chances[0] == pytest.approx(chances[1], abs=1e-4)


def test_descriptors_predict_levels_that_were_never_tried(lab):
    sizes = pd.DataFrame(
        np.random.default_rng(0).random((12, 2)), [*"ABCDEFGHIJKL"], ["size", "other"]
    )
    rows = lab.designs(48).assign(ligand=sizes.index.repeat(4))
    y = rows["a"] + 3 * rows["ligand"].map(sizes["size"])
    errors = []
    for descriptors in (None, {"ligand": sizes}):
        study = RangeStudy(lab.space | {"ligand": [*sizes.index]}, "y", descriptors=descriptors)
        study.tell(rows.assign(y=y).head(32))
        errors.append((study.predict(rows)[0]["y"] - y).tail(16).abs().mean())
    assert errors[1] < errors[0] / 3


def test_a_reading_copied_to_every_age_counts_as_one(lab):
    mixes, ages = lab.designs(25), pd.DataFrame({"age": [1, 7, 28]})
    mixes["y"] = mixes["a"] + np.random.default_rng(1).normal(0, 0.2, 25)
    study, new = RangeStudy(lab.space | {"age": [1, 7, 28]}, "y"), lab.designs(50, seed=3)
    study.tell(mixes.merge(ages, how="cross"))
    mean, sd = study.predict(new.assign(age=7))
    once = told(lab, mixes["y"]).predict(new)
    assert (mean - once[0]).abs().max().item() < 0.1
    assert sd.mean().item() == pytest.approx(once[1].mean().item(), rel=0.15)


def test_a_confirmed_reading_is_never_set_aside(lab):
    study = told(lab, lab.designs(20).sum(axis=1).mask(lambda y: y.index == 4, 9))
    assert study.fit().outliers.sum() == 1
    study.confirm(4, "y")
    assert not study.fit().outliers.any()


def test_a_tie_at_the_top_does_not_make_a_higher_value_unthinkable():
    rng = np.random.default_rng(3)
    designs = pd.DataFrame(rng.random((40, 2)), columns=[*"ab"])
    y = 10 - rng.exponential(2, 40).round(1)
    y[:5], y[5:9] = y.max() + 0.1, 8  # as common as another value, and so no ceiling
    study = RangeStudy(dict.fromkeys("ab", (0, 1)), "y", Window({"y": (y.max() + 0.05, None)}))
    study.tell(designs.assign(y=y))
    assert study.probability(0.9 * designs).mean().item() > 1e-3


@pytest.mark.parametrize(("steps", "least"), [(1, 1), (4, 3)])
def test_a_pass_or_a_score_on_its_bound_is_a_sure_hit_where_it_is_always_given(lab, steps, least):
    scores = np.round(steps * lab.designs(60)["a"])
    study, rows = told(lab, scores, Window({"y": (least, None)})), {"a": [0.2, 0.76], "b": 0.5}
    assert study.probability(rows).to_numpy().ravel() == pytest.approx([0, 1], abs=0.05)
    assert not (study.sample(rows, 200) % 1).any() and "steps of 1" in study.scales["y"]
    between = Ball({"y": least - 0.5}, 0.3).log_probability(study.forecast(lab.designs(50)))
    assert np.isfinite(between).all() and np.exp(between).max() > 0.01


def test_a_target_that_a_detection_limit_hides_is_said_to_be_so_once(lab):
    truth = lab.designs(20).sum(axis=1)
    study = told(lab, truth.astype(object).where(truth > 0.8, "<0.8"), Window({"y": (None, 0.5)}))
    with pytest.warns(UserWarning, match="such as <0.8 cannot show whether") as said:
        study.ask(1), study.ask(1)
    assert len(said) == 1 and not study._data.beyond_detection(Window({"y": (None, 0.9)}))


def test_a_rough_output_over_many_decades_is_not_predicted_far_beyond_its_highest(lab):
    y = 10 ** np.minimum(np.random.default_rng(2).normal(-6, 3.5, 50), -2 - lab.designs(50)["a"])
    assert told(lab, y).predict(lab.designs(200, seed=1))[0]["y"].max() < 2 * y.max()


def test_steps_are_counted_from_a_reading_and_not_from_a_limit(lab):
    scores = np.round(4 * lab.designs(40)["a"]).astype(object)
    study = told(lab, scores.mask(scores.index == 0, ">2.5"))
    assert "steps of 1" in study.scales["y"]
    assert not (study.sample(lab.designs(5, seed=1), 50, seed=0) % 1).any()


def test_a_scale_that_is_chosen_on_some_of_many_readings_suits_them_all(lab):
    def rate(rows):
        return np.exp(9 * rows["a"] - 4 * rows["b"])

    noise = np.random.default_rng(1).lognormal(0, 0.1, 320)
    study, new = told(lab, rate(lab.designs(320)) * noise), lab.designs(200, seed=2)
    assert study.scales["y"] == "logarithmic"
    assert np.log(study.predict(new)[0]["y"] / rate(new)).abs().median() < 0.03
