"""Which tables make up a project, and their rows in a form that fits any database.

Two kinds of number belong to one database alone: a `seq`, and the id of a series. An archive counts
both from 1, in the same order. So a project gives the same archive wherever it is restored.
"""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from typing import Any

from sqlalchemy import Column, Select, Table, func, select

from hitrate.files.export_models import ArchivedRow, Values
from hitrate.policy.state import SeriesPolicyState
from hitrate.store.database import Transaction
from hitrate.store.option_lists import OPTIONS
from hitrate.store.tables import metadata
from hitrate.store.tables.decisions import decisions, details
from hitrate.store.tables.tallies import series
from hitrate.store.text_rules import list_text_rules, read_text_rules
from hitrate.transfer.queries.csv_rows import stream

ARCHIVED = (
    *("series", "decisions", "details", "outcomes", "examples", "grades", "actions", "jobs", "specs", "regrades"),
    *("alerts", "policies", "restarts", "calibrators", "standings", "text_rules"),
)
LEFT_OUT = {
    "option_lists": "Each decision's details carry its options, and a restore shares them again.",
    "tallies": "A restore counts them from the rows.",
    "changes": "A restore marks every series as changed.",
    "checkpoints": "The proofs are worked out again from the rows and the restarts.",
    "tokens": "An archive must not let anyone in.",
    "audit_entries": "It is this ledger's own record, and an archive can be edited.",
    "webhooks": "A webhook's URL is a secret.",
    "sign_ins": "They belong to tokens.",
    "shadow_jobs": "They name this server's judges, and no caller waits for them.",
    "allowances": "They last a minute.",
    "review_leases": "They lapse.",
    "review_skips": "They lapse.",
    "expiring_texts": "Retention lists the restored decisions again.",
    "restores": "They say how a project came to this database.",
    "watches": "The watchers take a new baseline.",
}
_NOT_KEPT = {
    # The ledger that raised an alert is the one to post it.
    "alerts": ("post_at",),
    "details": ("option_list",),
    "specs": ("tallied",),
    "restarts": ("id",),
    "standings": ("due_at", "wake_at", "backlog", "proven_from"),
}


def kept_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.c if column.name not in ("project", *_NOT_KEPT.get(table.name, ()))]


def seq_columns(table: Table) -> list[str]:
    """Find the columns that hold a place in the order of decisions: `seq`, and those that end in `_seq`."""
    return [column.name for column in table.c if f"_{column.name}".endswith("_seq")]


def series_column(table: Table) -> str:
    return "id" if table is series else "series_id"


def rows_of(table: Table, project: str) -> Select[*tuple[Any, ...]]:
    query = select(*(OPTIONS if column is details.c.options else column for column in kept_columns(table)))
    if "project" in table.c:
        return query.where(table.c.project == project)
    if "seq" in table.c:
        return query.join_from(table, decisions, decisions.c.seq == table.c.seq).where(decisions.c.project == project)
    return query.join_from(table, series, series.c.id == table.c.series_id).where(series.c.project == project)


class ProjectRows:
    """Iterates over all of one project's rows, as a transaction sees them."""

    def __init__(self, tx: Transaction, project: str) -> None:
        self._tx, self._project = tx, project
        ends = select(func.min(decisions.c.seq), func.max(decisions.c.seq)).where(decisions.c.project == project)
        first, last = tx.execute(ends).one()
        self._before = (first or 1) - 1
        self.span: int = (last or 0) - self._before

    def __iter__(self) -> Iterator[ArchivedRow]:
        series_ids: dict[int, int] = {}
        for name in ARCHIVED:
            if name == "text_rules":
                yield from self._text_rules()
                continue
            table = metadata.tables[name]
            # SQLAlchemy's names are a subclass of str, which Pydantic writes fifty times slower.
            names = [str(column.name) for column in kept_columns(table)]
            seqs, series_key = seq_columns(table), series_column(table)
            for row in stream(self._tx, rows_of(table, self._project).order_by(*table.primary_key)):
                values = dict(zip(names, row, strict=True))
                for key in seqs:
                    if values[key] is not None:
                        # A mark such as `after_seq` may lie among other projects' rows.
                        values[key] = min(max(values[key] - self._before, 0), self.span)
                if values.get(series_key) is not None:
                    values[series_key] = series_ids.setdefault(values[series_key], len(series_ids) + 1)
                if name == "standings":
                    values["standing"] = _without_proofs(values["standing"])
                yield without_nulls(name, values)

    def _text_rules(self) -> Iterator[ArchivedRow]:
        """Yield the rules in force, but for those of the whole ledger whose category the project does not use."""
        if not (rules := read_text_rules(self._tx, self._project)):
            return
        used = select(decisions.c.category).where(decisions.c.project == self._project).distinct()
        project_categories = {category for project, category in list_text_rules(self._tx) if project == self._project}
        for category in sorted(rules.keys() & {*project_categories, *self._tx.scalars(used)}):
            yield without_nulls("text_rules", {"category": category, **asdict(rules[category])})


def without_nulls(table: str, values: Values) -> ArchivedRow:
    """Return a row as an archive holds it. A NULL is left out, unless a restore would put a default in its place."""
    defaulted = _with_defaults(table)
    return ArchivedRow(table, {key: value for key, value in values.items() if value is not None or key in defaulted})


@cache
def _with_defaults(table: str) -> frozenset[str]:
    return frozenset(column.name for column in metadata.tables[table].c if column.server_default is not None)


def _without_proofs(text: str) -> str:
    """Keep only the state that rows cannot rebuild: the calibrator, and which proofs have had their alert."""
    kept = {"announced", "fit", "held_choices", "open_losses", "lost_choices"}
    return SeriesPolicyState.model_validate_json(text).model_dump_json(include=kept)
