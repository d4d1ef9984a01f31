"""Printing a simulation."""

from collections.abc import Sequence

from hitrate.doors.cli.output import console, new_table, say
from hitrate.simulation.curve import Stretch
from hitrate.simulation.models import Simulation
from hitrate.simulation.summary import describe_findings, describe_setting

_BAR_WIDTH = 20


def print_simulation(result: Simulation) -> None:
    say(f"{describe_setting(result)}\n")
    print_curve(result.curve)
    for line in describe_findings(result):
        say(line)


def print_curve(curve: Sequence[Stretch]) -> None:
    rows = new_table("decisions", ">right", ">auto", "", ">wrong among auto")
    for part in curve:
        rows.add_row(
            f"{part.first:,}–{part.last:,}",
            f"{part.hit_rate:.1%}",
            f"{part.share_automated:.1%}",
            "█" * round(part.share_automated * _BAR_WIDTH),
            f"{part.wrong:,} of {part.automated:,}" if part.automated else "–",
        )
    console().print(rows)
    say()
