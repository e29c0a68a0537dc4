"""One predictive distribution, from which predictions, draws and chances all follow."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from prefwidgets import Ball, RangeStudy, Window

SHAPES = {
    "linear": lambda u: u,
    "decades": lambda u: np.exp(4 * u),
    "floor": lambda u: (u - 0.9).clip(0),
    "two kinds": lambda u: np.tanh(9 * (u - 1)) + u / 9,
    "slip": lambda u: u + 50 * (u.index == 3),
    "equal": lambda u: 0 * u,
}


def told(outputs, target, seed=0):
    """Outputs that the inputs say nothing of, so that only their own pattern can be learned."""
    rng = np.random.default_rng(seed)
    study = RangeStudy(dict.fromkeys("ab", (0, 1)), outputs.columns, target, seed=0)
    study.tell(outputs.assign(a=rng.random(len(outputs)), b=rng.random(len(outputs))))
    return study, pd.DataFrame(rng.random((200, 2)), columns=[*"ab"])


@pytest.mark.parametrize("shape", SHAPES)
def test_predictions_and_chances_are_those_of_the_draws(lab, shape):
    rows, noise = lab.designs(30), np.random.default_rng(1).normal(0, 0.15, 30)
    y, z = SHAPES[shape](rows["a"] + rows["b"] + noise), rows["a"] + noise
    middle, width = y.quantile(0.6), np.ptp(y.quantile([0.2, 0.8])) or 1
    targets = [
        Ball({"y": middle}, width / 2),
        Ball({"y": middle, "z": 0.5}, 1, {"y": width, "z": 0.3}),
        Window({"y": (None, middle + width / 9), "z": (0.5, None)}),
    ]
    study = RangeStudy(lab.space, ["y", "z"], targets)
    study.tell(rows.assign(y=y, z=z)) if shape != "slip" else quietly(study, rows.assign(y=y, z=z))
    new = pd.concat([lab.designs(12, seed=2), rows[2:5]], ignore_index=True)
    draws, (mean, sd) = study.sample(new, 40_000, seed=0), study.predict(new)
    assert draws.shape == (40_000, 15, 2)
    assert (np.abs(draws.mean(0) - mean) <= 0.03 * sd + width / 1e3).all(axis=None)
    assert draws.std(0) == pytest.approx(sd.to_numpy(), rel=0.05, abs=width / 200)
    flat = pd.DataFrame(draws.reshape(-1, 2), columns=["y", "z"])
    for target, (_, chance) in zip(targets, study.probability(new).items(), strict=True):
        counted = target.contains(flat).to_numpy().reshape(-1, 15).mean(0)
        assert chance.to_numpy() == pytest.approx(counted, abs=0.015)


def quietly(study, rows):
    with pytest.warns(UserWarning, match="far from every other"):
        study.tell(rows)


def test_draws_are_repeatable_and_like_designs_vary_together(lab):
    study, rows = lab.study(told=4), pd.DataFrame({"a": [0, 0.01, 1], "b": [1, 1, 1]})
    draws = study.sample(rows, 4000, seed=1)
    assert (draws == study.sample(rows, 4000, seed=1)).all()
    near, far = np.corrcoef(draws[..., 0].T)[0, 1:]
    assert near > 0.5 and far < near - 0.3
    assert np.isnan(lab.study(told=0).sample(rows, 2)).all()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.sampled_from([*SHAPES]),
    st.sampled_from([4, 12, 25]),
    st.sampled_from([1e-6, 0.3048, 1000]),
    st.sampled_from([0, -0.5, 273.15, -1e4]),
    st.integers(0, 99),
)
@pytest.mark.filterwarnings("ignore:.*far from every other")
def test_an_outputs_unit_and_zero_change_no_chance(shape, count, unit, zero, seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.random((count + 30, 2)), columns=[*"ab"])
    y = SHAPES[shape](rows["a"] + rows["b"] + rng.normal(0, 0.1, len(rows)))
    low, high = y.quantile(0.6) + 0.01, y.quantile(0.9) + 0.2

    def chances(convert):
        targets = [
            Window({"y": (convert(low), convert(high))}),
            Window({"y": (None, convert(low))}),
        ]
        study = RangeStudy(dict.fromkeys("ab", (0, 1)), "y", targets)
        study.tell(rows.assign(y=convert(y)).head(count))
        return study.probability(rows).to_numpy()

    assert chances(lambda v: (v + zero) * unit) == pytest.approx(chances(lambda v: v), abs=0.005)


def test_an_output_that_has_never_varied_is_trusted_more_as_readings_agree(lab):
    chances = []
    for count in (4, 40):
        study = RangeStudy(lab.space, "dirt", Window({"dirt": (None, 0.5)}))
        study.tell(lab.designs(count).assign(dirt=0))
        chances.append(study.probability(lab.designs(50, seed=1)).mean().item())
    assert chances[0] < 0.6 and chances[1] > 0.95


@pytest.mark.parametrize("repeat", [5.1, 84.0])
def test_a_surprising_hit_stays_possible_and_is_repeated_once(repeat):
    grid = pd.MultiIndex.from_product([range(6)] * 2, names=[*"ab"]).to_frame(index=False)
    y = pd.Series(np.random.default_rng(4).normal(5, 0.5, 36)).mask(grid.index == 14, 85)
    study = RangeStudy(grid, "y", Window({"y": (60, None)}), seed=0)
    quietly(study, grid.assign(y=y).head(30))
    chance = study.probability().iloc[:, 0]
    assert 0.15 < chance[14] < 0.6 and chance.drop(14).max() < 0.01
    with pytest.warns(UserWarning, match="A hit is proposed again"):
        assert study.ask(1).index.tolist() == [14]
    assert 14 not in study.ask(2).index
    study.tell({"proposal": 1, "y": repeat})
    assert len(study.results) == 31 and 14 not in study.ask(2).index
    assert len(study.outliers()) == (repeat < 60)
    assert (study.probability().iloc[14, 0] > chance[14]) == (repeat > 60)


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


def test_a_model_that_predicts_its_results_agrees_with_the_papers_formula(lab):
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
