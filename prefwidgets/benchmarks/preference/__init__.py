"""Benchmarks of the preference side. docs/preference-benchmarks.md gives the protocols."""

from prefwidgets.benchmarks.preference import (
    candy,
    explanations,
    interviews,
    people,
    speed,
    stopping,
    sushi,
)

BENCHMARKS = [
    benchmark
    for module in (people, explanations, stopping, interviews, candy, sushi, speed)
    for benchmark in module.BENCHMARKS
]
