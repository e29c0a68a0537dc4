"""Dependencies that only some users need."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(extra: str, feature: str) -> Iterator[None]:
    """Around the imports of an extra: if one is missing, give the line that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{feature} needs {error.name}, which is not installed. In a clone of prefwidgets, "
            f'run: pip install ".[{extra}]"'
        ) from error
