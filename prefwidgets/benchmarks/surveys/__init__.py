"""Benchmarks of many people's answers, beside other libraries."""

from prefwidgets.benchmarks.surveys import conjoint, scale, simulated, sushi

BENCHMARKS = [conjoint.BENCHMARK, sushi.BENCHMARK, scale.BENCHMARK, simulated.BENCHMARK]
