"""A study as one HTML page, and as tables to export."""
