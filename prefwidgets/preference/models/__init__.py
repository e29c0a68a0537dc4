"""Posteriors over the utilities of options."""
