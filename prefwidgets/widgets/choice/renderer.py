"""An option's picture, for wherever the option appears: from its table, or from `render`."""

import re
from base64 import b64decode
from functools import lru_cache
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

import ipywidgets
from IPython import get_ipython
from IPython.core.formatters import DisplayFormatter
from IPython.utils.capture import capture_output

from prefwidgets.domain.base import Option
from prefwidgets.domain.values import plain
from prefwidgets.files import data_uri
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.widgets.base import Json, in_words

LARGEST_SVG = 2_000_000
KEPT = 200
"""How many rendered options are remembered."""
STILLS = {"text/html", "image/svg+xml", "image/png", "image/jpeg", "text/plain"}
"""What the widget can draw by itself, unless it has a script. The rest is left to Jupyter."""


class Renderer:
    """Calls a study's `render` once for an option, however often that is shown."""

    def __init__(self, study: PreferenceStudy, *, describe: bool = False) -> None:
        self._describe = describe
        """Whether an option with no name is called by its features, as where no card shows them."""
        self._study, self._source = study, (study._domain, study.render)
        self._rendered: dict[Option, Json] = {}
        """With the latest used last."""
        self._outputs: dict[Option, ipywidgets.Output] = {}

    @property
    def is_missing(self) -> bool:
        """Whether the study was made with a `render`, and has been opened without it."""
        return bool(self._study._log.header.get("rendered")) and not self._study.render

    def of(self, option: Option) -> Json:
        """Its "picture", or a "note" on why it has none, or neither."""
        domain, render = self._study._domain, self._study.render
        if self._source != (domain, render):
            self._source = domain, render
            self.close()
        if render:
            self._rendered[option] = self._rendered.pop(option, {}) or self._render(option)
            self._forget([*self._rendered][:-KEPT])
            return self._rendered[option]
        for column in domain.columns:
            if column.kind == "picture" and plain(cell := domain.series(option)[column.name]):
                return _from_source(str(cell), domain.folder)
        return {"note": "Drawn only in the study's own notebook."} if self.is_missing else {}

    def named(self, option: Option) -> Json:
        label = self._study._domain.described if self._describe else self._study._domain.label
        return {"label": label(option), **self.of(option)}

    def close(self) -> None:
        self._forget([*self._rendered])

    def _forget(self, options: list[Option]) -> None:
        for option in options:
            del self._rendered[option]
            if output := self._outputs.pop(option, None):
                output.layout.close()
                output.close()

    def _render(self, option: Option) -> Json:
        assert self._study.render
        try:
            with capture_output(stderr=False) as captured:
                returned = _bundle(self._study.render(self._study._domain.series(option)))
        except Exception as error:
            return {"note": f"Not shown, as render failed. {in_words(error)}"}
        printed = {"text/plain": captured.stdout} if captured.stdout else {}
        bundles = [*filter(None, [printed, *(each.data for each in captured.outputs), returned])]
        picture = {"html": "".join(map(_html, bundles))}
        if any(each.keys() - STILLS or "<script" in each.get("text/html", "") for each in bundles):
            outputs = [{"output_type": "display_data", "data": b, "metadata": {}} for b in bundles]
            self._outputs[option] = ipywidgets.Output(outputs=outputs)
            picture["output"] = self._outputs[option].model_id
        return {"picture": picture}


def _bundle(shown: Any) -> Json:
    """What `display` would send. Some objects, as plotly's, display themselves and give nothing."""
    figure: Any = getattr(shown, "figure", None)
    if hasattr(figure, "savefig"):  # Jupyter draws a Matplotlib figure only at the end of a cell
        from matplotlib import pyplot

        figure.savefig(png := BytesIO(), format="png", bbox_inches="tight")
        pyplot.close(figure)
        return {"image/png": png.getvalue()}
    shell = get_ipython()  # marimo has none
    formatter = shell.display_formatter if shell else DisplayFormatter()
    return {} if shown is None else formatter.format(shown)[0]


def _html(bundle: Json) -> str:
    if markup := bundle.get("text/html") or bundle.get("image/svg+xml"):
        return markup
    for kind in ("image/png", "image/jpeg"):
        if image := bundle.get(kind):
            content = image if isinstance(image, bytes) else b64decode(image)
            return f'<img alt="" src="{data_uri(kind, content)}">'
    text = bundle.get("text/markdown") or bundle.get("text/plain", "")
    return f'<div style="white-space: pre-wrap">{escape(text)}</div>'


def _from_source(source: str, folder: Path | None) -> Json:
    """An address is left to the browser. The kernel reads only images inside the table's folder."""
    from PIL.Image import DecompressionBombError  # late, as most tables have no pictures

    if re.match(r"(?i)https?://|data:image/", source):
        return {"picture": {"src": source}}
    try:
        path = Path(folder or "", source.replace("\\", "/")).resolve()
        if folder is None or not path.is_relative_to(folder.resolve()):
            return {"note": f"Not shown: {source} is outside the table's folder."}
        if not path.is_file():
            return {"note": f"Not shown: there is no file {source}."}
        return {"picture": {"src": _thumbnail(path, path.stat().st_mtime)}}
    except (OSError, ValueError, DecompressionBombError):
        return {"note": f"Not shown: {source} is not a picture that can be read."}


@lru_cache(maxsize=200)
def _thumbnail(path: Path, modified: float) -> str:
    from PIL import Image, ImageOps

    if path.suffix.lower() == ".svg" and path.stat().st_size <= LARGEST_SVG:
        return data_uri("image/svg+xml", path.read_bytes())
    with Image.open(path, formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
        image.thumbnail((640, 640))
        ImageOps.exif_transpose(image).convert("RGBA").save(small := BytesIO(), "WEBP", method=0)
    return data_uri("image/webp", small.getvalue())
