import pytest


@pytest.fixture
def study(lab):
    """One value is wrong, though it is within the range of the others."""
    study, rows = lab.study(told=0), lab.measure(lab.designs(30))
    rows.loc[rows["y"].idxmin(), "y"] = 1.5
    study.tell(rows)
    return study


def test_a_value_that_the_others_contradict_is_pointed_out_until_it_is_confirmed(study):
    assert study.outliers(model=False).empty
    ((label, odd),) = study.outliers().iterrows()
    assert odd["expected"] == pytest.approx(study.results.loc[label, ["a", "b"]].sum(), abs=0.05)
    with pytest.warns(UserWarning, match=f"sets aside y = 1.5 in result {label}"):
        study.ask(1)
    study.confirm(odd["result id"], "y")
    assert label not in study.outliers().index
    assert study.undo() == "Took back the confirming of y = 1.5."


def test_a_lost_decimal_point_is_pointed_out_with_no_model_until_it_is_corrected(lab):
    study = lab.study()
    with pytest.warns(UserWarning, match="y = 105 in proposal 1 is far from every other"):
        study.tell(study.ask(1).assign(y=105, z=0))
    assert study.outliers(model=False)["result"].tolist() == ["proposal 1"] and study.fit_due
    study.correct(proposal=1, y=1.05)
    assert study.outliers(model=False).empty


def test_a_whole_batch_in_another_unit_is_pointed_out(lab):
    study = lab.study(told=0)
    study.tell(lab.designs(10).assign(y=range(70, 80), z=0))
    with pytest.warns(UserWarning, match=r"y = 0\.77 in proposal 1 is far from every other"):
        study.tell(study.ask(3).assign(y=[0.77, 0.62, 0.78], z=0))


@pytest.mark.filterwarnings("error")
def test_the_highest_of_values_that_span_decades_is_not_odd(lab):
    lab.study(told=0).tell(lab.designs(12).assign(y=[10.0**k for k in range(12)], z=0))
