"""The report's graders in a terminal."""

from collections.abc import Sequence
from itertools import groupby

from hitrate.doors.cli.output import console, figure, interval, new_table, plain, say
from hitrate.grades.models import GraderRecord


def print_graders(graders: Sequence[GraderRecord]) -> None:
    """Print a table of graders for each category that has any."""
    for category, group in groupby(graders, lambda grader: grader.category):
        records = list(group)
        say(f"Graders of {plain(category)}, against the outcomes that they did not supply")
        counts = (">graded", ">supplied", ">n")
        rows = new_table("grader", *counts, ">agree", "95% interval", ">kappa", ">lenient", ">strict")
        for one in records:
            rows.add_row(
                plain(one.name),
                *(f"{count:,}" for count in (one.graded, one.supplied, one.n)),
                figure(one.agreement),
                interval(one.ci_low, one.ci_high, 2),
                figure(one.kappa),
                figure(one.too_lenient_rate),
                figure(one.too_strict_rate),
            )
        console().print(rows)
        say("Lenient is the share of misses called hits, and strict of hits called misses.")
        for one in records:
            if one.unreadable:
                say(f"{plain(one.name)} has {one.unreadable:,} unread. Give its rule hit_from or hit_labels.")
        say()
