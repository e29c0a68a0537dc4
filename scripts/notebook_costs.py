"""Run every notebook, and print its time and its kernel's peak memory. Binder allows 2 GB."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

PROBE = """
import resource
usage = resource.getrusage(resource.RUSAGE_SELF)
print(f"{usage.ru_utime + usage.ru_stime:5.0f} s of CPU {usage.ru_maxrss / 1024:6.0f} MB")
"""

if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "notebooks"
    for path in sorted([*folder.glob("*.ipynb"), *folder.glob("course/*.ipynb")]):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(PROBE))
        start = time.perf_counter()
        with TemporaryDirectory() as empty:  # so that no journal is resumed
            NotebookClient(notebook).execute(cwd=empty)
        usage = notebook.cells[-1].outputs[0].text.rstrip()
        print(f"{path.stem:24} {time.perf_counter() - start:4.0f} s {usage}", flush=True)
