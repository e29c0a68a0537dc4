"""Each kind of file, read as far as its cells."""
