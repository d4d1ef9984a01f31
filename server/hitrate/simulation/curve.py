"""The learning curve of decisions whose true results are all known."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from hitrate.domain.fields import Reply
from hitrate.domain.intervals import wilson_interval

_STRETCHES = 10
_SHORTEST_STRETCH = 50


class Result(NamedTuple):
    hit: bool
    automated: bool


class Stretch(Reply):
    """Consecutive decisions, graded by every answer, including those that were never revealed."""

    first: int
    """With `last`, the places of its decisions, counted from 1."""
    last: int
    hit_rate: float
    automated: int
    share_automated: float
    wrong: int
    """Of the automated."""
    error: float | None
    """`wrong` over `automated`, with its 95% interval. `null` if nothing was automated."""
    error_ci_low: float | None
    error_ci_high: float | None


def stretch_of(results: Sequence[Result], first: int = 1) -> Stretch:
    automated = sum(result.automated for result in results)
    wrong = sum(result.automated and not result.hit for result in results)
    low, high = wilson_interval(wrong, automated)
    return Stretch(
        first=first,
        last=first + len(results) - 1,
        hit_rate=sum(result.hit for result in results) / len(results),
        automated=automated,
        share_automated=automated / len(results),
        wrong=wrong,
        error=wrong / automated if automated else None,
        error_ci_low=low,
        error_ci_high=high,
    )


def curve_of(results: Sequence[Result], stretches: int = _STRETCHES) -> list[Stretch]:
    """Cut the results into stretches of equal length, or into fewer where they would be short."""
    count = max(1, min(stretches, len(results) // _SHORTEST_STRETCH))
    edges = [len(results) * number // count for number in range(count + 1)]
    return [stretch_of(results[start:end], start + 1) for start, end in pairwise(edges)]
