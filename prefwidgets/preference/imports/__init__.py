"""Answers that were given elsewhere, in the layouts that people and other tools write."""
