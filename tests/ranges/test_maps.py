import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.ranges import maps
from prefwidgets.ranges.maps import probability_map
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.stills import still

BALL = pw.Ball({"u": 1.0, "v": 0.3}, 0.2)


def told(space, targets=BALL, **options):
    study = pw.RangeStudy(space, ["u", "v"], targets, seed=0, **options)
    batch = study.ask(20)
    study.tell(batch.assign(u=batch["a"] + np.sin(batch["b"]), v=batch["a"] * batch["b"]))
    return study


def caption(figure):
    return figure.layout.meta["caption"]


def cells(heatmap, x, y):
    across, up = np.meshgrid(heatmap.x, heatmap.y)
    return pd.DataFrame({x: across.ravel(), y: up.ravel()})


@pytest.fixture(scope="module")
def mixed():
    return told({"a": (0.0, 1.0), "b": pw.Interval(0.1, 2, log=True), "c": ["p", "q", "r"]})


@pytest.mark.parametrize("method", ["exact", "tb"])
def test_a_held_map_is_the_studys_probability(mixed, method):
    heatmap = probability_map(mixed, axes=["b", "a"], held={"c": "q"}, method=method).data[0]
    expected = mixed.probability(cells(heatmap, "b", "a").assign(c="q"), method)
    np.testing.assert_allclose(heatmap.z.ravel(), expected["target 1"], atol=1e-6)
    assert heatmap.z.max() > 0.5


def test_without_held_values_each_spot_shows_the_best(mixed):
    heatmap = probability_map(mixed).data[0]
    each = [mixed.forecast(cells(heatmap, "a", "b").assign(c=c)) for c in "pqr"]
    best = np.argmax([*map(mixed.targets[0].log_probability, each)], axis=0)
    chances = np.choose(best, [*map(mixed.targets[0].probability, each)])
    assert len({*best}) > 1
    np.testing.assert_allclose(heatmap.z.ravel(), chances, atol=1e-3)


def test_dragging_the_target_calls_no_model(mixed, monkeypatch):
    before = probability_map(mixed, rough=True).data[0].z
    monkeypatch.delattr(Surrogate, "forecast")
    after = probability_map(mixed, pw.Window({"u": (None, 0.5)}), rough=True).data[0].z
    assert np.abs(after - before).max() > 0.5
    assert mixed.targets[0].centre == BALL.centre


def test_results_and_proposals_are_marked_in_real_units():
    study = told({"a": pw.Interval(0, 1, unit="g"), "b": (0.0, 2.0)})
    batch = study.ask(3)
    study.fail(batch["proposal"].iloc[0])
    marks = {trace.name: trace for trace in probability_map(study).data[1:]}
    assert list(marks["hit"].x) == list(study.hits()["a"])
    assert list(marks["proposed"].y) == list(batch["b"][1:])
    assert list(marks["failed"].x) == [batch["a"].iloc[0]]
    assert f"a: {batch['a'].iloc[1]:.4g} g" in marks["proposed"].hovertext[0]


def test_a_mixture_fills_its_triangle_and_leaves_the_rest_blank():
    study = told(dict.fromkeys("abcd", (0.0, 1.0)), constraints=[pw.Mixture([*"abcd"])])
    for held in (None, {"c": 0.3, "d": 0.0}):
        figure = probability_map(study, held=held)
        total = cells(figure.data[0], "a", "b").sum(axis=1).to_numpy()
        blank = np.isnan(figure.data[0].z).ravel()
        assert not blank[total < 0.999].any()
        assert blank[total > 1.001].all()
        assert "constraints" in caption(figure)


def test_a_part_that_the_total_settles_is_not_searched_over():
    study = told(dict.fromkeys("abc", (0.0, 1.0)), constraints=[pw.Mixture([*"abc"])])
    assert "settings" not in caption(probability_map(study, regions=[]))


def test_one_input_gives_a_curve_with_its_band(mixed):
    traces = probability_map(mixed, axes=["a"], held={"b": 0.5, "c": "p"}).data
    band = next(trace for trace in traces if trace.name == "9 runs in 10")
    half = len(band.x) // 2
    forecast = mixed.forecast(pd.DataFrame({"a": band.x[:half], "b": 0.5, "c": "p"}))
    np.testing.assert_allclose(band.y[:half], forecast.quantile(0.05)[:, 0], atol=1e-9)


def test_a_pool_is_drawn_whole_or_else_its_likeliest_are(monkeypatch):
    pool = pd.DataFrame(np.random.default_rng(0).random((3000, 2)), columns=["a", "b"])
    study = told(pool, pw.Ball(BALL.centre, 0.08))
    assert set(probability_map(study).data[0].x) == set(pool["a"])
    monkeypatch.setattr(maps, "MOST_POINTS", 400)
    points, chance = probability_map(study).data[0], study.probability()["target 1"]
    assert len(set(points.x)) == 400
    assert set(pool["a"][chance.nlargest(50).index]) <= set(points.x)
    np.testing.assert_allclose(points.marker.color, chance.set_axis(pool["a"])[points.x], atol=1e-6)


def test_candidates_of_the_same_choices_are_spread_out_and_keep_their_marks():
    pool = pd.MultiIndex.from_product([[*"pqrs"], [*"tuvw"], [1, 2, 3]]).to_frame(False, [*"abc"])
    study = pw.RangeStudy(pool, "y", pw.Window({"y": (2.5, None)}), seed=0)
    study.tell(pool.iloc[::5].assign(y=pool["c"]))
    figure = probability_map(study, regions=[])
    points, *marks = ({*zip(each.x, each.y, strict=True)} for each in figure.data)
    assert figure.layout.xaxis.ticktext == tuple("pqrs")
    assert len(points) == len(pool)
    assert {(round(x), round(y)) for x, y in points} == {*np.ndindex(4, 4)}
    assert set.union(*marks) <= points


def test_small_chances_in_a_pool_differ_in_colour():
    study = told(pd.DataFrame(np.random.default_rng(0).random((50, 2)), columns=["a", "b"]))
    [points, *_] = still(probability_map(study)).axes[0].collections
    colours = points.to_rgba(np.array([0.0001, 0.002, 0.01, 0.04]))
    assert np.abs(np.diff(colours, axis=0)).sum(axis=1).min() > 0.15


def test_a_map_is_for_the_fixed_values():
    study = told(dict.fromkeys("abc", (0.0, 1.0)))
    study.tell({"a": 0.25, "b": 0.5, "c": 0.125, "u": 0.25 + np.sin(0.5), "v": 0.125})
    study.set_fixed({"a": 0.25})
    figure = probability_map(study, pw.Window({"v": (0.1, 0.2)}), regions=[])
    heatmap, marks = figure.data
    forecast = study.forecast(cells(heatmap, "b", "c").assign(a=0.25))
    expected = pw.Window({"v": (0.1, 0.2)}).probability(forecast)
    np.testing.assert_allclose(heatmap.z.ravel(), expected, atol=1e-6)
    assert (marks.name, [*marks.x], [*marks.y]) == ("hit", [0.5], [0.125])
    assert "at a 0.25" in caption(figure)
    with pytest.raises(ValueError, match="'a' is fixed"):
        probability_map(study, axes=["a", "b"])


def test_a_regions_box_is_its_limits_and_a_slice_shows_only_those_that_it_cuts():
    study = pw.RangeStudy({"a": (0.0, 1.0), "b": [*"pqr"], "c": (0.0, 1.0)}, "y", seed=0)
    study.set_target(pw.Window({"y": (1.2, None)}))
    rows = pd.DataFrame(np.random.default_rng(0).random((60, 2)), columns=["a", "c"])
    rows["b"] = [*"pqr"] * 20
    study.tell(rows.assign(y=rows["a"] + rows["c"] - 2 * (rows["b"] == "q")))
    limits = study.regions()[0].limits
    [box] = [
        t for t in probability_map(study, axes=[*"ab"], regions=[1]).data if t.name == "region"
    ]
    assert (np.nanmin(box.x), np.nanmax(box.x)) == limits["a"]
    assert {*np.round(box.y[~np.isnan(box.y)])} == {0, 2} == {"pqr".index(b) for b in limits["b"]}
    for c, drawn in ((np.mean(limits["c"]), ["1"]), (0.0, [])):
        figure = probability_map(study, axes=[*"ab"], held={"c": c}, regions=[1])
        assert [note.text for note in figure.layout.annotations] == drawn


def test_a_rough_map_is_near_the_exact_one(monkeypatch):
    monkeypatch.setattr(maps, "refine", lambda *given: given[3])  # both on the coarse grid
    study = pw.RangeStudy(dict.fromkeys("abc", (0.0, 1.0)), ["u", "v"], BALL, seed=0)
    rows = pd.DataFrame(np.random.default_rng(0).random((30, 3)), columns=[*"abc"])
    study.tell(rows.assign(u=np.exp(6 * rows["a"] + rows["c"] - 3), v=rows["b"]))
    exact, rough = (probability_map(study, regions=[], rough=r).data[0].z for r in (False, True))
    assert exact.max() > 0.9
    assert 0 < np.abs(rough - exact).mean() < 0.01


def test_the_map_says_when_it_knows_too_little_or_sees_no_hope(mixed):
    study = pw.RangeStudy({"a": (0.0, 1.0), "b": (0.0, 1.0)}, ["u", "v"], BALL)
    assert "Too little" in caption(probability_map(study))
    study.tell({"a": 0.5, "b": 0.5, "u": 1, "v": 1})
    assert "Too little" in caption(probability_map(study))
    assert "unlikely anywhere" in caption(probability_map(mixed, pw.Ball({"u": 500}, 1)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"axes": ["a", "a"]}, "two different"),
        ({"axes": ["A"]}, "Did you mean 'a'"),
        ({"held": {}}, "no column 'c'"),
        ({"target": "other"}, "no target 'other'"),
    ],
)
def test_bad_options_are_named(mixed, options, message):
    with pytest.raises(ValueError, match=message):
        probability_map(mixed, **options)


def test_a_map_at_rest_is_fine_and_true_where_a_rough_one_is_coarse():
    study = pw.RangeStudy(dict.fromkeys("abc", (0.0, 1.0)), "u", pw.Window({"u": (0.9, 1.1)}))
    rows = pd.DataFrame(np.random.default_rng(0).random((40, 3)), columns=[*"abc"])
    study.tell(rows.assign(u=rows.a + rows.b**2))
    rough, fine = (probability_map(study, regions=[], rough=r) for r in (True, False))
    assert len(rough.data[0].x) < 40 and len(fine.data[0].x) > 100
    assert rough.layout.xaxis.range == fine.layout.xaxis.range
    a, b = np.meshgrid(fine.data[0].x, fine.data[0].y)
    assert np.mean((fine.data[0].z > 0.5) == (abs(a + b**2 - 1) < 0.1)) > 0.98
