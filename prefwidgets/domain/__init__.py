"""What can be chosen: a table or a space, behind one interface."""
