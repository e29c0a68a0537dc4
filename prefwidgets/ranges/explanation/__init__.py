"""Where the hits lie, what moves the outputs, and whether to believe the model."""
