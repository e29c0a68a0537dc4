"""Benchmarks of the search for designs that meet a target."""
