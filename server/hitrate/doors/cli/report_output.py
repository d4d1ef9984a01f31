"""A report in a terminal."""

import shutil
import textwrap
from itertools import groupby

from hitrate.doors.cli.bins import EXPLORATORY_NOTICE, bin_rows, counts_of, title_of
from hitrate.doors.cli.graders_output import print_graders
from hitrate.doors.cli.output import console, figure, interval, new_table, plain, say
from hitrate.reports.models.calibration import Confusion, Report, ReportTable, Shape, names_within_category
from hitrate.reports.models.multiclass import Multiclass

_MOST_IN_FULL = 3
_WIDEST_PROSE = 120
_MISTAKES_SHOWN = 10


def print_report(report: Report, *, full: bool) -> None:
    if report.exploratory:
        say(EXPLORATORY_NOTICE)
    in_full = full or len(report.tables) <= _MOST_IN_FULL
    for table in report.tables:
        _print_verdict(table)
        if in_full:
            _print_details(table)
        say()
    print_graders(report.graders)
    if len(report.tables) > 1:
        _print_comparison(report)
    if not in_full:
        _wrap("For bins, thresholds and more, add --full, --html out.html, or a filter such as --category.")


def _wrap(text: str) -> None:
    width = min(shutil.get_terminal_size().columns, _WIDEST_PROSE)
    say(textwrap.fill(text, width, subsequent_indent="  ", break_long_words=False))


def _print_verdict(table: ReportTable) -> None:
    console().print(plain(title_of(table)), style="bold")
    _wrap(table.verdict.text)
    for warning in table.shape.warnings if table.shape else ():
        _wrap(f"! {warning.text}")
    if table.multiclass and table.multiclass.warning:
        _wrap(f"! {table.multiclass.warning}")


def _print_comparison(report: Report) -> None:
    for category, group in groupby(report.tables, lambda table: table.category):
        tables = list(group)
        rows = new_table(
            plain(category or "All categories"), ">n", ">claimed", ">hit rate", ">ECE", ">AUROC", "verdict"
        )
        for table, name in zip(tables, names_within_category(tables), strict=True):
            figures = (figure(value) for value in (table.mean_confidence, table.hit_rate, table.ece, table.auroc))
            rows.add_row(plain(name), f"{table.n:,}", *figures, table.verdict.word.lower())
        console().print(rows)
        say()


def _print_stances(table: ReportTable) -> None:
    rows = new_table("answers", ">count", ">share", ">n", ">hit rate", "95% interval")
    for rates in table.stances:
        counts = (f"{rates.answers:,}", f"{rates.share:.1%}", f"{rates.n:,}")
        rows.add_row(rates.stance, *counts, figure(rates.hit_rate), interval(rates.ci_low, rates.ci_high))
    say()
    console().print(rows)


def _print_details(table: ReportTable) -> None:
    say(f"\n{counts_of(table)}")
    if table.n:
        _print_figures(table)
    if table.shape:
        _wrap(_describe_shape(table.shape))
    say()
    console().print(bin_rows(table))
    if table.stances:
        _print_stances(table)
    if table.risk_coverage:
        rows = new_table("at or above", ">n", ">automated", ">hit rate", ">error", "95% interval")
        for point in table.coverage_steps():
            rates = (figure(point.hit_rate), figure(point.error), interval(point.error_ci_low, point.error_ci_high))
            rows.add_row(f"{point.threshold:.6g}", f"{point.n:,}", f"{point.coverage:.1%}", *rates)
        say()
        console().print(rows)
    if table.multiclass:
        _print_multiclass(table.multiclass)
    if table.confusion:
        _print_confusion(table.confusion)


def _print_figures(table: ReportTable) -> None:
    lines = [
        ("Hit rate", table.hit_rate, interval(table.ci_low, table.ci_high)),
        ("Claimed", table.mean_confidence, ""),
        ("Gap", table.gap, interval(table.gap_ci_low, table.gap_ci_high)),
        ("ECE", table.ece, interval(table.ece_ci_low, table.ece_ci_high)),
        ("  without noise", table.ece_corrected, ""),
        ("Brier score", table.brier, ""),
        *((f"  {name.replace('_', ' ')}", value, "") for name, value in table.brier_parts or ()),
        ("Log loss", table.log_loss, ""),
        ("AUROC", table.auroc, interval(table.auroc_ci_low, table.auroc_ci_high)),
        ("Spearman", table.spearman, ""),
    ]
    for name, value, bounds in lines:
        say(f"  {name:<16}{figure(value):>7}" + (bounds and f"  ({bounds})"))


def _describe_shape(shape: Shape) -> str:
    commonest = ", ".join(f"{common.score:.6g}" for common in shape.commonest)
    return (
        f"Scores run from {shape.min:.3g} to {shape.max:.3g}, with a median of {shape.median:.3g}. "
        f"Distinct values: {shape.distinct:,}, with {shape.commonest_share:.0%} on the commonest ({commonest})."
    )


def _print_multiclass(multiclass: Multiclass) -> None:
    say()
    if multiclass.unknown:
        return _wrap(multiclass.unknown_notice())
    say(f"Over all classes: {multiclass.description()}.")
    lines = {
        "Brier score": multiclass.brier,
        "Log loss": multiclass.log_loss,
        "Classwise ECE": multiclass.classwise_ece,
    }
    for name, value in lines.items():
        say(f"  {name:<16}{figure(value):>7}")
    if multiclass.auroc is not None:
        say(f"  {'AUROC':<16}{figure(multiclass.auroc):>7}  (of the chance of {multiclass.positive})")
    if not multiclass.classes:
        return
    if multiclass.positive is None:
        rows = new_table("class", ">offered", ">the answer", ">ECE")
        for curve in multiclass.drawn_classes():
            rows.add_row(plain(curve.label), f"{curve.n:,}", f"{curve.answers:,}", figure(curve.ece))
    else:
        [curve] = multiclass.drawn_classes()
        rows = new_table(plain(f"chance of {curve.label}"), ">n", ">claimed", ">happened", "95% interval")
        for bin in curve.bins:
            rates = (figure(bin.mean_probability), figure(bin.frequency), interval(bin.ci_low, bin.ci_high, 2))
            rows.add_row(f"{bin.lo:g}–{bin.hi:g}", f"{bin.n:,}", *rates)
    say()
    console().print(rows)


def _print_confusion(matrix: Confusion) -> None:
    unknown = sum(matrix.unknown)
    say()
    if unknown:
        _wrap(f"Choices against answers. No kappa, since the answer is unknown for {unknown:,} of the misses.")
    else:
        say(f"Choices against answers. Cohen's kappa {figure(matrix.kappa)}")
    names = [plain(name) for name in matrix.row_names()]
    answers = [*names, "(unknown)"] if unknown else names
    cells = [[*row, missing][: len(answers)] for row, missing in zip(matrix.counts, matrix.unknown, strict=True)]
    rows = new_table("choice ↓ answer →")
    for answer in answers:
        rows.add_column(answer, justify="right")
    for name, row in zip(names, cells, strict=True):
        rows.add_row(name, *(f"{count:,}" for count in row))
    terminal = console()
    if terminal.measure(rows, options=terminal.options.update_width(terminal.width + 1)).maximum > terminal.width:
        say("The matrix is too wide for here, and --html has it. Its largest cells off the diagonal:")
        rows = new_table("choice", "answer", ">n")
        mistakes = [(n, i, j) for i, row in enumerate(cells) for j, n in enumerate(row) if n and i != j]
        for count, choice, answer_index in sorted(mistakes, key=lambda cell: -cell[0])[:_MISTAKES_SHOWN]:
            rows.add_row(names[choice], answers[answer_index], f"{count:,}")
    terminal.print(rows)
