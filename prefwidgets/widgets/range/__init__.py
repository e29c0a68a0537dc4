"""The range widget: a target, a live map, and the batches of a lab."""
