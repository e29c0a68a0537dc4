"""Sliders over pictures that Python draws: the frame of the course's lessons."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

from prefwidgets.files import data_uri
from prefwidgets.preference.tree.dot import Diagram
from prefwidgets.widgets.base import Served
from prefwidgets.widgets.bundling import bundle


@dataclass(frozen=True)
class Control:
    label: str
    low: float
    high: float
    value: float
    step: float | None = None


@dataclass(frozen=True)
class Scene:
    """A caption, with a figure, a tree or both. In a notebook it displays as a still."""

    caption: str
    figure: Figure | None = None
    tree: Diagram | None = None

    def png(self) -> bytes | None:
        if self.figure is None:
            return None
        self.figure.savefig(picture := BytesIO(), format="png", dpi=100)
        return picture.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        picture = {"image/png": self.png()} if self.figure else {}
        if self.tree and not self.figure:
            picture = {"image/svg+xml": self.tree.svg()}  # type: ignore[dict-item]
        return {"text/plain": self.caption, **picture}


class Explorer(Served):
    """Shows `scene(*values)` for the sliders' values. With `playable`, a button steps the first."""

    _esm, _css = bundle(__file__)

    def __init__(
        self, scene: Callable[..., Scene], controls: Sequence[Control], *, playable: bool = False
    ) -> None:
        super().__init__()
        self.scene, self._controls, self._playable = scene, controls, playable

    def on_controls(self) -> dict[str, Any]:
        return {"controls": [asdict(each) for each in self._controls], "playable": self._playable}

    def on_scene(self, values: list[float]) -> dict[str, Any]:
        scene = self.scene(*values)
        png = scene.png()
        return {
            "caption": scene.caption,
            "figure": png and data_uri("image/png", png),
            "tree": scene.tree and scene.tree.svg(),
        }
