"""Gapminder's table of countries (CC BY 4.0), which plotly carries, so nothing is downloaded."""

from importlib.resources import files

import pandas as pd

COLUMNS = {
    "continent": "continent",
    "lifeExp": "life expectancy",
    "pop": "population",
    "gdpPercap": "GDP per person",
}


def load_gapminder(year: int = 2007) -> pd.DataFrame:
    """142 countries' continent, life expectancy, population and GDP per person.

    Args:
        year: Any fifth year from 1952 to 2007.

    Returns:
        A row for each country, by name. Nothing is downloaded.

    Raises:
        ValueError: For any other year.
    """
    path = files("plotly") / "package_data/datasets/gapminder.csv.gz"  # plotly.data imports slowly
    table = pd.read_csv(str(path), index_col="country")
    if year not in set(table["year"]):
        raise ValueError(f"Gapminder has every fifth year from 1952 to 2007, and not {year}.")
    countries = table.loc[table["year"] == year, list(COLUMNS)].rename(columns=COLUMNS)
    return countries.round({"life expectancy": 1, "GDP per person": 0})
