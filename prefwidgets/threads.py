"""Linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

# Made once: listing the libraries from a second thread deadlocks with an import in the first.
_CONTROLLER = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, threads are several times slower, and vary the last digits."""
    with _CONTROLLER.limit(limits=1, user_api="blas"):
        yield
