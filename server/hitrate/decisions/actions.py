"""Taking reports of what was done with a decision."""

from collections.abc import Sequence

from hitrate.domain.access import Caller
from hitrate.domain.answers import Receipt, receipt_for
from hitrate.domain.errors import HitrateError, NotDecided, UnknownDecision
from hitrate.domain.requests import ActionRequest
from hitrate.domain.rows import ActionEntry
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.item_results import keyed_write, parse_items


async def report_actions(ledger: Ledger, caller: Caller, values: Sequence[object]) -> list[Receipt | HitrateError]:
    """Store reports of what was done with decisions, and return a receipt or an error for each."""
    caller.require("decide", "outcomes")
    items = await parse_items(ActionRequest, values)
    write = keyed_write(caller.project, items, lambda batch, item: take_action(batch, caller, item))
    return await ledger.writer.commit(write)


def take_action(batch: Batch, caller: Caller, request: ActionRequest) -> Receipt:
    """Add one reported action to the batch, unless its decision already has that action."""
    staged = batch.find(request.job_id, request.ref)
    if (
        staged is None
        or staged.row.status == "awaited"
        or not (caller.may("outcomes") or staged.row.token_name == caller.name)
    ):
        raise UnknownDecision(request.job_id or request.ref or "")
    row = staged.row
    if row.status != "done":
        raise NotDecided(row.status)
    # Any earlier entry counts, so that a late retry cannot undo a later report.
    if (row.job_id, request.taken) in batch.actions_taken:
        return receipt_for("duplicate", row)
    batch.actions_taken.add((row.job_id, request.taken))
    batch.new_actions.append(
        (staged, ActionEntry(seq=row.seq, taken=request.taken, token_name=caller.name, received_at=batch.now))
    )
    row.taken, row.edited, staged.changed = request.taken, row.edited or request.taken == "edited", True
    return receipt_for("stored", row)
