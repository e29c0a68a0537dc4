from html import unescape

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import prefwidgets as pw
from prefwidgets.domain.features import Feature
from prefwidgets.preference.charts import effect_figure, ranking_figure, weights_figure
from prefwidgets.preference.explanation.svg import effect_svg

FLATS = pw.datasets.made_up_flats(40)


@pytest.fixture(scope="module")
def study():
    study = pw.PreferenceStudy(FLATS, seed=0, winner_is="more tempting")
    pw.Respondent(FLATS["area"] / 30 + FLATS["balcony"]).answer(study, 20)
    return study


def test_the_ranking_is_drawn_best_first_with_nine_tenths_intervals(study):
    figure, ranking = ranking_figure(study, top=5), study.ranking().head(5)
    [dots], rows = figure.data, figure.layout.yaxis
    assert (list(rows.ticktext), rows.autorange) == (list(ranking.index), "reversed")
    drawn = [dots.x - dots.error_x.arrayminus, dots.x + dots.error_x.array]
    assert np.array(drawn) == pytest.approx(
        np.array(norm.interval(0.9, ranking["mean"], ranking["sd"]))
    )
    assert "more tempting" in figure.layout.xaxis.title.text
    assert figure.layout.meta["caption"].startswith("The first 5 of 40 options")
    with pytest.raises(ValueError, match="at least 1"):
        ranking_figure(study, top=0)


def test_only_the_likely_reasons_are_coloured(study):
    figure, reasons = weights_figure(study), study.reasons()
    [bars] = figure.data
    assert dict(zip(figure.layout.yaxis.ticktext, bars.x, strict=True)) == dict(reasons["weight"])
    assert {*reasons.index[np.array(bars.marker.color) == bars.marker.color[0]]} == {
        "area",
        "balcony",
    }


def test_a_number_is_a_curve_in_its_band_and_a_level_is_a_row(study):
    (band, curve), table = effect_figure(study, "area").data, study.effect("area")
    assert (list(curve.x), list(curve.y)) == (list(table["value"]), list(table["mean"]))
    assert list(band.y) == [*table["low"], *table["high"][::-1]]
    figure, table = effect_figure(study, "balcony"), study.effect("balcony")
    assert figure.layout.yaxis.ticktext == ("no", "yes")
    assert figure.data[0].x + figure.data[0].error_x.array == pytest.approx(table["high"])


def test_users_text_stays_text():
    odd = "<b>$x$ %{y}"
    options = pd.DataFrame({odd: [1.0, 2.5, 4.0]}, [odd, "b", "c"])
    study = pw.PreferenceStudy(options, features=[odd], seed=0)
    study.add(odd, "c")
    texts = [
        ranking_figure(study).layout.yaxis.ticktext[0],
        weights_figure(study).layout.yaxis.ticktext[0],
        effect_figure(study, odd).layout.xaxis.title.text,
    ]
    assert [unescape(text) for text in texts] == [odd] * 3
    assert not {*"<>$%"} & {*"".join(texts)}


def test_a_space_is_drawn_before_any_answer_and_a_survey_too():
    empty = pw.PreferenceStudy({"dose": pw.Interval(1, 100, log=True, unit="mg")})
    assert len(ranking_figure(empty).data[0].x) == 0
    across = effect_figure(empty, "dose").layout.xaxis
    assert (across.type, across.title.text) == ("log", "dose (mg)")
    survey = pw.PreferenceStudy(FLATS, seed=0)
    survey.add_rankings({k: [*FLATS["rent"].iloc[k::5].sort_values().index] for k in range(5)})
    assert weights_figure(survey).layout.yaxis.ticktext[0] == "rent"
    assert np.diff(effect_figure(survey, "rent").data[1].y).mean() < 0


def test_the_widgets_small_chart_gives_a_level_its_whole_name():
    names = ["Complete overhaul of the kitchen", "Minor changes"]
    table = pd.DataFrame({"value": names, "mean": [1, -1], "low": [0, -2], "high": [2, 0]})
    picture = effect_svg(Feature("work", "category", levels=tuple(names)), table, 2)
    assert all(f">{name}</text>" in picture for name in names)
