"""What today's model makes of the proposals that are waiting, and of the results that are in."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from prefwidgets.ranges.model.forecast import Forecast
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
