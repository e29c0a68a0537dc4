"""The widget's tables as plain values: what is pending, the results, and what telling changed."""

import re
from dataclasses import replace
from math import ceil
from typing import Any

import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import plain
from prefwidgets.files import data_uri
from prefwidgets.ranges.figures.marks import title
from prefwidgets.ranges.findings import EFFECTS, doubt_in_words, effects_table
from prefwidgets.ranges.model.molecules import structure_svg
from prefwidgets.ranges.results.ledger import key_of
from prefwidgets.ranges.results.told import Told
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.wording import MOST_COLUMNS, number, on_screen, percent, single_outputs
from prefwidgets.tables.roles import MEANINGS
from prefwidgets.widgets.base import Json, without_python

MOST_PENDING = 200  # in the table; the sheet has them all
PAGE = 50  # results at a time


def pending(study: RangeStudy) -> Json:
    shown, domain, several = study.pending.head(MOST_PENDING), study._domain, study.targets[1:]
    inputs, designs = _designs(study, shown)
    predicted = [f"predicted_{name}" for name in single_outputs(study.outputs)]

    def line(key: Any, row: Json, design: list[str]) -> Json:
        aim = f" for {row['target']}" if several else ""
        return {
            "proposal": int(row["proposal"]),
            "design": [domain.label(domain.option(key)), *design] if domain.finite else design,
            "chance": "" if pd.isna(row["probability"]) else percent(row["probability"]) + aim,
            "predicted": ["" if pd.isna(row[k]) else f"≈ {number(row[k], 3)}" for k in predicted],
        }

    rows = [*map(line, shown.index, shown.to_dict("records"), designs)]
    return _sheet(study, [{"label": "candidate"}] * domain.finite + inputs, rows)


def results(study: RangeStudy, page: int) -> Json:
    """The newest first."""
    data, ids = study._data, study.result_ids
    pages = max(ceil(len(ids) / PAGE), 1)
    page = min(page, pages - 1)
    chosen = [*reversed(range(len(ids)))][page * PAGE :][:PAGE]
    inputs, designs = _designs(study, data.frame.iloc[chosen])
    values = data.written[single_outputs(data.outputs)].to_numpy(object)
    notes = data.frame[_notes(data.frame)[:MOST_COLUMNS]].astype(object)
    met = {str(target.name): data.meeting(target) for target in study.targets}
    rows = [
        {
            "id": ids[row],
            "name": title(data, data.names[row], data.designs[row]),
            "design": design,
            "values": [*map(_cell, values[row])],
            "failed": bool(data.failed[row]),
            "meets": [name for name, hits in met.items() if hits[row]],
            "notes": [*map(_cell, notes.iloc[row])],
        }
        for row, design in zip(chosen, designs, strict=True)
    ]
    return _sheet(study, inputs, rows) | {"page": page, "pages": pages, "notes": [*map(str, notes)]}


def cells(study: RangeStudy, result: str) -> list[Json]:
    """All of one result that can be corrected. In a pool, the candidate stands for its inputs."""
    if result not in study.result_ids:
        raise ValueError("That result has just been changed or removed.")
    data, domain, row = study._data, study._domain, study.result_ids.index(result)
    sheet, key = study.results_sheet().iloc[row], key_of(domain, data.designs[row])
    found = [each | {"text": _cell(sheet[each["name"]]), "output": True} for each in outputs(study)]
    if domain.finite:
        name = domain.label(key) if key in domain.positions else ""
        found.append({"name": domain.key_column, "label": "candidate", "text": name})
    else:
        inputs, [design] = _designs(study, data.frame.iloc[[row]])
        found += [each | {"text": text} for each, text in zip(inputs, design, strict=True)]
    notes = _notes(data.frame)
    return found + [{"name": str(n), "label": str(n), "text": _cell(sheet[n])} for n in notes]


def outputs(study: RangeStudy) -> list[Json]:
    """Their columns. Those that are not `single` are the points of a curve."""
    singles, units = single_outputs(study.outputs), study.units
    features = (Feature(name, "number", unit=units.get(name)) for name in study.outputs)
    return [_column(each) | {"single": each.name in singles} for each in features]


def roles(study: RangeStudy) -> dict[Any, str]:
    """What a column of a sheet can be said to hold."""
    own = {column.name: f"the input {column.name}" for column in study._domain.columns}
    own |= {name: f"the output {name}" for name in study.outputs}
    own["failed"] = "which runs failed"
    return own | {role: MEANINGS[role] for role in ("id", "note", "unused")}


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


def with_run_numbers(message: str) -> str:
    """Python's messages name a result by its label, and the tables by its number from 1."""
    return re.sub(r"\bresult \d+\b", lambda found: on_screen(found[0]), message)


def in_sentences(told: Told) -> str:
    counts, *rest = repr(told).split("\n")
    return " ".join([f"Results: {counts}.", *rest])


def outcome(told: Told) -> Json:
    """What a call changed."""
    counts = repr(told).partition("\n")[0]
    remarks = [each for each in told.remarks if "far from every other" not in each]  # in `doubts`
    remarks = [with_run_numbers(without_python(each)) for each in remarks]
    tables = {"changes": _cells(told.changes), "kept": _cells(told.kept)}
    return tables | {"says": f"Results: {counts}.", "remarks": remarks}


def _sheet(study: RangeStudy, inputs: list[Json], rows: list[Json]) -> Json:
    """What both tables have."""
    doubts = [
        {
            "id": doubt["result id"],
            "name": on_screen(doubt["result"]),
            "output": doubt["output"],
            "value": _cell(doubt["value"]),
            "says": doubt_in_words(doubt),
        }
        for _, doubt in study.outliers().iterrows()
    ]
    singles = [each for each in outputs(study) if each["single"]]
    return {"inputs": inputs, "outputs": singles, "rows": rows, "doubts": doubts}


def _designs(study: RangeStudy, rows: pd.DataFrame) -> tuple[list[Json], list[list[str]]]:
    """The inputs' columns, and each row's text. A pool's many descriptors would say nothing."""
    pool, features = study._domain.finite, study._domain.features
    features = [] if pool and len(features) > MOST_COLUMNS else features
    inputs = [_column(each) | {"editable": not pool} for each in features]
    for column in (each for each in inputs if each["name"] in study.molecules):
        drawn = {smiles: structure_svg(smiles) for smiles in {*rows[column["name"]].dropna()}}
        images = {k: data_uri("image/svg+xml", svg.encode()) for k, svg in drawn.items() if svg}
        column["drawings"] = images
    bare = [replace(feature, unit=None) for feature in features]
    values = rows[[feature.name for feature in features]].to_numpy(object)
    return inputs, [[f.show(cell) for f, cell in zip(bare, row, strict=True)] for row in values]


def _notes(frame: pd.DataFrame) -> list[Any]:
    return [*frame.columns[frame.columns.get_loc("failed") + 1 :]]


def _column(feature: Feature) -> Json:
    """For `cellEditor` in changes.js."""
    levels = (False, True) if feature.kind == "boolean" else feature.levels
    about = {"name": feature.name, "label": feature.label}
    return about | {"numeric": feature.kind == "number", "choices": [*map(feature.show, levels)]}


def _cells(changes: pd.DataFrame) -> list[list[str]]:
    rows = changes.to_numpy(object)
    return [[on_screen(name), *(_cell(cell) or "blank" for cell in row)] for name, *row in rows]


def _cell(cell: Any) -> str:
    if isinstance(cell := plain(cell), float):
        return f"{cell:.6g}"
    return "" if cell is None else str(cell).removesuffix("T00:00:00")
