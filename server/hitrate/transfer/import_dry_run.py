"""Ledgers that are thrown away: for a dry run, and for the report on a project's export."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from hitrate.domain.outcomes import settle
from hitrate.domain.rows import Details
from hitrate.judges.registry import Judges
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.writer import Write
from hitrate.store.decisions import find_decisions, find_options
from hitrate.store.outcomes import find_histories_without_text
from hitrate.store.text_rules import read_text_rules, tighten_text_rule

T = TypeVar("T")


class NoJudges(Judges):
    """Reserves no judge's name, since a ledger that only reports on a file routes nothing."""

    def runs(self, name: str) -> bool:
        return False


def copy_text_rules(real: Ledger, scratch: Ledger, project: str) -> None:
    """Give a scratch ledger the project's text rules, so that a dry run writes no text that an import would not."""
    with real.store.reading() as tx:
        rules = read_text_rules(tx, project)
    with scratch.store.writing() as tx:
        for category, rule in rules.items():
            tighten_text_rule(tx, project, category, rule)


def on_scratch(real: Ledger, write: Write[T]) -> Write[T]:
    """Adapt `write` to a scratch ledger, so that it first copies the decisions that it names from the real one.

    So a dry run meets the conflicts of the ledger and of the file's own earlier rows, and locks nothing.
    """

    def apply(batch: Batch) -> T:
        job_ids = [job_id for job_id in write.job_ids if job_id not in batch.by_job_id]
        _copy_decisions(real, batch, job_ids, [ref for ref in write.refs if ref not in batch.by_ref])
        return write.apply(batch)

    return replace(write, apply=apply)


def _copy_decisions(real: Ledger, batch: Batch, job_ids: Sequence[str], refs: Sequence[str]) -> None:
    with real.store.reading() as tx:
        rows = {row.seq: row for row in find_decisions(tx, batch.project, "job_id", job_ids) if row.status != "awaited"}
        rows |= {row.seq: row for row in find_decisions(tx, batch.project, "ref", refs)}
        histories = find_histories_without_text(tx, rows.values())
        options = find_options(tx, [seq for seq, row in rows.items() if row.option_count])
    for seq, row in rows.items():
        row.seq, row.series_id, row.source = 0, None, "import"
        settle(row, batch.now)
        staged = batch.add(row, Details(options=options[seq]) if seq in options else None)
        staged.history = histories.get(seq, [])
