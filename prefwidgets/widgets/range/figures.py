"""The figures as `plot.js` paints them: their descriptions, with arrays as bytes."""

from base64 import b64encode
from inspect import unwrap
from typing import Any

import numpy as np

from prefwidgets.ranges import charts, maps
from prefwidgets.ranges.figures.plotting import Spec

FIGURES = {
    "map": maps.probability_map,
    "outputs": charts.outputs_figure,
    "progress": charts.progress_figure,
    "check": charts.trust_figure,
    "portfolio": charts.portfolio_figure,
}


def describe(kind: str, *arguments: Any, **options: Any) -> Spec:
    spec: Spec = unwrap(FIGURES[kind])(*arguments, **options)
    return spec


def packed(value: Any) -> Any:
    """JSON, in which an array is written as plotly writes one, and a `Hover` is just true."""
    if isinstance(value, np.ndarray):
        dtype = "f4" if value.dtype == np.float32 else "f8"
        return {"dtype": dtype, "bdata": b64encode(value.astype(f"<{dtype}").tobytes()).decode()}
    if isinstance(value, dict):
        return {key: packed(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(packed, value)]
    return callable(value) or value
