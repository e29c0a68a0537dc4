"""The one harness: it lists, times, resumes, summarises and writes every benchmark's jobs."""

import sys
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, product
from multiprocessing import get_context
from pathlib import Path
from shutil import rmtree
from time import process_time
from typing import Any, TypeVar

import pandas as pd
from matplotlib.figure import Figure
from tqdm.auto import tqdm

from prefwidgets.files import replacing
from prefwidgets.threads import one_thread

Row = dict[str, Any]
Measure = Callable[..., Row | list[Row] | pd.DataFrame]
M = TypeVar("M", bound=Measure)
T = TypeVar("T")
_VIEWS = ("widgets", "report", "lessons")


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """A set of independent jobs, and how to read their results."""

    name: str
    about: str
    jobs: Sequence[Row]
    """Keyword arguments for `measure`. They become the table's first columns."""
    measure: Measure
    """One job's row or rows. A module-level function, so that another process can run it."""
    summarise: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    """By default, the `means` over the jobs that differ only in `seed`, if they have one."""
    plot: Callable[[pd.DataFrame], Figure] | None = None
    peers: Collection[str] = ()
    """The values of a job's `method` that are other people's code. Their runs are always kept."""

    def summary(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.summarise:
            return self.summarise(table)
        keys = [key for key in self.jobs[0] if key != "seed"]
        return means(table, keys) if "seed" in table else table.set_index(keys)


BENCHMARKS: dict[str, Benchmark] = {}
"""Those of the modules that have been imported, by name."""


def benchmark(name: str, *grids: list[Row], **reading: Any) -> Callable[[M], M]:
    """List a function as a benchmark's `measure`. Its docstring's first line goes into `--help`.

    Args:
        name: For the command line, and for its folder of results.
        grids: Its jobs.
        reading: `summarise`, `plot` and `peers`, as for a `Benchmark`.

    Returns:
        A decorator, which leaves the function as it is.
    """

    def register(measure: M) -> M:
        about, jobs = str(measure.__doc__).splitlines()[0], [*chain(*grids)]
        BENCHMARKS[name] = Benchmark(name=name, about=about, jobs=jobs, measure=measure, **reading)
        return measure

    return register


def grid(**axes: Sequence[Any]) -> list[Row]:
    """One job for every combination of the axes' values."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def means(table: pd.DataFrame, by: Any) -> pd.DataFrame:
    """For each group of rows: their number, and each other column's mean and standard error."""
    groups = table.drop(columns="seed", errors="ignore").groupby(by, sort=False, observed=True)
    return groups.mean().join(groups.sem().add_suffix("_sem")).assign(runs=groups.size())


def timed(work: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """What a call returns, and the CPU seconds that it took."""
    start = process_time()
    return work(*arguments), process_time() - start


def with_peak_memory(measure: Callable[..., Row], *arguments: Any) -> Row:
    """A module-level function's row and `peak_mb`, from a process of its own. Not on Windows."""
    # A spawned process would inherit its parent's peak; a forked one starts its own.
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(_add_peak, measure, *arguments).result()


def _add_peak(measure: Callable[..., Row], *arguments: Any) -> Row:
    import resource

    with one_thread():
        row = measure(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return row | {"peak_mb": peak / (2**20 if sys.platform == "darwin" else 2**10)}


def run(
    benchmark: Benchmark,
    folder: str | Path = "results",
    *,
    executor: Executor | None = None,
    only: Mapping[str, Sequence[str]] = {},
) -> pd.DataFrame:
    """Run the jobs that have no result in `folder` yet, and return the tidy table of all that do.

    A run of ours is kept in a folder named for the code that made it, and goes when that changes.
    `only={"seed": ["0", "1"]}` limits the jobs that are run.
    """
    home = Path(folder, benchmark.name)
    ours = home / "runs" / f"code-{fingerprint()}"
    for stale in {*ours.parent.glob("code-*/")} - {ours}:
        rmtree(stale)
    ours.mkdir(parents=True, exist_ok=True)
    jobs = {
        (ours.parent if job.get("method") in benchmark.peers else ours) / _file_name(job): job
        for job in benchmark.jobs
    }
    chosen = [path for path, job in jobs.items() if all(str(job.get(k)) in only[k] for k in only)]
    if not chosen:
        raise ValueError(f"No job of {benchmark.name} matches {only}. One is {benchmark.jobs[0]}.")

    waiting = [(benchmark.measure, jobs[path], path) for path in chosen if not path.exists()]
    each = executor.map if executor else map
    list(tqdm(each(_run_job, waiting), benchmark.name, len(waiting)))

    table = pd.concat([pd.read_csv(path) for path in jobs if path.exists()], ignore_index=True)
    table.to_csv(home / "table.csv", index=False)
    benchmark.summary(table).to_csv(home / "summary.csv", float_format="%.4g")
    if benchmark.plot:
        benchmark.plot(table).savefig(home / "plot.png", dpi=110)
    return table


def fingerprint(package: Path = Path(__file__).parents[1]) -> str:
    """Of all the source that could change a result, which leaves out what only draws one."""
    paths = [path for path in package.rglob("*") if path.suffix in (".py", ".csv")]
    kept = [path for path in paths if path.relative_to(package).parts[0] not in _VIEWS]
    return blake2b(b"".join(map(Path.read_bytes, sorted(kept))), digest_size=6).hexdigest()


def _file_name(job: Row) -> str:
    return "_".join(str(value).replace(" ", "-") for value in job.values()) + ".csv"


def _run_job(task: tuple[Measure, Row, Path]) -> None:
    measure, job, path = task
    # Idle threads spin, which would count as CPU time. A study's remarks are for people.
    with one_thread(), warnings.catch_warnings(action="ignore", category=UserWarning):
        found = measure(**job)
    rows = pd.DataFrame([found] if isinstance(found, dict) else found)
    table = pd.DataFrame(job, rows.index).assign(**rows)
    with replacing(path) as scratch:
        table.to_csv(scratch, index=False, float_format="%.6g")
