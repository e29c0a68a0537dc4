from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import differential_evolution

from prefwidgets.benchmarks import Benchmark, run, runner
from prefwidgets.benchmarks.preference.interviews import PEER, against_peer, interview, landscape_of
from prefwidgets.benchmarks.preference.tastes import person
from prefwidgets.benchmarks.runner import grid
from prefwidgets.datasets.landscapes import LANDSCAPES


def test_an_interrupted_run_resumes_with_what_is_left():
    measured, failing = [], {2}

    def square(n):
        if n in failing:
            raise RuntimeError("interrupted")
        measured.append(n)
        return [{"square": n * n}]

    squares = Benchmark(
        name="s", about="", jobs=grid(n=[1, 2]), measure=square, summarise=lambda t: t
    )
    run(squares, only={"n": ["1"]})
    with pytest.raises(RuntimeError):
        run(squares)
    failing.clear()
    with ThreadPoolExecutor(2) as executor:
        run(squares, executor=executor)
    assert measured == [1, 2]
    assert Path("results/s/table.csv").read_text().split() == ["n,square", "1,1", "2,4"]


def test_our_runs_go_when_the_code_changes_and_a_peers_stay(monkeypatch):
    measured = []
    both = Benchmark(
        name="b",
        about="",
        jobs=grid(method=["ours", "theirs"]),
        measure=lambda method: measured.append(method) or [{"score": 1}],
        summarise=lambda table: table,
        peers=["theirs"],
    )
    package = Path("package")
    package.mkdir()
    monkeypatch.setattr(runner, "fingerprint", partial(runner.fingerprint, package))
    for source in ("x = 1", "x = 1", "x = 2"):
        (package / "model.py").write_text(source)
        run(both)
    assert measured == ["ours", "theirs", "ours"]
    assert len([*Path("results/b/runs").rglob("*.csv")]) == 2


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("branin", "Branin"),
        ("levy", "Levy"),
        ("holder", "HolderTable"),
        ("rosenbrock", "Rosenbrock"),
        ("michalewicz", "Michalewicz"),
        ("hartmann", "Hartmann"),
    ],
)
def test_landscapes_match_botorch(name, theirs):
    pytest.importorskip("botorch")
    import torch
    from botorch import test_functions

    ours = landscape_of(name)
    problem = getattr(test_functions, theirs)(*[ours.dimensions] * (ours.dimensions > 2))
    unit = np.random.default_rng(0).random((20, ours.dimensions))
    points = torch.tensor(ours.low + unit * np.subtract(ours.high, ours.low))
    assert ours.value(unit) == pytest.approx(problem(points).numpy(), rel=1e-5, abs=1e-8)
    assert ours.minimum == pytest.approx(problem.optimal_value, rel=1e-4)


def test_the_other_minima_are_where_the_literature_puts_them():
    assert landscape_of("schwefel").regret(np.full(5, 0.9209687)) == pytest.approx(0, abs=1e-5)
    foxholes = LANDSCAPES["de-jong"]
    found = differential_evolution(lambda x: foxholes.value(x)[0], [(0.2, 0.3)] * 2, seed=0)
    assert found.fun == pytest.approx(foxholes.minimum, abs=1e-4)


def test_the_ratio_to_the_peer_is_the_stated_one():
    rows = interview("branin", "blend", 0, given=3, asked=2)
    table = pd.concat(
        pd.DataFrame(rows).assign(method=method, function=function, regret=regret)
        for method, regrets in (("blend", (0.05, 0.35)), (PEER, (0.35, 0.35)))
        for function, regret in zip("ab", regrets, strict=True)
    )
    assert against_peer(table).loc[("blend", "geometric mean"), "ratio"] == pytest.approx(0.5)


def test_a_person_with_own_appeal_likes_a_row_as_in_the_table():
    who = person("20 flats", "appeal", 0)
    by_row = who.options.apply(who.utility, axis="columns").astype(float)
    assert by_row.tolist() == pytest.approx(who.utility(who.options).tolist())


def test_a_listed_function_gets_its_mean_and_standard_error_over_seeds(monkeypatch):
    monkeypatch.setattr(runner, "BENCHMARKS", {})

    @runner.benchmark("twice", grid(n=[1], seed=[1, 3]), grid(n=[2], seed=[1, 2, 6]))
    def product(n, seed):
        """The product.

        And more.
        """
        return {"y": n * seed}

    assert runner.BENCHMARKS["twice"].about == "The product."
    run(runner.BENCHMARKS["twice"])
    summary = pd.read_csv("results/twice/summary.csv", index_col="n")
    assert summary.loc[1].to_dict() == {"y": 2, "y_sem": 1, "runs": 2}
    assert summary.loc[2].tolist() == pytest.approx([6, np.sqrt(28 / 3), 3], rel=1e-3)
