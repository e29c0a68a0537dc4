import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.ranges.explanation.held_out import families


def checked(designs, y):
    study = pw.RangeStudy(designs, "y")
    study.tell(designs.assign(y=y))
    return study.check()["y"]


def aged(lab, mixes=30):
    return lab.designs(mixes).merge(pd.DataFrame({"age": [1, 7, 28]}), how="cross")


def test_a_real_effect_is_trusted_by_its_own_held_out_numbers(lab):
    designs, noise = lab.designs(40), np.random.default_rng(1).normal(0, 0.2, 40)
    verdict = checked(designs, 3 * designs["a"] + designs["b"] + noise)
    rows = verdict.held_out
    errors = rows["measured"] - rows["predicted"]
    assert verdict.level == "trusted" and errors.std() == pytest.approx(0.2, abs=0.07)
    assert verdict.explained == pytest.approx(1 - (errors**2).mean() / rows["measured"].var(ddof=0))
    assert verdict.covered == rows["measured"].between(rows["low"], rows["high"]).mean()


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_not_trusted(lab, seed):
    assert (
        checked(lab.designs(12, seed), np.random.default_rng(seed + 9).normal(size=12)).level
        != "trusted"
    )


@pytest.mark.parametrize("repeat_noise", [0, 0.05])
def test_a_mix_is_held_out_at_all_of_its_ages(lab, repeat_noise):
    rng = np.random.default_rng(1)
    verdict = checked(aged(lab), rng.normal(size=30).repeat(3) + rng.normal(0, repeat_noise, 90))
    assert verdict.level != "trusted" and verdict.explained < 0.2


def test_a_value_written_again_is_held_out_with_its_copies():
    rng = np.random.default_rng(0)
    mix = np.arange(20).repeat(3)
    codes = np.column_stack([rng.integers(4, size=(20, 7))[mix], rng.random((60, 3))])
    assert families(codes, rng.random((20, 1))[mix]).tolist() == mix.tolist()
    assert families(codes, rng.random((60, 1))).tolist() == [*range(60)]


def test_results_that_share_a_mixs_name_are_held_out_together():
    rng = np.random.default_rng(0)
    mix = np.arange(20).repeat(3)
    codes = np.column_stack([mix, rng.integers(3, size=(20, 4))[mix], rng.random((60, 3))])
    assert families(codes, rng.random((60, 1))).tolist() == mix.tolist()


@pytest.mark.parametrize(
    "leak",
    [lambda y, noise: y + 0.15 * noise, lambda y, noise: -np.exp(y + 0.01 * noise)],
    ids=["a replicate", "in other units"],
)
def test_an_input_that_gives_the_output_away_is_named(lab, leak):
    y, noise = np.random.default_rng(1).normal(size=(2, 40))
    y += 4 * lab.designs(40)["a"]
    verdict = checked(lab.designs(40).assign(reading=leak(y, noise)), y)
    assert verdict.level == "untrusted" and "read off 'reading'" in verdict.says


def test_a_setting_that_decides_the_output_is_no_giveaway(lab):
    stepped = lab.designs(40).assign(a=np.arange(40) % 12)
    assert checked(stepped, stepped["a"] + 0.3 * stepped["b"]).level == "trusted"
    verdict = checked(lab.designs(40), 10 * lab.designs(40)["a"])
    assert verdict.level == "trusted" and "follows 'a' almost exactly" in verdict.says


def test_chances_are_judged_by_the_target_that_they_were_stated_for(lab):
    study = lab.study()
    batch = study.ask(12)
    study.tell(lab.measure(batch))
    hits = lab.target.contains(lab.measure(batch))
    study.set_target(pw.Ball({"y": 5}, 0.1, name="line"))
    table = study.check().chances
    assert table["proposals"].sum() == 12
    assert table["proposals"] @ table["came true"] == pytest.approx(hits.sum()) and hits.any()
    assert table["proposals"] @ table["stated"] == pytest.approx(batch["probability"].sum())


def test_chances_that_did_not_come_true_end_the_trust(lab):
    study = lab.study(40)
    batch = lab.measure(study.ask(12))
    study.tell(batch.assign(y=batch["y"] + 0.25))
    assert study.check()["z"].level == "trusted"
    assert study.check()["y"].level == "untrusted"


@pytest.mark.parametrize("told", [0, 4])
def test_too_few_results_give_no_verdict(lab, told):
    check = lab.study(told).check()
    assert check.table["level"].tolist() == ["unknown"] * 2 and check.chances.empty
    assert "takes 5 different designs" in str(check)
