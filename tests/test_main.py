import json
import re
from pathlib import Path

import pytest
from simulated_visitor import Visitor

import prefwidgets as pw
from prefwidgets import __main__ as command

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.fixture
def run(monkeypatch, capsys):
    found = {p.relative_to(NOTEBOOKS).as_posix(): p for p in NOTEBOOKS.rglob("[0-9]*.ipynb")}
    texts = {name: path.read_text("utf-8") for name, path in found.items()}
    monkeypatch.setattr(command, "tutorials", lambda: texts)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["prefwidgets", *arguments])
        command.main()
        return capsys.readouterr().out.splitlines()

    return run


def test_copying_again_keeps_a_students_work(run):
    run("mine")
    (first := Path("mine/01-first-steps.ipynb")).write_text("my work")
    run("mine")
    assert first.read_text() == "my work"


def test_each_colab_link_leads_to_a_notebook_that_installs_what_it_needs(run):
    *links, _ = run("colab", "--colab", "https://github.com/owner/name.git")
    start = "https://colab.research.google.com/github/owner/name/blob/main/"
    notebooks = {link.removeprefix(start) for link in links}
    assert notebooks == {path.as_posix() for path in Path("colab").rglob("*.ipynb")}
    first = {n: json.loads(Path(n).read_bytes())["cells"][0]["source"][0] for n in notebooks}
    assert all(c.endswith(' @ git+https://github.com/owner/name@main"') for c in first.values())
    assert "botorch" in first["colab/course/3-tree-against-gp.ipynb"]
    assert "botorch" not in first["colab/01-first-steps.ipynb"]


def test_one_command_serves_a_table_as_a_survey_until_it_is_interrupted(run, monkeypatch, capsys):
    def visit(_):
        address = re.search(r"http://127\.0\.0\.1:\d+", capsys.readouterr().out)[0]
        Visitor(address, "token").answer_all(1)
        raise KeyboardInterrupt

    Path("kites.csv").write_text("name,span\ndelta,3\nbox,1\nsled,2\n")
    monkeypatch.setattr(command, "sleep", visit)
    run("--survey", "kites.csv")
    assert pw.Panel.merge("answers").study.best()["name"] == "delta"
