"""The rule for a tie, which never gets `auto`."""

from collections.abc import Sequence


def is_tie(
    *,
    confidence: float | None,
    separation: float | None,
    option_count: int | None,
    probabilities: Sequence[float] | None,
) -> bool:
    """Whether a decision's scores show that its judge had no single favourite."""
    if separation == 0 or (probabilities and probabilities.count(max(probabilities)) > 1):
        return True
    return option_count == 2 and confidence == 0.5
