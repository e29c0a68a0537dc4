"""A running study's results, once it has gained an input or an output."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from prefwidgets.domain.features import Feature
from prefwidgets.ranges.results.ledger import Ledger, Result


def grown(
    ledger: Ledger, inputs: Sequence[Feature], outputs: Sequence[str], so_far: Mapping[str, Any]
) -> Ledger:
    """A note of the same name becomes its value. Without one, an input was as `so_far` says."""
    usual = {feature.name: so_far.get(feature.name) for feature in inputs}
    levels = {feature.name: feature.levels for feature in inputs} | dict.fromkeys(outputs, ())

    def design(old: Any, noted: Mapping[str, Any]) -> Any:
        return old | {name: noted.get(name, usual[name]) for name in usual} if usual else old

    def result(old: Result) -> Result:
        noted = {k: v for k, v in old.notes.items() if k in levels and _fits(v, levels[k])}
        others = {k: v for k, v in old.notes.items() if k not in noted}
        return replace(
            old,
            design=design(old.design, noted),
            outputs={**old.outputs, **{k: float(noted[k]) for k in outputs if k in noted}},
            notes={f"{k} (note)" if k in levels else k: v for k, v in others.items()},
        )

    return replace(
        ledger,
        proposals={n: replace(p, design=design(p.design, {})) for n, p in ledger.proposals.items()},
        results={n: result(each) for n, each in ledger.results.items()},
        earlier={n: (*map(result, versions),) for n, versions in ledger.earlier.items()},
    )


def _fits(note: Any, levels: Sequence[Any]) -> bool:
    return note in levels if levels else isinstance(note, Real)
