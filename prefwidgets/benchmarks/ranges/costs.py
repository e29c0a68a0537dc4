"""Time and memory, beside a plain BoTorch loop."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.ranges.campaigns import scores
from prefwidgets.benchmarks.ranges.tasks import ROUNDS, SURFACES, balls
from prefwidgets.numerics import Floats
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball
from prefwidgets.threads import one_thread

PEER = "plain BoTorch"


class Peer:
    """Refits a Matérn 5/2 `SingleTaskGP` from scratch, and calls `optimize_acqf` per target."""

    def __init__(self, seed: int) -> None:
        import botorch  # noqa: F401  (before the clock starts)
        import torch

        torch.set_num_threads(1)
        torch.manual_seed(seed)

    def ask(self, x: Floats, y: Floats, targets: list[Ball]) -> Floats:
        import torch
        from botorch.exceptions import ModelFittingError
        from botorch.fit import fit_gpytorch_mll
        from botorch.models import SingleTaskGP
        from botorch.models.utils.gpytorch_modules import get_covar_module_with_dim_scaled_prior
        from botorch.optim import optimize_acqf
        from gpytorch.mlls import ExactMarginalLogLikelihood

        from prefwidgets.ranges import ToleranceBall

        outputs = torch.Size(y.shape[1:] if y.shape[1] > 1 else ())
        kernel = get_covar_module_with_dim_scaled_prior(x.shape[1], outputs, use_rbf_kernel=False)
        bounds = torch.tensor([[0.0], [1.0]], dtype=torch.float64).repeat(1, x.shape[1])
        with warnings.catch_warnings(action="ignore"):  # its routine retries
            model = SingleTaskGP(torch.tensor(x), torch.tensor(y), covar_module=kernel)
            with suppress(ModelFittingError):
                fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
            objectives = [ToleranceBall(model, [*t.centre.values()], t.epsilon) for t in targets]
            best = [
                optimize_acqf(objective, bounds, 1, num_restarts=3, raw_samples=512)
                for objective in objectives
            ]
        return torch.cat([point for point, _ in best]).numpy()


def campaign_cost(task: str, method: str, seed: int, rounds: int = ROUNDS) -> list[dict[str, Any]]:
    """The score and CPU seconds of one campaign on a surface."""
    if method != PEER:
        [row] = scores(task, method, seed, rounds=rounds)
        return [{"score": row["score"], "cpu": row["cpu"]}]
    surface, targets, peer = SURFACES[task], balls(task), Peer(seed)
    start, columns = process_time(), [*surface.options]
    results = surface.measure(surface.start(seed))
    for _ in range(rounds):
        points = peer.ask(results[columns].to_numpy(), results[["y"]].to_numpy(), targets)
        results = pd.concat([results, surface.measure(pd.DataFrame(points, columns=columns))])
    cpu, results = process_time() - start, results.reset_index(drop=True)
    return [{"score": np.mean(surface.scores(results, targets, rounds)), "cpu": cpu}]


def ask_cost(results: int, pool: int, outputs: int, method: str) -> list[dict[str, Any]]:
    """CPU seconds and peak memory of a first `ask(5)`, fit included, in a process of its own."""
    # A spawned process would inherit its parent's peak memory; a forked one starts its own.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as executor:
        return [executor.submit(_ask_once, results, pool, outputs, method).result()]


def telling_cost(results: int) -> list[dict[str, Any]]:
    """CPU seconds to tell made-up results one at a time to a saved study, and to reopen it."""
    rows = pd.DataFrame(np.random.default_rng(0).random((results, 5)), columns=[*"abcyz"])
    with TemporaryDirectory() as folder:
        path = Path(folder, "study.jsonl")
        study = RangeStudy(dict.fromkeys("abc", (0.0, 1.0)), ["y", "z"], path=path, seed=0)
        start = process_time()
        for row in rows.to_dict("records"):
            study.tell(row)
        told = process_time()
        RangeStudy.load(path)
        return [{"tell": told - start, "reopen": process_time() - told}]


def _ask_once(results: int, pool: int, outputs: int, method: str) -> dict[str, Any]:
    """On made-up data in 8 dimensions. With `pool=0` the domain is a space."""
    import resource  # Windows lacks it, and must still be able to list the benchmarks

    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.random((max(pool, results), 8))).add_prefix("x")
    x = rows.iloc[:results]
    y = np.sin(x @ rng.normal(size=(8, 4))) @ rng.normal(size=(4, outputs))
    y = (y + rng.normal(0, 0.02, y.shape)).add_prefix("y")
    targets = [Ball(y.iloc[k], 0.2 * np.sqrt(outputs)) for k in range(5)]
    peer = Peer(0) if method == PEER else None
    study = RangeStudy(rows if pool else dict.fromkeys(rows, (0.0, 1.0)), [*y], targets, seed=0)
    study.tell(x.join(y))
    with one_thread():
        start = process_time()
        peer.ask(x.to_numpy(), y.to_numpy(), targets) if peer else study.ask(5)
        cpu = process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"cpu": cpu, "peak_mb": peak / (2**20 if sys.platform == "darwin" else 2**10)}
