"""Benchmarks of the preference side. docs/preference-benchmarks.md gives the protocols."""
