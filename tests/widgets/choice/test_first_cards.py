import subprocess
import sys

FIRST_CELL = """
import sys, prefwidgets as pw
pw.ChoiceWidget(pw.PreferenceStudy(pw.datasets.load_gapminder())).on_state()
print(*sys.modules)
"""
SLOW = {
    *("scipy.linalg", "scipy.sparse", "scipy.special", "scipy.optimize", "scipy.stats"),
    *("matplotlib", "narwhals", "openpyxl", "pygraphviz", "requests", "torch", "PIL.Image"),
}


def test_the_first_cards_wait_for_no_library_that_they_do_not_use():
    run = subprocess.run([sys.executable, "-c", FIRST_CELL], capture_output=True, check=True)
    assert SLOW & {*run.stdout.decode().split()} == set()
