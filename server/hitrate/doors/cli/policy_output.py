"""The policy, in the terminal."""

from hitrate.doors.cli.output import console, figure, new_table, plain, say
from hitrate.policy.models import Backtest, BinPolicy, Calibrators, DryRun, PolicyView, SeriesName, SeriesPolicy
from hitrate.policy.rules import Rules, write_due

_RESTARTS_SHOWN = 5


def print_rules(view: PolicyView) -> None:
    name = "Proposed policy" if view.dry_run else f"Policy version {view.version}"
    heading = name if view.category is None else f"{name}, for {view.category}"
    console().print(plain(heading), style="bold")
    project_lines = _described(view)
    for line in project_lines:
        say(f"  {line}")
    for category, rules in view.categories.items() if view.category is None else ():
        say(f"  {category}: {'; '.join(line for line in _described(rules) if line not in project_lines) or 'as above'}")


def _described(rules: Rules) -> list[str]:
    cuts, costs = rules.thresholds, rules.costs
    derived = f", from a gain of {costs.gain:,g} and a loss of {costs.loss:,g}" if costs else ""
    prior = f" (base rate {rules.base_rate or 'as observed'}, in training {rules.training_rate:g})"
    pins = (f"{pin.lo:g}={pin.action}" + (f"@{pin.judge}" if pin.judge else "") for pin in rules.pins)
    choices = (
        f"{name}={(own.max_error or 'as the rest') if own.allow_auto else 'review'}"
        for name, own in rules.choices.items()
    )
    return [
        f"max_error {rules.max_error:.3g}{derived}, proven in the bins of {rules.spec}",
        f"auto above {cuts.auto:g} once proven" if rules.allow_auto else "auto is off",
        f"review from {cuts.review:g}, review_elevated from {cuts.review_elevated:g}, refuse below",
        f"{rules.calibrator} calibrator{prior * (rules.calibrator == 'prior')} from {rules.min_outcomes:,} outcomes",
        f"outcomes due in {write_due(rules.outcome_due)}",
        f"conformal coverage {rules.coverage:g}",
        f"pins: {', '.join(pins) or 'none'}",
        f"choices: {', '.join(choices) or 'no rules of their own'}",
        f"spot_check {rules.spot_check:g}, sample {rules.sample:g}",
        *(f"outcome from the grades of {rule.model_dump_json(exclude_defaults=True)}" for rule in rules.grades),
        *([f"a review takes {rules.review_minutes:g} minutes"] if rules.review_minutes else []),
    ]


def print_policy(view: PolicyView) -> None:
    print_rules(view)
    for series in view.series:
        say()
        _print_series(series)
    if not view.series:
        say("\nNo decisions match, so there is nothing to prove yet.")
    if view.restarts:
        say()
    for restart in view.restarts[:_RESTARTS_SHOWN]:
        cause = "Lapsed" if restart.reason == "lapse" else f"Restarted by {restart.token_name}"
        say(f"{cause} at {restart.restarted_at:%Y-%m-%d %H:%M} UTC: {_title(restart)}")


def _print_series(series: SeriesPolicy) -> None:
    console().print(plain(f"{_title(series)}, {series.outcomes:,} outcomes"), style="bold")
    # A series with no score lists only the top bin.
    typical = series.calibrator.typical_scores[-len(series.bins) :] if series.calibrator else [None] * len(series.bins)
    used = [
        bin_policy
        for bin_policy, score in zip(series.bins, typical, strict=True)
        if score is not None or _has_news(bin_policy)
    ]
    rows = new_table(series.scale, ">calibrated", "action", "state", ">counted", ">misses", ">to go", ">overdue")
    named = [("", bin_policy) for bin_policy in used] + [(band.choice or "", band) for band in series.bands]
    for choice, bin_policy in named:
        to_go = "–" if bin_policy.outcomes_to_go is None else f"{bin_policy.outcomes_to_go:,}"
        state = f"{bin_policy.state}, pinned" if bin_policy.pinned else bin_policy.state
        counts = (f"{bin_policy.counted:,}", f"{bin_policy.misses:,}", to_go, f"{bin_policy.overdue:,}")
        rows.add_row(
            plain(f"{bin_policy.lo:g}–{bin_policy.hi:g} {choice}".strip()),
            figure(bin_policy.calibrated),
            bin_policy.action,
            state,
            *counts,
        )
    if named:
        console().print(rows)
    # The highest bin is the one nearest to auto.
    top = (used or series.bins)[-1]
    say(f"{top.lo:g}–{top.hi:g}: {top.why}" if used else top.why)
    _print_outlook(series)


def _print_outlook(series: SeriesPolicy) -> None:
    named = [("", band) for band in series.bins] + [(f" for {b.choice}" if b.choice else "", b) for b in series.bands]
    for choice, band in sorted(named, key=lambda pair: -pair[1].lo):
        if found := band.forecast:
            owed = f", {found.share_owed:.3g} of them owed" if found.share_owed < 1 else ""
            lag = f"{found.lag_days:.1f} days" if found.lag_days >= 1 else f"{found.lag_days * 24:.1f} hours"
            say(
                f"{band.lo:g}–{band.hi:g}{choice}: likely proven on {found.likely_at:%Y-%m-%d}, at "
                f"{found.decisions_per_day:,.1f} decisions a day{owed}, with outcomes {lag} later."
            )
    if len(series.alternatives) == 1 and not series.alternatives[0].share_automated:
        say("No looser max_error, up to 0.3, would automate anything either.")
    elif len(series.alternatives) > 1:
        say("What each max_error would automate, once proven:")
        rows = new_table(">max_error", ">auto above", ">share automated", ">its error rate")
        for row in series.alternatives:
            rows.add_row(
                f"{row.max_error:.3g}", f"{row.auto_threshold:g}", figure(row.share_automated), figure(row.error_rate)
            )
        console().print(rows)
    if series.choices_held_back:
        say(f"Choices that get review for their own misses: {series.choices_held_back:,}.")
    if series.hint:
        say(series.hint)


def _has_news(bin_policy: BinPolicy) -> bool:
    return bool(bin_policy.counted or bin_policy.waiting_on or bin_policy.pinned or bin_policy.state != "unproven")


def _title(series: SeriesName) -> str:
    measure = f"{series.scale}, {series.signal}" if series.signal else series.scale
    version = f", version {series.version}" if series.version else ""
    return f"{series.category} · {series.judge or 'no judge'}{version} ({measure})"


def print_dry_run(result: DryRun) -> None:
    which = "" if result.complete else "latest "
    say(f"\nNothing was changed. Over the {which}{result.decisions:,} decisions, from a standing start:")
    rows = new_table("series", ">decisions", ">automated", ">share", ">errors", ">error rate", ">unknown")
    named: list[tuple[str, Backtest]] = [
        (_title(backtest), backtest) for backtest in result.series if backtest.automated
    ]
    for name, backtest in [*named, ("All", result)]:
        automated = (f"{backtest.decisions:,}", f"{backtest.automated:,}", figure(backtest.share_automated))
        rows.add_row(
            plain(name), *automated, f"{backtest.errors:,}", figure(backtest.error_rate), f"{backtest.unknown:,}"
        )
    console().print(rows)
    say(f"{result.spot_checks:,} more would have been spot checks. {result.really_automated:,} did get auto.")
    if result.historical:
        say(f"{result.historical:,} were imported or replayed, and are treated as live traffic in random order.")
    applied = [series.once_applied for series in result.series if series.once_applied.auto_after is not None]
    if applied:
        after, before = sum(part.auto_after or 0 for part in applied), sum(part.auto_before for part in applied)
        latest = sum(part.latest for part in applied)
        say(f"Once applied, {after:,} of the latest {latest:,} would earn auto if they came again. {before:,} do now.")
    for warning in result.warnings:
        say(f"Warning: {warning}")


def print_calibrators(result: Calibrators) -> None:
    if not result.calibrators:
        say("No series has enough outcomes to be calibrated.")
    for view in result.calibrators:
        fit, quality = view.current, view.quality
        console().print(plain(_title(view)), style="bold")
        say(f"Version {fit.version}: {fit.curve.kind}, fitted to {fit.sample:,} of {fit.outcomes:,} outcomes")
        if quality is not None:
            ece = f"ECE {figure(quality.ece_before)} to {figure(quality.ece_after)}"
            say(f"Out of sample: {ece}, Brier {figure(quality.brier_before)} to {figure(quality.brier_after)}")
        scores = [step / 10 for step in range(11)]
        rows = new_table(view.scale, *(f">{score:g}" for score in scores))
        rows.add_row("calibrated", *(figure(fit.curve.at(score), 2) for score in scores))
        console().print(rows)
        say()
