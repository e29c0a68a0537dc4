"""Slow work on a thread, so that a widget goes on answering meanwhile."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Generic, TypeVar

T = TypeVar("T")
PATIENCE = 0.03  # seconds: about a frame of a drag


class Background(Generic[T]):
    """Runs `work` for the latest arguments that it is given. They must not change under it."""

    def __init__(self, work: Callable[..., T]) -> None:
        self._work, self._thread = work, ThreadPoolExecutor(1)
        self._running: tuple[Any, Future[T]] | None = None
        self._done: tuple[Any, Future[T]] | None = None

    def finished(self, *arguments: Any, patience: float | None = PATIENCE) -> bool:
        """Start on these if the thread is free, and wait a little. Ask again until true."""
        for _ in range(2):  # what was running, and then these
            if not self._running and (not self._done or self._done[0] != arguments):
                self._running = arguments, self._thread.submit(self._work, *arguments)
            if not self._running or not wait([self._running[1]], patience).done:
                break
            self._done, self._running = self._running, None
        return self._done is not None and self._done[0] == arguments

    @property
    def latest(self) -> T | None:
        """The result for the last arguments that were finished. It raises what the work did."""
        return self._done[1].result() if self._done else None
