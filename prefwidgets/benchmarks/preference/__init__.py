"""Benchmarks of the preference side. docs/preference-benchmarks.md gives the protocols."""

from prefwidgets.benchmarks.preference import (
    explanations,
    interviews,
    people,
    speed,
    stopping,
    sushi,
    tables,
)

BENCHMARKS = [
    benchmark
    for module in (people, explanations, stopping, interviews, tables, sushi, speed)
    for benchmark in module.BENCHMARKS
]
