"""The pools, targets and scores of the range paper (Jiang and others, arXiv 2606.11574; MIT)."""

import json
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
import pandas as pd

from prefwidgets.datasets.sources import GITHUB, DataUnavailable, Folder, Source

_HASHES = files(__package__).joinpath("pools.sha256").read_text(encoding="ascii").splitlines()
_REPOSITORY = f"{GITHUB}/webbtheosim/target-range-optimization"
SOURCE = Source(
    "range-pools",
    f"{_REPOSITORY}/edcc51b255f65eb6e840e6c4d90c0236be0b82ac/bo_target/data",
    {file: sha256 for sha256, file in map(str.split, _HASHES)},
)
THREE_BANDS = Source(
    "range-pools",
    f"{_REPOSITORY}/83185641d44f4adcc62c9645c794cc7f525bd217/bo_target/data",
    {
        "clean/tddft_labels_gaussian_ev_k3.npy": (
            "b1ff9630945b9b99e78a9f9200e9754fd191443cbc673ec6ece41cb2b92ba379"
        ),
        "tddft_k3_config.json": "93d20113a95a79e241b7f8e07a5adda1a588e8e79d9201f8c8ce8e3a18a1edb2",
    },
    {"tddft_k3_config.json": "config/tddft_config.json"},
)
"""The earlier form of tddft, which the published scores are for."""
_BANDS = [f"{what} {band}" for band in range(1, 6) for what in ("height", "centre")]
POOLS = {
    "nanoparticle": ("scaled", ["radius", "polydispersity"]),
    "toporg": ("scaled", ["radius of gyration"]),
    "propensity": ("scaled", ["y1", "y2", "y3"]),
    "esol": ("pca", ["solubility"]),
    "qm9": ("pca", ["HOMO", "LUMO"]),
    "tddft": ("pca", _BANDS[1:]),  # heights are relative to the first band's, which is always 1
}
"""Each pool's kind of features, and the names of its outputs."""
TASKS = [*POOLS, "branin", "hartmann", "ackley", "layeb06", "kmc"]


@dataclass(frozen=True)
class Pool:
    features: pd.DataFrame
    """Scaled descriptors (x1, x2, ...) or principal components (pc1, pc2, ...)."""
    outputs: pd.DataFrame
    """The ground truth, standardised; for tddft, five absorption bands scaled to [0, 1]."""
    spectra: pd.DataFrame | None = None
    """tddft only: absorption, with a column per wavelength in nm."""
    smiles: pd.Series | None = None
    """tddft only: the molecules."""


@dataclass(frozen=True)
class Targets:
    centres: pd.DataFrame
    """A row per target and a column per output: named as in the pool, else y, or y1, y2, ..."""
    epsilon: float
    """The task's base tolerance. The paper's runs use fractions of it."""


def load_pool(name: str, folder: Folder = None) -> Pool:
    """One of the range paper's pools of candidates.

    Args:
        name: nanoparticle, toporg, propensity, esol, qm9 or tddft.
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.features` and `.outputs`; for tddft, `.spectra` and `.smiles` too.

    Raises:
        ValueError: If the name is unknown.
        DataUnavailable: If the files cannot be had.
    """
    if name not in POOLS:
        raise ValueError(f"There is no pool {name!r}. Choose from {', '.join(POOLS)}.")

    def array(part: str) -> np.ndarray:
        return np.load(SOURCE.fetch(f"clean/{name}_{part}.npy", folder), allow_pickle=False)

    kind, outputs = POOLS[name]
    x = array(f"features_{kind}")
    y = array("labels_gaussian_ev_k5")[:, 1:] if name == "tddft" else array("labels")
    index = pd.RangeIndex(len(x), name="candidate")
    names = _numbered("pc" if kind == "pca" else "x", x.shape[1])
    features = pd.DataFrame(x, index, names, dtype=float)
    truth = pd.DataFrame(y, index, outputs, dtype=float)
    if name != "tddft":
        return Pool(features, truth)
    spectra = pd.DataFrame(array("labels_raw"), index, pd.RangeIndex(240, 501, name="nm"))
    return Pool(features, truth, spectra, pd.Series(array("smiles_aligned"), index, name="smiles"))


def load_targets(task: str, folder: Folder = None) -> Targets:
    """The paper's five targets for a pool or a test function.

    Args:
        task: A pool's name, or branin, hartmann, ackley, layeb06 or kmc.
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.centres`, with a row for each, and their tolerance `.epsilon`.

    Raises:
        ValueError: If the name is unknown.
        DataUnavailable: If the files cannot be had.
    """
    if task not in TASKS:
        raise ValueError(f"There is no task {task!r}. Choose from {', '.join(TASKS)}.")
    config = json.loads(SOURCE.fetch(f"config/{task}_config.json", folder).read_bytes())
    centres = config["target"]
    outputs = POOLS[task][1] if task in POOLS else _numbered("y", len(centres[0]))
    return Targets(pd.DataFrame(centres, columns=outputs), config["epsilon"])


def load_three_bands(folder: Folder = None) -> tuple[Pool, Targets]:
    """tddft as the paper scored it: each spectrum is described by three bands, not five."""
    labels, config = (THREE_BANDS.fetch(file, folder) for file in THREE_BANDS.sha256)
    pool, outputs, task = load_pool("tddft", folder), _BANDS[1:6], json.loads(config.read_bytes())
    truth = pd.DataFrame(np.load(labels)[:, 1:], pool.features.index, outputs, dtype=float)
    centres = pd.DataFrame(task["target"], columns=outputs)
    return replace(pool, outputs=truth), Targets(centres, task["epsilon"])


def load_published_scores(folder: Folder = None) -> pd.DataFrame:
    """The range paper's own scores.

    Args:
        folder: Where `published_scores.csv` is, if not in `PREFWIDGETS_DATA`.

    Returns:
        The columns task, tolerance_ratio, acquisition, mean, sd_over_runs and runs.

    Raises:
        DataUnavailable: If the file is not there. It has no download.
    """
    if path := SOURCE.find("published_scores.csv", folder):
        return pd.read_csv(path)
    raise DataUnavailable(
        "published_scores.csv has no download: the authors publish their scores as pickles, in "
        f"{SOURCE.address}/analysis. Summarise them in the columns task, tolerance_ratio, "
        "acquisition, mean, sd_over_runs and runs, and pass that file's folder as folder=."
    )


def _numbered(prefix: str, count: int) -> list[str]:
    return [prefix] if count == 1 else [f"{prefix}{i + 1}" for i in range(count)]
