"""What today's model makes of the proposals that are waiting, and of the results that are in."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.checks import far_out
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import RESULT_ID
from prefwidgets.ranges.results.told import listed
from prefwidgets.ranges.targets import Target


def up_to_date(batch: pd.DataFrame, forecast: Forecast, targets: Sequence[Target]) -> pd.DataFrame:
    """A proposal whose own target has gone is shown for the one that it most likely meets."""
    predicted = {
        f"predicted_{name}": forecast.mean[:, j] for j, name in enumerate(forecast.outputs)
    }
    if not targets:
        return batch.assign(target=None, probability=np.nan, **predicted)
    names = pd.Index([target.name for target in targets])
    chances = np.array([target.probability(forecast) for target in targets])
    own = names.get_indexer(batch["target"])
    aim = np.where(own < 0, np.nan_to_num(chances).argmax(0), own)
    return batch.assign(target=names[aim], probability=chances[aim, range(len(aim))], **predicted)


def held_out(data: Measurements, surrogate: Surrogate) -> Forecast:
    """Each result as the others predict it, in the order told."""
    return surrogate.held_out()[np.argsort(data.order)]


def leave_one_out(data: Measurements, surrogate: Surrogate) -> tuple[pd.DataFrame, pd.DataFrame]:
    forecast, blank = held_out(data, surrogate), np.isnan(data.values)
    mean, sd = (
        pd.DataFrame(np.where(blank, np.nan, each), data.frame.index, data.outputs)
        for each in (forecast.mean, forecast.sd)
    )
    return mean, sd


def set_aside(data: Measurements, surrogate: Surrogate) -> Iterator[str]:
    for row, j in zip(*np.nonzero(surrogate.outliers), strict=True):
        i = data.order[row]
        yield f"{data.outputs[j]} = {data.values[i, j]:g} in {data.names[i]}"


def setting_aside(values: Iterable[str]) -> str:
    return (
        f"The model sets aside {listed(sorted(values), 5)}, which the other results contradict. "
        "See `outliers()`, and `correct`, `remove` or `confirm` each."
    )


def outliers(data: Measurements, ids: Sequence[str], surrogate: Surrogate | None) -> pd.DataFrame:
    """Values far from every other and, given a model, those that it sets aside."""
    odd, expected = np.zeros(data.values.shape, dtype=bool), np.full(data.values.shape, np.nan)
    if surrogate is not None:
        odd[data.order] = surrogate.outliers
    for number, output in far_out(data.ledger.results, data.outputs, data.ledger.results):
        odd[[*data.ledger.results].index(number), data.outputs.index(output)] = True
    rows, columns = np.nonzero(odd & ~data.confirmed)
    if surrogate is not None and len(rows):
        expected = held_out(data, surrogate).quantile(0.5)
    found = {
        "result": [data.names[i] for i in rows],
        RESULT_ID: [ids[i] for i in rows],
        "output": [data.outputs[j] for j in columns],
        "value": data.values[rows, columns],
        "expected": expected[rows, columns],
    }
    return pd.DataFrame(found, data.frame.index[rows])
