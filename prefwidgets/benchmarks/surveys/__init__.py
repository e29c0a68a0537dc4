"""Benchmarks of many people's answers, beside other libraries."""
