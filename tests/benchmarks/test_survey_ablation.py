from pkgutil import resolve_name

import numpy as np
import pytest

from prefwidgets.benchmarks.surveys import ablation
from prefwidgets.benchmarks.surveys.conjoint import Survey


@pytest.mark.parametrize("part", ablation.PARTS)
def test_each_switch_changes_a_setting(part):
    assert not np.array_equal(
        resolve_name(f"prefwidgets.preference.{part}"), ablation.PARTS[part][0]
    )


def test_a_drawn_survey_has_all_the_answers_of_so_many_people(need_data):
    need_data("surveys")
    drawn, everyone = (Survey("rail", people).table["id"].value_counts() for people in (25, None))
    assert (len(drawn), len(everyone)) == (25, 235)
    assert drawn.equals(everyone[drawn.index])


def test_a_part_is_switched_off_for_one_run_only(need_data):
    need_data("surveys")
    row = ablation.ablate("crowd.population.MOST_CURVES", seed=0)
    assert row["with"] == ablation.log_loss(0) and row["change"] != 0
