"""The slow part of the findings, done on a thread so that the sliders go on working meanwhile.

The thread reads only immutable values. What it works out stays in the caches of the model check
and of the regions, where the widget's own calls then find it.
"""

from contextlib import suppress
from threading import Thread

from prefwidgets.ranges.explanation.check import ModelCheck
from prefwidgets.ranges.explanation.regions import USUAL_CHANCE, find_regions
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Target

PATIENCE = 0.03  # seconds: about a frame of a drag


class Groundwork:
    def __init__(self) -> None:
        self._task: tuple[Measurements, Surrogate, Target] | None = None
        self._thread = Thread()

    def is_done(self, study: RangeStudy, target: Target) -> bool:
        """Start on this target if the thread is free, and wait a moment. Ask again until true."""
        task = study.data, study.surrogate, target
        if task != self._task and not self._thread.is_alive():
            self._task, self._thread = task, Thread(target=_work, args=task, daemon=True)
            self._thread.start()
        self._thread.join(PATIENCE)
        return task == self._task and not self._thread.is_alive()


def _work(data: Measurements, surrogate: Surrogate, target: Target) -> None:
    with suppress(Exception):  # the widget's own call meets the same error, and shows it
        find_regions(data, surrogate, [target], USUAL_CHANCE)
        ModelCheck(data, surrogate)[target.outputs[0]]
