"""Results as users tell them: reading, matching and checking."""
