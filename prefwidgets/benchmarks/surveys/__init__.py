"""Benchmarks of many people's answers, beside other libraries."""

from prefwidgets.benchmarks.surveys import rail, scale, simulated, sushi

BENCHMARKS = [rail.BENCHMARK, sushi.BENCHMARK, scale.BENCHMARK, simulated.BENCHMARK]
