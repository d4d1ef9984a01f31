"""Add the views that users' SQL reads. Their names and columns are public: docs/sql.md lists them."""

from alembic import op

revision = "0003"
down_revision = "0002"

_JOINED_DECISIONS = """
CREATE VIEW joined_decisions AS
SELECT d.project, d.job_id, d.ref, d.status, d.category, d.judge, d.scale, d.signal,
       d.score, d.confidence, d.separation, d.choice, d.action, d.calibrated, d.policy_version,
       d.outcome, CASE d.outcome WHEN 'hit' THEN 1 WHEN 'miss' THEN 0 END AS hit, d.outside_options, d.taken,
       d.source, d.token_name, d.trace, d.step, d.decided_at, d.received_at, d.outcome_at,
       t.task, t.options, t.probabilities, t.rationale, t.metadata, t.latency_ms, t.trace_id, t.erased_at
FROM decisions AS d LEFT JOIN details AS t ON t.seq = d.seq
WHERE d.status <> 'awaited'
"""

# Each edge of a spec with its place, counted from 0.
_EDGES = {
    "postgresql": "SELECT p.project, p.name, e.place - 1, CAST(e.edge AS double precision) "
    "FROM all_specs AS p, json_array_elements_text(CAST(p.edges AS json)) WITH ORDINALITY AS e (edge, place)",
    "sqlite": "SELECT p.project, p.name, e.key, CAST(e.value AS real) FROM all_specs AS p, json_each(p.edges) AS e",
}

# The sums of confidence are integers in units of 2^-60, in two halves. z is the normal distribution's 97.5% point.
_BIN_TABLE = """
CREATE VIEW bin_table AS
WITH all_specs (project, name, edges) AS (
    SELECT DISTINCT project, 'deciles', '[0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]' FROM series
    UNION ALL
    SELECT project, name, CAST(edges AS text) FROM specs WHERE tallied
), edges (project, spec, place, edge) AS (
    {edges}
), bins AS (
    SELECT project, spec, place, edge AS lo, lead(edge) OVER (PARTITION BY project, spec ORDER BY place) AS hi
    FROM edges
), counts AS (
    SELECT s.project, b.spec, s.category, nullif(s.judge, '') AS judge, s.scale, nullif(s.signal, '') AS signal,
           b.lo, b.hi,
           {n} AS n, {hits} AS hits, {pending} AS pending, {void} AS void, {historical} AS historical,
           CAST(coalesce(sum(t.n + t.pending + t.void) FILTER (WHERE t.excluded), 0) AS bigint) AS excluded,
           {claimed} AS claimed,
           CAST({confidence_high} AS double precision) / 1073741824
               + CAST({confidence_low} AS double precision) / 1152921504606846976 AS confidence,
           CAST(1.9599639845400536 AS double precision) AS z
    FROM series AS s
    JOIN bins AS b ON b.project = s.project AND b.hi IS NOT NULL
    LEFT JOIN tallies AS t ON t.series_id = s.id AND t.spec = b.spec AND t.bin = b.place
    GROUP BY s.id, s.project, s.category, s.judge, s.scale, s.signal, b.spec, b.lo, b.hi
), rates AS (
    SELECT *, CAST(hits AS double precision) / nullif(n, 0) AS hit_rate FROM counts
)
SELECT project, spec, category, judge, scale, signal, lo, hi, n, hits, pending, void, historical, excluded, hit_rate,
       CASE WHEN hit_rate = 0 THEN 0.0
            ELSE (hits + z * z / 2 - z * sqrt(hit_rate * (n - hits) + z * z / 4)) / (n + z * z) END AS ci_low,
       CASE WHEN hit_rate = 1 THEN 1.0
            ELSE (hits + z * z / 2 + z * sqrt(hit_rate * (n - hits) + z * z / 4)) / (n + z * z) END AS ci_high,
       confidence / nullif(claimed, 0) AS mean_confidence
FROM rates
"""
_SUMS = ("n", "hits", "pending", "void", "historical", "claimed", "confidence_high", "confidence_low")


def upgrade() -> None:
    sums = {name: f"CAST(coalesce(sum(t.{name}) FILTER (WHERE NOT t.excluded), 0) AS bigint)" for name in _SUMS}
    op.execute(_JOINED_DECISIONS)
    op.execute(_BIN_TABLE.format(edges=_EDGES[op.get_bind().dialect.name], **sums))
