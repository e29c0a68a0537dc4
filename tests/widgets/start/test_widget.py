import json
from pathlib import Path

import pytest

import prefwidgets as pw
from prefwidgets.widgets.base import File

MIXES = b"Made-up mixes\n\nNo;Mix;Water;Line;Slump\n1;a;1,5;1;12\n2;b'\";2,5;2;14\n3;c;3,5;3;\n"
FLATS = b"name,rent,floor\na,5,1\nb,6,4\nc,7,2\nd,8,9\n"


class Person:
    """Does what the browser does, by the names on the screen."""

    def __init__(self, content=None, name="mixes.csv", study=None):
        self.box = pw.start()
        self.widget = self.box.children[0]
        if content:
            self.do("upload", file=File(name, content))
        if study:
            assert study in self.studies
            self.widget.on_use(study)

    def do(self, name, **arguments):
        self.reply, _ = self.widget._serve(name, arguments)
        if "error" in self.reply and "options" not in self.reply:
            raise ValueError(self.reply["error"])

    @property
    def state(self):
        return json.loads(json.dumps(self.widget.on_state(), allow_nan=False))

    @property
    def studies(self):
        return {row["name"]: row["holds"] for row in self.state["studies"]}

    @property
    def roles(self):
        return {column["name"]: column["role"] for column in self.state["columns"]}

    def say(self, goal=None, **roles):
        if goal:
            self.widget.on_goal(goal)
        for name, role in roles.items():
            self.widget.on_role([*self.roles].index(name), role)
        return self

    def limit(self, name, **parts):
        for part, value in parts.items():
            self.widget.on_limit([*self.roles].index(name), part, value)

    def answer(self, words):
        (option,) = (k for k, each in enumerate(self.reply["options"]) if words in each)
        self.do("settle", question=self.reply["question"], option=option)

    def open(self, **roles):
        self.do("open")
        if review := isinstance(result := self.reply.get("result"), dict) and result["review"]:
            names = [column["name"] for column in review["columns"]]
            for name, role in roles.items():
                self.do("review", column=names.index(name), role=role)
            self.do("accept")
        return self.box.study

    def run_the_code(self):
        journal = self.box.study.path.read_bytes()
        exec(self.state["code"], names := {})
        assert self.box.study.path.read_bytes() == journal  # it resumed, and changed nothing
        return names["study"]


@pytest.fixture
def flats():
    study = Person(FLATS, "flats.csv").open()
    study.add("a", "b")
    study.add("b", "c")
    return study


@pytest.mark.parametrize("goal", ["choose", "space", "pool"])
def test_the_printed_code_opens_the_same_study(goal):
    person = Person(MIXES)
    assert [*person.roles.values()] == ["shown", "key", "number", "number", "number"]
    person.say(goal, Line="category", Slump="shown" if goal == "choose" else "output").open()
    study = person.run_the_code()
    assert [*study.features.query("used").index] == ["Water", "Line"]
    if goal != "choose":
        assert study.results["Slump"].tolist() == [12, 14]


def test_what_is_unclear_is_asked_about():
    person = Person(b"day,x\n01/02/2026,1\n03/04/2026,2\n")
    person.answer("day comes first")
    assert person.state["columns"][0]["examples"] == "2026-02-01 · 2026-04-03"
    person.open()
    assert "dayfirst=True" in person.state["code"]


def test_an_upload_stays_in_its_folder_and_replaces_nothing():
    Path("mixes.csv").write_text("someone else's")
    person = Person(MIXES, "../mixes.csv")
    assert person.open().path == Path("mixes.jsonl").resolve()
    assert Path("mixes.csv").read_text() == "someone else's"
    with pytest.raises(ValueError, match="not a CSV"):
        person.widget.on_upload(File("pandas.py", MIXES))
    with pytest.raises(ValueError, match="Give the study a name"):
        person.widget.on_rename("mixes", "../elsewhere")


def test_a_refusal_leaves_no_study_and_gives_the_sheets_own_row():
    person = Person(b"Runs\n\nx,y\n1,5\n,6\n3,7\n").say("space")
    with pytest.raises(ValueError, match="at least one column"):
        person.open()
    with pytest.raises(ValueError, match="Row 5"):
        person.say(y="output").open()
    assert Person().studies == {}


def test_studies_are_listed_picked_renamed_and_started_afresh(flats):
    Path("other.jsonl").write_text('{"some": "log"}\n')
    person = Person()
    assert person.studies == {"flats": "2 answers"}
    person.widget.on_rename("flats", "Autumn flats")
    person.widget.on_pick("Autumn flats")
    assert len(person.run_the_code().answers) == 2
    person.widget.on_afresh("Autumn flats")
    assert person.box.study.answers.empty
    assert sorted(Person().studies.values()) == ["0 answers", "2 answers"]


def test_a_journal_can_be_uploaded(flats):
    content = flats.path.read_bytes()
    flats.path.unlink()
    assert len(Person(content, "mine.jsonl").box.study.answers) == 2


def test_an_upload_is_never_given_to_a_study_unasked(flats):
    person = Person(FLATS, "another name.csv")
    assert person.state["step"] == "pick"
    person.widget.on_use(None)
    assert person.open().answers.empty
    assert Person(b"tea,price\np,1\nq,2\n", "flats.csv").state["name"] == "flats-2"


@pytest.mark.parametrize(
    ("content", "doubts", "winners"),
    [
        (FLATS + b"e,1,1\n", [], ["a", "b"]),
        (FLATS.replace(b"b,6", b"Bay,6"), ["b"], ["a", "Bay"]),
        (b"name,rent,floor\nd,80,9\nc,70,2\nb,60,4\na,50,1\n", ["a", "b", "c"], ["a", "b"]),
        (FLATS.replace(b"c,7,2\n", b""), ["c"], ["a"]),
        (FLATS + b"d,9,9\n", [], [0, 1]),
        (b"name,rent,floor\nA1,5,1\nB1,6,4\nC1,7,2\nD1,8,9\n", ["a", "b", "c"], ["A1", "B1"]),
    ],
    ids=["added", "renamed", "column", "removed", "repeated name", "all renamed"],
)
def test_answers_follow_their_rows(flats, content, doubts, winners):
    person = Person(content, "flats.csv", study="flats")
    if person.open() is None:
        assert [row["name"] for row in person.state["rows"]] == doubts
        assert len(pw.load(flats.path).ranking()) == 4
        person.open()
    else:
        assert not doubts
    assert person.box.study.answers["winner"].tolist() == winners


def test_the_user_says_what_became_of_a_row_and_can_undo_it(flats):
    person = Person(FLATS.replace(b"b,6", b"Bay,3"), "flats.csv", study="flats")
    person.open()
    [row] = person.state["rows"]
    assert (row["now"], row["offered"]) == (None, [[1, "Bay"]])
    person.widget.on_row(0, 1)
    study = person.open()
    assert study.answers["winner"].tolist() == ["a", "Bay"]
    study.undo()
    assert study.answers["winner"].tolist() == ["a", "b"]


def test_roles_change_with_no_upload_and_count_as_chosen():
    study = Person(b"name,area,view\na,5,sea\nb,6,park\nc,7,sea\n").open()
    study.add("a", "b")
    assert b"sea" in study.journal_bytes()
    person = Person()
    person.widget.on_roles("mixes")
    study = person.say(view="shown", name="shown").open()
    assert (len(study.answers), b"sea" in study.journal_bytes()) == (1, False)


def test_a_change_of_roles_says_what_would_no_longer_be_assumed_or_required(flats):
    flats.assume({"rent": "less", "floor": "more"})
    flats.require({"rent": (None, 7)})
    person = Person()
    person.widget.on_roles("flats")
    assert person.state["losses"] == ""
    losses = person.say(rent="shown").state["losses"]
    assert "rent (less is better)" in losses and "rent must be at most 7" in losses
    assert "floor" not in losses
    settings = person.open().settings
    assert (settings["assume"], settings["require"]) == ({"floor": "more"}, {})
    assert person.reply["result"] == losses


@pytest.mark.parametrize(("answer", "yields"), [("further", [5, 6, 5, 7]), ("slip", [5, 6, 7])])
def test_a_logbooks_repeated_row_is_asked_about(answer, yields):
    person = Person(b"Log\n\nx,z,y\n1,2,5\n2,3,6\n1,2,5\n3,1,7\n").say("space", y="output")
    assert person.open() is None and "row 6" in person.reply["error"]
    person.answer(answer)
    assert person.run_the_code().results["y"].tolist() == yields


def test_a_column_of_smiles_is_learned_from_as_molecules():
    pytest.importorskip("rdkit")
    content = b"SMILES,pot,y\nCCO,tin,1\nCCCO,tin,2\nc1ccccc1,clay,\nCCN,clay,\n"
    person = Person(content).say("pool", y="output")
    assert (person.roles["SMILES"], person.roles["pot"]) == ("molecule", "category")
    person.open()
    assert person.run_the_code().molecules == ["SMILES"]
    person.widget.on_roles("mixes")
    assert person.say(SMILES="category").open().molecules == []


def test_a_value_to_hold_must_be_within_the_inputs_range():
    person = Person(MIXES).say("space", Slump="output")
    person.limit("Water", fixed=35)
    with pytest.raises(ValueError, match=r"Water goes from 1\.5 to 3\.5"):
        person.open()
    assert Person().studies == {}


def test_bounds_steps_fixed_inputs_and_prices():
    content = b"run,sugar,age,oven,rise\na,10 g,1,fan,45%\nb,25 g,7,deck,60%\nc,20 g,7,fan,<5%\n"
    person = Person(content).say("space", rise="output")
    person.limit("sugar", lo=0, hi=50, step=5, price=0.1)
    person.limit("age", fixed=7)
    person.limit("oven", fixed="fan")
    person.open()
    study = person.run_the_code()
    assert study._domain.dimensions["sugar"] == pw.Interval(0, 50, step=5, unit="g")
    assert (study.fixed, study.cost) == ({"age": 7, "oven": "fan"}, {"sugar": 0.1})
    assert study.results["rise"].tolist()[:2] == [45, 60]
    person.widget.on_roles("mixes")
    person.limit("sugar", hi=80)
    person.limit("oven", fixed=None)
    study = person.open()
    assert (study._domain.dimensions["sugar"].hi, study.fixed) == (80, {"age": 7})
    assert (len(study.results), [*Person().studies]) == (3, ["mixes"])


@pytest.mark.parametrize("goal", ["space", "pool"])
def test_an_edited_sheet_corrects_its_results(goal):
    Person(MIXES).say(goal, Line="shown", Slump="output").open()
    person = Person(MIXES.replace(b";14", b";41") + b"4;d;1;1;9\n", study="mixes")
    assert (person.state["goal"], person.state["continues"]) == (goal, True)
    assert [*person.roles.values()] == ["shown", "key", "number", "shown", "output"]
    person.open()
    if goal == "pool":  # where a row may as well have been run again
        person.answer("correction")
    assert sorted(person.box.study.results["Slump"]) == [9, 12, 41]


@pytest.mark.parametrize("goal", ["space", "pool"])
def test_other_outputs_make_a_new_study_with_the_same_results(goal):
    old = Person(MIXES).say(goal, Line="shown", Slump="output").open()
    old.set_targets(pw.Window({"Slump": (10, 13)}))
    person = Person()
    person.widget.on_roles("mixes")
    assert person.say(Line="output").state["continues"] is False
    new = person.open()
    assert new.results[["Line", "Slump"]].to_numpy()[:2].tolist() == [[1, 12], [2, 14]]
    assert (new.targets, sorted(Person().studies)) == (old.targets, ["mixes", "mixes-2"])


@pytest.mark.parametrize("goal", ["space", "pool"])
@pytest.mark.parametrize(
    "content",
    [
        b"run,x,y,Failed\na,1,5,\nb,2,,yes\nc,3,7,\nd,4,8,\ne,5,,\n",
        b"run,x,y\na,1,5\nb,2,failed\nc,3,7\nd,4,8\ne,5,PENDING\n",
    ],
)
def test_failed_experiments_are_kept(goal, content):
    person = Person(content).say(goal, y="output")
    person.open()
    study = person.run_the_code()
    assert study.results["failed"].tolist() == [False, True, False, False]
    assert [feature.name for feature in study._domain.features] == ["x"]


@pytest.mark.parametrize(
    ("content", "answers", "raters"),
    [
        (b"winner,loser\nash,elm\nelm,oak\n", 2, 0),
        (b"left,right,winner,count\nash,elm,left,3\nelm,oak,tie,1\n", 2, 0),
        (b"model_a,model_b,winner,judge\nash,elm,model_a,p\nelm,oak,model_b,q\n", 2, 2),
        (b"rater,price_A,price_B,time_A,time_B,choice\np,1,2,9,4,A\nq,3,2,5,8,B\n", 2, 2),
        (b"rater,Ash,Elm,Oak\np,1,2,3\nq,2,1,3\nr,1,3,2\n", 3, 3),
    ],
    ids=["winners", "counts", "arena", "features", "ranks"],
)
def test_a_survey_goes_in_as_it_is(content, answers, raters):
    person = Person(content)
    person.open()
    study = person.run_the_code()
    assert (len(study.answers), len(study.raters)) == (answers, raters)
    assert isinstance(person.box.children[1], pw.PanelWidget if raters else pw.ChoiceWidget)


def test_a_surveys_options_are_not_offered_as_its_table():
    choices = pw.datasets.made_up_survey([{"cost": -2, "size": 1}], 5).to_csv(index=False)
    person = Person(choices.encode())
    person.open()
    assert (person.state["step"], person.state["roles"]) == ("study", False)


def test_a_survey_is_added_to_the_study_of_its_options(flats):
    person = Person(b"who,winner,loser\np,d,a\nq,d,c\n", "votes.csv", study="flats")
    study = person.open(who="rater")
    assert (len(study.answers), study.raters) == (4, ["p", "q"])
    assert person.state["undo"] and not person.box.children[1].on_state()["uploads"]
    person.do("undo")
    assert (len(pw.load(flats.path).answers), person.state["undo"]) == (2, False)


@pytest.mark.parametrize("features", [["Water"], ["Water", "Line"]])
def test_a_pools_cost_column_outlives_a_change_of_roles(features):
    table = pw.read_table(MIXES)
    pw.RangeStudy(table, "Slump", path="lab.jsonl", label="Mix", features=features, cost="Line")
    person = Person()
    person.widget.on_roles("lab")
    study = person.say(No="number").open()
    assert (study.path.stem, study.cost, study.features.at["No", "used"]) == ("lab", "Line", True)
