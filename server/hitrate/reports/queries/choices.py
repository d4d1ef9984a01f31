"""The names of the choices that a query splits by."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import func, select

from hitrate.domain import limits
from hitrate.domain.bins import BinQuery
from hitrate.domain.choices import key_of_choice
from hitrate.domain.errors import TooManyTables
from hitrate.store.database import Transaction
from hitrate.store.selection import LABEL_MARK, between, in_series, split_value
from hitrate.store.tables.decisions import decisions

# A choice can have a value by its key and another by its label.
_MOST_VALUES = 2 * limits.TABLES


def name_choices(tx: Transaction, series_ids: Collection[int], query: BinQuery) -> dict[str | None, str]:
    """Name each value of the split by choice: by a label of that choice, or by its key where none is kept."""
    values = select(split_value(tx, "choice").label("value"), func.min(decisions.c.choice_label))
    values = values.where(in_series(tx, series_ids), *between(query.since, query.until)).group_by("value")
    found = tx.execute(values.limit(_MOST_VALUES + 1)).all()
    if len(found) > _MOST_VALUES:
        raise TooManyTables
    keys: dict[str | None, int] = {}
    labels: dict[int, list[str]] = defaultdict(list)
    for value, label in found:
        if value is not None:
            keys[value] = key_of_choice(label) if value.startswith(LABEL_MARK) else int(value)
            labels[keys[value]] += [] if label is None else [label]
    return {value: min(labels[key], default=f"#{key % 2**64:016x}") for value, key in keys.items()}
