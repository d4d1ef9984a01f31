"""The placeholders of events that came before their spans."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, exists, or_, select

from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction
from hitrate.store.decisions import delete_details, delete_placeholders
from hitrate.store.hidden_projects import is_visible
from hitrate.store.scrub import request_scrub
from hitrate.store.tables.decisions import decisions, details
from hitrate.store.tables.grades import grades
from hitrate.telemetry.models import HELD_PREFIX

_GRADED = exists().where(grades.c.seq == decisions.c.seq)


def delete_held(tx: Transaction, seqs: Collection[int]) -> None:
    """Delete placeholders with their content and grades."""
    if seqs:
        tx.execute(delete(grades).where(in_values(tx, grades.c.seq, seqs)))
        delete_details(tx, seqs)
        delete_placeholders(tx, seqs)


def delete_old_content(tx: Transaction, before: datetime, most: int) -> int:
    """Delete content whose span never came, and return how many placeholders had any. Held grades stay."""
    row = decisions.c
    found = tx.execute(
        select(row.seq, or_(_GRADED, row.entries > 0))
        # A range, so that the index of refs serves it. The rest of such a ref is hex.
        .where(row.ref > HELD_PREFIX, row.ref < HELD_PREFIX + "g", row.status == "awaited", row.received_at < before)
        .where(is_visible(row.project), exists().where(details.c.seq == row.seq))
        .limit(most)
        .with_for_update(of=decisions, skip_locked=True)
    ).all()
    if found:
        delete_details(tx, [seq for seq, _ in found])
        delete_placeholders(tx, [seq for seq, in_use in found if not in_use])
        request_scrub(tx)
    return len(found)
