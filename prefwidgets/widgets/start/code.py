"""The Python that opens the same study as a plan did."""

from pathlib import Path

from prefwidgets.ranges.results.quantities import WORDS
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.start.form import SURVEYS, Form
from prefwidgets.widgets.start.upload import Upload


def as_code(form: Form, upload: Upload, telling: Json, journal: Path) -> list[str]:
    """Lines that define `study`."""
    file, saved = repr(upload.path.as_posix()), {"path": journal.as_posix()}
    if form.goal in SURVEYS:
        return [_call(f"study = pw.PreferenceStudy.from_{form.goal}", file, telling | saved)]
    if form.goal == "space":
        options, lines = "space", ["space = {"]
        for name, each in form.options().items():
            lines.append(f"    {name!r}: {'' if isinstance(each, list) else 'pw.'}{each!r},")
        lines.append("}")
    else:
        options, lines = "table", [_call("table = pw.read_table", file, _reading(upload))]
        if categories := form.categories():
            lines.append(f"table = table.astype({categories!r})")
    if form.goal == "choose":
        return [*lines, _call("study = pw.PreferenceStudy", options, form.arguments() | saved)]
    lines.append(_call("study = pw.RangeStudy", options, form.arguments() | saved))
    return [*lines, _call("study.tell", file, telling)]


def _reading(upload: Upload) -> Json:
    """Of the arguments that it was read with, those that made a difference."""
    cells = upload.table.to_numpy(object).flat
    words = sorted(WORDS & {cell.casefold() for cell in cells if isinstance(cell, str)})
    needed: Json = {"words": words} if words else {}
    if "%" in upload.table.attrs.get("units", {}).values():
        needed["percent"] = 100
    return needed | upload.reading


def _call(function: str, first: str, arguments: Json) -> str:
    """With a line for each argument if it is long."""
    parts = [first, *(f"{name}={value!r}" for name, value in arguments.items())]
    line = f"{function}({', '.join(parts)})"
    return line if len(line) <= 88 else f"{function}(\n    " + ",\n    ".join(parts) + ",\n)"
