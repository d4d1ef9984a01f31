"""Runs of consecutive seqs."""

from collections.abc import Iterable

ENDLESS = 2**62
"""A seq after every other."""
Span = tuple[int, int]
"""The first and the last of a run of seqs."""


def joined(spans: Iterable[Span], gap: int = 1) -> list[Span]:
    """Sort the spans, and merge those that are at most `gap` apart."""
    runs: list[Span] = []
    for first, last in sorted(spans):
        if runs and first <= runs[-1][1] + gap:
            runs[-1] = runs[-1][0], max(runs[-1][1], last)
        else:
            runs.append((first, last))
    return runs
