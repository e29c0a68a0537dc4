import subprocess
import sys

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference import analysis


def test_a_pair_waits_until_it_is_told_and_is_told_once(flats):
    study = pw.PreferenceStudy(flats, seed=0, path="s.jsonl")
    pair = study.ask()
    study.add(*flats.index.difference([pair.left.name, pair.right.name])[:2])
    assert study.ask() == pair == pw.PreferenceStudy.load("s.jsonl").ask()
    study.tell(pair, "left", rater="first")
    with pytest.raises(ValueError, match="already told"):
        study.tell(pair, "right")
    assert study.answers.loc[2, ["winner", "rater"]].tolist() == [pair.left.name, "first"]


def test_an_answer_outlives_a_failed_fit(flats, monkeypatch):
    study = pw.PreferenceStudy(flats, path="s.jsonl")
    pair = study.ask()
    with monkeypatch.context() as broken:
        broken.setattr(analysis, "UtilityGP", lambda *_: 1 / 0)
        study.tell(pair, "left")
        with pytest.raises(ZeroDivisionError):
            study.ask()
    study.tell(study.ask(), "right")
    assert len(pw.PreferenceStudy.load("s.jsonl").answers) == 2


def test_the_tree_and_its_study_never_import_torch():
    program = (
        "import sys, prefwidgets as pw\n"
        "study = pw.PreferenceStudy({'x': (0, 1)}, path='s.jsonl')\n"
        "pw.Respondent(lambda option: option['x']).answer(study, 3)\n"
        "pw.ChoiceWidget(pw.load('s.jsonl')).state()\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.tell(s.ask(), "both"), "one of"),
        (lambda s: s.add("flat 0", "flat 99"), "no option 'flat 99'"),
        (lambda s: s.add("flat 0", "flat 0"), "itself"),
        (lambda s: s.change(4, "left"), "no answer 4"),
        (lambda s: s.undo(), "nothing to undo"),
        (lambda s: s.change_settings(strategy="best"), "strategy must be"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(flats, mistake, message):
    study = pw.PreferenceStudy(flats, path="s.jsonl")
    before = study.path.read_bytes()
    with pytest.raises(ValueError, match=message):
        mistake(study)
    assert study.path.read_bytes() == before


@pytest.mark.parametrize(("key", "fault"), [("", "is blank"), ("a", "'a' repeats")])
def test_a_bad_key_in_a_file_is_named_by_its_row(key, fault, tmp_path):
    (tmp_path / "flats.csv").write_text(f"Flats\n\nname,rent\na,1\n{key},2\n")
    with pytest.raises(ValueError, match=f"^flats.csv: Row 5, column 'name': the key {fault}"):
        pw.PreferenceStudy(tmp_path / "flats.csv", label="name")


def test_what_is_assumed_and_required_outlives_running_the_cells_again(flats):
    for _ in range(2):
        study = pw.PreferenceStudy(flats, path="s.jsonl")
        study.assume({"rent": "less"})
        study.require({"rent": (None, flats["rent"].median())})
    assert len(study._log.records) == 2
    assert "require from none to “rent must be at most" in study.undo()


def test_hits_keep_their_units_on_the_cards():
    space = {"heat": pw.Interval(20, 90, unit="°C"), "time": pw.Interval(1, 9, unit="min")}
    lab = pw.RangeStudy(space, ["y"], pw.Window({"y": (0, 10)}))
    lab.tell(pd.DataFrame({"heat": [30, 50, 70], "time": [2, 4, 8], "y": [1, 2, 3]}))
    study = pw.PreferenceStudy.from_hits(lab, path="s.jsonl")
    for each in (study, pw.load("s.jsonl")):
        assert [feature.unit for feature in each._domain.features] == ["°C", "min"]


def test_a_known_option_scores_as_it_ranks_and_a_lookalike_by_its_features():
    options = pd.DataFrame({"x": [1, 1, 2]}, [*"abc"])
    study = pw.PreferenceStudy(options)
    study.add_comparisons([("a", "b")] * 4)
    ranked = study.ranking()["mean"]
    assert study.score(options)["mean"].to_dict() == pytest.approx(ranked.to_dict())
    assert ranked["a"] > study.score(options[:1].set_axis(["new"]))["mean"]["new"] > ranked["b"]


def test_a_hit_is_called_by_the_number_on_its_sheet():
    lab = pw.RangeStudy({"heat": (20, 90)}, "y", pw.Window({"y": (0, 10)}), seed=0)
    lab.tell({"heat": 33, "y": 1})
    lab.tell(lab.ask(3).assign(y=[1, 99, 3])[::-1])
    study = pw.PreferenceStudy.from_hits(lab, path="s.jsonl")
    study.add(1, 0)
    for each in (study, pw.load("s.jsonl"), study.shared()):
        assert each._domain.labels == ["run 1", "proposal 3", "proposal 1"]
    again = pw.PreferenceStudy.from_hits(lab, path="s.jsonl")
    assert again.undo() == "Took back answer 1 (proposal 3 over run 1)."


def test_an_uploads_bytes_are_read_as_a_file():
    study = pw.PreferenceStudy.from_choices(b"winner;loser\ntea;milk\n")
    study.add_rankings(b"rater,tea,milk\nr1,2,1\n")
    assert study.answers["winner"].tolist() == ["tea", "milk"]
