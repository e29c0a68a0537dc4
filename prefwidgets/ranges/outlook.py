"""What today's model makes of designs, of the proposals that wait, and of the results so far."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from prefwidgets.domain.features import as_frame, to_codes
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.molecules import require_smiles
from prefwidgets.ranges.model.surrogate import Progress, Surrogate
from prefwidgets.ranges.proposing import fit_surrogate
from prefwidgets.ranges.results.checks import far_out
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import RESULT_ID, Rows
from prefwidgets.threads import one_thread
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
            with one_thread():
                earlier = self._fitted[0] if self._fitted else None
                self._fitted = fit_surrogate(data, earlier, progress), data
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
        checked = checked.assign(
            **{each.name: frame[each.name].notna().map({True: each.levels[0]})}
        )
    codes = data.domain.codes_in(checked)
    return data.encoded(codes if checked is frame else to_codes(features, frame), lambda: frame)


def pending(data: Measurements, surrogate: Surrogate) -> pd.DataFrame:
    """A proposal whose own target has gone is shown for the one that it most likely meets."""
    batch, targets = data.batch(data.ledger.pending), data.targets
    forecast = surrogate.forecast(
        data.encoded(to_codes(data.domain.features, batch), lambda: batch)
    )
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
        RESULT_ID: [ids[int(i)] for i in rows],
        "output": [data.outputs[j] for j in columns.tolist()],
        "value": data.values[rows, columns],
        "expected": expected[rows, columns],
    }
    return pd.DataFrame(found, data.frame.index[rows])
