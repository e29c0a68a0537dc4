import numpy as np
import pandas as pd
import pytest

from prefwidgets.benchmarks import run, triage
from prefwidgets.benchmarks.runner import BENCHMARKS

LEVELS = pd.Series(np.repeat([1, 2, 3, 4], 8), [f"m{i}" for i in range(32)])
TELLING = pd.DataFrame({f"at most {k}": LEVELS.le(k) for k in (1, 2, 3)})


def scores(urgency, seeds=(0,)):
    table = pd.DataFrame({"case": LEVELS.index, "level": LEVELS, "urgency": urgency, "fold": 0})
    return pd.concat(table.assign(seed=seed) for seed in seeds)


def test_folds_share_out_each_level():
    assert (pd.crosstab(triage.folds(LEVELS, 0), LEVELS) == 2).all(axis=None)
    assert not triage.folds(LEVELS, 0).equals(triage.folds(LEVELS, 1))


@pytest.mark.parametrize("method", ["paper's tree", "study tree", "ranking", "PairwiseGP"])
def test_telling_features_rank_every_pair(method):
    if method == "PairwiseGP":
        pytest.importorskip("botorch")
    assert triage.accuracy(triage.held_out(TELLING, LEVELS, method, seeds=[0]))["accuracy"] == 1


def test_a_held_out_message_is_never_learned_from():
    own_flag = pd.DataFrame(np.eye(32, dtype=bool), LEVELS.index, LEVELS.index)
    assert triage.accuracy(triage.held_out(own_flag, LEVELS, seeds=[0]))["ties"] == 1


def test_features_reversed_half_the_time_tell_nothing():
    scores = triage.held_out(TELLING, LEVELS, wrong=0.5)
    assert triage.accuracy(scores)["accuracy"] == pytest.approx(0.5, abs=0.1)


def test_accuracy_agrees_with_counting():
    urgency = np.random.default_rng(0).normal(-LEVELS, 1.5)
    pairs = [(i, j) for i in range(32) for j in range(32) if i // 8 < j // 8]
    result = triage.accuracy(scores(urgency))
    assert result["accuracy"] == pytest.approx(np.mean([urgency[i] > urgency[j] for i, j in pairs]))
    assert result["gap 3"] == np.mean(urgency[:8, None] > urgency[24:])
    assert result["low"] < result["accuracy"] < result["high"]
    pd.testing.assert_series_equal(triage.accuracy(scores(urgency, range(5))), result)


def test_the_interval_is_as_wide_as_fresh_inboxes_vary():
    inboxes = np.random.default_rng(0).normal(-LEVELS, 1.5, (30, 32))
    results = pd.DataFrame([triage.accuracy(scores(urgency)) for urgency in inboxes])
    width = (results["high"] - results["low"]).mean()
    assert width == pytest.approx(2 * 1.96 * results["accuracy"].std(), rel=0.3)


def test_a_buried_emergency_heads_the_list():
    missed = triage.emergencies(scores(-LEVELS.mask(LEVELS.index == "m3", 3)))
    assert missed.iloc[0].to_dict() == {"below": 1 / 3, "level with": 1 / 3}
    assert (missed.index[0], len(missed)) == ("m3", 8)


def test_the_benchmark_runs_on_the_vignettes(need_data):
    need_data("triage")
    benchmark = BENCHMARKS["triage"]
    only = {"seed": ["0"], "method": ["direct score", triage.PAPERS_TREE]}
    table = run(benchmark, only=only)
    assert table["case"].nunique() == 48
    assert benchmark.summary(table).notna().all(axis=None)
