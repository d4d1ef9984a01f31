"""Two judges on the same questions."""

import math

from hitrate.domain.intervals import Z

_HALVINGS = 50


def paired_interval(wins: float, losses: float, n: float) -> tuple[float, float]:
    """The 95% score interval for (wins − losses) / n, the difference of two hit rates on `n` independent pairs.

    A win is a pair that only the first got right, and a loss one that only the second did. The interval
    holds each δ with |wins − losses − nδ| ≤ z·√(n·(2q + δ(1 − δ))), where q is the likeliest chance of a
    loss given δ. Unlike Wald's it keeps its width when no pair differs. `n` must be positive.
    """

    def is_plausible(difference: float) -> bool:
        linear = (2 * n - wins + losses) * difference - wins - losses
        spread = difference * (1 - difference)
        loss = (math.sqrt(max(0, linear**2 + 8 * n * losses * spread)) - linear) / (4 * n)
        return (wins - losses - n * difference) ** 2 <= Z**2 * n * (2 * loss + spread)

    def edge(outside: float) -> float:
        inside = (wins - losses) / n
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_plausible(middle) else (inside, middle)
        return inside

    return edge(-1), edge(1)
