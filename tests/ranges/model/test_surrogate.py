from unittest.mock import create_autospec

import numpy as np
import pandas as pd
import pytest

from prefwidgets.ranges.model import surrogate as surrogates
from prefwidgets.ranges.model.curves import find_curves
from prefwidgets.ranges.model.fit import fit_kernel
from prefwidgets.ranges.model.outliers import fit_without_outliers
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window

BINS = [f"bin {i}" for i in range(100)]


def bells(rows):
    grid = np.linspace(0, 1, 100)
    centre, width = 0.3 + 0.2 * (rows["a"] + rows["b"]), 0.15 + 0.05 * rows["a"]
    values = np.exp(-(((grid - centre.to_numpy()[:, None]) / width.to_numpy()[:, None]) ** 2))
    return rows.join(pd.DataFrame(values, rows.index, BINS))


@pytest.fixture
def fits(monkeypatch):
    calls = []
    for method in (fit_kernel, fit_without_outliers):
        spy = create_autospec(method, side_effect=lambda *d, m=method: calls.append(d) or m(*d))
        monkeypatch.setattr(surrogates, method.__name__, spy)
    return calls


def test_leave_one_out_lines_up_with_the_results(lab):
    study = lab.study()
    study.tell(lab.measure(study.ask(4)).iloc[::-1])
    study.tell(lab.measure(lab.designs(3, seed=1)).assign(z=np.nan))
    mean, sd = study.leave_one_out()
    assert mean["y"].to_numpy() == pytest.approx(study.results["y"], abs=0.1)
    assert sd["z"].isna().equals(study.results["z"].isna())


def test_sd_is_that_of_a_new_measurement(lab):
    rng, study = np.random.default_rng(0), lab.study(told=0)
    old, new = (lab.measure(lab.designs(n, seed=n)) for n in (120, 2000))
    study.tell(old.assign(y=old["y"] + rng.normal(0, 0.2, len(old))))
    mean, sd = study.predict(new)
    errors = (new["y"] + rng.normal(0, 0.2, len(new)) - mean["y"]) / sd["y"]
    assert errors.std() == pytest.approx(1, abs=0.2)


def test_targets_never_refit_and_kernels_are_refitted_seldom(lab, fits):
    study = lab.study(told=63)
    assert study.fit_due
    model = study.fit()
    study.set_targets(Ball({"z": 0}, 0.2))
    batch = study.ask(3)
    study.undo()
    assert not study.fit_due and study.fit() is model and len(fits) == 2
    study.tell(lab.measure(batch))
    assert study.fit_due and study.fit() is not model and len(fits) == 2


def test_a_fit_reports_its_progress(lab):
    steps = []
    lab.study().fit(lambda *step: steps.append(step))
    assert steps == [(0, 2), (1, 2), (2, 2)]


def test_curves_are_recognised_by_their_names():
    spectrum = [f"{nm} nm" for nm in range(240, 260)]
    logs = [f"logN {x / 4}" for x in range(-2, 12)]
    curves = find_curves([*spectrum, "yield", "y1", "y2", *logs])
    assert [*curves] == ["nm", "logN"]
    assert curves["nm"]["250 nm"] == 250 and curves["logN"].iloc[0] == -0.5


def test_a_hundred_bins_take_a_few_fits_and_find_the_curve(lab, fits):
    wanted = bells(pd.DataFrame({"a": [0.4], "b": [0.7]}))[BINS].iloc[0]
    study = RangeStudy(lab.space, BINS, Ball(wanted, 0.15), seed=0)
    study.tell(bells(lab.designs(25)))
    new = bells(lab.designs(50, seed=1))
    assert (study.predict(new)[0] - new[BINS]).abs().mean(axis=None) < 0.01
    assert len(fits) <= 10
    study.tell(bells(study.ask(4)))
    assert len(study.hits()) >= 3


def test_a_curve_with_blanks_or_few_results_still_predicts(lab):
    study = RangeStudy(lab.space, BINS, Ball(dict.fromkeys(BINS, 0.3), 1), seed=0)
    rows = bells(lab.designs(20))
    for count in (1, 2):
        study.tell(rows.head(count))
        assert (study.predict(rows)[1] > 0).all(axis=None) and len(study.ask(2)) == 2
    gappy = rows.copy()
    gappy.loc[5:8, BINS[40:60]] = np.nan
    study.tell(gappy)
    assert (study.predict(rows)[0] - rows[BINS]).abs().max(axis=None) < 0.1


@pytest.mark.parametrize(
    "names",
    [
        [a + b for a in "pqrstu" for b in "vwxyz"],
        [f"y{k}" for k in range(14)],
        [f"y{k}" for k in range(30)],
    ],
)
def test_many_outputs_in_different_units_are_each_predicted(lab, names):
    units = np.geomspace(1e-3, 1e3, len(names))
    mixing = np.random.default_rng(0).normal(size=(2, len(names))) * units
    old, new = lab.designs(15), lab.designs(10, seed=1)
    study = RangeStudy(lab.space, names, seed=0)
    study.tell(old.join((old @ mixing).set_axis(names, axis=1)))
    errors = (study.predict(new)[0].to_numpy() - new.to_numpy() @ mixing) / np.abs(mixing).sum(0)
    assert np.abs(errors).max() < 0.05


def test_a_seldom_measured_output_borrows_from_its_twin(lab):
    def measure(rows):
        y = np.sin(7 * rows["a"]) * np.cos(5 * rows["b"])
        return rows.assign(y=y, z=10 - 3 * y + rows["a"])

    told, new, errors = measure(lab.designs(60)), measure(lab.designs(200, seed=1)), {}
    told.loc[10:, "z"] = np.nan
    for correlated in (False, True):
        study = lab.study(told=0, correlated=correlated)
        study.tell(told)
        errors[correlated] = (study.predict(new)[0]["z"] - new["z"]).std()
    assert errors[True] < errors[False] / 2
    assert study.forecast(new).latent.correlated
    assert study.leave_one_out()[0]["z"].count() == 10


def test_an_output_never_measured_is_not_predicted(lab):
    targets = [lab.target, Window({"z": (0, None)}, "up")]
    study = lab.study(told=0, targets=targets, correlated=True)
    study.tell(lab.measure(lab.designs(8)).assign(z=np.nan))
    batch = study.ask(4)
    assert batch["predicted_z"].isna().all() and batch["predicted_y"].notna().all()
    assert batch["probability"].notna().tolist() == [True, False, True, False]
