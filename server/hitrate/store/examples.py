"""Reading and writing the learned judge's examples."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import fields
from functools import cache

from sqlalchemy import Executable, Text, bindparam, func, select

from hitrate.domain.examples import Example
from hitrate.store.bulk import in_parameter, insert_objects, update_objects
from hitrate.store.database import Transaction, is_postgres, lock
from hitrate.store.engines import dump_json
from hitrate.store.tables.examples import examples

_COLUMNS = [examples.c[field.name] for field in fields(Example)]
_CHANGEABLE = tuple(field.name for field in fields(Example) if field.name not in ("seq", "project", "category"))
_IN_CATEGORY = (examples.c.category == bindparam("category"), examples.c.project == bindparam("project"))
_LAST_REVISION = select(func.max(examples.c.revision)).where(*_IN_CATEGORY)


@cache
def _by_seqs(postgres: bool) -> Executable:
    return select(*_COLUMNS).where(in_parameter(postgres, examples.c.seq, bindparam("seqs", type_=Text)))


def find_examples(tx: Transaction, seqs: Collection[int]) -> dict[int, Example]:
    if not seqs:
        return {}
    return {row.seq: Example(*row) for row in tx.execute(_by_seqs(is_postgres(tx)), {"seqs": dump_json(list(seqs))})}


def save_examples(tx: Transaction, new: Sequence[Example], changed: Sequence[Example]) -> None:
    """Give each example its category's next revision, and store it."""
    by_category: dict[tuple[str, str], list[Example]] = defaultdict(list)
    for example in (*new, *changed):
        by_category[example.project, example.category].append(example)
    for (project, category), saved in sorted(by_category.items()):
        # Held until the commit, so that a reader never sees a revision before all the lower ones.
        lock(tx, "examples", project, category)
        last = tx.scalar(_LAST_REVISION, {"project": project, "category": category}) or 0
        for revision, example in enumerate(saved, last + 1):
            example.revision = revision
    insert_objects(tx, examples, new)
    update_objects(tx, examples, _CHANGEABLE, changed)
