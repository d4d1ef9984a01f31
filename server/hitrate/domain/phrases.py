"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, such as `1 row` or `2,000 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
