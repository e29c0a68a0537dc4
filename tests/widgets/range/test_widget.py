"""The kernel's half of the range widget. tests/browser has the other half."""

from base64 import b64decode
from threading import Event

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.ranges.maps import probability_map
from prefwidgets.widgets.range import widget as range_widget


def make(targets=None, size=1.0, count=12):
    study = pw.RangeStudy({"a": (0.0, 1.0), "b": ["p", "q"], "c": [True, False]}, [*"uv"], targets)
    batch = study.ask(count)
    study.tell(batch.assign(u=size * (1 + batch["a"]), v=100 * size * batch["a"] ** 2))
    return study


def look_at_everything(call, widget):
    state = call(widget, "state")
    target = state["targets"][0]
    for kind in ("map", "outputs", "progress", "check", "portfolio"):
        options = {"target": target} if kind in ("map", "outputs") else {}
        figure = call(widget, "figure", kind=kind, options=options)
        for k, trace in enumerate(figure["data"]):
            if trace.get("hovertext"):
                assert call(widget, "hover", kind=kind, options=options, trace=k, point=0)
    for name in ("finding", "regions", "pending"):
        state[name] = call(widget, name, target=target["name"])
    assert call(widget, "effects")["says"]
    assert call(widget, "chances")["says"]
    assert len(call(widget, "results", page=0)["rows"]) == len(widget.study.results)
    return state


@pytest.mark.parametrize("targets", [[], [pw.Ball({"u": 1.23456789}, 0.1, name="mine")]])
@pytest.mark.parametrize("count", [0, 12])
def test_looking_changes_nothing(call, targets, count):
    study = make(targets, count=count)
    study.ask(2)
    before, widget = study.journal_bytes(shareable=False), pw.RangeWidget(study)
    state = look_at_everything(call, widget)
    assert call(widget, "nearest_design", target=state["targets"][0]).keys() == {*"abc"}
    assert study.journal_bytes(shareable=False) == before
    assert study.path is None


def test_a_pool_with_names_dates_and_blanks(call):
    pool = pd.DataFrame(
        {
            "made": pd.date_range("2024-01-01", periods=12),
            "kind": [*"xyz"] * 4,
            "dose": [np.nan, *range(11)],
        },
        index=[f"lot {i}" for i in range(12)],
    )
    study = pw.RangeStudy(pool, "u", pw.Window({"u": (2, None)}), seed=0)
    study.tell(pd.DataFrame({"u": range(6), "price": 3.5}, pool.index[:6]))
    study.ask(2)
    widget = pw.RangeWidget(study)
    state = look_at_everything(call, widget)
    assert state["costs"] == ["dose", "price"]
    assert [row["design"][0] for row in state["pending"]["rows"]] == [*study.pending.index]
    assert call(widget, "ask", count=9) == "Only 4 designs left to propose."


@pytest.mark.parametrize("size", [1e-8, 1, 1e9])
def test_a_new_ball_is_scaled_by_the_spread_of_that_moment(call, size):
    study = make(size=size)
    call(pw.RangeWidget(study), "add_target", shape="ball")
    (ball,) = study.targets
    results = study.results[["u", "v"]]
    assert ball.scale == pytest.approx(results.std(ddof=0).to_dict(), rel=0.05, abs=0)
    assert ball.centre == pytest.approx(results.median().to_dict(), rel=0.01, abs=0)
    with pytest.warns(UserWarning, match="far from every other"):
        study.tell({"a": 0.5, "b": "p", "c": True, "u": 50 * size, "v": 0})
    assert study.targets == [ball]
    assert pw.load(study.path).targets == [ball]


def test_adding_or_dropping_an_output_keeps_the_others_tolerances(call):
    study = make(pw.Ball({"u": 1.5}, 0.125))
    widget = pw.RangeWidget(study)

    def use(output, used):
        call(widget, "use_output", target=study.targets[0].name, output=output, used=used)
        return study.targets[0].tolerances

    both = use("v", True)
    assert both["u"] == 0.125
    assert both["v"] == pytest.approx(study.spread["v"] / 2, rel=0.1)
    assert use("u", False) == {"v": both["v"]}
    with pytest.raises(AssertionError, match="needs an output"):
        use("v", False)


def test_a_target_changes_its_kind_and_keeps_its_name_and_place(call):
    study = make(pw.Ball({"u": 1.5}, 0.125, name="aim"))
    kinds = {"window": (1.375, 1.625), "at least": (1.5, None), "at most": (None, 1.5)}
    for shape, ends in kinds.items():
        call(pw.RangeWidget(study), "reshape", target="aim", shape=shape)
        assert study.targets == [pw.Window({"u": ends}, name="aim")]
    call(pw.RangeWidget(study), "reshape", target="aim", shape="ball")
    assert study.target("aim").centre == {"u": 1.5}


def test_renaming_keeps_a_targets_place_and_never_overwrites_another(call):
    study = make([pw.Ball({"u": 1}, 1, name="one"), pw.Ball({"u": 2}, 1, name="two")])
    widget = pw.RangeWidget(study)
    first = call(widget, "state")["targets"][0]
    with pytest.raises(AssertionError, match="name of its own"):
        call(widget, "save_target", target=first | {"name": "two"}, replaces="one")
    call(widget, "save_target", target=first | {"name": "three"}, replaces="one")
    assert [target.name for target in study.targets] == ["three", "two"]


def test_a_curve_is_aimed_at_a_result(call):
    names = [f"bin {i}" for i in range(15)]
    study = pw.RangeStudy({"a": (0.0, 1.0)}, names)
    sizes = np.linspace(0, 1, 6)
    study.tell(pd.DataFrame(np.outer(sizes, range(15)), columns=names).assign(a=sizes))
    widget = pw.RangeWidget(study)
    call(
        widget,
        "centre_on",
        target=look_at_everything(call, widget)["targets"][0]["name"],
        position=5,
    )
    assert study.targets[0].centre == dict(zip(names, range(15), strict=True))


def test_inputs_are_first_held_at_the_result_nearest_the_target(call):
    study = make(pw.Ball({"u": 1.4}, 0.01))
    held = call(
        widget := pw.RangeWidget(study), "nearest_design", target=widget.state()["targets"][0]
    )
    assert held["a"] in {*study.results["a"]}
    assert abs(held["a"] - 0.4) == pytest.approx((study.results["a"] - 0.4).abs().min())  # or a tie


def test_an_outputs_largest_effect_fills_its_bar(call):
    study = pw.RangeStudy(dict.fromkeys("ab", (0.0, 1.0)), "u", seed=0)
    study.tell((batch := study.ask(20)).assign(u=2 * batch["a"] + batch["b"]))
    (_, (_, first)), (_, (_, second)) = call(pw.RangeWidget(study), "effects")["rows"]
    assert (first, second) == (1, pytest.approx(0.5, abs=0.05))


def test_a_picked_cost_is_a_feature_of_the_choice_and_its_cheapest_hit_is_offered(call):
    study = pw.RangeStudy({"a": (0.0, 9.0)}, "u", pw.Window({"u": (0, None)}))
    study.tell(pd.DataFrame({"a": range(6), "u": range(6), "fee": [9, 8, 1, 7, 6, 5]}))
    call(widget := pw.RangeWidget(study), "choose", target=None, k=2, cost="fee")
    assert widget.choice.features.at["fee", "used"] and 1 in [*widget.choice._domain.rows["fee"]]


def test_another_kind_of_study_is_refused():
    with pytest.raises(ValueError, match="RangeStudy, not a dict"):
        pw.RangeWidget({})


def test_each_batch_downloads_under_a_name_of_its_own(call):
    study = make()
    study.save_to("lab.jsonl")
    study.ask(3)
    assert call(pw.RangeWidget(study), "export", name="batch.csv") == "lab-batch-13-to-15.csv"


def test_the_browser_gets_the_maps_own_numbers(call):
    study = make(pw.Ball({"u": 1.5}, 0.1))
    sent = call(pw.RangeWidget(study), "figure", kind="map", options={})["data"][0]["z"]
    chances = np.frombuffer(b64decode(sent["bdata"]), sent["dtype"])
    np.testing.assert_array_equal(chances, probability_map(study).data[0].z.ravel())


def test_the_map_is_served_while_the_findings_are_worked_out(call, monkeypatch):
    free = Event()
    monkeypatch.setattr(range_widget, "find_regions", lambda *_: free.wait())
    widget = pw.RangeWidget(make(pw.Window({"u": (1.2, None)}, name="high"), count=20))
    assert widget.on_finding("high") == {"later": True}
    assert call(widget, "figure", kind="map", options={"regions": []})["data"]
    free.set()
    assert widget.study.regions()[0].says in call(widget, "finding", target="high")["says"]


def test_fixing_an_input_takes_it_off_the_axes_and_is_one_step_to_undo(call):
    study = make(pw.Window({"u": (1, None)}))
    widget = pw.RangeWidget(study)
    call(widget, "settings", fixed={"b": "q"}, cost={"a": 2})
    state = look_at_everything(call, widget)
    there = (study.results["b"] == "q").sum()
    assert state["axes"] == ["a", "c"]
    assert state["tallies"] == [
        f"{there} hits in {there} results at b q, and {12 - there} at other values"
    ]
    call(widget, "undo")
    assert (study.fixed, study.cost) == ({}, None)


def test_an_output_over_several_decades_gets_a_logarithmic_slider(call):
    study, a = pw.RangeStudy({"a": (0.0, 1.0)}, ["thick", "plain"]), np.linspace(0, 1, 15)
    study.tell(pd.DataFrame({"a": a, "thick": 10 ** (4 * a), "plain": 1e-4 + a}))
    thick, plain = (each["scale"] for each in call(pw.RangeWidget(study), "state")["outputs"])
    assert thick == {"low": 0.5, "high": 20_000, "log": True}
    assert (plain["low"], plain.get("log")) == (0, None)


def test_choosing_among_the_hits_goes_on_where_it_stopped(call):
    study = make(pw.Window({"u": (1.2, None)}, name="high"))
    widget = pw.RangeWidget(study)
    call(widget, "choose", target="high", k=4)
    assert [*widget.choice._domain.rows.index] == sorted(study.portfolio(4).index)
    widget.choice.tell(widget.choice.ask(), "left")
    later = pw.RangeWidget(pw.load(study.path))
    call(later, "choose", target="high", k=4)
    assert len(later.choice.answers) == 1
    later.study.set_target(pw.Window({"u": (None, 1.3)}, name="high"))
    call(later, "choose", target="high", k=4)
    assert later.choice.answers.empty


def test_a_running_study_gains_an_output_and_inputs_and_keeps_its_results(call):
    widget = pw.RangeWidget(study := make([pw.Ball({"u": 1.5}, 0.2)]))
    call(widget, "add_column", name="w", typed=[])
    call(widget, "add_column", name="stir", typed=["100", "900", "300"])
    call(widget, "add_column", name="vial", typed=["glass, steel,", "glass"])
    assert (study.outputs, study._domain.dimensions["vial"]) == ([*"uvw"], ["glass", "steel"])
    assert study.results[["stir", "vial"]].to_numpy().tolist() == [[300, "glass"]] * 12
    call(widget, "add_column", name="pH", typed=["2", "9", ""])
    call(widget, "ask", count=2)
    assert look_at_everything(call, widget)["pending"]["inputs"][-1]["name"] == "pH"
