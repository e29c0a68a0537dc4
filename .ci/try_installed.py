"""Use an installed copy as a new user would. The arguments: the source, and light or botorch."""

import subprocess
import sys
from importlib.metadata import files
from importlib.util import find_spec
from pathlib import Path

import prefwidgets as pw

source, light = Path(sys.argv[1], "notebooks"), sys.argv[2] == "light"
assert (find_spec("torch") is None) == light

subprocess.run([sys.executable, "-m", "prefwidgets", "copied"], check=True)
tutorials = [
    *source.glob("[0-9]*.ipynb"),
    *source.glob("[!.]*/*.ipynb"),
    *source.glob("apps/*.json"),
]
assert {path.name for path in Path("copied").rglob("*") if path.is_file()} == {
    path.name for path in tutorials
}
assert not [file for file in files("prefwidgets") if file.suffix == ".jsonl"]

choices = pw.PreferenceStudy(pw.datasets.load_gapminder(), path="choices.jsonl", seed=0)
for _ in range(5):
    choices.tell(choices.ask(), "left")
ranges = pw.RangeStudy({"x": (0.0, 1.0)}, ["y"], pw.Window({"y": (0.4, 0.6)}), seed=0)
ranges.tell([{"x": x / 4, "y": x / 4} for x in range(5)])
assert len(ranges.ask(2)) == 2
for study, widget in [(choices, pw.ChoiceWidget), (ranges, pw.RangeWidget)]:
    assert widget(study).state()
    pw.write_report(study, "report.html")
pw.start()

try:
    twin = pw.PreferenceStudy(pw.datasets.load_gapminder(), strategy="gp", seed=0)
    for _ in range(4):
        twin.tell(twin.ask(), "left")
except ImportError as error:
    assert light and "pip install" in str(error), error
else:
    assert not light
