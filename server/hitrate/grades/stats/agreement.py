"""The agreement of a grader with the outcomes."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import fsum
from typing import Any, NamedTuple

from hitrate.domain.weights import Rate, weighted_rate


class Pairs(NamedTuple):
    """Decisions of one weight that have the same grade and the same outcome."""

    called_hit: bool
    hit: bool
    weight: float
    n: int


def agreement_figures(pairs: Sequence[Pairs]) -> dict[str, Any]:
    """Return the figures of a `GraderRecord` that compare its grades with the outcomes."""
    agreement = _rate(pairs, lambda pair: pair.called_hit == pair.hit)
    hits, misses = [pair for pair in pairs if pair.hit], [pair for pair in pairs if not pair.hit]
    return {
        "n": sum(pair.n for pair in pairs),
        "agreement": agreement.value,
        "ci_low": agreement.low,
        "ci_high": agreement.high,
        "kappa": _kappa(pairs),
        "too_lenient": sum(pair.n for pair in misses if pair.called_hit),
        "too_lenient_rate": _rate(misses, lambda pair: pair.called_hit).value,
        "too_strict": sum(pair.n for pair in hits if not pair.called_hit),
        "too_strict_rate": _rate(hits, lambda pair: not pair.called_hit).value,
    }


def _rate(pairs: Sequence[Pairs], counts: Callable[[Pairs], bool]) -> Rate:
    whole: Counter[float] = Counter()
    part: Counter[float] = Counter()
    for pair in pairs:
        whole[pair.weight] += pair.n
        part[pair.weight] += pair.n * counts(pair)
    return weighted_rate((weight, n, part[weight]) for weight, n in whole.items())


def _kappa(pairs: Sequence[Pairs]) -> float | None:
    """Return Cohen's kappa in its closed form for two classes."""
    both, lenient, strict, neither = (
        fsum(pair.weight * pair.n for pair in pairs if (pair.called_hit, pair.hit) == cell)
        for cell in ((True, True), (True, False), (False, True), (False, False))
    )
    by_chance = (both + lenient) * (lenient + neither) + (both + strict) * (strict + neither)
    return 2 * (both * neither - lenient * strict) / by_chance if by_chance else None
