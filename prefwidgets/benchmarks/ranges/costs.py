"""Time and memory, beside a plain BoTorch loop."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.numerics import Floats
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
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


def ask_cost(results: int, pool: int, outputs: int, method: str) -> list[dict[str, Any]]:
    """CPU seconds and peak memory of a first `ask(5)`, fit included, in a process of its own."""
    # A spawned process would inherit its parent's peak memory; a forked one starts its own.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as executor:
        return [executor.submit(_ask_once, results, pool, outputs, method).result()]


def regions_cost(results: int, targets: int, levels: int, seed: int) -> list[dict[str, Any]]:
    """CPU seconds to find and word the regions of a made-up process, once the model is fitted."""
    rng, names = np.random.default_rng(seed), [f"m{k}" for k in range(levels)]
    x = pd.DataFrame(rng.random((results, 4)), columns=[*"abcd"])
    which, noise = rng.integers(levels, size=results), rng.normal(0, 0.04, (2, results))
    y = np.sin(3 * x["a"]) + x["b"] * x["c"] + rng.normal(0, 0.2, levels)[which] + noise[0]
    windows = [Window({"y": (0.8 + k / 30, 1.4 + k / 30), "z": (0.5, 1.1)}) for k in range(targets)]
    study = RangeStudy(dict.fromkeys(x, (0.0, 1.0)) | {"m": names}, ["y", "z"], windows, seed=0)
    study.tell(x.assign(m=np.take(names, which), y=y, z=x["d"] + x["a"] / 2 + noise[1]))
    study.fit()
    start = process_time()
    said = [region.says for region in study.regions()]
    return [{"regions": len(said), "cpu": process_time() - start}]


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
