"""What a panel leads one to expect of someone new."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import encode, infer_features, to_codes
from prefwidgets.numerics import Floats
from prefwidgets.preference.crowd.likelihood import LOGITS
from prefwidgets.preference.crowd.population import Population
from prefwidgets.preference.models.posterior import Rows

COMPONENTS = 20
"""The most that are passed on, which bounds the size of the newcomer's journal and model."""
SHARPNESS = 3.5
"""How much clearer a taste is to its owner, in an interview, than to the panel's model."""
CLEAREST = 0.7
"""The widest spread of utilities that a panel passes on, so that a newcomer can overrule it."""
ATTRIBUTE_RIDGE = 30.0
"""It takes some dozens of raters with an attribute to move a newcomer's prior far."""


def newcomer_prior(
    population: Population,
    rows: Rows,
    people: pd.DataFrame | None,
    attributes: Mapping[str, Any] | None,
) -> Floats:
    """For each row: the mean taste, and then the principal components of the raters' tastes.

    A few answers place the newcomer along those, and so among the people like them.
    """
    columns = population.at(rows) / LOGITS
    tastes = population.tastes.mean @ columns.T
    tastes -= tastes.mean(1, keepdims=True)
    tastes *= SHARPNESS / max(1, tastes.std() / CLEAREST)
    mean = tastes.sum(0) / (len(tastes) + 1)  # as if one more rater were indifferent
    # What the panel's model takes for noise is mostly a person's own view of each option.
    differences = columns @ np.linalg.cholesky(population.covariance)
    spread = SHARPNESS * np.hstack([differences, np.eye(len(mean)) / np.sqrt(2)])
    axes, sizes, _ = np.linalg.svd(spread - spread.mean(0), full_matrices=False)
    if people is not None and attributes is not None:
        mean = mean + _likeness(people, attributes) @ tastes
    return np.column_stack([mean, (axes * sizes)[:, :COMPONENTS]])


def _likeness(people: pd.DataFrame, attributes: Mapping[str, Any]) -> Floats:
    """Each rater's weight in a ridge regression's prediction for someone with these attributes."""
    features = [f for f in infer_features(people, [*attributes.keys()]) if f.used]
    rows = encode(features, to_codes(features, people))
    newcomer = encode(features, to_codes(features, pd.DataFrame([dict(attributes)])))[0]
    centred = rows - rows.mean(0)
    ridge = centred.T @ centred + ATTRIBUTE_RIDGE * np.eye(len(newcomer))
    return centred @ np.linalg.solve(ridge, newcomer - rows.mean(0))
