"""Large ledgers, made inside the database, since ten million rows would take long to send."""

from datetime import UTC, datetime
from itertools import product

from sqlalchemy import insert, text

from hitrate.domain.specs import DECILES
from hitrate.ledger.current import bring_up_to_date
from hitrate.reports.verify_tallies import verify
from hitrate.settings import load_settings
from hitrate.store.decisions import last_seq
from hitrate.store.marks import mark_series
from hitrate.store.tables.tallies import series
from hitrate.store.tallies import read_tallies
from hitrate.watchers.traffic import watch_traffic
from hitrate.wiring import open_ledger

CATEGORIES, JUDGES = 5, 3
DAYS = 180
_STEP = 500_000

# One row in ten is pending. Confidence leans high, is true to its word, and is nearly never repeated.
_DRAWN = """
WITH RECURSIVE numbers(n) AS ({numbers}),
drawn AS (
    SELECT n, 1 + n % {series} AS series_id, {time} AS at, 1000000000 + n AS name,
        CAST(n * 2654435761 % 4294967291 AS double precision) / 4294967291 AS u,
        CAST(n * n % 1000003 * 618041 % 1000003 AS double precision) / 1000003 AS v
    FROM numbers
),
made AS (
    SELECT *, 1 - u * u AS confidence, n % 101 >= 10 AS known, v < 1 - u * u AS hit, 'label-' || (n % 7) AS label
    FROM drawn
)
"""
_INSERTS = (
    """INSERT INTO decisions (seq, series_id, score, confidence, outcome, decided_at, project, job_id, ref, token_name,
        status, source, category, received_at, request_digest, question_digest, provable, judge, scale, choice,
        choice_label, action, policy_version, outcome_at, best_label, outside_options, entries, taken, edited)
    SELECT n, series_id, confidence, confidence,
        CASE WHEN NOT known THEN 'pending' WHEN hit THEN 'hit' ELSE 'miss' END, at, 'default',
        '0000000000000000000000' || name, 'item-' || name, 'agent', 'done', 'record',
        'topic-' || ((series_id - 1) / {judges}), at, n, n, true, 'model-' || ((series_id - 1) % {judges}),
        'confidence', label, label, 'review', 0, CASE WHEN known THEN at END, CASE WHEN known AND hit THEN label END,
        false, CASE WHEN known THEN 1 ELSE 0 END, NULL, false
    FROM made""",
    """INSERT INTO outcomes (seq, position, token_name, received_at, correct, void, correction, result, best_label,
        outside_options)
    SELECT n, 1, 'service', at, hit, false, false, CASE WHEN hit THEN 'hit' ELSE 'miss' END,
        CASE WHEN hit THEN label END, false
    FROM made WHERE known""",
    """INSERT INTO details (seq, task, metadata)
    SELECT n, 'Which team should take ticket ' || n || '?', {metadata} FROM made""",
)
_REGION = """'{"region": "r' || (n % 4) || '"}'"""
_POSTGRES = {
    "numbers": "SELECT generate_series(CAST(:first AS bigint), :last)",
    "time": "to_timestamp(:start + n * :gap)",
    "metadata": f"CAST({_REGION} AS json)",
}
_SQLITE = {
    "numbers": "SELECT :first UNION ALL SELECT n + 1 FROM numbers WHERE n < :last",
    "time": "datetime(:start + n * :gap, 'unixepoch') || '.000000'",
    "metadata": _REGION,
}


def build(url: str, rows: int) -> None:
    """Fill the ledger up to `rows` decisions, with their outcomes, tallies, proofs and calibrators."""
    with open_ledger(load_settings({"HITRATE_DATABASE_URL": url})) as ledger:
        store, pairs = ledger.store, list(product(range(CATEGORIES), range(JUDGES)))
        with store.reading() as tx:
            present, tallied = last_seq(tx), bool(read_tallies(tx, [1], DECILES.name))
        words = (_POSTGRES if store.is_postgres else _SQLITE) | {"series": len(pairs), "judges": JUDGES}
        times = {"start": datetime.now(UTC).timestamp() - DAYS * 86_400, "gap": DAYS * 86_400 / rows}
        for first in range(present + 1, rows + 1, _STEP):
            span = {"first": first, "last": min(rows, first + _STEP - 1)}
            with store.writing() as tx:
                if first == 1:
                    alike = {"project": "default", "scale": "confidence", "signal": ""}
                    for category, judge in pairs:
                        tx.execute(insert(series), alike | {"category": f"topic-{category}", "judge": f"model-{judge}"})
                for statement in _INSERTS:
                    tx.execute(text((_DRAWN + statement).format_map(words)), span | times)
                if store.is_postgres:
                    tx.execute(text("SELECT setval('decisions_seq_seq', :last)"), span)
        if present < rows or not tallied:
            with store.writing() as tx:
                if store.is_postgres:
                    tx.exec_driver_sql("ANALYZE")
                mark_series(tx, range(1, len(pairs) + 1))
            verify(ledger, None, repair=True)
        bring_up_to_date(ledger, "default")
        # A server would do this while it is being timed.
        for _ in range(0, rows, _STEP):
            watch_traffic(ledger)
