"""Routes tickets by day, and by night reports which team closed each.

python tickets.py route made_up_tickets.csv     (scope `decide`)
python tickets.py nightly made_up_closed.csv    (scope `outcomes`)
"""

import argparse
import csv
import sys
from pathlib import Path

from hitrate_client import Client, RejectedItems
from hitrate_client.types import Option

TEAMS: list[str | Option] = [
    {"id": "billing", "description": "Billing: charges, invoices and refunds"},
    {"id": "shipping", "description": "Shipping: late, lost and damaged parcels"},
    {"id": "accounts", "description": "Accounts: signing in, passwords and profiles"},
]


def route(hitrate: Client, path: Path) -> None:
    with path.open(encoding="utf-8-sig", newline="") as file:
        for ticket in csv.DictReader(file):
            answer = hitrate.decide(
                task=f"Which team should take this ticket?\n\n{ticket['text']}",
                options=TEAMS,
                category="ticket-routing",
                ref=ticket["ticket"],  # The help desk's own id, so the nightly export needs no job_id.
                rationale=False,
            )
            queue = answer["choice"] if answer["action"] == "auto" else "triage"
            print(f"{ticket['ticket']} goes to {queue}. The judge chose {answer['choice']}: {answer['action']}.")


def nightly(hitrate: Client, path: Path) -> None:
    try:
        receipts = hitrate.report_outcomes_csv(
            path.read_bytes(),
            map="ref=ticket,best=closed_by,occurred_at=closed_at",
            unmatched="skip",  # The export also holds tickets that were never routed.
            on_conflict="latest",  # A ticket can be reopened and closed by another team.
        )
    except RejectedItems as error:
        sys.exit("\n".join(problem["message"] for problem in error.rejected.values()))
    print(f"{receipts['stored']} stored, {receipts['duplicate']} known already, {receipts['skipped']} skipped.")


if __name__ == "__main__":
    commands = {"route": route, "nightly": nightly}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    with Client() as client:
        commands[arguments.command](client, arguments.file)
