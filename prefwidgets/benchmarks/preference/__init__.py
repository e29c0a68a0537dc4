"""Benchmarks of the preference side. docs/preference-benchmarks.md gives the protocols."""

from prefwidgets.benchmarks.preference import (
    ablation,
    calibration,
    explanations,
    interviews,
    speed,
    stopping,
    sushi,
    tables,
)

BENCHMARKS = [
    benchmark
    for module in (explanations, stopping, interviews, tables, sushi, calibration, ablation, speed)
    for benchmark in module.BENCHMARKS
]
