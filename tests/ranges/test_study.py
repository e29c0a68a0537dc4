import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from prefwidgets.domain.constraints import Forbid, Linear, Mixture
from prefwidgets.domain.space import Interval
from prefwidgets.ranges import delta_uniqueness
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window

EVERY = ["diverse", "tb", "hv", "ei", "lcb", "bax", "random"]
TWO = [Ball({"y": 0.6}, 0.1, name="low"), Window({"y": (1.3, None), "z": (-0.2, 0.2)}, "high")]


@pytest.mark.parametrize("acquisition", EVERY)
@pytest.mark.parametrize("pool", [False, True])
def test_a_batch_is_new_different_fair_and_aimed(lab, acquisition, pool):
    study = lab.study(options=lab.pool(400) if pool else None, targets=TWO, acquisition=acquisition)
    batch, later = study.ask(6), study.ask(4)
    assert [*batch] == ["a", "b", "proposal", "target", "probability", "predicted_y", "predicted_z"]
    assert batch["target"].value_counts().to_dict() == {"low": 3, "high": 3}
    everything = pd.concat([study.results, batch, later])
    assert not everything.duplicated(["a", "b"]).any() and len(study.pending) == 10
    if acquisition != "random":
        assert (
            np.mean(
                [
                    study.target(r.target).contains(lab.measure(batch))[key]
                    for key, r in batch.iterrows()
                ]
            )
            >= 0.5
        )


def test_a_batch_reports_what_the_model_expects(lab):
    study = lab.study(told=5, targets=TWO)
    batch = study.ask(2)
    assert batch["probability"].tolist() == pytest.approx(np.diag(study.probability(batch)))
    assert batch["predicted_z"].tolist() == pytest.approx(study.predict(batch)[0]["z"].tolist())


def test_single_proposals_take_turns(lab):
    study = lab.study(targets=TWO)
    assert [study.ask(1)["target"].item() for _ in range(4)] == ["low", "high"] * 2


@pytest.mark.parametrize("pool", [False, True])
def test_diverse_spreads_its_hits_further_than_tb(lab, pool):
    def different_hits(acquisition):
        study = lab.study(options=lab.pool(2000) if pool else None, acquisition=acquisition)
        for _ in range(3):
            study.tell(lab.measure(study.ask(4)))
        return delta_uniqueness(study.hits()[["a", "b"]], 0.1)

    assert different_hits("diverse") >= different_hits("tb") + 2


def test_a_target_with_no_rows_left_lends_its_turn(lab):
    pool = lab.pool(100)
    rare = Ball(lab.measure(pool)[["y", "z"]].iloc[0], 1e-3, name="rare")
    study = lab.study(told=30, options=pool, targets=[rare, lab.target])
    assert lab.target.contains(lab.measure(study.ask(4))).all()


def test_a_pool_too_large_to_score_whole_still_gives_its_best_row(lab, monkeypatch):
    monkeypatch.setattr("prefwidgets.ranges.search.candidates.MOST_PAIRS", 1)
    pool = lab.designs(50_000)
    needle = Ball(lab.measure(pool)[["y", "z"]].iloc[777], 0.002)
    study = lab.study(told=60, options=pool, targets=needle)
    study.tell(lab.measure(study.ask(3)))
    assert 777 in study.ask(3).index.union(study.results.index)


def test_a_pool_runs_out(lab):
    study = lab.study(told=5, options=lab.pool(8))
    assert sorted(study.ask(10**6).index) == ["m5", "m6", "m7"]
    empty = study.ask(2)
    assert empty.empty and "predicted_y" in empty


def test_a_discrete_space_runs_out_only_at_its_last_design():
    space = {"n": range(40), "m": range(25), "milk": ["oat", "whole"]}
    study = RangeStudy(space, "y", Ball({"y": 3}, 1), seed=0)
    grid = pd.MultiIndex.from_product(space.values(), names=space).to_frame(index=False)
    told = grid.drop([5, 700, 1999])
    study.tell(told.assign(y=np.where(told.index < 5, told["m"], np.nan), failed=told.index > 5))
    assert len(study.ask(5)) == 3 and study.ask(1).empty


def test_a_design_that_was_told_with_a_rounding_error_is_not_proposed():
    study = RangeStudy({"c": [0.7, 0.8, 0.9]}, "y")
    study.tell({"c": 0.7 + 0.1, "y": 1})
    assert sorted(study.ask(3)["c"]) == [0.7, 0.9]


def test_an_output_is_never_a_feature_and_names_are_shown(lab):
    pool = lab.measure(lab.pool()).assign(smiles=lambda rows: "C" + rows.index)
    study = lab.study(options=pool)
    assert study.features["used"].to_dict() == {"a": True, "b": True, "smiles": False}
    assert "smiles" in study.ask(1) and len(study.results) == 12
    assert study.probability().index.equals(pool.index)


def test_cancelled_proposals_are_free_again(lab):
    study = lab.study(told=5, options=lab.pool(7))
    batch = study.ask(2)
    with pytest.raises(ValueError, match="no pending proposal 9"):
        study.cancel([1, 9])
    study.cancel(batch["proposal"].iloc[:1])
    assert study.pending.index.tolist() == [batch.index[1]]
    assert study.ask(2).index.tolist() == [batch.index[0]]


def test_hits_name_what_they_meet(lab):
    study = lab.study(told=0, targets=[lab.target, Window({"z": (0, None)}, "up")])
    study.tell(lab.measure(pd.DataFrame({"a": [0.6, 0.4, 0.9, 0.1], "b": [0.4, 0.6, 0.8, 0.2]})))
    assert study.hits()["target"].tolist() == ["line, up", "line", "up"]
    assert study.hits("up").index.tolist() == [0, 2]


def test_a_portfolio_is_the_most_different_hits_with_their_cost(lab):
    study, a = lab.study(told=0), np.array([0.0, 0.0, 0.05, 0.5, 0.55, 1.0])
    study.tell(lab.measure(pd.DataFrame({"a": a, "b": 1 - a, "price": 9 - a})))
    assert study.portfolio(3)["a"].tolist() == [0, 0.5, 1]
    assert study.portfolio(3, cost="price")["a"].tolist() == [1, 0.5, 0]
    assert study.portfolio(2, cost={"a": 1, "b": 3})["cost"].tolist() == [1, 3]
    assert len(study.portfolio()) == len(study.portfolio(99)) == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lab: lab.study(acquisition="ucb"), "no acquisition 'ucb'"),
        (lambda lab: lab.study(targets=Ball({"Y": 1}, 1)), "Did you mean 'y'"),
        (lambda lab: lab.study(targets=[lab.target] * 2), "name of its own"),
        (lambda lab: lab.study(targets={"y": 1}), "pw.Ball or a pw.Window"),
        (lambda lab: RangeStudy(lab.space, ["y", "y"]), "each output once"),
        (lambda lab: RangeStudy(lab.space, ["a"]), "is an output"),
        (lambda lab: RangeStudy(lab.space, ["target"]), "Rename yours"),
        (lambda lab: RangeStudy(lab.pool().assign(a=1, b=2), "y"), "No column of the pool varies"),
        (lambda lab: lab.study().ask(2.5), "whole number"),
        (lambda lab: lab.study().ask(10**9), "at most 2,000"),
        (lambda lab: lab.study().predict(), "Pass the designs"),
        (lambda lab: lab.study().predict({"a": 0.5}), "no column 'b'"),
        (lambda lab: lab.study().predict({"a": 0.5, "b": np.nan}), "'b' needs a number"),
        (lambda lab: lab.study().hits("lin"), "no target 'lin'"),
        (lambda lab: lab.study().portfolio(0), "above 0"),
    ],
)
def test_bad_input_names_the_cause(lab, call, message):
    with pytest.raises(ValueError, match=message):
        call(lab)


class TestHardCases:
    @pytest.mark.parametrize("told", [0, 1])
    @pytest.mark.parametrize("targeted", [False, True])
    def test_with_too_little_to_go_on_the_batch_fills_the_space(self, lab, told, targeted):
        study = lab.study(told, targets=lab.target if targeted else None)
        batch = study.ask(9)[["a", "b"]]
        assert not study._data.informs(lab.target)
        assert pdist(batch).min() > 0.2 and cdist(lab.designs(500, 1), batch).min(1).max() < 0.45

    @pytest.mark.parametrize("value", [0.0, 0.1, 5e-9])
    def test_equal_results_give_no_false_certainty(self, lab, value):
        size = value or 1
        study = lab.study(told=0, targets=Ball({"y": value}, size / 100, name="same"))
        study.tell((lab.designs(8) / 2).assign(y=value, z=1))
        mean, sd = study.predict({"a": 1, "b": 1})
        assert mean["y"].item() == pytest.approx(value) and size / 20 < sd["y"].item() < 5 * size
        assert study.ask(3)["probability"].between(0, 0.5).all()

    @pytest.mark.parametrize("told", [10, 64])
    def test_replicates_count_and_inform_the_noise(self, lab, told):
        def sd(values):
            study = lab.study(told)
            assert study.tell(pd.DataFrame({"a": 0.5, "b": 0.5, "y": values, "z": 0})) == 3
            return study.predict({"a": 0.5, "b": 0.5})[1]["y"].item()

        assert sd([0.7, 1.0, 1.3]) > 5 * sd([1.0, 1.0, 1.0])

    def test_a_blank_output_is_not_zero_and_the_rest_of_its_row_counts(self, lab):
        study, row = lab.study(told=6), {"a": 0.95, "b": 0.95}
        before = study.predict(row)[0]
        study.tell(row | {"y": None, "z": 3.0})
        after = study.predict(row)[0]
        assert after["y"].item() == before["y"].item() and after["z"].item() > 1

    @pytest.mark.parametrize("acquisition", ["diverse", "tb"])
    def test_a_failed_experiment_and_its_neighbours_are_not_proposed_again(self, lab, acquisition):
        study = lab.study(acquisition=acquisition)
        lost = study.ask(1)
        study.fail(lost["proposal"])
        assert study.pending.empty and study.results["failed"].sum() == 1
        assert cdist(study.ask(5)[["a", "b"]], lost[["a", "b"]]).min() > 0.1

    def test_proposals_lie_on_the_grid_and_meet_the_constraints(self):
        space = {
            "oil": Interval(0, 10, step=0.5),
            "wax": Interval(0, 10, step=0.5),
            "water": Interval(0, 10, step=0.5),
            "shots": range(1, 4),
            "rate": Interval(1e-4, 1, log=True),
            "milk": ["oat", "none"],
            "foam": [False, True],
        }
        rules = [
            Mixture(["oil", "wax", "water"], 10),
            Linear({"oil": 1, "shots": 2}, at_most=9),
            Forbid({"milk": "none", "foam": True}),
            lambda row: row["wax"] != 5,
        ]
        study = RangeStudy(space, "y", Ball({"y": 6}, 0.5), seed=0, constraints=rules)
        rows = study.run(
            lambda r: r["oil"] + r["shots"] + np.log10(r["rate"]), 4, batch=6, progress=False
        )
        parts = rows[["oil", "wax", "water"]]
        assert (parts * 2 % 1 == 0).all(axis=None) and (parts.sum(axis=1) == 10).all()
        assert rows["shots"].dtype == int and (rows["oil"] + 2 * rows["shots"] <= 9).all()
        assert not ((rows["milk"] == "none") & rows["foam"]).any() and (rows["wax"] != 5).all()
        assert not rows.duplicated([*space]).any() and len(study.hits()) >= 8

    def test_a_result_is_taken_as_run(self, lab):
        study = lab.study()
        batch = lab.measure(study.ask(1)).assign(a=0.802)
        study.tell(batch)
        study.tell({"proposal": 1, "y": 1.5, "z": None})
        assert study.pending.empty and study.results["a"].iloc[-1] == 0.802

    def test_a_result_outside_the_bounds_is_used_and_mentioned(self, lab):
        study = lab.study(targets=Ball({"y": 2.4}, 0.1))
        with pytest.warns(match="a = 1.5 is outside the bounds, 0 to 1"), pytest.warns(match="far"):
            study.tell({"a": 1.5, "b": 0.9, "y": 2.4, "z": 7})
        assert study.predict({"a": 1.5, "b": 0.9})[0]["y"].item() == pytest.approx(2.4, abs=0.01)
        assert study.ask(5)[["a", "b"]].stack().between(0, 1).all()

    @pytest.mark.parametrize("far", [Ball({"y": 500}, 0.1), Window({"y": (500, None)})])
    def test_proposals_head_towards_a_far_target(self, lab, far):
        study = lab.study(told=0, targets=[far, Ball({"y": 0.5}, 0.1)])
        study.tell(lab.measure(lab.designs(12) * 0.6))
        batch = study.ask(4).query("target == 'target 1'")
        assert (batch["a"] + batch["b"] > 1.3).all() and (batch["probability"] < 1e-6).all()
        study.tell(lab.measure(batch))
        assert study.hits("target 1").empty

    @pytest.mark.parametrize(("unit", "offset"), [(1e-8, 0), (1e9, 0), (1, 1e9)])
    def test_tiny_and_huge_outputs_behave_as_ordinary_ones(self, lab, unit, offset):
        def chances(unit, offset):
            target = Ball({"y": offset + unit, "z": offset}, 0.4 * unit)
            study, rows = lab.study(told=0, targets=target), lab.measure(lab.designs(6))
            study.tell(rows.assign(y=offset + rows["y"] * unit, z=offset + rows["z"] * unit))
            return study.probability(lab.designs(50, seed=1)).to_numpy()

        assert chances(unit, offset) == pytest.approx(chances(1, 0), abs=0.01)

    def test_a_thousand_results_fit_kernels_on_a_bounded_subset(self, lab, monkeypatch):
        from prefwidgets.ranges.model import surrogate

        sizes, fit = [], surrogate.fit_without_outliers
        monkeypatch.setattr(
            surrogate, "fit_without_outliers", lambda *d: sizes.append(len(d[1].y)) or fit(*d)
        )
        study = lab.study(told=1000)
        assert lab.target.contains(lab.measure(study.ask(5))).all() and 400 <= max(sizes) <= 404
