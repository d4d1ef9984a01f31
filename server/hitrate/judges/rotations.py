"""The orders in which a judge sees the options, and the way back to the caller's order."""

from collections.abc import Sequence
from math import fsum


def orders(count: int, most: int) -> list[list[int]]:
    """Up to `most` rotations of `count` options, evenly spread, beginning with the caller's order."""
    rotations = min(count, most)
    shifts = (rotation * count // rotations for rotation in range(rotations))
    return [[(shift + place) % count for place in range(count)] for shift in shifts]


def restore(order: Sequence[int], shown: Sequence[float]) -> list[float]:
    """Put probabilities that are in the order shown back in the caller's order."""
    return [probability for _, probability in sorted(zip(order, shown, strict=True))]


def average(rows: Sequence[Sequence[float]]) -> list[float]:
    return [fsum(column) / len(rows) for column in zip(*rows, strict=True)]
