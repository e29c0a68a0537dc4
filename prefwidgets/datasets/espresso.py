"""A simulated espresso machine. Its formulas are made up, and describe no real coffee."""

from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.axes import Interval

SOLUBILITY = {"light": -0.35, "medium": 0.0, "dark": 0.3}
NOISE = {"extraction": 0.2, "strength": 0.15}


class SimulatedEspresso:
    """Shots from 18 g of coffee. Simulated: for trying a range study without a laboratory."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.space: dict[str, Any] = {
            "grind": range(1, 21),
            "temperature": Interval(85, 96, step=0.5, unit="°C"),
            "water": Interval(25, 60, step=1, unit="g"),
            "roast": list(SOLUBILITY),
        }
        """Grind (1 is the finest), temperature, the water in the cup, and roast."""
        self.outputs = list(NOISE)
        """The percentage of the coffee that dissolved, and that of the cup that is coffee."""

    def truth(self, batch: pd.DataFrame) -> pd.DataFrame:
        """The outputs without noise."""
        grind, water = batch["grind"].astype(float), batch["water"].astype(float)
        rate = (
            0.9
            + 0.09 * (10 - grind)
            + 0.07 * (batch["temperature"].astype(float) - 91)
            + 1.1 * np.log(water / 40)
            + batch["roast"].map(SOLUBILITY).astype(float)
            - 1.2 * np.exp(-(grind - 1) / 2.5)  # water channels through too fine a bed
        )
        extraction = 28 / (1 + np.exp(-rate))
        return pd.DataFrame({"extraction": extraction, "strength": 18 * extraction / water})

    def measure(self, batch: pd.DataFrame) -> pd.DataFrame:
        """The batch with its outputs added. The same seed and row give the same result."""
        # Noise follows the row and not a running generator, so that re-running a cell is safe.
        rows = pd.util.hash_pandas_object(batch.filter([*self.space, "proposal"]))
        draws = [np.random.default_rng([self.seed, row]).normal(size=len(NOISE)) for row in rows]
        noise = np.reshape(draws, (-1, len(NOISE))) * list(NOISE.values())
        return batch.assign(**(self.truth(batch) + noise).round(2))


def simulated_espresso(seed: int = 0) -> SimulatedEspresso:
    """A made-up process with a mixed space and two noisy outputs.

    Args:
        seed: Makes its noise repeatable.

    Returns:
        Its `.space` and `.outputs`, `.measure(batch)`, and `.truth(batch)` without noise.
    """
    return SimulatedEspresso(seed)
