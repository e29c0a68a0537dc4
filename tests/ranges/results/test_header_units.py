import pandas as pd
import pytest

import prefwidgets as pw


@pytest.mark.parametrize(("header", "hours"), [("age (day)", 48), ("age (weeks)", 336)])
def test_a_headers_unit_is_converted(header, hours):
    study = pw.RangeStudy({"age": pw.Interval(1, 999, unit="h")}, "y")
    study.tell(pd.DataFrame({header: [2], "y": [1.0]}))
    assert study.results["age"].tolist() == [hours]


def test_a_role_does_not_drop_a_unit_that_is_unknown():
    study = pw.RangeStudy({"x": (0, 9)}, "strength (MPa)")
    with pytest.raises(ValueError, match="may be in ksi"):
        study.tell({"x": 2, "strength (ksi)": 5}, roles={"strength (ksi)": "strength (MPa)"})
    assert study.results.empty
