"""Compares what clients were told with what the database holds."""

from collections import Counter

from hitrate.reports.verify_tallies import verify


def rows(ledger, query):
    with ledger.store.reading() as tx:
        return tx.exec_driver_sql(query).all()


def jobs_are_done(ledger):
    return not rows(ledger, "SELECT seq FROM decisions WHERE status = 'running' UNION ALL SELECT seq FROM jobs")


def audit(ledger, memory):
    """Each problem in the default project, its kind first. A write with no answer may be there once or not at all."""
    joined = "LEFT JOIN decisions USING (seq) WHERE coalesce(project, 'default') = 'default'"
    columns = "ref, job_id, status, confidence, outcome, taken"
    decisions = rows(ledger, f"SELECT {columns} FROM decisions WHERE project = 'default' AND status <> 'awaited'")
    entries = rows(ledger, f"SELECT ref, note FROM outcomes {joined} ORDER BY position")
    actions = rows(ledger, f"SELECT ref, actions.taken FROM actions {joined}")
    found = Counter(("decisions", row.ref, None) for row in decisions)
    found.update(("outcomes", row.ref, row.note) for row in entries)
    found.update(("actions", row.ref, row.taken) for row in actions)

    problems = list(memory.problems)
    problems += [f"lost: {key}" for key in memory.acknowledged if key not in found]
    problems += [f"doubled: {key}" for key, count in found.items() if count > 1]
    problems += [f"never sent: {key}" for key in found if key not in memory.sent]
    outcomes = {}
    for entry in entries:
        sent = memory.sent.get(("outcomes", entry.ref, entry.note), {})
        outcomes[entry.ref] = "hit" if sent.get("correct") else "miss"
    for row in decisions:
        key = "decisions", row.ref, None
        expected = (
            row.ref,
            memory.acknowledged.get(key, row.job_id),
            "done",
            memory.sent.get(key, {}).get("confidence", row.confidence),
            outcomes.get(row.ref, "pending"),
            "approved" if ("actions", row.ref, "approved") in found else None,
        )
        if tuple(row) != expected:
            problems.append(f"changed: {tuple(row)} should be {expected}")
    return problems + [f"miscounted: {check}" for check in verify(ledger, None, repair=False) if check.wrong_bins]
