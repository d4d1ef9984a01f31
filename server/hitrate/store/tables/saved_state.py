"""Small JSON values, each under a project and the digest of a subject. The table is named `watches`, but it holds:

- what the watchers remember between passes (watchers/);
- the leases of long work, such as a replay (ledger/lease_lock.py);
- what judges have found out about their providers (ledger/judge_memory.py);
- tuned judges, and the decisions that each was fitted to (store/tunings.py);
- the secret that draws spot checks (policy/draw.py);
- how far retention has listed decisions (decisions/queries/retention.py);
- whether SQLite's file must be scrubbed of erased text, and when that may next run (store/scrub.py).

If it is lost, watchers take a new baseline and may repeat an alert, judges and retention redo their work, and scraps
of erased text stay in a SQLite file until the next erasure. A repeated question gets a new draw, and judges
must be tuned again.
"""

from sqlalchemy import BigInteger, Column, Table

from hitrate.store.tables.base import Json, Key, metadata

watches = Table(
    "watches",
    metadata,
    Column("subject_digest", BigInteger, primary_key=True),
    # State that belongs to the whole ledger is kept under '', which is no project's name.
    Column("project", Key, primary_key=True),
    Column("state", Json, nullable=False),
)
