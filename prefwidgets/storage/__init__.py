"""Keeping a study: its file, its records, and copies to share."""
