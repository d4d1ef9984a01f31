"""Turns GitHub's `pull_request` events into decisions and outcomes.

    hitrate policy set --category pull-requests --choice hold=review
    python on_event.py < made_up_opened.json

A merge sends no word that it went well, so it counts as right once a week has passed with no revert.
Nobody learns whether a hold was right, and a void counts against a proof. So the first command bars `hold` from
auto, which leaves holds out of the proof that merges earn it by.
Opening needs a token with the scope `decide`, and closing one with `outcomes`.
"""

import json
import re
import sys
from datetime import datetime, timedelta
from typing import Any

from hitrate_client import Client

GRACE = timedelta(days=7)
# The body that GitHub's Revert button writes.
REVERTS = re.compile(r"^Reverts (\S+#\d+)", re.MULTILINE)


def on_opened(hitrate: Client, ref: str, pull: dict[str, Any]) -> None:
    answer = hitrate.decide(
        task=f"Is this pull request safe to merge?\n\n{pull['title']}\n\n{pull['body'] or ''}",
        options=[{"id": "merge", "description": "Merge it"}, {"id": "hold", "description": "Hold it back"}],
        category="pull-requests",
        ref=ref,
    )
    print(f"{ref}: {answer['choice']}, {answer['action']}. {answer['why']}")


def on_closed(hitrate: Client, ref: str, pull: dict[str, Any]) -> None:
    # Each id comes from the event, so one that GitHub delivers again cannot undo what came after it.
    if not pull["merged"]:
        # Nobody will know how it would have gone. This too can be replaced, should it be reopened.
        closed_at = datetime.fromisoformat(pull["closed_at"])
        hitrate.report_outcome(ref=ref, id=f"closed {closed_at}", void=True, settles_at=closed_at + GRACE)
        return
    merged_at = datetime.fromisoformat(pull["merged_at"])
    hitrate.report_outcome(ref=ref, id="merged", best="merge", occurred_at=merged_at, settles_at=merged_at + GRACE)
    if reverted := REVERTS.search(pull["body"] or ""):
        # An outcome with settles_at gives way to a later one, so this needs no `correction`.
        note = f"Reverted by {ref}"
        hitrate.report_outcome(ref=reverted[1], id=note, best="hold", occurred_at=merged_at, note=note)


if __name__ == "__main__":
    event = json.load(sys.stdin.buffer)
    if handler := {"opened": on_opened, "closed": on_closed}.get(event["action"]):
        with Client() as client:
            handler(client, f"{event['repository']['full_name']}#{event['number']}", event["pull_request"])
