"""Which pair is asked next."""
