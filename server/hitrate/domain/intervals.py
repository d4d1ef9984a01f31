"""Intervals for a rate."""

import math
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def wilson_interval(hits: float, n: float) -> tuple[float, float] | tuple[None, None]:
    """The 95% Wilson score interval for `hits` of `n` independent trials; `(None, None)` if `n` is 0.

    (hits + z²/2 ± z·√(hits·misses/n + z²/4)) / (n + z²). It equals SciPy's
    `binomtest(hits, n).proportion_ci(method="wilson")`, which is too slow to import and to call
    on the path of every decision.
    """
    if n == 0:
        return None, None
    centre = hits + Z**2 / 2
    spread = Z * math.sqrt(hits * (n - hits) / n + Z**2 / 4)
    low, high = (centre - spread) / (n + Z**2), (centre + spread) / (n + Z**2)
    return 0.0 if hits == 0 else low, 1.0 if hits == n else high
