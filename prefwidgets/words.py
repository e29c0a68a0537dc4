"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """As in "1 answer" and "2,000 answers"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
