from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

from prefwidgets.benchmarks.ranges import ablation, costs, paper, screens
from prefwidgets.benchmarks.ranges.paper import ROUNDS, SURFACES, Pool, balls, load_task
from prefwidgets.benchmarks.runner import grid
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


@pytest.mark.parametrize("name", paper.TOLERANCES)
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
    theirs = paper.published().query("task == @name and acquisition == 'rs'")
    assert np.mean(scores) == pytest.approx(theirs["mean"].item(), abs=0.03)


def test_short_campaigns_fill_every_report(need_data):
    need_data("range-pools")
    table = pd.DataFrame([{"task": "branin"} | paper.scores("branin", seed=0, rounds=3)])
    assert paper.summary(table).loc["all", "over_best_published"] > 1
    assert costs.regions_cost(results=60, targets=1, levels=4, seed=0)["regions"] >= 1


def test_a_starting_hit_is_credited_and_costs_the_last_proposal():
    truth = pd.DataFrame({"y": np.zeros(60)})
    truth.loc[[3, 4, 50, 57, 58, 59], "y"] = 1
    assert Pool(truth, truth).scores(truth, [Ball({"y": 1}, 0.1)], 10) == [4 / 6]


def test_a_screens_hits_are_counted_against_the_best_two_percent(need_data):
    need_data("labs")
    screen = screens.Screen(screens.table_of("oer"))
    assert screen.hits(screen.table.nlargest(60, "y")).sum() == 43
    table = screens.proposals("oer", seed=0).assign(screen="oer", seed=0)
    row = screens.hit_summary(table).loc["oer"]
    assert row["hits"] > 5 and row["over_baybe"] == row["hits"] / 16
    assert row.filter(like="proposals").sum() == 55


def test_a_gain_is_over_the_same_seeds_with_nothing_given(need_data):
    need_data("labs")
    jobs = grid(
        screen=["arylation"], method=["prefwidgets"], given=["nothing", "related"], seed=[1]
    )
    table = pd.DataFrame([job | screens.after_a_campaign(**job) for job in jobs])
    gain = screens.gain_summary(table).loc[("prefwidgets", "related", "all"), "gain"]
    assert table["hits"][0] and gain == pytest.approx(table["hits"][1] / table["hits"][0])


def test_an_ablation_switches_a_part_off_for_one_run_only(need_data):
    need_data("labs")
    row = ablation.ablate("output scales", "oer", seed=1)
    assert row["with"] == ablation.log_score("oer", seed=1) != row["without"]
    assert row["change"] == row["without"] - row["with"]


def test_each_switch_of_the_ablation_names_a_setting():
    for name, value, _ in ablation.PARTS.values():
        assert resolve_name(f"prefwidgets.ranges.{name}") != value
