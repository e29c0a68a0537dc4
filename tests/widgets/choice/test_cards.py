from pathlib import Path

import pandas as pd
import pytest
from IPython.display import HTML, Markdown
from matplotlib.figure import Figure
from PIL import Image

import prefwidgets as pw
from prefwidgets.widgets.choice import renderer

SNACKS = pd.DataFrame({"salt": [1.00001, 1.00002], "crisp": True}, ["nuts", "chips"])


def cards(study):
    shown = pw.ChoiceWidget(study).state()["pair"]
    return {card["title"]: card for card in shown["cards"]}, shown["shared"]


def test_cards_bring_out_what_differs_with_the_digits_it_takes():
    shown, shared = cards(pw.PreferenceStudy(SNACKS.assign(note=None)))
    assert shown["nuts"]["rows"] == [["salt", "1.00001", 0]]
    assert shown["chips"]["rows"] == [["salt", "1.00002", 1]]
    assert shared == [["crisp", "yes"]]


@pytest.mark.parametrize("other", ["../outside.png", "link.png", "secret.png", "{tmp}/outside.png"])
def test_only_real_pictures_in_the_tables_folder_are_read(other, tmp_path):
    Path("table").mkdir()
    for name in ("table/nuts.png", "outside.png"):
        Image.new("RGB", (900, 20)).save(name)
    Path("table/link.png").symlink_to(tmp_path / "outside.png")
    Path("table/secret.png").write_text("not a picture")
    SNACKS.assign(photo=["nuts.png", other.format(tmp=tmp_path)]).to_csv(
        "table/t.csv", index_label="n"
    )
    study = pw.PreferenceStudy("table/t.csv", label="n")
    shown, _ = cards(study)
    assert shown["nuts"]["picture"]["src"].startswith("data:image/webp")
    assert "picture" not in shown["chips"]
    uploaded, _ = cards(pw.load(study.journal_bytes(shareable=False)))
    assert "picture" not in uploaded["nuts"]


def test_a_typed_number_keeps_its_digits_and_a_computed_one_does_not():
    shown, _ = cards(pw.PreferenceStudy(SNACKS.assign(salt=[1032.5, 949], fat=[1 / 3, 2 / 3])))
    assert [text for _, text, _ in shown["nuts"]["rows"]] == ["1032.5", "0.3333"]


def test_cards_show_the_units_of_a_file():
    Path("jars.csv").write_text("jar,weight\nplum,340 g\nfig,250 g\n")
    shown, _ = cards(pw.PreferenceStudy("jars.csv", label="jar"))
    assert shown["fig"]["rows"][0][:2] == ["weight", "250 g"]


@pytest.mark.parametrize(
    ("render", "html", "by_jupyter"),
    [
        (lambda row: HTML(f"<i>{row.name}</i>"), "<i>nuts</i>", False),
        (lambda row: print(f"<{row.name}>"), "&lt;nuts&gt;", False),
        (lambda row: Figure((1, 1)).add_subplot(), 'src="data:image/png', False),
        (lambda row: Markdown(f"*{row.name}*"), "*nuts*", True),
    ],
)
def test_what_render_gives_is_drawn_without_jupyter_where_it_can_be(render, html, by_jupyter):
    picture = cards(pw.PreferenceStudy(SNACKS, render=render))[0]["nuts"]["picture"]
    assert (html in picture["html"], "output" in picture) == (True, by_jupyter)


def test_the_outputs_that_jupyter_draws_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(renderer, "KEPT", 3)
    study = pw.PreferenceStudy(pd.DataFrame({"x": range(5)}), render=lambda row: Markdown("*"))
    drawn, outputs = renderer.Renderer(study), []
    for option in range(5):
        drawn.of(option)
        outputs.append(drawn._outputs[option])
    assert [output.comm is None for output in outputs] == [True, True, False, False, False]


def test_a_failed_render_is_told_on_its_own_card():
    study = pw.PreferenceStudy(SNACKS, render=lambda row: {"nuts": "fine"}[row.name])
    shown, _ = cards(study)
    assert "KeyError" in shown["chips"]["note"]
    assert "note" not in shown["nuts"]


def test_an_option_is_rendered_once_and_drawn_wherever_it_appears(call):
    calls = []
    study = pw.PreferenceStudy(SNACKS, render=lambda row: calls.append(row.name) or HTML(row.name))
    widget = pw.ChoiceWidget(study)
    call(widget, "state")
    study.add("nuts", "chips")
    assert (
        call(widget, "findings")["favourite"]["picture"]
        == call(widget, "ranking")["rows"][0]["picture"]
        == call(widget, "answers")["rows"][0]["left"]["picture"]
        == {"html": "nuts"}
    )
    assert sorted(calls) == ["chips", "nuts"]
