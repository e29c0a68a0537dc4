"""Linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    """Made once: listing the libraries can deadlock with an import in another thread."""
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, threads are several times slower, and vary the last digits."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
