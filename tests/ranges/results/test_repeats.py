import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw

RNG = np.random.default_rng(0)
SHEETS = {
    "replicates that round alike": (
        pd.DataFrame({"x": RNG.random(3).repeat(8), "y": RNG.normal(0.5, 0.002, 24)}),
        "{:.2f}",
    ),
    "significant digits": (
        pd.DataFrame({"x": RNG.random(9), "y": RNG.integers(10**3, 10**6, 9)}),
        "{:.3g}",
    ),
    "exact halves": (pd.DataFrame({"x": [0.125, 0.375, 0.625], "y": [731, 214, 659]}), "{:.2f}"),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_rounded_copy_is_asked_about_and_never_counts_twice(name):
    sheet, digits = SHEETS[name]
    study, copy = pw.RangeStudy({"x": (0, 1)}, "y"), sheet.map(digits.format).astype(float)
    study.tell(sheet)
    with pytest.raises(pw.UnclearRows):
        study.tell(copy)
    assert (study.tell(copy, replicates=False), len(study.results)) == (0, len(sheet))


def test_a_replicate_that_equals_an_earlier_one_by_chance_is_asked_about():
    study = pw.RangeStudy({"x": (0, 9)}, "y")
    study.tell(pd.DataFrame({"x": range(6), "y": [3, 4, 4, 6, 7, 9]}))
    again = pw.write_table(pd.DataFrame({"x": range(6), "y": [2, 4, 5, 7, 8, 8]}), "again.csv")
    with pytest.raises(pw.UnclearRows, match="by chance") as asked:
        study.tell(again)
    for count, (_, answer) in zip((6, 5), asked.value.options, strict=True):
        assert study.tell(again, **answer) == count
        study.undo()


def test_a_failed_run_is_not_the_same_designs_earlier_result():
    study = pw.RangeStudy({"x": (0, 9)}, "y")
    study.tell({"x": 2, "y": 5})
    assert study.tell({"x": 2, "y": "failed"}) == 1
    assert study.results["failed"].tolist() == [False, True]
