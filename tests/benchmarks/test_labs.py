import pandas as pd
import pytest

from prefwidgets.benchmarks.ranges import checks, regions, sampling


def test_regions_are_scored_against_the_truth():
    rows = pd.DataFrame(regions.measure("espresso", 0)).assign(task="espresso")
    summary = regions.summary(rows).loc["espresso"]
    assert summary["true"] == pytest.approx(summary["stated"], abs=0.1)
    assert summary["true"] > summary["box round the hits"]


def test_the_check_tells_an_effect_from_noise(monkeypatch):
    monkeypatch.setattr(checks, "REPEATS", 2)
    assert {row["level"] for row in checks.measure("effect", 30, 2)} == {"trusted"}
    assert "trusted" not in {row["level"] for row in checks.measure("noise, each run twice", 10, 2)}


def test_draws_are_about_as_even_as_exact_ones():
    ours, exact = (sampling.measure(method, 4, 0) for method in ("prefwidgets", "exact"))
    assert ours["error"] < 2 * exact["error"] < 0.12
