"""Reading the earlier decisions that a rationale cites."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from sqlalchemy import Executable, Integer, Text, bindparam, func, select

from hitrate.store.bulk import in_parameter
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.tables.decisions import decisions, details


class Precedent(NamedTuple):
    token_name: str
    status: str
    outcome: str
    best_label: str | None
    task: str | None


@cache
def _by_job_ids(postgres: bool) -> Executable:
    row = decisions.c
    start_of_task = func.substr(details.c.task, 1, bindparam("characters", type_=Integer))
    return (
        select(*row["job_id", "token_name", "status", "outcome", "best_label"], start_of_task)
        .join_from(decisions, details, details.c.seq == row.seq)
        .where(row.project == bindparam("project"), in_parameter(postgres, row.job_id, bindparam("ids", type_=Text)))
    )


def find_precedents(tx: Transaction, project: str, job_ids: Collection[str], characters: int) -> dict[str, Precedent]:
    """Return the decisions by job id, each with the first `characters` of its task."""
    values = {"project": project, "ids": dump_json(list(job_ids)), "characters": characters}
    return {job_id: Precedent(*rest) for job_id, *rest in tx.execute(_by_job_ids(is_postgres(tx)), values)}
