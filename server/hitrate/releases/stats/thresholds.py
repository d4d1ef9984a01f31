"""When a figure passes a threshold, fails it, or cannot yet say."""

from collections.abc import Sequence

from hitrate.domain.bins import Table
from hitrate.domain.tallies import Tally, WeightedTally, weighted_total
from hitrate.domain.weights import Sums, weighted_mean
from hitrate.policy.models import BinPolicy, SeriesPolicy
from hitrate.policy.rules import Rules
from hitrate.releases.check_models import CheckQuery, CheckStatus, Finding, Pairs
from hitrate.releases.stats.paired_interval import paired_interval
from hitrate.reports.stats.calibration_error import Claims, claims_of, ece_interval

_OPEN = ("unproven", "lapsed")
_SEND_BEST = (
    "The result must hold whichever way those go. Report `best` for them, since `correct` grades only the same choice."
)


def _status(*, passes: bool, fails: bool) -> CheckStatus:
    return "fail" if fails else "pass" if passes else "insufficient"


def _sample_size(n: int, effective_n: float, query: CheckQuery) -> str:
    """Write the sentences on what a weighted sample is worth, and on how many outcomes are needed, where they apply."""
    worth = f" They are a weighted sample, as sure as {int(effective_n):,}." if effective_n != n else ""
    return worth + (f" At least {query.min_outcomes:,} are needed." if effective_n < query.min_outcomes else "")


def check_hit_rate(table: Table, least: float, query: CheckQuery, graded: float = 1.0) -> Finding:
    """Check that the hit rate is at least `least`.

    It passes or fails only if the whole Wilson interval is on one side. `graded` is the share of the answered
    questions on which this judge's choice was graded. The rest are where it disagreed, so they cannot be left out.
    """
    low, high = table.ci_low, table.ci_high
    if low is None or high is None:
        return _unmeasured(
            "hit_rate",
            table,
            least,
            "No decision that owes an outcome has one yet." if table.n else "No decision has an outcome yet.",
        )
    effective_n = table.effective_n or table.n
    ungraded = (
        f" On {1 - graded:.1%} of the answered questions only another judge's answer was graded. {_SEND_BEST}"
        if graded < 1
        else ""
    )
    return Finding(
        check="hit_rate",
        status=_status(
            passes=low * graded >= least and effective_n >= query.min_outcomes,
            fails=high * graded + (1 - graded) < least,
        ),
        category=table.category,
        judge=table.judge,
        version=table.version,
        n=table.n,
        value=table.hit_rate,
        ci_low=low,
        ci_high=high,
        threshold=least,
        text=f"The hit rate is {table.hit_rate:.3f} ({low:.3f} to {high:.3f}) over {table.n:,} outcomes, "
        f"and must be shown to be at least {least:g}.{_sample_size(table.n, effective_n, query)}{ungraded}",
    )


def check_ece(table: Table, bins: Sequence[Tally | WeightedTally], most: float, query: CheckQuery) -> Finding:
    """Check that the ECE is at most `most`.

    It fails if its whole interval is past the limit. Noise adds to an ECE, so an estimate within the limit passes.
    """
    summed = weighted_total(bins)
    whole = Claims.of(summed)
    if table.ece is None or whole is None:
        return _unmeasured("ece", table, most, "No decision has both a confidence and an outcome yet.")
    # Only the outcomes of decisions with a confidence are evidence of an ECE.
    n, (low, high) = summed.counts.claimed, ece_interval(claims_of(bins))
    status = _status(passes=table.ece <= most and whole.n >= query.min_outcomes, fails=low > most)
    doubt = " Chance could explain the excess." if status == "insufficient" and whole.n >= query.min_outcomes else ""
    return Finding(
        check="ece",
        status=status,
        category=table.category,
        judge=table.judge,
        version=table.version,
        n=n,
        value=table.ece,
        ci_low=low,
        ci_high=high,
        threshold=most,
        text=f"The ECE is {table.ece:.3f} ({low:.3f} to {high:.3f}) over {n:,} outcomes, and must be at most {most:g}."
        f"{_sample_size(n, whole.n, query)}{doubt}",
    )


def _unmeasured(check: str, table: Table, threshold: float, text: str) -> Finding:
    fields = {"check": check, "status": "insufficient", "threshold": threshold, "text": text}
    return Finding.model_validate(
        fields | {"category": table.category, "judge": table.judge, "version": table.version, "n": 0}
    )


def _may_earn_auto(bin: BinPolicy, rules: Rules, query: CheckQuery) -> bool:
    """Say whether a bin could still be proven. Its rate rules that out only once it rests on enough outcomes."""
    if not rules.allow_auto or bin.pinned not in (None, "auto"):
        return False
    provable = bin.outcomes_to_go is not None or bin.counted < query.min_outcomes
    return bin.calibrated is None or (bin.state in _OPEN and provable and bin.calibrated > rules.thresholds.auto)


def check_auto(policy: SeriesPolicy, rules: Rules, decisions: Sequence[int], query: CheckQuery) -> Finding:
    """Check that proven bins get `auto` for enough of the decisions, which `decisions` counts by bin.

    A pin proves nothing, and a proof that is under way is too little evidence.
    """
    earned = [bin.proven and bin.action == "auto" for bin in policy.bins]
    hopeful = [
        has or (policy.judge is not None and count > 0 and _may_earn_auto(bin, rules, query))
        for has, bin, count in zip(earned, policy.bins, decisions, strict=True)
    ]
    least = query.min_auto_share or 0

    def share(marks: Sequence[bool]) -> float:
        return sum(count for mark, count in zip(marks, decisions, strict=True) if mark) / max(1, sum(decisions))

    def is_enough(marks: Sequence[bool]) -> bool:
        return share(marks) >= least and (any(marks) or not query.require_auto)

    status = _status(passes=is_enough(earned), fails=not is_enough(hopeful))
    text = f"Proven bins that get auto: {sum(earned)}, with {share(earned):.1%} of the decisions."
    if status != "pass":
        text += f" They must hold {least:.1%}." if least else " One is needed."
        text += " No proof under way would be enough." if status == "fail" else " More outcomes may prove enough."
        text += " `hitrate policy` shows where each bin stands."
    return Finding(
        check="auto",
        status=status,
        category=policy.category,
        judge=policy.judge,
        version=policy.version,
        n=policy.outcomes,
        value=share(earned),
        threshold=query.min_auto_share,
        text=text,
    )


def check_no_worse(parts: Sequence[Pairs], category: str | None, new: str, old: str, query: CheckQuery) -> Finding:
    """Check that the new judge is no worse than the old.

    It passes if the difference is shown to be above −margin, and otherwise fails if that is shown to be below 0.
    """
    margin, pairs = query.margin, Pairs(*map(sum, zip(*(part[:-1] for part in parts), strict=True)))
    finding = Finding(
        check="no_worse",
        status="insufficient",
        category=category,
        judge=new,
        version=query.version,
        n=pairs.n,
        threshold=-margin,
        text=f"No question has an outcome for both this judge and {old}. `hitrate replay` asks it the old questions.",
    )
    mean = weighted_mean(Sums(part.weight, part.n, part.wins - part.losses, part.wins + part.losses) for part in parts)
    if mean is None:
        finding.text += _ungraded(pairs)
        return finding
    n, wins, losses, unpaired, unanswerable, possible_wins, possible_losses = (
        sum(part.weight * getattr(part, name) for part in parts) for name in Pairs._fields[:-1]
    )
    size = mean.effective_n
    wins, losses, possible_wins, possible_losses = (
        count * (size / n) for count in (wins, losses, possible_wins, possible_losses)
    )
    low, high = paired_interval(wins, losses, size)
    # A replay cannot ask the old judge's misses whose answer is unknown, which flatters the old judge.
    unasked = unanswerable * size / (n + unpaired)
    # `correct` grades both judges only where they agree, which would make any two look alike.
    asked = size + possible_wins + possible_losses
    lowest, _ = paired_interval(wins, losses + possible_losses, asked)
    _, highest = paired_interval(wins + unasked + possible_wins, losses, asked + unasked)
    finding.value, finding.ci_low, finding.ci_high = mean.value, low, high
    finding.status = _status(
        passes=lowest >= -margin and size >= query.min_outcomes, fails=lowest < -margin and highest < 0
    )
    finding.text = (
        f"On {pairs.n:,} shared questions it alone was right on {pairs.wins:,}, and {old} alone on "
        f"{pairs.losses:,}. The difference in hit rate is {finding.value:+.3f} "
        f"({low:+.3f} to {high:+.3f}), and must be shown to be at least {-margin:g}."
        f"{_sample_size(pairs.n, size, query)}{_ungraded(pairs)}"
    )
    if pairs.unanswerable:
        finding.text += (
            f" {pairs.unanswerable:,} of the old judge's misses name no right answer and are left out, "
            "which favours it. Report `best` for them."
        )
    return finding


def _ungraded(pairs: Pairs) -> str:
    if not (count := pairs.possible_wins + pairs.possible_losses):
        return ""
    return f" On {count:,} more, only one judge's answer was graded. {_SEND_BEST}"
