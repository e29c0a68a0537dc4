"""The surrogate: from results to a forecast for any design."""
