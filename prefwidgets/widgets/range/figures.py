"""The figures as `plot.js` paints them: their descriptions, with arrays as bytes."""

from base64 import b64encode
from inspect import unwrap
from typing import Any

import numpy as np

from prefwidgets.ranges import charts, maps

FIGURES = {
    "map": unwrap(maps.probability_map),
    "outputs": unwrap(charts.outputs_figure),
    "progress": unwrap(charts.progress_figure),
    "check": unwrap(charts.trust_figure),
    "portfolio": unwrap(charts.portfolio_figure),
}
"""The function that gives each one's `Spec`."""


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
