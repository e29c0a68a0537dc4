"""The decision tree of DT-PBO, and how it reads."""
