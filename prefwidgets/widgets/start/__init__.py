"""The start widget: from a file to a study, without code."""
