import itertools

import numpy as np
import pandas as pd
import pytest

from prefwidgets import Ball, RangeStudy, Window, datasets
from prefwidgets.ranges.search import tuning

LIGANDS = [f"L{k}" for k in range(14)]


def screen():
    rows = itertools.product(LIGANDS, ["KOH", "CsF", "TEA"], [20, 40, 60, 80])
    pool = pd.DataFrame(rows, columns=["ligand", "base", "heat"])
    return pool, pool["heat"] / 4 + 60 * (pool["ligand"] == "L0")


def test_a_first_batch_repeats_no_level_while_one_is_untried():
    study = RangeStudy(screen()[0], "y", seed=0)
    assert sorted(study.ask(14)["ligand"]) == sorted(LIGANDS)


def test_untried_levels_get_a_trial_even_once_one_level_gives_hits():
    pool, y = screen()
    study = RangeStudy(pool, "y", Window({"y": (60, None)}), seed=0)
    study.tell(pool.assign(y=y).iloc[[0, 3, 5, 10, *range(12, 48)]])
    assert study.untried() == {"ligand": sorted(LIGANDS[4:])}
    batch = study.ask(10)
    assert batch["ligand"].isin(LIGANDS[4:]).sum() >= 2 and (batch["ligand"] == "L0").sum() >= 5


def test_a_search_says_when_it_has_stalled():
    pool, y = screen()
    study = RangeStudy(pool, "y", Window({"y": (99, None)}, "pure"), seed=0)
    study.tell(pool.assign(y=y).head(40))
    assert study.stalled() is None
    study.tell(study.ask(3).assign(y=y))
    assert study.stalled() is None
    study.tell(study.ask(20).assign(y=y))
    assert "None of the last 23 results has come any closer to 'pure'" in study.stalled()


def test_a_target_that_has_run_out_of_rows_gives_up_its_turns(lab):
    pool = lab.measure(lab.pool(200))
    rare, common = Window({"y": (pool["y"].max(), None)}, "rare"), Window({"y": (0.5, 1)}, "common")
    study = RangeStudy(pool, ["y", "z"], [rare, common], seed=0)
    study.tell(pool.nlargest(5, "y"))
    study.tell(pool.head(20))
    assert study.ask(8)["target"].eq("common").all()


def test_the_target_with_fewer_hits_gets_more_of_a_batch(lab):
    pool = lab.measure(lab.pool(600))
    targets = [Window({"y": (None, 0.9)}, "low"), Window({"y": (1.1, None)}, "high")]
    study = RangeStudy(pool, ["y", "z"], targets, seed=0)
    study.tell(pd.concat([pool.query("y < 0.9").head(40), pool.query("y > 1.1").head(4)]))
    assert study.ask(10)["target"].eq("high").sum() >= 8


@pytest.mark.parametrize("in_pool", [False, True])
@pytest.mark.parametrize("cost", [{"a": 5, "b": 1}, "z"])
def test_proposals_lean_to_cheaper_hits(lab, in_pool, cost):
    batches = [
        lab.measure(lab.study(20, lab.pool(500) if in_pool else None, cost=each).ask(4))
        for each in (None, cost)
    ]
    assert lab.target.contains(batches[1]).all()
    assert batches[1]["a"].mean() < batches[0]["a"].mean() - 0.1


@pytest.mark.parametrize("in_pool", [False, True])
def test_other_values_of_a_fixed_input_are_learned_from_and_not_proposed(lab, in_pool):
    rows = lab.designs(400).assign(b=np.tile([0.2, 0.5, 0.7, 0.9], 100))
    study = lab.study(0, rows if in_pool else None, fixed={"b": 0.7})
    study.tell(lab.measure(rows.query("b != 0.7").head(20)))
    batch = lab.measure(study.ask(3))
    assert batch["b"].eq(0.7).all() and lab.target.contains(batch).all()


def test_a_young_search_of_a_smooth_process_moves_between_the_values_that_it_has_tried():
    machine, hits = datasets.simulated_espresso(), 0
    for seed in range(6):
        target = Ball({"extraction": 20, "strength": 9}, 1)
        study = RangeStudy(machine.space, machine.outputs, target, seed=seed)
        for _ in range(4):
            study.tell(machine.measure(study.ask(5)))
        hits += len(study.hits())
    assert hits >= 27


def test_a_batch_of_long_shots_does_not_stake_everything_on_one_guess(monkeypatch):
    pool, y = screen()
    study = RangeStudy(pool, "y", Window({"y": (60, None)}), seed=0)
    study.tell(pool.assign(y=y).query("ligand in ['L0', 'L1', 'L2']").iloc[[0, 13, 18, 27, 32]])

    def overlap():
        batch = study.ask(6)
        study.cancel(batch)
        return np.triu(study.fit().overlap(study.to_unit(batch)), 1).sum()

    hedged = overlap()
    monkeypatch.setattr(tuning, "SHORTLIST", 0)
    assert hedged < 0.8 * overlap()
