"""Made-up flats to rent, for lessons and benchmarks."""

import numpy as np
import pandas as pd

DISTRICTS = {"centre": 1.25, "east": 0.9, "north": 1.0, "south": 1.05, "west": 0.85}
"""With how dear each is."""


def made_up_flats(count: int = 200, seed: int = 0) -> pd.DataFrame:
    """Made-up flats with eight features. As in life, rent and rooms go with area.

    Args:
        count: How many.
        seed: The same seed gives the same flats.

    Returns:
        A row for each flat.
    """
    rng = np.random.default_rng(seed)
    area, district = rng.uniform(25, 120, count), rng.choice([*DISTRICTS], count)
    dearness = pd.Series(district).map(DISTRICTS).to_numpy() * rng.lognormal(0, 0.25, count)
    columns = {
        "rent": ((500 + 8 * area) * dearness).round(-1).astype(int),
        "area": area.round().astype(int),
        "rooms": (area / 28 + rng.normal(0, 0.9, count)).round().clip(1, 5).astype(int),
        "commute": rng.integers(5, 61, count),
        "floor": rng.integers(0, 9, count),
        "district": district,
        "balcony": rng.random(count) < 0.5,
        "pets allowed": rng.random(count) < 0.35,
    }
    return pd.DataFrame(columns, pd.Index([f"Flat {k + 1}" for k in range(count)], name="flat"))
