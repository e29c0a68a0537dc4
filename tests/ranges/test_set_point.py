import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.ranges.findings import set_point_in_words, usual_stray

GOOD = pw.Window({"y": (0.5, None)}, "good")
GRID = pd.MultiIndex.from_product([np.arange(61.0), ["K", "Na"]], names=["heat", "salt"])
POOL = GRID.to_frame(index=False).rename_axis("run")
SPACE = {"heat": (0.0, 60.0), "salt": ["K", "Na"]}


def two_hills(options):
    """A high, narrow one at 12, and with sodium a low, wide one at 42."""
    study, heat = pw.RangeStudy(options, "y", GOOD), POOL["heat"]
    wide = 0.7 * np.exp(-(((heat - 42) / 9) ** 2)) * (POOL["salt"] == "Na")
    study.tell(POOL.assign(y=1.5 * np.exp(-(((heat - 12) / 2.5) ** 2)) + wide))
    return study


@pytest.mark.parametrize("options", [SPACE, POOL])
def test_the_wide_hill_survives_straying_and_its_chance_is_the_mean_over_the_strays(options):
    study = two_hills(options)
    point = study.set_point({"heat": 7})
    assert point["salt"] == "Na" and point["heat"] == pytest.approx(42, abs=2.1)
    strays = pd.DataFrame({"heat": point["heat"] + np.linspace(-7, 7, 999), "salt": "Na"})
    assert point["chance"] == pytest.approx(study.probability(strays)["good"].mean(), abs=0.01)
    assert 0.6 < point["chance"] < 0.85 and study.set_point({"heat": 1})["chance"] > 0.99


def test_a_set_point_keeps_to_the_constraints_and_the_fixed_values(lab):
    study = lab.study(30, fixed={"b": 0.3}, constraints=[pw.Linear({"a": 1}, at_most=0.68)])
    point = study.set_point({"a": 0.15})
    assert point["b"] == 0.3 and 0.63 < point["a"] <= 0.68
    assert point["chance"] == pytest.approx(2 / 3, abs=0.05)


@pytest.mark.parametrize(
    ("stray", "message"),
    [
        ({"heats": 1}, "Did you mean 'heat'"),
        ({"salt": 1}, "cannot stray"),
        ({"heat": -1}, "0 or more"),
        (2, "how far each input"),
        ({"heat": 1}, "two results"),
    ],
)
def test_a_bad_stray_names_the_cause(stray, message):
    with pytest.raises(ValueError, match=message):
        pw.RangeStudy(SPACE, "y", GOOD).set_point(stray)


def test_an_input_that_was_never_varied_is_promised_nothing():
    study = pw.RangeStudy(SPACE | {"time": (0, 9)}, "y", GOOD)
    study.tell(POOL[::9].assign(time=4, y=POOL["heat"] / 60))
    with pytest.raises(ValueError, match="never been varied"):
        study.set_point({"time": 1})


def test_straying_past_a_bound_is_said_and_a_count_is_offered_no_stray():
    study = pw.RangeStudy({"heat": (0.0, 60.0), "n": pw.Interval(2, 8, step=2)}, "y", GOOD)
    heat = np.linspace(0, 60, 16)
    study.tell(pd.DataFrame({"heat": heat, "n": [2, 4, 6, 8] * 4, "y": heat / 110}))
    assert usual_stray(study) == {"heat": 1}
    assert "heat may stray out" in set_point_in_words(study, GOOD, {"heat": 8})
    assert "stray out" not in set_point_in_words(two_hills(SPACE), GOOD, {"heat": 7})
