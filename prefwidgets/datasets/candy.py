"""FiveThirtyEight's candy power ranking (CC BY 4.0)."""

from dataclasses import dataclass

import pandas as pd

from prefwidgets.datasets.sources import GITHUB, Folder, Source

SOURCE = Source(
    "candy",
    f"{GITHUB}/fivethirtyeight/data/fcf572c4fba05a42f1f34f415bd5e6dc389efd68/candy-power-ranking",
    {"candy-data.csv": "46c17cdb8c0212bc3e0cee2a9617a75d1ce642cd1559c332b1d9a2c4ed19b8cb"},
)
TRAITS = {
    "chocolate": "chocolate",
    "fruity": "fruity",
    "caramel": "caramel",
    "peanutyalmondy": "nuts",
    "nougat": "nougat",
    "crispedricewafer": "wafer",
    "hard": "hard",
    "bar": "bar",
    "pluribus": "many pieces",
}
PERCENTILES = {"sugarpercent": "sugar percentile", "pricepercent": "price percentile"}


@dataclass(frozen=True)
class Candy:
    items: pd.DataFrame
    """85 sweets by name: nine yes/no traits, and percentiles (0 to 100) of sugar and price."""
    winpercent: pd.Series
    """The ground truth: the percentage of online head-to-head votes that each sweet won."""


def load_candy(folder: Folder = None) -> Candy:
    """85 sweets, and how often people voted for each.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        Their features in `.items`, and their share of wins in `.winpercent`.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    table = pd.read_csv(SOURCE.fetch("candy-data.csv", folder), index_col="competitorname")
    # The file has Õ where a Mac once wrote an apostrophe.
    table.index = table.index.str.replace("Õ", "'").rename("name")
    items = table[list(TRAITS)].astype(bool).join((100 * table[list(PERCENTILES)]).round(1))
    return Candy(items.rename(columns=TRAITS | PERCENTILES), table["winpercent"])
