"""The ablation's tasks. Each turns a seed into a score, and higher is better."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from prefwidgets.benchmarks.ranges.campaigns import campaign, scores
from prefwidgets.benchmarks.ranges.made_up import library, made_up_screen
from prefwidgets.benchmarks.ranges.screens import load_hunt
from prefwidgets.benchmarks.ranges.tasks import Pool, load_task
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window


def _screen(seed: int) -> float:
    """The share of a made-up screen's hits that is found."""
    hunt = made_up_screen(seed)
    return float(hunt.hits(hunt.by_study(seed).index).sum() / hunt.hits(hunt.output.index).sum())


def _chances(seed: int) -> float:
    """The mean log chance that was given to what happened, on a real table."""
    hunt = load_hunt(("lipid particles", "boxcrete")[seed % 2])
    stated = hunt.by_study(100 + seed)["probability"].dropna()
    return _log_score(stated, hunt.hits(stated.index))


def _high_chances(seed: int) -> float:
    """Among proposals with over even chances, the hits less the number that was promised."""
    hunt = load_hunt("lipid particles")
    stated = hunt.by_study(100 + seed)["probability"]
    return float((hunt.hits(stated.index) - stated)[stated > 0.5].sum())


def _awkward(seed: int) -> float:
    """The share of hits where an input and the output span decades, and one reading is a slip."""
    rng, target = np.random.default_rng(seed), Window({"y": (20, 40)})

    def measure(rows: pd.DataFrame) -> pd.DataFrame:
        power = 4 * rows["a"] + np.sin(3 * rows["b"]) - 0.5 * np.log10(rows["trace"])
        return rows.assign(y=10 ** (power + rng.normal(0, 0.02, len(rows))))

    space = {"a": (0.0, 1.0), "b": (0.0, 1.0), "trace": (0.001, 10.0)}
    old = pd.DataFrame(rng.random((30, 3)), columns=[*space])
    old = measure(old.assign(trace=10 ** (4 * old["trace"] - 3)))
    old.loc[np.log(old["y"] / 30).abs().idxmin(), "y"] *= 1000
    study = RangeStudy(space, "y", target, seed=seed)
    study.tell(old)
    return float(target.contains(measure(study.ask(12))).mean())


def _far(seed: int) -> float:
    """The share of hits where the target is the top of a hill in six dimensions."""
    top, target = np.random.default_rng(seed).uniform(0.2, 0.8, 6), Window({"y": (0.9, None)})
    study = RangeStudy(dict.fromkeys("abcdef", (0.0, 1.0)), "y", target, seed=seed)
    for _ in range(12):
        batch = study.ask(5)
        study.tell(batch.assign(y=np.exp(-4 * ((batch[[*"abcdef"]] - top) ** 2).sum(axis=1))))
    return len(study.hits()) / len(study.results)


def _levels(seed: int) -> float:
    """The share of a made-up library's building blocks that a campaign tries."""
    hunt = library(np.random.default_rng(seed))
    tried = hunt.designs.loc[hunt.by_study(seed).index]
    return float(tried.nunique().sum() / hunt.designs.nunique().sum())


def _first_batch(seed: int) -> float:
    """The distance between the two closest of eight designs in a cube."""
    study = RangeStudy(dict.fromkeys("abcd", (0.0, 1.0)), "y", seed=seed)
    return float(pdist(study.ask(8)[[*"abcd"]]).min())


def _predictions(seed: int) -> float:
    """The variance explained, where one input ripples, two interact, and two do nothing."""
    x = pd.DataFrame(np.random.default_rng(seed).random((600, 5)), columns=[*"abcde"])
    y = np.sin(20 * x["a"]) / 2 + np.sin(9 * x["b"]) * np.cos(9 * x["c"]) + 2 * x["b"] * x["c"]
    study = RangeStudy(dict.fromkeys(x, (0.0, 1.0)), "y")
    study.tell(x.assign(y=y)[:100])
    return float(1 - ((study.predict(x[100:])[0]["y"] - y[100:]) ** 2).mean() / y.var())


def _one_batch(seed: int) -> float:
    """The mean chance of the first batch that is asked for on ackley."""
    return float(campaign("ackley", "diverse", seed, rounds=0).ask(5)["probability"].mean())


def _surfaces(seed: int) -> float:
    task = ("ackley", "layeb06")[seed % 2]
    return float(scores(task, "diverse", 100 + seed, rounds=20)[0]["score"])


def _pools(seed: int) -> float:
    task = ("esol", "propensity")[seed % 2]
    return float(scores(task, "diverse", 100 + seed, rounds=20)[0]["hardest"])


def _spectra(seed: int) -> float:
    """The mean log chance that was given to the truth about each oligomer that was not computed."""
    study, pool = campaign("tddft", "diverse", 100 + seed, rounds=12), load_task("tddft")
    assert isinstance(pool, Pool)
    left = pool.truth.drop(study.results.index)
    stated = study.probability().loc[left.index]
    return float(np.mean([_log_score(stated[t.name], t.contains(left)) for t in study.targets]))


def _log_score(stated: pd.Series, hit: pd.Series) -> float:
    return float(np.log(stated.where(hit, 1 - stated).clip(1e-3)).mean())


SUITES: dict[str, tuple[Callable[[int], float], int]] = {
    "screens": (_screen, 80),
    "levels": (_levels, 12),
    "first batch": (_first_batch, 20),
    "awkward process": (_awkward, 10),
    "predictions": (_predictions, 12),
    "far target": (_far, 30),
    "one batch": (_one_batch, 30),
    "surfaces": (_surfaces, 26),
    "pools": (_pools, 8),
    "spectra": (_spectra, 5),
    "chances": (_chances, 40),
    "high chances": (_high_chances, 50),
}
"""Each with its number of seeds."""
