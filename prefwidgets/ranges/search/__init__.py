"""Which designs are proposed."""
