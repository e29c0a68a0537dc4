import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from prefwidgets import Ball, RangeStudy, Window
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.precedents import Precedents


def told(outputs, target, seed=0):
    """Outputs that the inputs say nothing of, so that only their own pattern can be learned."""
    rng = np.random.default_rng(seed)
    study = RangeStudy(dict.fromkeys("ab", (0, 1)), outputs.columns, target, seed=0)
    study.tell(outputs.assign(a=rng.random(len(outputs)), b=rng.random(len(outputs))))
    return study, pd.DataFrame(rng.random((200, 2)), columns=[*"ab"])


def test_the_correction_is_its_formula():
    rng = np.random.default_rng(0)
    y, variance = rng.normal(size=(12, 2)), rng.uniform(0.2, 1, (12, 2))
    mean, at, hit = y + rng.normal(0, 0.5, y.shape), np.array([[0.5, -0.2]]), y[:, 0] > 0

    def density(mean, variance):
        return norm.pdf(y, mean, variance**0.5).prod(1) ** 2**-0.25

    weights = density(at, 0.3) / sum(map(density, mean, variance))
    misses = (((y - mean) ** 2).mean(0) / y.var(0)) ** 0.5
    count = misses.max() * min(weights.sum(), 1) * weights.sum() ** 2 / (weights**2).sum()
    trust = priors.TRUST_IN_THE_MODEL
    blend = (trust * 0.9 + count * np.average(hit, weights=weights)) / (trust + count)
    curse = priors.WINNERS_CURSE * min(misses[0] / priors.ROUGH, 1) * np.mean(~hit)
    expected = blend * (1 - curse * (blend - hit.mean()))
    found = Precedents(y, y, mean, variance).corrected(
        np.array([0.9]), at, np.full((1, 2), 0.3), Window({"y": (0, None), "z": (-9, 9)})
    )
    assert blend > hit.mean() and found == pytest.approx([expected], rel=1e-5)


def test_no_hits_are_promised_in_a_gap_between_two_kinds_of_result():
    rng = np.random.default_rng(1)
    yields = pd.DataFrame({"y": rng.choice([20, 80], 60) + rng.normal(0, 3, 60)})
    study, new = told(yields, [Window({"y": (35, 65)}), Window({"y": (70, 90)})])
    assert study.probability(new).mean().tolist() == pytest.approx([0, 0.5], abs=0.1)
    assert study.probability(new, "tb").mean().iloc[0] > 0.25


def test_outputs_that_go_together_are_met_together():
    rng = np.random.default_rng(2)
    bands = pd.DataFrame(
        rng.normal(size=(120, 1)) + rng.normal(0, 0.1, (120, 4)), columns=[*"wxyz"]
    )
    target = Window(dict.fromkeys(bands, (0, None)))
    study, new = told(bands, target)
    assert study.probability(new).mean().item() == pytest.approx(0.45, abs=0.12)
    assert study.probability(new, "tb").mean().item() < 0.15


def test_a_wider_target_never_has_a_lower_chance():
    study, new = told(pd.DataFrame({"y": np.random.default_rng(3).gamma(2, size=25)}), [])
    forecast = study.forecast(new)
    chances = [Ball({"y": 2}, radius).probability(forecast) for radius in np.arange(0.05, 30, 0.05)]
    assert np.diff(chances, axis=0).min() > -1e-6
    assert chances[-1] == pytest.approx(1, abs=0.01)


def test_a_model_that_predicts_its_results_is_hardly_corrected(lab):
    study, new = lab.study(told=40, targets=Window({"y": (0.8, 1.2)})), lab.designs(300, seed=1)
    assert study.probability(new).to_numpy() == pytest.approx(
        study.probability(new, "tb"), abs=0.02
    )


def test_an_unpredictable_output_that_is_always_within_limits_costs_no_region(lab):
    rng, target = np.random.default_rng(0), Window({"y": (0.8, None), "pH": (5, 9)})
    study, rows = RangeStudy(lab.space, ["y", "pH"], target), lab.designs(40)
    study.tell(rows.assign(y=rows["a"] + rng.normal(0, 0.01, 40), pH=rng.normal(7, 0.2, 40)))
    assert study.probability(pd.DataFrame({"a": [0.92], "b": 0.5})).to_numpy() > 0.95
    assert study.regions()[0].limits["a"] == pytest.approx((0.8, 1), abs=0.03)
