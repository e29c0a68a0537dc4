"""The command line: `python -m prefwidgets.benchmarks NAME`."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pkgutil import walk_packages

from prefwidgets import benchmarks
from prefwidgets.benchmarks.runner import BENCHMARKS, run


def main() -> None:
    for module in walk_packages(benchmarks.__path__, "prefwidgets.benchmarks."):
        import_module(module.name)  # which lists its benchmarks
    parser = argparse.ArgumentParser(
        prog="python -m prefwidgets.benchmarks",
        description="Run a benchmark. Finished jobs are kept, so an interrupted run resumes.",
        epilog="\n".join(f"{name:22}{each.about}" for name, each in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("name", choices=BENCHMARKS, metavar="NAME")
    parser.add_argument("--out", default="results", help="folder for results (default: results)")
    parser.add_argument("--workers", type=int, default=1, help="processes (default: 1)")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="KEY=A,B", help="run only these jobs: seed=0,1"
    )
    args = parser.parse_args()
    only = {key: values.split(",") for key, _, values in (s.partition("=") for s in args.only)}
    benchmark = BENCHMARKS[args.name]
    os.environ["OMP_NUM_THREADS"] = "1"  # for torch, in the workers
    with ProcessPoolExecutor(args.workers, mp_context=get_context("spawn")) as executor:
        table = run(benchmark, args.out, executor=executor, only=only)
    print(benchmark.summary(table).to_string(float_format="{:.4g}".format))


if __name__ == "__main__":
    main()
