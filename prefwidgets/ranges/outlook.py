"""What today's model makes of designs, of the proposals that wait, and of the results so far."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from prefwidgets.domain.features import as_frame, to_codes
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.molecules import require_smiles
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.checks import far_out
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import RESULT_ID, Rows


def designs(data: Measurements, rows: Rows | None) -> pd.DataFrame:
    """The rows, or else the whole pool, with any fixed input that they lack."""
    if rows is None and not data.domain.finite:
        raise ValueError("A space has no rows of its own. Pass the designs to predict.")
    if rows is None:
        return data.domain.frame_of([*data.domain.positions], pd.Index([]))
    frame = as_frame(rows)
    return frame.assign(**{name: value for name, value in data.fixed.items() if name not in frame})


def to_unit(data: Measurements, frame: pd.DataFrame) -> Floats:
    """A molecule may be any that is valid, though a space refuses other unlisted choices."""
    features, checked = data.domain.features, frame
    for each in (f for f in features if f.name in data.molecules and f.name in frame):
        require_smiles(each.name, frame[each.name].dropna().unique())
        stand_in = frame[each.name].notna().map({True: each.levels[0]})
        checked = checked.assign(**{each.name: stand_in})
    codes = data.domain.codes_in(checked)
    return data.encoded(codes if checked is frame else to_codes(features, frame), lambda: frame)


def pending(data: Measurements, surrogate: Surrogate) -> pd.DataFrame:
    """A proposal whose own target has gone is shown for the one that it most likely meets."""
    batch, targets = data.batch(data.ledger.pending), data.targets
    points = data.encoded(to_codes(data.domain.features, batch), lambda: batch)
    forecast = surrogate.forecast(points)
    predicted = {f"predicted_{name}": forecast.mean[:, j] for j, name in enumerate(data.outputs)}
    if not targets:
        return batch.assign(target=None, probability=np.nan, **predicted)
    names = pd.Index([target.name for target in targets])
    chances = np.array([target.probability(forecast) for target in targets])
    own = names.get_indexer(batch["target"])
    aim = np.where(own < 0, np.nan_to_num(chances).argmax(0), own)
    return batch.assign(target=names[aim], probability=chances[aim, range(len(aim))], **predicted)


def tables(forecast: Forecast, index: pd.Index) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Its mean and its sd."""
    table = partial(pd.DataFrame, index=index, columns=forecast.outputs)
    return table(forecast.mean), table(forecast.sd)


def leave_one_out(data: Measurements, surrogate: Surrogate) -> tuple[pd.DataFrame, pd.DataFrame]:
    mean, sd = tables(surrogate.held_out()[np.argsort(data.order)], data.frame.index)
    return mean.mask(np.isnan(data.values)), sd.mask(np.isnan(data.values))


def outliers(data: Measurements, ids: Sequence[str], surrogate: Surrogate | None) -> pd.DataFrame:
    """Values far from every other and, given a model, those that it sets aside."""
    odd, expected = np.zeros(data.values.shape, dtype=bool), np.full(data.values.shape, np.nan)
    if surrogate is not None:
        odd[data.order] = surrogate.outliers
    for number, output in far_out(data.ledger.results, data.outputs, data.ledger.results):
        odd[[*data.ledger.results].index(number), data.outputs.index(output)] = True
    rows, columns = np.nonzero(odd & ~data.confirmed)
    if surrogate is not None and len(rows):
        expected = surrogate.held_out()[np.argsort(data.order)].quantile(0.5)
    found = {
        "result": [data.names[i] for i in rows],
        RESULT_ID: [ids[int(i)] for i in rows],
        "output": [data.outputs[j] for j in columns.tolist()],
        "value": data.values[rows, columns],
        "expected": expected[rows, columns],
    }
    return pd.DataFrame(found, data.frame.index[rows])
