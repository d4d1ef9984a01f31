"""The ranges of score that have a proof, and how they share a series' 5% chance of a wrong one."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from hitrate.domain.specs import Spec
from hitrate.policy.rules import Rules

_ODDS = 20
_TOP_SHARE, _NEXT_SHARE, _LOWER_SHARE = 0.35, 0.1, 0.1
_UPPER_PARTS = ((0.5, 0.25), (0.1, 0.2))
"""The top bin's upper half and upper tenth: the part of its width, and the share of the 5%."""


class Band(NamedTuple):
    """A bin, or an upper part of the top bin, for one choice or for all that have no rules of their own."""

    lo: float
    hi: float
    bin: int
    choice_key: int | None
    max_error: float
    share: float
    above: int | None
    """The place of the band whose share this one gets while that is proven."""
    upper_part: bool


class Bands:
    """A series' bands. The spec's bins come first, then the top bin's upper parts, then the same for each choice."""

    def __init__(self, spec: Spec, max_errors: tuple[tuple[int | None, float], ...], barred: frozenset[int]) -> None:
        self.spec, self._barred = spec, barred
        self.top = top = len(spec.edges) - 2
        self.upper_edges = [round(1 - (1 - spec.edges[top]) * part, 12) for part, _ in _UPPER_PARTS]
        shares = [*(_LOWER_SHARE / (top - 1) for _ in range(top - 1)), *[_NEXT_SHARE] * (top > 0), _TOP_SHARE]
        shares += [share for _, share in _UPPER_PARTS]
        shares[top] += 1 - sum(shares)
        ranges = [*spec.bins, *((lo, 1.0) for lo in self.upper_edges)]
        self.all: list[Band] = []
        self._first: dict[int | None, int] = {}
        for choice_key, max_error in max_errors:
            first = self._first[choice_key] = len(self.all)
            self.all += [
                Band(
                    lo=lo,
                    hi=hi,
                    bin=min(place, top),
                    choice_key=choice_key,
                    max_error=max_error,
                    share=shares[place],
                    above=first + place + 1 if place + 1 < len(ranges) else None,
                    upper_part=place > top,
                )
                for place, (lo, hi) in enumerate(ranges)
            ]

    def holding(self, score: float, choice_key: int | None) -> range:
        """Returns the places of the bands that hold a decision, widest first. A barred choice is in none."""
        if choice_key in self._barred:
            return range(0)
        index = self.spec.bin_of(score)
        start, parts = self._first.get(choice_key, 0) + index, 0
        if index == self.top:
            parts = sum(score > lo or (score == lo and self.spec.closed == "left") for lo in self.upper_edges)
        return range(start, start + 1 + parts)

    def threshold(self, place: int, is_proven: Callable[[int], bool]) -> float:
        """Returns the e-value that proves a band, given which of those above it are proven.

        Passing shares down a chain that was fixed beforehand keeps the chance of any wrong proof within 5%.
        """
        band = self.all[place]
        share = band.share
        while band.above is not None and is_proven(band.above):
            band = self.all[band.above]
            share += band.share
        return _ODDS / share


LEAST_THRESHOLD = _ODDS
_bands = lru_cache(maxsize=256)(Bands)


def bands_for(rules: Rules, spec: Spec) -> Bands:
    return _bands(spec, ((None, rules.max_error), *rules.own_max_errors.items()), rules.barred_choices)
