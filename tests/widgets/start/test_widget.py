from pathlib import Path

import pytest

import prefwidgets as pw
from prefwidgets.widgets.base import File

MIXES = b"Made-up mixes\n\nNo;Mix;Water;Line;Slump\n1;a;1,5;1;12\n2;b'\";2,5;2;14\n3;c;3,5;3;\n"


def uploaded(content=MIXES, name="mixes.csv"):
    box = pw.start()
    box.children[0].on_upload(File(name, content))
    return box, box.children[0]


def roles(form):
    return {column["name"]: column["role"] for column in form.on_state()["columns"]}


@pytest.mark.parametrize("goal", ["choose", "space", "pool"])
def test_the_printed_code_opens_the_same_study(goal):
    box, form = uploaded()
    assert [*roles(form).values()] == ["shown", "key", "number", "number", "number"]
    form.on_goal(goal)
    form.on_role("Line", "category")
    form.on_role("Slump", "shown" if goal == "choose" else "output")
    form.on_open()
    journal = box.study.path.read_bytes()
    exec(form.on_state()["code"], names := {})
    assert box.study.path.read_bytes() == journal  # it resumed, and found nothing to change
    used = names["study"].features.query("used")["kind"].to_dict()
    assert (names["study"].path, [*used]) == (box.study.path, ["Water", "Line"])
    assert used["Line"] != "number"
    if goal != "choose":
        assert box.study.results["Slump"].tolist() == [12, 14]


def test_an_ambiguous_file_is_asked_about():
    _, form = uploaded(b"day,x\n01/02/2026,1\n03/04/2026,2\n")
    doubt = form.on_state()["doubt"]
    form.on_settle(doubt["choices"].index(True))
    assert form.on_state()["columns"][0]["examples"] == ["2026-02-01", "2026-04-03"]
    form.on_open()
    assert "dayfirst=True" in form.on_state()["code"]


def test_an_upload_stays_in_its_folder_and_replaces_nothing():
    Path("mixes.csv").write_text("someone else's")
    box, form = uploaded(name="../mixes.csv")
    form.on_open()
    assert (Path("mixes.csv").read_text(), box.study.path.parent) == ("someone else's", Path.cwd())
    with pytest.raises(ValueError, match="not a CSV"):
        form.on_upload(File("pandas.py", MIXES))


def test_a_specification_needs_an_output():
    _, form = uploaded()
    form.on_goal("space")
    with pytest.raises(ValueError, match="at least one column"):
        form.on_open()


def test_an_edited_upload_resumes_the_study_and_another_table_says_that_it_does_not():
    box, form = uploaded()
    form.on_open()
    box.study.add("a", "c")
    box, form = uploaded(MIXES + b"4;d;1;1;9\n")
    form.on_open()
    assert (len(box.study.answers), len(box.study.ranking())) == (1, 4)
    box, form = uploaded(b"name,x\np,1\nq,2\n")
    with pytest.warns(UserWarning, match="new study"):
        form.on_open()
    assert len(pw.load("mixes-choose.jsonl").answers) == 1


def test_the_goal_and_the_roles_are_remembered():
    box, form = uploaded()
    form.on_goal("space")
    for column, role in {"Line": "shown", "Slump": "output"}.items():
        form.on_role(column, role)
    assert form.on_state()["resumes"] is False
    form.on_open()
    box.study.ask(2)
    box, form = uploaded(MIXES + b"4;d;1;1;9\n")
    assert (form.on_state()["goal"], form.on_state()["resumes"]) == ("space", "mixes-space.jsonl")
    assert [*roles(form).values()] == ["shown", "shown", "number", "shown", "output"]
    form.on_open()
    assert (len(box.study.pending), box.study.results["Slump"].tolist()) == (2, [12, 14, 9])


@pytest.mark.parametrize(("action", "winners"), [("on_keep", ["a"]), ("on_afresh", [])])
def test_edited_and_removed_rows_are_asked_about(action, winners):
    box, form = uploaded(b"name,rent\na,5\nb,6\nc,7\nd,8\n")
    form.on_open()
    box.study.add("a", "b")
    box.study.add("b", "c")
    box, form = uploaded(edited := b"name,rent\na,4\nb,6\nd,8\n")
    form.on_open()
    assert (form.on_state(), box.study) == ({"edited": "a, c"}, None)
    getattr(form, action)()
    assert len(pw.load("mixes-choose.jsonl").answers) == (1 if winners else 2)
    box, form = uploaded(edited)
    form.on_open()
    assert box.study.answers["winner"].tolist() == winners
    assert box.study.ranking().loc["a", "rent"] == 4


@pytest.mark.parametrize("goal", ["space", "pool"])
@pytest.mark.parametrize(
    "content",
    [
        b"run,x,y,Failed\na,1,5,\nb,2,,yes\nc,3,7,\nd,4,8,\ne,5,,\n",
        b"run,x,y\na,1,5\nb,2,failed\nc,3,7\nd,4,8\ne,5,\n",
    ],
)
def test_failed_experiments_are_kept(goal, content):
    box, form = uploaded(content)
    if "doubt" in form.on_state():
        form.on_settle(0)
    form.on_goal(goal)
    form.on_role("y", "output")
    form.on_open()
    assert box.study.results["failed"].tolist() == [False, True, False, False]
    assert [feature.name for feature in box.study.domain.features] == ["x"]
