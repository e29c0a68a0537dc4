"""What the answers show, and how far to believe it."""
