import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.benchmarks.preference import ablation
from prefwidgets.benchmarks.runner import BENCHMARKS


def test_a_part_is_taken_out_for_one_run_only(monkeypatch):
    options = pd.DataFrame({"x": range(9)}, [*"abcdefghi"])
    study = pw.PreferenceStudy(options, seed=0)
    for pair in ["ea", "ei", "db", "fh", "ec", "eg", "ca", "gi"]:  # the middle is best
        study.add(*pair)
    monkeypatch.setattr(ablation, "_cases", lambda _: [(0, study, [[*"da"], [*"fi"]])])
    whole, straight, again = (
        ablation.held_out(part, "")[0] for part in ("nothing", "curves", "nothing")
    )
    assert whole == again
    assert whole["right"] == 1
    assert whole["log_loss"] < straight["log_loss"]


def test_a_part_is_set_beside_the_whole_person_by_person():
    runs = pd.DataFrame(
        {"without": ["nothing"] * 2 + ["slips"] * 2, "task": "sushi", "person": [1, 2, 2, 1]}
    ).assign(log_loss=[0.2, 0.6, 0.9, 0.3])
    summary = BENCHMARKS["preference-ablation"].summary(runs)
    assert summary["log_loss"].tolist() == pytest.approx([0.4, 0.2])
    assert summary["log_loss_sem"].tolist() == pytest.approx([0.2, 0.1])
