"""Many answers from many people: one sparse model for all, and the kinds of taste among them."""
