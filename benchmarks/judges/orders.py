"""How much more often a recorded verdict is right when the other order gave the same one."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

from rich.console import Console
from rich.table import Table

from benchmarks.judges.figures import rate
from hitrate.domain.errors import Invalid

_COLUMNS = {"ref", "judge", "verdict", "best"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("verdicts", type=Path, help="CSV of ref, judge, verdict and best, a row for each order")


def run(arguments: argparse.Namespace) -> None:
    hits = split_by_agreement(arguments.verdicts)
    table = Table("Judge", "Pairs agreed", "Right if agreed", "Right otherwise", "Right overall")
    for judge, (agreed, differed) in hits.items():
        pairs = f"{len(agreed) // 2} of {(len(agreed) + len(differed)) // 2}"
        # Two verdicts that agree are one observation.
        rates = (rate(agreed[::2]), rate(differed).value, rate(agreed + differed).value)
        table.add_row(judge, pairs, str(rates[0]), *("none" if r is None else f"{r:.3f}" for r in rates[1:]))
    Console(width=100).print(table)


def split_by_agreement(path: Path) -> dict[str, tuple[list[bool], list[bool]]]:
    """For each judge and for `All`: whether each verdict was right, where the orders agreed and where not."""
    orders: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)
    with path.open(newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        if missing := _COLUMNS - set(rows.fieldnames or []):
            raise Invalid(f"{path} has no column {', '.join(sorted(missing))}.")
        for row in rows:
            orders[row["judge"], row["ref"]].append(row)
    hits: dict[str, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
    for (judge, ref), both in orders.items():
        if len(both) != 2:
            raise Invalid(f"{path} has {len(both)} verdicts of {judge} on {ref}, and needs one for each order.")
        agreed = both[0]["verdict"] == both[1]["verdict"] != ""
        for name in ("All", judge):
            hits[name][0 if agreed else 1].extend(row["verdict"] == row["best"] for row in both)
    return dict(hits)
