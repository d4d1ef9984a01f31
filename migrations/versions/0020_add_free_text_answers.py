"""Add free-text answers, count abstentions, and give decisions with no score one bin in the views"""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_VISIBLE = "project NOT IN (SELECT project FROM restores WHERE NOT finished)"

# Postgres replaces a view only if its new columns come last.
_JOINED_DECISIONS = f"""
SELECT d.project, d.job_id, d.ref, d.status, d.category, d.judge, d.scale, d.signal,
       CASE WHEN d.scale <> 'none' THEN d.score END AS score,
       d.confidence, d.separation, d.choice, d.action, d.calibrated, d.policy_version,
       d.outcome, CASE d.outcome WHEN 'hit' THEN 1 WHEN 'miss' THEN 0 END AS hit, d.outside_options, d.taken,
       d.source, d.token_name, d.trace, d.step, d.decided_at, d.received_at, d.outcome_at,
       t.task, coalesce(t.options, (SELECT l.options FROM option_lists AS l WHERE l.digest = t.option_list)) AS options,
       t.probabilities, t.rationale, t.metadata, t.latency_ms, t.trace_id, t.erased_at,
       CASE WHEN d.owed THEN 1.0 / d.chance ELSE 0.0 END AS weight, d.owed, d.spot_check, d.version,
       t.answer, t.samples, d.stance, t.entropy, t.input_tokens, t.output_tokens
FROM decisions AS d LEFT JOIN details AS t ON t.seq = d.seq
WHERE d.status <> 'awaited' AND d.{_VISIBLE}
"""

# Each edge of a spec with its place, counted from 0.
_EDGES = {
    "postgresql": "SELECT p.project, p.name, e.place - 1, CAST(e.edge AS double precision) "
    "FROM all_specs AS p, json_array_elements_text(CAST(p.edges AS json)) WITH ORDINALITY AS e (edge, place)",
    "sqlite": "SELECT p.project, p.name, e.key, CAST(e.value AS real) FROM all_specs AS p, json_each(p.edges) AS e",
}

# The sums of confidence are integers in units of 2^-60, in two halves. z is the normal distribution's 97.5% point.
# The effective sample size m is the smaller of Kish's and p(1 - p) over the variance of the weighted rate p.
_BIN_TABLE = """
WITH all_specs (project, name, edges) AS (
    SELECT DISTINCT project, 'deciles', '[0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]' FROM series
    UNION ALL
    SELECT project, name, CAST(edges AS text) FROM specs WHERE tallied
), edges (project, spec, place, edge) AS (
    {edges}
), bins AS (
    SELECT project, spec, place, edge AS lo, lead(edge) OVER (PARTITION BY project, spec ORDER BY place) AS hi
    FROM edges
), cells AS (
    SELECT series_id, spec, bin, excluded, weight, {cell_sums}
    FROM tallies GROUP BY series_id, spec, bin, excluded, weight
), counts AS (
    SELECT s.project, b.spec, s.category, nullif(s.judge, '') AS judge, s.scale, nullif(s.signal, '') AS signal,
           nullif(s.version, '') AS version, CASE WHEN s.scale = 'none' THEN 0 ELSE b.lo END AS lo, b.hi,
           {counts},
           CAST(coalesce(sum(t.n + t.pending + t.void + t.unchecked) FILTER (WHERE t.excluded), 0) AS bigint)
               AS excluded,
           count(*) FILTER (WHERE NOT t.excluded AND t.weight <> 1 AND t.n + t.pending + t.void + t.unchecked > 0) > 0
               AS sampled,
           {weighted},
           CAST(1.9599639845400536 AS double precision) AS z
    FROM series AS s
    JOIN bins AS b ON b.project = s.project AND b.hi IS NOT NULL AND (s.scale <> 'none' OR b.hi = 1)
    LEFT JOIN cells AS t ON t.series_id = s.id AND t.spec = b.spec AND t.bin = b.place
    WHERE s.{visible}
    GROUP BY s.id, s.project, s.category, s.judge, s.scale, s.signal, s.version, b.spec, b.lo, b.hi
), rates AS (
    SELECT *, w_hits / nullif(w_hits + w_misses, 0) AS p,
           (w_hits + w_misses) * (w_hits + w_misses) / nullif(ww_hits + ww_misses, 0) AS kish,
           (w_hits + w_misses) * (w_hits + w_misses) * w_hits * w_misses
               / nullif(ww_hits * w_misses * w_misses + ww_misses * w_hits * w_hits, 0) AS by_spread
    FROM counts
), sized AS (
    SELECT *, CASE WHEN by_spread < kish THEN by_spread ELSE kish END AS m FROM rates
)
SELECT project, spec, category, judge, scale, signal, lo, hi, n, hits, pending, void, historical, excluded,
       p AS hit_rate,
       CASE WHEN p = 0 THEN 0.0
            ELSE (p * m + z * z / 2 - z * sqrt(p * (1 - p) * m + z * z / 4)) / (m + z * z) END AS ci_low,
       CASE WHEN p = 1 THEN 1.0
            ELSE (p * m + z * z / 2 + z * sqrt(p * (1 - p) * m + z * z / 4)) / (m + z * z) END AS ci_high,
       w_confidence / nullif(w_claimed, 0) AS mean_confidence,
       version, unchecked, sampled, abstained
FROM sized
"""
_COUNTS = ("n", "hits", "pending", "void", "historical", "unchecked", "abstained")
_WEIGHTED = {
    "w_hits": "t.hits",
    "w_misses": "t.n - t.hits",
    "ww_hits": "t.weight * t.hits",
    "ww_misses": "t.weight * (t.n - t.hits)",
    "w_claimed": "t.claimed",
    "w_confidence": "CAST(t.confidence_high AS double precision) / 1073741824"
    " + CAST(t.confidence_low AS double precision) / 1152921504606846976",
}


def upgrade() -> None:
    dialect = op.get_bind().dialect.name
    key = sa.Text(collation="C") if dialect == "postgresql" else sa.Text()
    op.add_column("decisions", sa.Column("stance", key, nullable=True))
    op.add_column("details", sa.Column("answer", sa.Text(), nullable=True))
    for name in ("samples", "groups"):
        op.add_column("details", sa.Column(name, sa.JSON(none_as_null=True), nullable=True))
    op.add_column("details", sa.Column("entropy", sa.Double(), nullable=True))
    for name in ("input_tokens", "output_tokens"):
        op.add_column("details", sa.Column(name, sa.Integer(), nullable=True))
    op.add_column("jobs", sa.Column("samples", sa.Integer(), nullable=True))
    op.add_column("tallies", sa.Column("abstained", sa.BigInteger(), server_default="0", nullable=False))

    counted = "FILTER (WHERE NOT t.excluded)"
    summed = (*_COUNTS, "claimed", "confidence_high", "confidence_low")
    bin_table = _BIN_TABLE.format(
        edges=_EDGES[dialect],
        visible=_VISIBLE,
        cell_sums=", ".join(f"CAST(sum({name}) AS bigint) AS {name}" for name in summed),
        counts=", ".join(f"CAST(coalesce(sum(t.{name}) {counted}, 0) AS bigint) AS {name}" for name in _COUNTS),
        weighted=", ".join(f"sum(t.weight * ({value})) {counted} AS {name}" for name, value in _WEIGHTED.items()),
    )
    for name, query in (("joined_decisions", _JOINED_DECISIONS), ("bin_table", bin_table)):
        if dialect == "postgresql":
            # Replacing a view keeps its grants, and the views that users have built on it.
            op.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
        else:
            op.execute(f"DROP VIEW IF EXISTS {name}")
            op.execute(f"CREATE VIEW {name} AS {query}")
