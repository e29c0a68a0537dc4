"""Linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limits, _inside = Lock(), ExitStack(), set[object]()


@cache
def _controller() -> ThreadpoolController:
    """Made once: listing the libraries can deadlock with an import in another thread."""
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, threads are several times slower, and vary the last digits.

    The limit is the whole process's, so of blocks that overlap, the last to end lifts it.
    """
    with _lock:
        if not _inside:
            _limits.enter_context(_controller().limit(limits=1, user_api="blas"))
        _inside.add(token := object())
    try:
        yield
    finally:
        with _lock:
            _inside.remove(token)
            if not _inside:
                _limits.close()
