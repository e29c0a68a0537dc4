import subprocess
import sys

SCRIPT = """
import sys
sys.modules["torch"] = sys.modules["botorch"] = None
import prefwidgets as pw
study = pw.RangeStudy({"a": (0.0, 1.0)}, "y", pw.Ball({"y": 1}, 0.1))
study.run(lambda row: row["a"], 4, progress=False)
for use in (lambda: study.model, lambda: pw.ranges.ToleranceBall):
    try:
        use()
    except ImportError as error:
        print(error)
"""


def test_a_study_runs_and_the_botorch_classes_give_the_install_line():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout.count("pip install") == 2, done.stderr
