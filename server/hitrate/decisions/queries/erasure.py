"""Finding the decisions that still hold text."""

import json
import re
from itertools import islice

from sqlalchemy import and_, exists, or_, select

from hitrate.domain.decisions import key_of_item
from hitrate.domain.erasure import ErasureRequest
from hitrate.store.database import Transaction
from hitrate.store.engines import dump_json
from hitrate.store.grades import HAS_GRADE_TEXT
from hitrate.store.option_lists import HAS_OPTIONS
from hitrate.store.selection import between, metadata_value
from hitrate.store.tables.decisions import decisions, details, outcomes

_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.0)?")


def find_erasable(
    tx: Transaction, project: str, request: ErasureRequest, after_seq: int, limit: int
) -> list[tuple[int, str]]:
    """Return the seq and job id of the matching decisions that follow `after_seq` and have text to erase."""
    row, entry = decisions.c, outcomes.c
    is_decision = row.status != "awaited"
    in_history = exists().where(entry.seq == row.seq, or_(entry.note.is_not(None), entry.best.is_not(None)))
    # 0.1.0 left this behind.
    choice_is_text = and_(row.choice.is_not(None), row.answer_digests.is_(None), ~HAS_OPTIONS)
    # A placeholder has details where a task or an answer waits for its span.
    unerased = and_(or_(is_decision, details.c.seq.is_not(None)), details.c.erased_at.is_(None))
    conditions = [
        row.project == project,
        row.seq > after_seq,
        or_(unerased, choice_is_text, in_history, HAS_GRADE_TEXT),
        *between(request.since, request.before),
    ]
    for name in ("ref", "job_id", "item", "category"):
        if (value := getattr(request, name)) is not None:
            conditions.append(row[name] == value)
    if request.item is not None:
        # Only the key has an index.
        conditions.append(row.item_key == key_of_item(request.item))
    if request.category is not None:
        # A placeholder's category is a stand-in: its outcomes may be meant for any.
        conditions.append(is_decision)

    # SQL compares JSON as text, in which the order of keys counts, so objects and arrays are compared here.
    nested: dict[str, str] = {}
    for key, value in (request.metadata or {}).items():
        text = value if isinstance(value, str) else dump_json(value)
        if text.startswith(("{", "[")):
            nested[key] = _canonical_json(text)
            conditions.append(metadata_value(tx, key).startswith(text[0]))
        elif number := _WHOLE_NUMBER.fullmatch(text):
            # A data frame turns a column of ids into floats as soon as one is missing.
            conditions.append(metadata_value(tx, key).in_([number[1], f"{number[1]}.0"]))
        else:
            conditions.append(metadata_value(tx, key) == text)

    query = select(row.seq, row.job_id, *(metadata_value(tx, key) for key in nested))
    query = query.outerjoin(details, details.c.seq == row.seq).where(*conditions).order_by(row.seq)
    wanted = list(nested.values())
    with tx.execute(query if nested else query.limit(limit), execution_options={"yield_per": limit}) as rows:
        found = ((seq, job_id) for seq, job_id, *values in rows if list(map(_canonical_json, values)) == wanted)
        return list(islice(found, limit))


def _canonical_json(text: str) -> str:
    """Rewrite JSON with sorted keys, and whole numbers without a point. Text that is not JSON is returned as it is."""
    try:
        return json.dumps(json.loads(text, parse_float=_read_number), sort_keys=True)
    except (ValueError, RecursionError):
        return text


def _read_number(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number
