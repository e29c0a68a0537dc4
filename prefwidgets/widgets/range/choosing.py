"""Choosing among the hits, in a choice widget that is a guest of the range widget."""

from collections.abc import Callable
from hashlib import blake2s

import anywidget

from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.choice.widget import ChoiceWidget

Say = Callable[[Json, list[bytes] | None], None]


class _Unlinked(anywidget.AnyWidget):
    def __init__(self) -> None:
        """Opens no line to the browser. marimo allows that only while a cell is running."""


class Chooser(ChoiceWidget, _Unlinked):
    """Its messages travel inside its host's, so it shows wherever the host does.

    Each set of hits has a journal beside the study's, so its answers are there the next time.
    """

    def __init__(self, study: RangeStudy, k: int, target: str | None, say: Say) -> None:
        own = study.ensure_saved()
        designs = study.portfolio(k, target=target)[[f.name for f in study.domain.features]]
        digest = blake2s(designs.sort_index().to_csv().encode(), digest_size=3).hexdigest()
        path = own.with_stem(f"{own.stem}-choice-{digest}")
        choice = PreferenceStudy.from_hits(study, k, target=target, path=path)
        super().__init__(choice, question="Which would you rather make?")
        self._say_through = say

    def send(self, content: Json, buffers: list[bytes] | None = None) -> None:
        self._say_through({"choice": content}, buffers)

    def hear(self, message: Json, buffers: list[bytes]) -> None:
        self._handle(message["choice"], buffers)
