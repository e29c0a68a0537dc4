import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.domain.features import decode, encode
from prefwidgets.domain.given import as_domain
from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Table


def sample(space, count=3000):
    return space.frame(space.sample(count, np.random.default_rng(0)))


def test_samples_lie_on_the_grid_and_cover_it_evenly():
    rows = sample(
        Space(
            {
                "step": pw.Interval(0.1, 0.55, step=0.1),
                "whole": range(2, 11, 4),
                "log": pw.Interval(1e-8, 1e-4, log=True),
                "choice": ["a", 2, True],
            }
        )
    )
    assert sorted(set(rows["step"])) == [0.1, 0.2, 0.3, 0.4, 0.5]
    assert rows["whole"].value_counts(normalize=True)[[2, 6, 10]].tolist() == pytest.approx(
        [1 / 3] * 3, abs=0.03
    )
    assert (rows["log"] < 1e-6).mean() == pytest.approx(0.5, abs=0.03)
    assert set(rows["choice"]) == {"a", 2, True}


def test_mixtures_sum_on_the_grid_even_in_a_tight_corner():
    dimensions = {"a": (0, 100), "b": pw.Interval(0, 100, step=0.5), "c": range(50), "d": (0, 100)}
    space = Space(dimensions, [pw.Mixture([*"abcd"], 100), pw.Linear({"a": 1}, at_least=98)])
    rows = sample(space, 100)
    assert rows.sum(axis=1).tolist() == pytest.approx([100] * 100, abs=1e-8)
    assert ((rows["a"] >= 98) & (rows["b"] % 0.5 == 0) & (rows.min(axis=1) >= 0)).all()
    assert len(rows.drop_duplicates()) > 20
    with pytest.raises(ValueError, match="No option meets"):
        sample(Space(dimensions, [pw.Linear({"a": 1}, at_least=101)]), 5)


def test_the_unit_form_and_json_lose_nothing():
    dimensions = {"x": pw.Interval(1, 9, log=True, unit="g"), "m": [*"ab"], "n": [8, 1, 2]}
    space = Space(dimensions | {"t": [True, False]}, [pw.Forbid({"m": "a", "t": True})])
    points = space.sample(50, np.random.default_rng(0))
    assert decode(space.features, encode(space.features, points)) == pytest.approx(points)
    assert sample(Space.from_json(space.to_json())).equals(sample(space))


@pytest.mark.parametrize(
    ("options", "settings", "message"),
    [
        ({"temp": (96, 85)}, {}, "'temp'.*reversed"),
        ({"milk": ("oat", "soy")}, {}, "choices as a list"),
        ({"milk": ["oat", "oat"]}, {}, "listed twice"),
        ({"x": (0, 1)}, {"constraints": [pw.Linear({"y": 1}, at_most=1)]}, "no column 'y'"),
        (pd.DataFrame({"price": [1, 2]}), {"features": ["prize"]}, "Did you mean 'price'"),
        (pd.DataFrame({"n": [*"aab"]}), {"label": "n"}, "Row 1, column 'n'.*'a' repeats"),
        (pd.DataFrame({"x": [1, 2, 3]}, index=[*"aab"]), {}, r"\['a'\] repeat"),
        (pd.DataFrame({"x": ["1", "2", "3", "4o"]}), {}, "Row 3, column 'x': '4o'"),
        (pd.DataFrame({"x": [1, np.inf]}), {}, "Row 1, column 'x': 'inf'"),
    ],
)
def test_bad_options_are_named(options, settings, message):
    with pytest.raises(ValueError, match=message):
        as_domain(options, **settings)


MIXED = pd.DataFrame(
    {
        "Item ID": [4, 5, 6, 7],
        "dish": ["soup", "stew", "pie", "tart"],
        "story": ["A long description of this dish, which goes on for well over sixty letters."]
        * 4,
        "photo": ["a.png", "b.JPG", None, "b.JPG"],
        "acid": [1.5, 2, np.nan, 1e-9],
        "hot": [1, 0, 0, 1],
        "vegan": [True, None, False, True],
        "course": ["main", "main", "寿司", None],
        "size": pd.Categorical([*"SLSM"], [*"SML"], ordered=True),
        "day": pd.to_datetime(["2026-01-02", None, "2026-01-04", "2026-02-01"]).tz_localize(
            "Asia/Tokyo"
        ),
        "constant": 3,
    }
)


def test_columns_that_only_identify_a_row_are_not_learned_from():
    features = pw.PreferenceStudy(MIXED).features
    assert features["kind"].tolist() == [
        *("name", "name", "text", "picture", "number", "boolean", "boolean", "category"),
        *("ordered", "date", "number"),
    ]
    assert features["used"].tolist() == [False] * 4 + [True] * 6 + [False]
    assert [f.name for f in Table(MIXED, ["dish", "acid"]).features] == ["dish", "acid"]


@pytest.mark.parametrize("keys", [["dish"], ["Item ID"], ["dish", "hot"], []])
def test_a_table_is_the_same_after_its_journal(keys):
    rows = MIXED.set_index(keys) if keys else MIXED
    study = pw.PreferenceStudy(rows, path="s.jsonl")
    study.tell(study.ask(), "left")
    size, loaded = study.path.stat().st_size, pw.load("s.jsonl")
    assert loaded._domain.columns == study._domain.columns
    np.testing.assert_array_equal(loaded._domain.codes, study._domain.codes)
    assert loaded.best().name == study.best().name
    assert pw.PreferenceStudy(rows, path="s.jsonl").path.stat().st_size == size
