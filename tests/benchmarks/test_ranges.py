from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prefwidgets.benchmarks.ranges import BENCHMARKS, ablation, campaigns, costs, reports, screens
from prefwidgets.benchmarks.ranges.tasks import ROUNDS, SURFACES, TASKS, Pool, balls, load_task
from prefwidgets.ranges.targets import Ball


def test_the_surfaces_match_botorch():
    pytest.importorskip("botorch")
    import torch
    from botorch.test_functions import Ackley, Hartmann

    x = np.random.default_rng(0).random((20, 5))
    assert SURFACES["ackley"].landscape.value(x) == pytest.approx(
        Ackley(5)(torch.tensor(10 * x - 5))
    )
    expected = Hartmann(3)(torch.tensor(x[:, :3]))
    assert SURFACES["hartmann"].landscape.value(x[:, :3]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", TASKS)
def test_random_search_scores_as_published_so_the_protocol_is_the_papers(need_data, name):
    need_data("range-pools")
    task, targets, scores = load_task(name), balls(name), []
    task = task if name in SURFACES else replace(task, credit_starting_hits=False)
    for rng in map(np.random.default_rng, range(12)):
        size = task.starts + 5 * ROUNDS
        if name in SURFACES:
            rows = pd.DataFrame(rng.random((size, len(task.options))), columns=[*task.options])
        else:
            rows = task.options.sample(size, random_state=rng)
        scores += task.scores(task.measure(rows), targets, ROUNDS)
    theirs = reports.published().query(
        "task == @name and tolerance == 0.4 and acquisition == 'random'"
    )
    assert np.mean(scores) == pytest.approx(theirs["published"].item(), abs=0.03)


def test_short_campaigns_fill_every_report(need_data):
    need_data("range-pools")
    pytest.importorskip("botorch")
    by_name = {benchmark.name: benchmark for benchmark in BENCHMARKS}

    def summary(name, *jobs, **more):
        benchmark = by_name[name]
        rows = [job | row for job in jobs for row in benchmark.measure(**job, **more)]
        assert benchmark.plot is None or benchmark.plot(pd.DataFrame(rows)).axes
        return benchmark.summarise(pd.DataFrame(rows))

    jobs = [{"task": "branin", "seed": 0, "acquisition": each} for each in ("diverse", "random")]
    scores = summary("range-scores", *jobs, rounds=3)
    assert scores.loc[("diverse", "all"), "over_best_published"] > 1
    assert scores.loc[("diverse", "branin"), "off_target"] < 0.2
    leads = summary("range-tolerance", *(job | {"tolerance": 0.4} for job in jobs), rounds=3)
    assert leads["diverse_lead"].item() > 1.5
    curve = summary("range-calibration", {"task": "toporg", "seed": 0}, rounds=3)
    assert curve["proposals"].sum() == 15 and (curve["low_95"] <= curve["hit"]).all()
    pair = [{"task": "branin", "seed": 0, "method": each} for each in ("tb", costs.PEER)]
    assert summary("range-cost", *pair, rounds=1).loc[("branin", costs.PEER), "cpu_over_peer"] == 1


def test_a_starting_hit_is_credited_and_costs_the_last_proposal():
    truth = pd.DataFrame({"y": np.zeros(60)})
    truth.loc[[3, 4, 50, 57, 58, 59], "y"] = 1
    assert Pool(truth, truth).scores(truth, [Ball({"y": 1}, 0.1)], 10) == [4 / 6]


def test_a_screens_hits_are_counted_against_the_best_two_percent(need_data):
    need_data("labs")
    hunt = screens.load_hunt("catalysts")
    assert hunt.hits(hunt.output.nsmallest(60).index).sum() == 43
    [row] = screens.hits("catalysts", "diverse", seed=0)
    table = pd.DataFrame(
        [row | {"method": "diverse"}, {"method": screens.PEER, "hits": 4, "cpu": 9}]
    )
    ratios = screens.hit_summary(table.assign(screen="catalysts"))["hits_over_peer"]
    assert row["hits"] > 5 and ratios.tolist() == [row["hits"] / 4, 1]


def test_an_ablation_switches_a_part_off_for_one_run_only():
    jobs = [
        {"suite": "awkward process", "without": w, "seed": 0} for w in ("output scales", "nothing")
    ]
    table = pd.DataFrame([job | ablation.ablate(**job)[0] for job in jobs])
    assert ablation.summary(table).loc[("awkward process", "output scales"), "change"] < -0.3


def test_held_out_predictions_beat_guessing(need_data):
    need_data("range-pools")
    [row] = campaigns.held_out("nanoparticle", 0.0, True, seed=0)
    assert row["error"] < 0.2 and row["brier"] < 0.05
