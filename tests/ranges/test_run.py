from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from functools import partial
from itertools import count
from time import sleep

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import prefwidgets as pw


def simulate(design):
    return {"y": design["a"] + design["b"], "z": design["a"] - design["b"]}


def test_a_run_finds_hits_and_shows_progress(lab, capsys):
    studies = [lab.study(told=0, seed=seed) for seed in range(5)]
    assert all(len(study.run(simulate, 5, batch=3)) == 15 for study in studies)
    assert sum(len(study.hits()) for study in studies) >= 5 * 8
    assert "5/5" in capsys.readouterr().err
    assert len(studies[0].run(simulate, 5, batch=3)) == 30


def test_the_order_in_which_results_return_changes_nothing(lab):
    def slow(design):
        sleep(design["a"] / 20)
        return simulate(design)

    here, there = lab.study(), lab.study()
    here.run(simulate, 3, batch=4)
    with ThreadPoolExecutor(4) as executor:
        there.run(slow, 3, batch=4, executor=executor)
    assert_frame_equal(here.proposals, there.proposals)


def test_failed_evaluations_are_recorded(lab):
    answers = iter([lambda: 1 / 0, lambda: None, lambda: [np.nan, np.inf], lambda: [1, np.inf]])
    study = lab.study(told=0)
    with pytest.warns(UserWarning, match="3 evaluations failed"):
        results = study.run(lambda design: next(answers)(), 2, batch=2)
    assert results["failed"].tolist() == [True, True, True, False]
    assert results["error"][0] == "ZeroDivisionError: division by zero"


@pytest.mark.parametrize("stop_at", [0, 4, 6])
def test_an_interrupted_run_resumes(lab, stop_at):
    calls = count()

    def interrupted(design):
        if next(calls) == stop_at:
            raise KeyboardInterrupt
        return simulate(design)

    with pytest.raises(KeyboardInterrupt):
        lab.study(path="study.jsonl").run(interrupted, 4, batch=3)
    resumed = pw.load("study.jsonl").run(interrupted, 4, batch=3)
    assert_frame_equal(resumed, lab.study().run(simulate, 4, batch=3))
    assert next(calls) == 13


def test_a_broken_executor_fails_no_experiment(lab):
    study = lab.study()
    with ThreadPoolExecutor(1, initializer=lambda: 1 / 0) as broken, pytest.raises(BrokenExecutor):
        study.run(simulate, 1, batch=2, executor=broken)
    assert len(study.pending) == 2 and not study.results["failed"].any()


@pytest.mark.parametrize(("returned", "message"), [(1, "1 values for the 2"), ({"y": 1}, "'z'")])
def test_a_function_that_returns_the_wrong_thing_stops_the_run(lab, returned, message):
    study = lab.study(told=0)
    with pytest.raises(ValueError, match=message):
        study.run(lambda design: returned, 3)
    assert study.results.empty


def test_a_curve_may_be_returned_whole_and_extras_are_kept(lab):
    study = pw.RangeStudy(lab.pool(), [f"mwd {i}" for i in range(20)], seed=0)
    results = study.run(lambda row: {"mwd": np.arange(20) * row["a"], "seen": row.name}, 2)
    assert results["mwd 1"].equals(results["a"]) and [*results["seen"]] == [*results.index]


def test_a_run_on_a_local_dask_cluster(lab):
    distributed = pytest.importorskip("distributed")
    local = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        function = partial(
            np.dot, np.diag([2.0, 3.0])
        )  # importable in the worker, as tests are not
        results = lab.study(told=0).run(function, 2, batch=2, executor=client.get_executor())
    assert results["z"].tolist() == (3 * results["b"]).tolist() and len(results) == 4


@pytest.mark.parametrize("threads", [0, 1])
def test_a_typo_stops_the_run_at_once_and_spends_nothing(lab, threads):
    study = lab.study(told=0, options=lab.pool())
    with ThreadPoolExecutor(1) as executor, pytest.raises(KeyError, match="still pending"):
        study.run(lambda design: design["aa"], 20, batch=2, executor=executor if threads else None)
    assert study.results.empty and len(study.proposals) == 2
    assert study.run(simulate, 20, batch=2)["failed"].tolist() == [False] * 40


@pytest.mark.parametrize(
    "slip", [ValueError, FileNotFoundError, AssertionError, NotImplementedError]
)
def test_a_bug_on_a_later_design_stops_the_run_and_fails_nothing(lab, slip):
    calls, study = count(), lab.study(told=0)

    def buggy(design):
        if next(calls) == 3:
            raise slip("a bug")
        return simulate(design)

    with pytest.raises(slip, match="still pending"):
        study.run(buggy, 5, batch=2)
    assert study.results["failed"].tolist() == [False] * 3 and len(study.pending) == 1


@pytest.mark.parametrize(
    "kind", [np.linalg.LinAlgError, TimeoutError, type("Own", (Exception,), {})]
)
def test_a_simulations_own_kind_of_error_is_a_failed_experiment(lab, kind):
    def diverging(design):
        if design["a"] > 0.5:
            raise kind
        return simulate(design)

    with pytest.warns(UserWarning, match="evaluations failed"):
        results = lab.study(told=0).run(diverging, 1, batch=4)
    assert results["failed"].equals(results["a"] > 0.5)


@pytest.mark.parametrize("function", [lambda design: 1 / 0, lambda design: None])
@pytest.mark.parametrize("rounds", [1, 20])
def test_a_function_that_never_works_fails_no_design(lab, function, rounds):
    study = lab.study(told=0, options=lab.pool())
    with pytest.raises(RuntimeError, match="still pending"):
        study.run(function, rounds, batch=2)
    assert study.results.empty and len(study.pending) == min(2 * rounds, 8)
    study.fail(study.pending)
    assert study.results["failed"].all()


def test_a_loop_may_return_the_same_row_again(lab):
    study = pw.RangeStudy({"a": [1, 2, 3]}, "y", seed=0)
    results = study.run(lambda design: {"y": 1.0, "a": 2, "sample": "S1"}, 3)
    assert results[["a", "y"]].to_numpy().tolist() == [[2, 1]] * 3
