"""Runs a benchmark's jobs, resumably, and writes its table, summary and plot."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import dataclass
from hashlib import blake2b
from itertools import product
from pathlib import Path
from shutil import rmtree
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from tqdm.auto import tqdm

from prefwidgets.files import replacing
from prefwidgets.threads import one_thread

Job = dict[str, Any]
_VIEWS = ("widgets", "report", "lessons")


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """A set of independent jobs, and how to read their results."""

    name: str
    about: str
    jobs: Sequence[Job]
    """Keyword arguments for `measure`. They become the table's first columns."""
    measure: Callable[..., list[dict[str, Any]]]
    """One job's rows. A module-level function, so that another process can run it."""
    summarise: Callable[[pd.DataFrame], pd.DataFrame]
    plot: Callable[[pd.DataFrame], Figure] | None = None
    peers: Collection[str] = ()
    """The values of a job's `method` that are other people's code. Their runs are always kept."""


def grid(**axes: Sequence[Any]) -> list[Job]:
    """One job for every combination of the axes' values."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def run(
    benchmark: Benchmark,
    folder: str | Path = "results",
    *,
    executor: Executor | None = None,
    only: Mapping[str, Sequence[str]] | None = None,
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
    files = {
        (ours.parent if job.get("method") in benchmark.peers else ours) / _file_name(job): job
        for job in benchmark.jobs
    }
    chosen = {path: job for path, job in files.items() if _matches(job, only or {})}
    if not chosen:
        raise ValueError(f"No job of {benchmark.name} matches {only}. One is {benchmark.jobs[0]}.")

    with nullcontext(executor) if executor else ThreadPoolExecutor(1) as pool:
        futures = {
            pool.submit(_measure, benchmark.measure, job): path
            for path, job in chosen.items()
            if not path.exists()
        }
        try:
            for future in tqdm(as_completed(futures), benchmark.name, len(futures)):
                with replacing(futures[future]) as scratch:
                    future.result().to_csv(scratch, index=False, float_format="%.6g")
        finally:
            for future in futures:
                future.cancel()

    table = pd.concat([pd.read_csv(path) for path in files if path.exists()], ignore_index=True)
    table.to_csv(home / "table.csv", index=False)
    benchmark.summarise(table).to_csv(home / "summary.csv", float_format="%.4g")
    if benchmark.plot:
        benchmark.plot(table).savefig(home / "plot.png", dpi=110)
    return table


def fingerprint(package: Path = Path(__file__).parents[1]) -> str:
    """Of all the source that could change a result, which leaves out what only draws one."""
    paths = [path for path in package.rglob("*") if path.suffix in (".py", ".csv")]
    kept = [path for path in paths if path.relative_to(package).parts[0] not in _VIEWS]
    return blake2b(b"".join(map(Path.read_bytes, sorted(kept))), digest_size=6).hexdigest()


def _file_name(job: Job) -> str:
    return "_".join(str(value).replace(" ", "-") for value in job.values()) + ".csv"


def _matches(job: Job, only: Mapping[str, Sequence[str]]) -> bool:
    return all(str(job.get(name)) in values for name, values in only.items())


def _measure(measure: Callable[..., list[dict[str, Any]]], job: Job) -> pd.DataFrame:
    # Idle threads spin, which would count as CPU time. A study's remarks are for people.
    with one_thread(), warnings.catch_warnings(action="ignore", category=UserWarning):
        return pd.DataFrame([job | row for row in measure(**job)])
