"""From a study's results to its model."""

import json
from functools import lru_cache
from typing import Any

import numpy as np

from prefwidgets.domain.base import Domain
from prefwidgets.ranges.model.descriptors import descriptors_from_json
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.surrogate import Progress, Surrogate
from prefwidgets.ranges.model.training import Structure, TrainingData
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.words import listed


class LatestFit:
    """Keeps a model until the results change."""

    def __init__(self) -> None:
        self._fitted: tuple[Surrogate, Measurements] | None = None
        self._mentioned: set[str] = set()

    def due(self, data: Measurements) -> bool:
        return self._fitted is None or not data.fits_as(self._fitted[1])

    def of(self, data: Measurements, progress: Progress | None = None) -> Surrogate:
        if self._fitted is None or self.due(data):
            earlier = self._fitted[0] if self._fitted else None
            self._fitted = Surrogate(*_training(data), earlier, progress), data
        return self._fitted[0]

    def news(self, data: Measurements) -> str | None:
        """A warning about values that are set aside, and limits that hide hits: once for each."""
        rows, columns = np.nonzero(self.of(data).outliers)
        cells = zip(data.order[rows], columns, strict=True)
        odd = [f"{data.outputs[j]} = {data.values[i, j]:g} in {data.names[i]}" for i, j in cells]
        hidden = filter(None, map(data.beyond_detection, data.targets))
        odd, said = ([s for s in each if s not in self._mentioned] for each in (odd, hidden))
        self._mentioned.update(odd, said)
        if odd:
            said.append(
                f"The model sets aside {listed(odd, 5)}, which the other results contradict. See "
                "`outliers()`, and `correct`, `remove` or `confirm` each. A hit is proposed again."
            )
        return " ".join(said) or None


def _training(data: Measurements) -> tuple[Structure, TrainingData]:
    """Its first rows are the results in `data.order`."""
    features = data.domain.features
    inputs = _inputs(data.domain, json.dumps(data.described), tuple(data.molecules))
    fixed = np.full(data.points.shape[1], np.nan)
    if data.fixed and data.at_fixed.any():  # until then, nothing shows the others to differ
        held = np.repeat([f.name in data.fixed for f in features], [f.width for f in features])
        fixed[held] = data.points[data.at_fixed.argmax(), held]
    blank = np.isnan(data.codes) & (not data.domain.finite)  # from before a space gained an input
    for j in np.flatnonzero(blank.all(0) & blank.any()).tolist():
        inputs = inputs.without(features[j].name)
    structure = Structure(inputs, data.outputs, fixed, data.flat_sd, data.correlated)
    own = structure.placed(data.points)
    own[blank.any(1), -1] = 1
    others = [np.insert(c.points, len(fixed), k, axis=1) for k, c in enumerate(data.earlier, 2)]

    def stacked(name: str) -> Any:
        return np.concatenate([getattr(each, name)[each.order] for each in (data, *data.earlier)])

    x = np.vstack([own[data.order], *others])
    return structure, TrainingData(x, *map(stacked, ("limited", "censored", "confirmed", "failed")))


@lru_cache(maxsize=4)
def _inputs(domain: Domain, described: str, molecules: tuple[str, ...]) -> Inputs:
    pool = domain.codes_of([*domain.positions]) if domain.finite else None
    return Inputs.of(domain.features, pool, descriptors_from_json(json.loads(described)), molecules)
