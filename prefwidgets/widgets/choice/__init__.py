"""The choice widget: two cards, and what the answers show."""
