"""Answers: as they are given, as they are stored, and as the models see them."""
