"""Keep tallies by weight, count unchecked decisions, and weight the views"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_VISIBLE = "project NOT IN (SELECT project FROM restores WHERE NOT finished)"

# Postgres replaces a view only if its new columns come last.
_JOINED_DECISIONS = f"""
SELECT d.project, d.job_id, d.ref, d.status, d.category, d.judge, d.scale, d.signal,
       d.score, d.confidence, d.separation, d.choice, d.action, d.calibrated, d.policy_version,
       d.outcome, CASE d.outcome WHEN 'hit' THEN 1 WHEN 'miss' THEN 0 END AS hit, d.outside_options, d.taken,
       d.source, d.token_name, d.trace, d.step, d.decided_at, d.received_at, d.outcome_at,
       t.task, coalesce(t.options, (SELECT l.options FROM option_lists AS l WHERE l.digest = t.option_list)) AS options,
       t.probabilities, t.rationale, t.metadata, t.latency_ms, t.trace_id, t.erased_at,
       CASE WHEN d.owed THEN 1.0 / d.chance ELSE 0.0 END AS weight, d.owed, d.spot_check, d.version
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
           nullif(s.version, '') AS version, b.lo, b.hi, {counts},
           CAST(coalesce(sum(t.n + t.pending + t.void + t.unchecked) FILTER (WHERE t.excluded), 0) AS bigint)
               AS excluded,
           count(*) FILTER (WHERE NOT t.excluded AND t.weight <> 1 AND t.n + t.pending + t.void + t.unchecked > 0) > 0
               AS sampled,
           {weighted},
           CAST(1.9599639845400536 AS double precision) AS z
    FROM series AS s
    JOIN bins AS b ON b.project = s.project AND b.hi IS NOT NULL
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
       version, unchecked, sampled
FROM sized
"""
_COUNTS = ("n", "hits", "pending", "void", "historical", "unchecked")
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
    connection = op.get_bind()
    views: dict[str, str] = {}
    dialect = connection.dialect.name
    # SQLite rebuilds the table, and refuses while a view names it.
    if dialect == "sqlite":
        views = dict(connection.execute(sa.text("SELECT name, sql FROM sqlite_master WHERE type = 'view'")).all())
    for name in views:
        op.execute(f"DROP VIEW {connection.dialect.identifier_preparer.quote(name)}")
    with op.batch_alter_table("tallies") as tallies:
        tallies.add_column(sa.Column("weight", sa.Double(), server_default="1", nullable=False))
        tallies.add_column(sa.Column("unchecked", sa.BigInteger(), server_default="0", nullable=False))
        tallies.drop_constraint(op.f("pk_tallies"), type_="primary")
        tallies.create_primary_key(op.f("pk_tallies"), ["series_id", "spec", "bin", "excluded", "weight", "slot"])

    counted = "FILTER (WHERE NOT t.excluded)"
    summed = (*_COUNTS, "claimed", "confidence_high", "confidence_low")
    bin_table = _BIN_TABLE.format(
        edges=_EDGES[dialect],
        visible=_VISIBLE,
        cell_sums=", ".join(f"CAST(sum({name}) AS bigint) AS {name}" for name in summed),
        counts=", ".join(f"CAST(coalesce(sum(t.{name}) {counted}, 0) AS bigint) AS {name}" for name in _COUNTS),
        weighted=", ".join(f"sum(t.weight * ({value})) {counted} AS {name}" for name, value in _WEIGHTED.items()),
    )
    # Replacing a view keeps its grants, and the views that users have built on it.
    create = "CREATE OR REPLACE VIEW" if dialect == "postgresql" else "CREATE VIEW"
    for name, query in (("joined_decisions", _JOINED_DECISIONS), ("bin_table", bin_table)):
        views.pop(name, None)
        op.execute(f"{create} {name} AS {query}")
    for definition in views.values():
        connection.exec_driver_sql(definition)
