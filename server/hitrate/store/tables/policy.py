"""The policy: its versions and restarts, and each series' proofs and calibrators (see policy/state.py)."""

from sqlalchemy import BigInteger, Column, Double, Integer, Table, Text

from hitrate.store.tables.base import Json, Key, Serial, UtcTime, metadata, partial_index
from hitrate.store.tables.decisions import decisions

policies = Table(
    "policies",
    metadata,
    Column("project", Key, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("project_rules", Json, nullable=False),
    Column("category_rules", Json, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("token_name", Key, nullable=False),
)

restarts = Table(
    "restarts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("series_id", BigInteger, nullable=False, index=True),
    Column("spec", Key),
    Column("bin", Integer),
    Column("after_seq", BigInteger, nullable=False),
    Column("reason", Key, nullable=False),
    Column("token_name", Key),
    Column("restarted_at", UtcTime, nullable=False),
    Column("lo", Double),
    Column("choice_key", BigInteger),
)

# In these three, JSON is held as text, which Pydantic reads faster than it does Python's objects.
calibrators = Table(
    "calibrators",
    metadata,
    Column("series_id", BigInteger, primary_key=True),
    Column("version", Integer, primary_key=True),
    # A Fit.
    Column("fit", Text, nullable=False),
)

# One row for each series: its proofs and calibrator, and the work that is left on them.
standings = Table(
    "standings",
    metadata,
    Column("series_id", BigInteger, primary_key=True, autoincrement=False),
    # The earliest due_at of its checkpoints.
    Column("due_at", UtcTime, index=True),
    # When a proof lapses, or a refit that was put off is due.
    Column("wake_at", UtcTime, index=True),
    # A SeriesPolicyState.
    Column("standing", Text, nullable=False),
    # A Backlog, while a sweep is unfinished.
    Column("backlog", Text),
    # The lower edge of its lowest proven bin.
    Column("proven_from", Double),
)

# One row for each run of a few hundred decisions of a series.
checkpoints = Table(
    "checkpoints",
    metadata,
    Column("series_id", BigInteger, primary_key=True),
    Column("first_seq", BigInteger, primary_key=True),
    Column("last_seq", BigInteger, nullable=False),
    Column("decisions", Integer, nullable=False),
    Column("live_outcomes", Integer, nullable=False),
    Column("historical_outcomes", Integer, nullable=False),
    Column("due_at", UtcTime),
    # Checkpoint.bins: each bin's counts in this run of rows, and its proof after them.
    Column("legs", Text, nullable=False),
    partial_index("ix_checkpoints_due", "series_id", "due_at", where="due_at IS NOT NULL"),
)

# For a proof to count each question once.
partial_index(
    "ix_decisions_question", *decisions.c["question_digest", "series_id", "seq"], where="question_digest IS NOT NULL"
)
