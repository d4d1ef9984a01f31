"""The escape ratio of automated decisions, and what it advises."""

from hitrate.domain.weights import Rate, weighted_rate
from hitrate.reports.models.actions import ActionCounts, Advice, Escape, EstimatedEscapes

TIGHTEN, AIM, LOOSEN = 30, 50, 100
"""Each is the N of a ratio 1:N."""

_ADVICE: dict[Advice, str] = {
    "too_few": "That is too few to advise on.",
    "tighten": f"That is worse than 1:{TIGHTEN}, so tighten the policy with a lower max_error. The aim is 1:{AIM}.",
    "watch": f"That is short of the aim of 1:{AIM}. Tighten the policy if it gets worse than 1:{TIGHTEN}.",
    "keep": f"That meets the aim of 1:{AIM}. Loosening needs all of its interval better than 1:{LOOSEN}.",
    "may_loosen": f"That is better than 1:{LOOSEN}, so loosening the policy is possible. Try it with a dry run.",
}
_AIM_NOT_SHOWN = f"The outcomes are too few to show whether it reaches the aim of 1:{AIM}, so keep the policy as it is."


def escape_of(counts: ActionCounts) -> Escape:
    """Work out the escape ratio and its advice.

    Tightening is safe, so the observed ratio is enough to advise it. Loosening needs the Wilson interval.
    """
    rate = _escape_rate(counts)
    escape = Escape(
        automated=counts.auto,
        n=counts.auto_settled,
        escapes=counts.escapes,
        sampled=bool(counts.unowed or counts.spot_checks),
        spot_checks=sum(checks.settled for checks in counts.spot_checks),
        spot_checks_wrong=sum(checks.wrong for checks in counts.spot_checks),
        estimated=estimate_escapes(counts),
        rate=rate.value,
        ci_low=rate.low,
        ci_high=rate.high,
        one_in=1 / rate.value if rate.value else None,
        advice=_advice(rate),
        text="",
    )
    escape.text = _describe(escape)
    return escape


def with_provisional_hits(counts: ActionCounts) -> ActionCounts:
    """Count as settled the owed decisions that are hits unless something is reported."""
    return counts._replace(
        auto_settled=counts.auto_settled + counts.auto_provisional,
        auto_provisional=0,
        spot_checks=tuple(
            checks._replace(settled=checks.settled + checks.provisional, provisional=0) for checks in counts.spot_checks
        ),
    )


def estimate_escapes(counts: ActionCounts) -> EstimatedEscapes | None:
    """Estimate how many automated decisions were wrong, which is never fewer than are known to be.

    Those that owe no outcome are estimated from the spot checks, and those that still owe one from the others
    that did. `None` if some have no outcome and there is nothing to estimate from.
    """
    owed_settled, owed_escapes = counts.auto_settled - counts.unowed_settled, counts.escapes - counts.unowed_escapes
    # A spot check stands for 1 / chance decisions, of which it is the one that was not automated.
    checked = weighted_rate((1 / checks.chance - 1, checks.settled, checks.wrong) for checks in counts.spot_checks)
    parts = (
        (counts.unowed, checked, counts.unowed_escapes, counts.unowed_settled),
        (counts.auto - counts.unowed - owed_settled, weighted_rate([(1, owed_settled, owed_escapes)]), 0, 0),
    )
    value = low = high = float(owed_escapes)
    for size, own_rate, known, settled in parts:
        rate = _escape_rate(counts) if own_rate.value is None else own_rate
        if size == settled:
            value, low, high = value + known, low + known, high + known
        elif rate.value is None or rate.low is None or rate.high is None:
            return None
        else:
            most = size - settled + known
            value += min(most, max(known, size * rate.value))
            low += min(most, max(known, size * rate.low))
            high += most if own_rate.value is None else min(most, max(known, size * rate.high))
    return EstimatedEscapes(value=value, ci_low=low, ci_high=high)


def _escape_rate(counts: ActionCounts) -> Rate:
    """Return the weighted rate of the owed rows, raised where the known escapes alone are a larger share."""
    owed = (1.0, counts.auto_settled - counts.unowed_settled, counts.escapes - counts.unowed_escapes)
    rate = weighted_rate([owed, *((1 / checks.chance, checks.settled, checks.wrong) for checks in counts.spot_checks)])
    if not counts.unowed_escapes:
        return rate
    known = counts.escapes / counts.auto
    if rate.value is None or rate.low is None or rate.high is None:
        return Rate(known, known, 1.0)
    return Rate(max(known, rate.value), max(known, rate.low), max(known, rate.high), rate.effective_n)


def _advice(rate: Rate) -> Advice:
    value, low, high, size = rate
    if value is None or low is None or high is None or (size < TIGHTEN and low <= 1 / TIGHTEN):
        return "too_few"
    if value > 1 / TIGHTEN:
        return "tighten"
    if value > 1 / AIM:
        return "watch"
    return "may_loosen" if high < 1 / LOOSEN else "keep"


def _describe(escape: Escape) -> str:
    rate, low, high = escape.rate, escape.ci_low, escape.ci_high
    if rate is None or low is None or high is None:
        return f"No {'spot check' if escape.sampled else 'auto decision'} has an outcome yet."
    ratio = f"{_ratio(rate)} ({_ratio(high)} to {_ratio(low)})" if rate else f"{_ratio(high)} at worst"
    advice = _AIM_NOT_SHOWN if escape.advice == "keep" and high > 1 / AIM else _ADVICE[escape.advice]
    if not escape.sampled:
        return f"{escape.escapes:,} of {escape.n:,} auto decisions escaped wrong: {ratio}. {advice}"
    estimate = ""
    if found := escape.estimated:
        estimate = f", and an estimated {found.value:,.0f} did ({found.ci_low:,.0f} to {found.ci_high:,.0f})"
    return (
        f"{escape.spot_checks_wrong:,} of {escape.spot_checks:,} spot checks were wrong. Of {escape.automated:,} auto "
        f"decisions, {escape.escapes:,} are known to have escaped wrong{estimate}. The ratio is {ratio}. {advice}"
    )


def is_alarming(escape: Escape) -> bool:
    """Say whether the ratio is worse than 1:30 by more than bad luck could explain in a judge that meets the aim."""
    wrong = escape.escapes + escape.spot_checks_wrong
    return escape.advice == "tighten" and wrong >= 5 and (escape.ci_low or 0) > 1 / AIM


def _ratio(rate: float) -> str:
    return f"1:{1 / rate:,.{0 if rate < 0.1 else 1}f}"
