"""The series that a project's decisions fall into."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import Executable, Text, bindparam, insert, select

from hitrate.domain.rows import Scale, Series
from hitrate.store.bulk import in_parameter, in_values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.engines import dump_json
from hitrate.store.hidden_projects import is_visible
from hitrate.store.tables.tallies import series

_KEY_COLUMNS = series.c["category", "judge", "scale", "signal", "version"]
_IN_PROJECT = select(series.c.id, *_KEY_COLUMNS).where(series.c.project == bindparam("project"))


def list_series(
    tx: Transaction, project: str, category: str | None = None, judge: str | None = None, version: str | None = None
) -> dict[int, Series]:
    query = _IN_PROJECT
    for name, value in (("category", category), ("judge", judge), ("version", version)):
        if value is not None:
            query = query.where(series.c[name] == value)
    return _select(tx, query, project=project)


def find_series(tx: Transaction, ids: Collection[int]) -> dict[int, tuple[str, Series]]:
    """Return the project and the series for each of `ids`."""
    rows = tx.execute(select(series.c.id, series.c.project, *_KEY_COLUMNS).where(in_values(tx, series.c.id, ids)))
    return {series_id: (project, _series_of(*key)) for series_id, project, *key in rows}


def list_projects(tx: Transaction) -> list[str]:
    """The projects that have a decision."""
    return list(
        tx.execute(
            select(series.c.project).where(is_visible(series.c.project)).distinct().order_by(series.c.project)
        ).scalars()
    )


@cache
def _in_categories(postgres: bool) -> Executable:
    return _IN_PROJECT.where(in_parameter(postgres, series.c.category, bindparam("categories", type_=Text)))


def ensure_series(tx: Transaction, project: str, wanted: Collection[Series]) -> dict[Series, int]:
    """Return the id of each series, inserting those that are new."""
    categories = dump_json(list({key.category for key in wanted}))
    found = _select(tx, _in_categories(is_postgres(tx)), project=project, categories=categories)
    ids = {key: series_id for series_id, key in found.items()}
    missing = sorted([part or "" for part in key] for key in set(wanted) - ids.keys())
    if not missing:
        return ids
    tx.execute(insert(series), [dict(zip(Series._fields, key, strict=True), project=project) for key in missing])
    return ensure_series(tx, project, wanted)


def _select(tx: Transaction, query: Executable, **parameters: str) -> dict[int, Series]:
    return {series_id: _series_of(*key) for series_id, *key in tx.execute(query, parameters).all()}


def _series_of(category: str, judge: str, scale: Scale, signal: str, version: str) -> Series:
    return Series(category=category, judge=judge or None, scale=scale, signal=signal or None, version=version or None)
