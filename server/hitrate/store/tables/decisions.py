"""Decisions and what happened to them. domain/rows.py explains the columns.

These tables have no foreign keys: one code path writes them, in one transaction, and a key costs a
trigger for each row of a COPY. No index begins with `project`, since a planner without fresh
statistics would walk a whole project through it to find one ref.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
    true,
)

from hitrate.store.tables.base import Json, Key, Serial, UtcTime, metadata, partial_index

decisions = Table(
    "decisions",
    metadata,
    # Postgres reaches a column by walking those before it, so the ones that scans read come first.
    Column("seq", Serial, primary_key=True),
    Column("series_id", BigInteger),
    Column("score", Double),
    Column("confidence", Double),
    Column("outcome", Key, nullable=False),
    Column("decided_at", UtcTime, nullable=False),
    Column("project", Key, nullable=False),
    Column("job_id", Key, nullable=False),
    Column("ref", Key),
    Column("token_name", Key, nullable=False),
    Column("status", Key, nullable=False),
    Column("source", Key, nullable=False),
    Column("category", Key, nullable=False),
    Column("received_at", UtcTime, nullable=False),
    Column("request_digest", BigInteger, nullable=False),
    Column("question_digest", BigInteger),
    Column("provable", Boolean, nullable=False),
    Column("trace", Key),
    Column("step", Integer),
    Column("option_count", Integer),
    Column("judge", Key),
    Column("scale", Key),
    Column("signal", Key),
    Column("separation", Double),
    Column("choice", Text),
    Column("choice_index", Integer),
    Column("choice_label", Key),
    Column("action", Key, nullable=False),
    Column("calibrated", Double),
    Column("policy_version", Integer),
    Column("settles_as", Key),
    Column("settles_at", UtcTime),
    Column("outcome_at", UtcTime),
    Column("best_index", Integer),
    Column("best_label", Key),
    Column("outside_options", Boolean, nullable=False),
    Column("entries", Integer, nullable=False),
    Column("taken", Key),
    Column("edited", Boolean, nullable=False),
    Column("answer_digests", Key),
    Column("version", Key),
    Column("choice_key", BigInteger),
    Column("owed", Boolean, nullable=False, server_default=true()),
    Column("chance", Double, nullable=False, server_default="1"),
    Column("draw", Double),
    Column("spot_check", Boolean, nullable=False, server_default=false()),
    Column("would_auto", Boolean, nullable=False, server_default=false()),
    UniqueConstraint("job_id", "project"),
    UniqueConstraint("ref", "project"),
    Index(None, "series_id", "seq"),
    partial_index("ix_decisions_unsettled", "settles_at", where="settles_as IS NOT NULL"),
)

details = Table(
    "details",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("task", Text),
    Column("options", Json),
    Column("rationale", Text),
    Column("metadata", Json),
    Column("probabilities", Json),
    Column("judging", Json),
    Column("routing", Json),
    Column("error", Json),
    Column("latency_ms", Integer),
    Column("trace_id", Key),
    Column("erased_at", UtcTime),
    Column("option_list", Key),
    partial_index("ix_details_option_list", "option_list", where="option_list IS NOT NULL"),
)

# Read a decision's options through `OPTIONS` of store/option_lists.py, which looks in both tables.
option_lists = Table(
    "option_lists",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("project", Key, nullable=False),
    Column("options", Json, nullable=False),
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("seq", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("token_name", Key, nullable=False),
    Column("received_at", UtcTime, nullable=False),
    Column("correct", Boolean),
    Column("best", Text),
    Column("void", Boolean, nullable=False),
    Column("occurred_at", UtcTime),
    Column("settles_at", UtcTime),
    Column("note", Text),
    Column("correction", Boolean, nullable=False),
    Column("text_digest", BigInteger),
    Column("result", Key),
    Column("best_index", Integer),
    Column("best_label", Key),
    Column("outside_options", Boolean, nullable=False),
    Column("problem", Text),
    Column("retracted_at", UtcTime),
    Column("id", Key),
    Column("best_digest", Key),
    partial_index("ix_outcomes_held", "seq", "position", where="result IS NULL"),
)

actions = Table(
    "actions",
    metadata,
    Column("seq", BigInteger, primary_key=True),
    Column("taken", Key, primary_key=True),
    Column("token_name", Key, nullable=False),
    Column("received_at", UtcTime, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("project", Key, nullable=False),
    Column("job_id", Key, nullable=False),
    Column("owner", Key, nullable=False),
    Column("leased_until", UtcTime, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("explain", Boolean, nullable=False),
)
