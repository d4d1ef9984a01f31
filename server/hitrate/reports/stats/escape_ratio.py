"""The escape ratio of automated decisions, and what it advises."""

from hitrate.domain.intervals import wilson_interval
from hitrate.reports.models.actions import Advice, Escape

TIGHTEN, AIM, LOOSEN = 30, 50, 100
"""Each is the N of a ratio 1:N."""

_ADVICE: dict[Advice, str] = {
    "too_few": "That is too few to advise on.",
    "tighten": f"That is worse than 1:{TIGHTEN}, so tighten the policy with a lower max_error. The aim is 1:{AIM}.",
    "watch": f"That is short of the aim of 1:{AIM}. Tighten the policy if it gets worse than 1:{TIGHTEN}.",
    "keep": f"That meets the aim of 1:{AIM}. Loosening needs the whole interval to be better than 1:{LOOSEN}.",
    "may_loosen": f"That is better than 1:{LOOSEN}, so loosening the policy is possible. Try it with a dry run.",
}


def escape_of(automated: int, n: int, escapes: int) -> Escape:
    """Work out the escape ratio and its advice.

    Tightening is safe, so the observed ratio is enough to advise it. Loosening needs the Wilson interval.
    """
    low, high = wilson_interval(escapes, n)
    advice: Advice
    if low is None or high is None or (n < TIGHTEN and low <= 1 / TIGHTEN):
        advice = "too_few"
    elif escapes * TIGHTEN > n:
        advice = "tighten"
    elif escapes * AIM > n:
        advice = "watch"
    else:
        advice = "may_loosen" if high < 1 / LOOSEN else "keep"
    if low is None or high is None:
        text = "No auto decision has an outcome yet."
    else:
        ratio = f"{_ratio(escapes / n)} ({_ratio(high)} to {_ratio(low)})" if escapes else f"{_ratio(high)} at worst"
        text = f"{escapes:,} of {n:,} auto decisions escaped wrong: {ratio}. {_ADVICE[advice]}"
    return Escape(
        automated=automated,
        n=n,
        escapes=escapes,
        rate=escapes / n if n else None,
        ci_low=low,
        ci_high=high,
        one_in=n / escapes if escapes else None,
        advice=advice,
        text=text,
    )


def is_alarming(escape: Escape) -> bool:
    """Say whether the ratio is worse than 1:30 by more than bad luck could explain in a judge that meets the aim."""
    return escape.advice == "tighten" and escape.escapes >= 5 and (escape.ci_low or 0) > 1 / AIM


def _ratio(rate: float) -> str:
    return f"1:{1 / rate:,.{0 if rate < 0.1 else 1}f}"
