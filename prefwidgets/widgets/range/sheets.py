"""The widget's tables as plain values: what is pending, the results, and what telling changed."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import plain
from prefwidgets.files import data_uri
from prefwidgets.ranges.figures.marks import title
from prefwidgets.ranges.figures.wording import (
    MOST_COLUMNS,
    label,
    number,
    on_screen,
    percent,
    single_outputs,
)
from prefwidgets.ranges.findings import EFFECTS, doubt_in_words, effects_table
from prefwidgets.ranges.model.molecules import structure_svg
from prefwidgets.ranges.results.ledger import key_of
from prefwidgets.ranges.results.told import Told
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.tables.roles import MEANINGS
from prefwidgets.widgets.base import Json, without_python

MOST_PENDING = 200  # in the table; the sheet has them all
PAGE = 50  # results at a time


def pending(study: RangeStudy) -> Json:
    shown, outputs = study.pending.head(MOST_PENDING), single_outputs(study.outputs)
    inputs, designs = _designs(study._domain, shown)
    named, several = study._domain.finite, len(study.targets) > 1
    rows = [
        {
            "proposal": int(row["proposal"]),
            "design": [study._domain.label(study._domain.option(key)), *design]
            if named
            else design,
            "chance": _unless_blank(percent, row["probability"])
            + _unless_blank(" for {}".format, row["target"]) * several,
            "predicted": [_unless_blank(_about, row[f"predicted_{name}"]) for name in outputs],
        }
        for key, row, design in zip(shown.index, shown.to_dict("records"), designs, strict=True)
    ]
    inputs = [{"label": "candidate"}] * named + inputs
    return _columns(study, inputs, shown) | {"rows": rows}


def results(study: RangeStudy, page: int) -> Json:
    """The newest first."""
    data, ids = study._data, [*study.result_ids]
    pages = max(-(-len(ids) // PAGE), 1)
    page = min(page, pages - 1)
    chosen = [*reversed(range(len(ids)))][page * PAGE :][:PAGE]
    frame, written = data.frame.iloc[chosen], data.written[single_outputs(data.outputs)]
    inputs, designs = _designs(study._domain, frame)
    notes = frame[_notes(frame)[:MOST_COLUMNS]]
    met = {str(target.name): data.meeting(target) for target in study.targets}
    rows = [
        {
            "id": ids[row],
            "name": title(data, data.names[row], data.designs[row]),
            "design": design,
            "values": [*map(_cell, values)],
            "failed": bool(data.failed[row]),
            "meets": [name for name, hits in met.items() if hits[row]],
            "notes": [*map(_cell, noted)],
        }
        for row, design, values, noted in zip(
            chosen, designs, written.to_numpy(object)[chosen], notes.to_numpy(object), strict=True
        )
    ]
    paging = {"page": page, "pages": pages}
    return _columns(study, inputs, frame) | paging | {"rows": rows, "notes": [*map(str, notes)]}


def cells(study: RangeStudy, result: str) -> list[Json]:
    """All of one result that can be corrected. In a pool, the candidate stands for its inputs."""
    if result not in study.result_ids:
        raise ValueError("That result has just been changed or removed.")
    data, domain, row = study._data, study._domain, study.result_ids.index(result)
    sheet, key = study.results_sheet().iloc[row], key_of(domain, data.designs[row])
    outputs = _outputs(study, curves=True)
    found = [each | {"text": _cell(sheet[each["name"]]), "output": True} for each in outputs]
    if domain.finite:
        name = domain.label(key) if key in domain.positions else ""
        found.append({"name": domain.key_column, "label": "candidate", "text": name})
    else:
        inputs, [design] = _designs(domain, data.frame.iloc[[row]])
        found += [each | {"text": text} for each, text in zip(inputs, design, strict=True)]
    notes = _notes(data.frame)
    return found + [{"name": str(n), "label": str(n), "text": _cell(sheet[n])} for n in notes]


def roles(study: RangeStudy) -> dict[Any, str]:
    """What a column of a sheet can be said to hold."""
    own = {column.name: f"the input {column.name}" for column in study._domain.columns}
    own |= {name: f"the output {name}" for name in study.outputs}
    own["failed"] = "which runs failed"
    return own | {role: MEANINGS[role] for role in ("id", "note", "unused")}


def doubts(study: RangeStudy) -> list[Json]:
    return [
        {
            "id": doubt["result id"],
            "name": on_screen(doubt["result"]),
            "output": doubt["output"],
            "value": _cell(doubt["value"]),
            "says": doubt_in_words(doubt),
        }
        for _, doubt in study.outliers().iterrows()
    ]


def effects(study: RangeStudy) -> Json:
    """Each cell as its text, and its share of the largest in its column."""
    sizes = effects_table(study).dropna(axis=1)
    shares = (sizes / sizes.max()).fillna(0)
    rows = [
        [str(name), *zip([number(size, 2) for size in row], shares.loc[name], strict=True)]
        for name, row in sizes.iterrows()
    ]
    says = EFFECTS if sizes.size else "Effects are found once there are results."
    return {"says": says, "header": ["input", *sizes], "rows": rows * bool(sizes.size)}


def chances(bands: pd.DataFrame) -> Json:
    rows = [
        [count, percent(stated), f"{true:.0%}"] for _, count, stated, true in bands.itertuples()
    ]
    return {"header": [*bands], "rows": rows}


def with_run_numbers(message: str) -> str:
    """Python's messages name a result by its label, and the tables by its number from 1."""
    return re.sub(r"\bresult \d+\b", lambda found: on_screen(found[0]), message)


def in_sentences(told: Told) -> str:
    counts, *rest = repr(told).split("\n")
    return " ".join([f"Results: {counts}.", *rest])


def outcome(told: Told) -> Json:
    """What a call changed."""
    counts = repr(told).partition("\n")[0]
    tables = {"changes": _cells(told.changes), "kept": _cells(told.kept)}
    remarks = [each for each in told.remarks if "far from every other" not in each]  # see `doubts`
    remarks = [with_run_numbers(without_python(each)) for each in remarks]
    return tables | {"says": f"Results: {counts}.", "remarks": remarks}


def _designs(domain: Domain, rows: pd.DataFrame) -> tuple[list[Json], list[list[str]]]:
    """The inputs' headings, and each row's text. A pool's many descriptors would say nothing."""
    features = [] if domain.finite and len(domain.features) > MOST_COLUMNS else domain.features
    inputs = [_column(each, editable=not domain.finite) for each in features]
    bare = [replace(feature, unit=None) for feature in features]
    values = rows[[feature.name for feature in features]].to_numpy(object)
    return inputs, [[f.show(cell) for f, cell in zip(bare, row, strict=True)] for row in values]


def _columns(study: RangeStudy, inputs: list[Json], rows: pd.DataFrame) -> Json:
    """What both tables have. A column of molecules gets a drawing of each of its SMILES."""
    for column in (each for each in inputs if each.get("name") in study.molecules):
        drawn = {text: structure_svg(text) for text in {*rows[column["name"]].dropna()}}
        column["drawings"] = {
            k: data_uri("image/svg+xml", v.encode()) for k, v in drawn.items() if v
        }
    return {"inputs": inputs, "outputs": _outputs(study), "doubts": doubts(study)}


def _outputs(study: RangeStudy, *, curves: bool = False) -> list[Json]:
    names, units = study.outputs if curves else single_outputs(study.outputs), study.units
    return [_column(Feature(name, "number", unit=units.get(name))) for name in names]


def _notes(frame: pd.DataFrame) -> list[Any]:
    return [*frame.columns[frame.columns.get_loc("failed") + 1 :]]


def _column(feature: Feature, editable: bool = True) -> Json:
    """For `cellEditor` in changes.js."""
    levels = (False, True) if feature.kind == "boolean" else feature.levels
    about = {"name": feature.name, "label": label(feature), "numeric": feature.kind == "number"}
    return about | {"editable": editable, "choices": [*map(feature.show, levels)] or None}


def _cells(changes: pd.DataFrame) -> list[list[str]]:
    rows = changes.to_numpy(object)
    return [[on_screen(name), *(_cell(cell) or "blank" for cell in row)] for name, *row in rows]


def _cell(cell: Any) -> str:
    if isinstance(cell := plain(cell), float):
        return f"{cell:.6g}"
    return "" if cell is None else str(cell).removesuffix("T00:00:00")


def _about(value: float) -> str:
    return f"≈ {number(value, 3)}"


def _unless_blank(word: Callable[[Any], str], value: Any) -> str:
    return "" if pd.isna(value) else word(value)
