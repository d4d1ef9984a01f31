"""One sentence on whether a table's higher scores were right more often."""

from collections.abc import Sequence

from hitrate.domain.bins import Bin, Table
from hitrate.domain.intervals import wilson_interval


def describe_halves(table: Table) -> str:
    """Compare the hit rates of a table's higher and lower scores, in words.

    The cut is at the edge that splits the outcomes most evenly, which does not depend on how they fell.
    """
    bins = table.bins
    cut = min(range(1, len(bins)), key=lambda index: abs(2 * _count(bins[:index]) - table.n))
    low, high = bins[:cut], bins[cut:]
    if not _count(low) or not _count(high):
        return f"The judge was right {_rate(bins)[0]}, and its scores all fell in one bin, so they told nothing apart."
    (low_text, low_from, low_to), (high_text, high_from, high_to) = _rate(low), _rate(high)
    if high_from > low_to:
        meaning = "So here a higher score does mean a likelier hit."
    elif low_from > high_to:
        meaning = "So here the score points the wrong way."
    else:
        meaning = "The intervals overlap, so these outcomes don't show that the score means anything."
    return (
        f"At a {table.scale} of {bins[cut].lo:g} or more the judge was right {high_text}; "
        f"below that, {low_text}. {meaning}"
    )


def _count(bins: Sequence[Bin]) -> int:
    return sum(bin.n for bin in bins)


def _rate(bins: Sequence[Bin]) -> tuple[str, float, float]:
    hits, n = sum(bin.hits for bin in bins), _count(bins)
    low, high = wilson_interval(hits, n)
    assert low is not None
    assert high is not None
    return f"{hits} times in {n} ({low:.2f} to {high:.2f})", low, high
