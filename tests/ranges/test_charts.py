from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path
from matplotlib.text import Text

import prefwidgets as pw
from prefwidgets.ranges import charts
from prefwidgets.ranges.figures.plotting import MARKERS
from prefwidgets.ranges.maps import probability_map
from prefwidgets.ranges.stills import still

ODD = r"<i>$\oops{$</i> & 5%"
TARGETS = [
    pw.Ball({"u": 1, "v": 0.3}, 0.3, {"v": 0.5}, name="ball"),
    pw.Window({"u": (1.2, None), "v": (None, 0.6)}, name=ODD),
]
FIGURES = [
    probability_map,
    lambda study: probability_map(study, axes=[ODD]),
    charts.outputs_figure,
    lambda study: charts.outputs_figure(study, axes=["v"]),
    charts.progress_figure,
    charts.trust_figure,
    charts.portfolio_figure,
]


def make(outputs=lambda a, b: (a + b, a * b), count=40, pool=False):
    rows = pd.DataFrame(np.random.default_rng(0).random((60, 2)), columns=[ODD, "b"])
    study = pw.RangeStudy(
        rows if pool else dict.fromkeys(rows, (0.0, 1.0)), [*"uv"], TARGETS, seed=0
    )
    rows = rows.head(count)
    u, v = outputs(rows[ODD], rows["b"])
    study.tell(rows.assign(u=u, v=v, price=10 - rows["b"]))
    return study


@pytest.fixture(scope="module")
def study():
    return make()


def traces(figure):
    return {trace.name: trace for trace in figure.data}


@pytest.mark.parametrize("target", TARGETS)
def test_the_drawn_region_holds_the_hits_and_nothing_else(study, target):
    drawn = traces(charts.outputs_figure(study, target.name))
    region = Path(np.column_stack([drawn["target"].x, drawn["target"].y]))
    inside = {k: region.contains_points(np.c_[drawn[k].x, drawn[k].y]) for k in ("hit", "measured")}
    assert inside["hit"].sum() == len(study.hits(target.name)) > 2
    assert not inside["measured"].any()


def test_progress_counts_each_targets_hits(study):
    ends = [trace.y[-1] for trace in charts.progress_figure(study).data]
    assert ends == [len(study.hits(target.name)) for target in TARGETS]


def test_the_model_check_tells_signal_from_noise(study):
    figure = charts.trust_figure(study, "v")
    np.testing.assert_allclose(
        traces(figure)["measured"].y, study.check()["v"].held_out["predicted"]
    )
    assert "can be trusted" in figure.layout.meta["caption"]
    noise = make(lambda a, b: np.random.default_rng(1).normal(size=(2, len(a))))
    assert "can be trusted" not in charts.trust_figure(noise).layout.meta["caption"]


def test_the_portfolio_has_a_line_per_hit_and_ends_in_the_cost(study):
    figure = charts.portfolio_figure(study, 3, target="ball", cost="price")
    hits = study.portfolio(3, target="ball", cost="price")
    assert figure.layout.xaxis.ticktext[1:] == ("b", "u", "v", "price")
    np.testing.assert_allclose([trace.y[1] for trace in figure.data[1:]], hits["b"])
    assert [trace.y[-1] for trace in figure.data[1:]][::2] == [0, 1]


def test_a_curve_is_drawn_as_a_curve():
    names, x = [f"{nm} nm" for nm in range(400, 420)], np.arange(400, 420)
    goal = np.sin(x / 5)
    study = pw.RangeStudy({"a": (0.0, 2.0)}, names, pw.Ball(pd.Series(goal, names), 0.1))
    sizes = np.linspace(0, 2, 13)
    study.tell(pd.DataFrame(np.outer(sizes, goal), columns=names).assign(a=sizes))
    drawn = traces(charts.outputs_figure(study))
    np.testing.assert_allclose([drawn["target"].x, drawn["target"].y], [x, goal])
    np.testing.assert_allclose(drawn["hit"].y[:-1], goal)
    assert "can be trusted" in charts.trust_figure(study).layout.meta["caption"]
    band = traces(charts.outputs_figure(study, pw.Window(dict.fromkeys(names[3:6], (0, 1)))))
    assert ({*band["target"].x}, {*band["target"].y}) == ({403, 404, 405}, {0, 1})


@pytest.mark.parametrize("count", [0, 1, 8])
@pytest.mark.parametrize("pool", [False, True])
def test_every_figure_copes_with_few_equal_blank_or_failed_results(count, pool):
    study = make(lambda a, b: (a * 0 + 1, (b * 0 + 0.3).where(b.index != 1)), count, pool)
    study.fail(study.ask(2)["proposal"].iloc[0])
    plane, line, outputs, one, progress, trust, portfolio = (draw(study) for draw in FIGURES)
    hits, blank = count - (count > 1), int(count > 1)
    assert marks(plane) == nonzero(hit=hits, measured=blank, failed=1, proposed=1)
    for figure in (plane, line):
        assert ("best chance" if count > 1 else "Too little to go on") in caption(figure)
    for figure in (outputs, one):
        assert marks(figure).get("hit", 0) == hits
        assert ("There is no result" in caption(figure)) == (count == 0)
    assert [trace.y[-1] for trace in progress.data] == [hits, 0]
    assert marks(trust) == nonzero(measured=count * (count > 5))
    assert ("takes 5 different designs" in caption(trust)) == (count < 5)
    assert len(portfolio.data[1:]) == min(hits, 5)
    assert ("no hit yet" in caption(portfolio)) == (count == 0)


def marks(figure):
    drawn = (trace for trace in figure.data if trace.name in MARKERS and trace.mode == "markers")
    return {trace.name: int(np.isfinite(trace.x + trace.y).sum()) for trace in drawn}


def nonzero(**counts):
    return {kind: count for kind, count in counts.items() if count}


def caption(figure):
    return figure.layout.meta["caption"]


def test_the_portfolio_labels_every_level_that_it_draws():
    study = pw.RangeStudy({"salt": [*"pqrs"], "x": (0, 1)}, "y", pw.Window({"y": (1, None)}))
    study.tell(pd.DataFrame({"salt": [*"pqrs"], "x": 0.5, "y": [0, 2, 3, 0.5]}))
    figure = charts.portfolio_figure(study)
    assert [note.text for note in figure.layout.annotations if note.x == 0] == ["q", "r"]
    assert [trace.name for trace in figure.data[1:]] == ["run 2", "run 3"]


def test_users_text_is_never_markup_to_plotly(study):
    for draw in FIGURES:
        assert "<i>" not in draw(study).update_layout(meta=None).to_json().encode().decode(
            "unicode_escape"
        )


@pytest.mark.parametrize("draw", FIGURES)
def test_a_still_shows_the_caption_and_labels_as_typed(study, draw):
    figure = draw(study)
    picture = still(figure)
    picture.savefig(BytesIO(), dpi=30)  # maths in a label would raise here
    texts = " ".join(text.get_text() for text in picture.findobj(Text)).replace("\n", " ")
    assert figure.layout.meta["caption"] in texts
    assert "&#" not in texts
    assert sum(len(panel.lines + panel.collections) for panel in picture.axes) >= 2
