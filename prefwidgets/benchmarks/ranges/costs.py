"""Time and memory, beside a plain BoTorch loop."""

import warnings
from contextlib import suppress
from time import process_time

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.runner import Row, benchmark, grid, timed, with_peak_memory
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window

PEER = "plain BoTorch"


def _botorch_seconds(study: RangeStudy) -> float:
    """To fit a Matérn 5/2 `SingleTaskGP`, and call `optimize_acqf` for each target."""
    import torch
    from botorch.exceptions import ModelFittingError
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.models.utils.gpytorch_modules import get_covar_module_with_dim_scaled_prior
    from botorch.optim import optimize_acqf
    from gpytorch.mlls import ExactMarginalLogLikelihood

    from prefwidgets.ranges import ToleranceBall

    torch.set_num_threads(1)
    torch.manual_seed(0)
    x, y = study.to_unit(study.results), study.results[study.outputs].to_numpy()
    start, outputs = process_time(), torch.Size(y.shape[1:])
    kernel = get_covar_module_with_dim_scaled_prior(x.shape[1], outputs, use_rbf_kernel=False)
    bounds = torch.tensor([[0.0], [1.0]], dtype=torch.float64).repeat(1, x.shape[1])
    model = SingleTaskGP(torch.tensor(x), torch.tensor(y), covar_module=kernel)
    with suppress(ModelFittingError):
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    for low, high in (target.ends() for target in study.targets):
        score = ToleranceBall(model, (low + high) / 2, 1, scale=(high - low) / 2)
        optimize_acqf(score, bounds, 1, num_restarts=3, raw_samples=512)
    return process_time() - start


@benchmark(
    "range-scale",
    grid(results=[100], pool=[0], outputs=[3], method=[PEER]),
    grid(results=[100, 300, 1000], pool=[0, 100_000], outputs=[3], method=["diverse"]),
    grid(results=[300], pool=[0], outputs=[100], method=["diverse"]),
)
def ask_cost(results: int, pool: int, outputs: int, method: str) -> Row:
    """Time and memory of a first `ask(5)`, fit included, as results and pools grow."""
    return with_peak_memory(_ask_once, results, pool, outputs, method)


@benchmark(
    "regions-time",
    grid(results=[60, 600], targets=[1], levels=[4], seed=range(3)),
    grid(results=[60], targets=[10], levels=[4], seed=range(3)),
    grid(results=[120], targets=[1], levels=[40], seed=range(3)),
)
def regions_cost(results: int, targets: int, levels: int, seed: int) -> Row:
    """The time to find and word the regions of a made-up process, once the model is fitted."""
    rng, names = np.random.default_rng(seed), [f"m{k}" for k in range(levels)]
    x = pd.DataFrame(rng.random((results, 4)), columns=[*"abcd"])
    which, noise = rng.integers(levels, size=results), rng.normal(0, 0.04, (2, results))
    y = np.sin(3 * x["a"]) + x["b"] * x["c"] + rng.normal(0, 0.2, levels)[which] + noise[0]
    windows = [Window({"y": (0.8 + k / 30, 1.4 + k / 30), "z": (0.5, 1.1)}) for k in range(targets)]
    study = RangeStudy(dict.fromkeys(x, (0.0, 1.0)) | {"m": names}, ["y", "z"], windows, seed=0)
    study.tell(x.assign(m=np.take(names, which), y=y, z=x["d"] + x["a"] / 2 + noise[1]))
    study.fit()
    said, cpu = timed(lambda: [region.says for region in study.regions()])
    return {"regions": len(said), "cpu": cpu}


def made_up(results: int, pool: int, outputs: int, seed: int = 0) -> RangeStudy:
    """A smooth process with 8 inputs and five targets. With `pool=0` the domain is a space."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.random((max(pool, results), 8))).add_prefix("x")
    x = rows.iloc[:results]
    y = np.sin(x @ rng.normal(size=(8, 4))) @ rng.normal(size=(4, outputs))
    y = (y + rng.normal(0, 0.02, y.shape)).add_prefix("y")
    targets = [Ball(y.iloc[k], 0.2 * np.sqrt(outputs)) for k in range(5)]
    study = RangeStudy(rows if pool else dict.fromkeys(rows, (0.0, 1.0)), [*y], targets, seed=0)
    study.tell(x.join(y))
    return study


def _ask_once(results: int, pool: int, outputs: int, method: str) -> Row:
    study = made_up(results, pool, outputs)
    with warnings.catch_warnings(action="ignore"):  # BoTorch's routine retries
        return {"cpu": _botorch_seconds(study) if method == PEER else timed(study.ask, 5)[1]}
