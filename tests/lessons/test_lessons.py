import pandas as pd
import pytest
from scipy.stats import ncx2

import prefwidgets as pw
from prefwidgets.datasets import diners, made_up_sushi


def test_the_split_lesson_scores_as_the_tree_does():
    winners, losers = pd.DataFrame({"$x": [1, 2, 3, 6]}), pd.DataFrame({"$x": [7, 8, 1, 9]})
    root = pw.PreferenceTree().fit(winners, losers)._fitted.root
    scene = pw.lessons.choosing_a_split(winners, losers, "$x").on_scene([root.split.threshold])
    assert f"= {root.consistency:.2f} (the best is {root.consistency:.2f})" in scene["caption"]
    assert "the left branch gets 1 and the right 0" in scene["caption"]


def test_a_replay_shows_each_tree_as_it_was():
    study, drawn = pw.PreferenceStudy({"x": (0, 1)}, seed=0), []
    for choice in ("left", "tie", "right"):
        study.tell(study.ask(), choice)
        drawn.append(study.diagram(study.ask()).source)
    assert [pw.lessons.replay(study).scene(k).tree.source for k in (1, 2, 3)] == drawn


def test_the_ball_lesson_gives_the_noncentral_chi_square():
    caption = pw.lessons.tolerance_ball().scene(1.5, 0.5, 1).caption
    assert f"chance of a hit is {ncx2.cdf(2, 2, 4.5):.0%}" in caption


def test_autoplay_draws_a_region_for_each_leaf():
    scene = pw.lessons.autoplay().scene(20)
    regions = scene.figure.axes[0].patches
    assert len(regions) == scene.tree.source.count("Leaf ") > 2
    assert sum(box.get_width() * box.get_height() for box in regions) == pytest.approx(1)


def test_diners_are_replayed_on_the_made_up_survey():
    sushi = made_up_sushi(300)
    assert diners.find_favourites(sushi, range(20), "winner stays on", 9)[9] == 1
    crowd = pw.PreferenceStudy(diners.set_a(sushi), seed=0)
    crowd.add_rankings(sushi.orders_a.iloc[100:])
    panel = pw.Panel(crowd, sushi.respondents)
    assert diners.find_favourites(sushi, range(20), "warm", 5, panel=panel)[5] > 0.5
    right = diners.predict_unseen(sushi, range(20), ["blend"], others=slice(100, None))
    assert right["blend"] > 0.6 > right["chance"] == 0.5
    assert diners.tastes_by(panel, "side")["diners"].sum() == 200
