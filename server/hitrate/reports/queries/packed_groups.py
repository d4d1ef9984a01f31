"""The decisions that a query covers, read a step at a time as arrays of scores.

The database packs the scores of each group of rows into one value. Python then handles groups and
never rows, which is many times faster and leaves the interpreter to the threads that take writes.
"""

import random
import struct
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    LargeBinary,
    Select,
    Subquery,
    case,
    cast,
    func,
    literal,
    null,
    or_,
    select,
    union_all,
)

from hitrate.domain.bins import METADATA_PREFIX, BinQuery
from hitrate.domain.filters import Moment
from hitrate.domain.rows import HISTORICAL_SOURCES, Outcome, Series
from hitrate.domain.spans import Span
from hitrate.reports.stats.split_tallies import Alike, Split
from hitrate.store.binary_results import read_as_binary
from hitrate.store.bulk import in_values
from hitrate.store.database import Transaction, is_postgres
from hitrate.store.decisions import last_seq
from hitrate.store.selection import (
    METADATA_TEXT,
    WEIGHT,
    between,
    group_by_hashing,
    in_series,
    metadata_value,
    select_decisions,
    splits_by_metadata,
)
from hitrate.store.tables.decisions import decisions, details

# Steps start small, so that free text is found out before it makes a group of every row.
FIRST_STEP, LARGEST_STEP = 32_000, 512_000
_ROWS_IN_A_FULL_GROUP = 16
# Postgres before 16 cannot share one string_agg among its workers, but it can hand each a query of a UNION.
# By default it runs a query in three processes, and a fourth part would wait for one of them.
_PARTS = 3
FEW_KINDS_OF_METADATA, _SAMPLE = 16, 256
# A double from 2⁻¹⁰ to 1 is a whole number of 2⁻⁶².
_SCALE, _SMALLEST_SCALED = 2.0**62, 2.0**-10
# What else must be known of a row, as bits of one key, since each further key slows the grouping.
_HISTORICAL, _OUTSIDE_OPTIONS, _NO_CONFIDENCE, _EXCLUDED, _HAS_STANCE = 1, 2, 4, 8, 16

LabelCount = tuple[str | None, str | None, int]
"""A choice, the right answer, and how many decisions have both."""


class Group(NamedTuple):
    """Some decisions that differ only in their scores and labels."""

    alike: Alike
    has_stance: bool
    labels: list[LabelCount]


def read_groups(
    tx: Transaction,
    series: Mapping[int, Series],
    query: BinQuery,
    after_seq: int,
    *,
    for_tallies: bool,
    unlabelled: Collection[int],
    latest_after: Moment | None = None,
) -> Iterator[list[Group]]:
    """Yield the groups of each step. They have the decisions after `after_seq`.

    `for_tallies` adds the earlier ones as excluded, and parts the groups by all that a tally counts. The labels of the
    series in `unlabelled` are not read, and the caller may add to those between steps. With `latest_after`, only the
    decisions that were made after that moment are read.
    """
    if not series:
        return
    group_by_hashing(tx)
    if is_postgres(tx):
        # With the default, the groups of a split go to disk. The largest step bounds what they can take.
        tx.exec_driver_sql("SET LOCAL work_mem = '64MB'")
    else:
        sqlite: Any = tx.connection.driver_connection
        sqlite.create_function("double_bits", 1, _double_bits, deterministic=True)
    traits = _traits(after_seq, for_tallies=for_tallies)
    start = 0 if for_tallies else after_seq
    extent = _extent(tx, series.keys(), query) if latest_after is None else None
    if extent is None:
        # They are few enough for one step, and their seqs may lie anywhere.
        groups = _select_groups(tx, series, query, unlabelled, traits, after=latest_after, after_seq=start)
        yield _unpack_groups(read_as_binary(tx, groups), series)
        return
    first, last, step = max(start + 1, extent[0]), extent[1], FIRST_STEP
    while first <= last:
        spans = _parts_of(first, min(step, last + 1 - first))
        repeats = splits_by_metadata(query) and _metadata_repeats(tx, spans[0][0], spans[-1][1])
        parts = [_select_groups(tx, series, query, unlabelled, traits, span, whole_metadata=repeats) for span in spans]
        joined = _join_parts(tx, union_all(*parts).subquery(), query.row_splits if repeats else ())
        found = read_as_binary(tx, joined)
        has_few_groups = len(found) * _ROWS_IN_A_FULL_GROUP < sum(row[0] for row in found)
        first, step = spans[-1][1] + 1, LARGEST_STEP if has_few_groups else min(4 * step, LARGEST_STEP)
        yield _unpack_groups(found, series)


def _extent(tx: Transaction, series_ids: Collection[int], query: BinQuery) -> Span | None:
    """Return a span that holds the series' decisions in the query's period, or `None` if they fit the first step."""
    row, wanted = decisions.c, in_series(tx, series_ids)
    if period := between(query.since, query.until):
        count, first, last = tx.execute(
            select(func.count(), func.min(row.seq), func.max(row.seq)).where(wanted, *period)
        ).one()
        return (first, last) if count > FIRST_STEP else None
    # The order keeps Postgres on the series' index. It would else search the table from its start.
    one_more = select(row.series_id).where(wanted).order_by(row.series_id).offset(FIRST_STEP).limit(1)
    return (1, last_seq(tx)) if tx.execute(one_more).first() else None


def _parts_of(first: int, count: int) -> list[Span]:
    """Split `count` seqs, or a few more, into equal spans."""
    size = -(-count // _PARTS)
    return [(start, start + size - 1) for start in range(first, first + size * _PARTS, size)]


def _metadata_repeats(tx: Transaction, first: int, last: int) -> bool:
    """Tell from a sample whether the seqs have so few kinds of metadata that it pays to parse each only once."""
    seqs = range(first, last + 1)
    # At random, since even gaps could fall in step with the traffic.
    sample = random.Random(first).sample(seqs, min(_SAMPLE, len(seqs)))
    kinds = select(func.count(METADATA_TEXT.distinct())).where(in_values(tx, details.c.seq, sample))
    return tx.execute(kinds).scalar_one() <= FEW_KINDS_OF_METADATA


def _traits(after_seq: int, *, for_tallies: bool) -> ColumnElement[Any]:
    row = decisions.c
    of_tallies = {
        _HISTORICAL: row.source.in_(HISTORICAL_SOURCES),
        _OUTSIDE_OPTIONS: row.outside_options,
        # Keeping these rows apart leaves a group's packed confidences in step with its scores.
        _NO_CONFIDENCE: row.confidence.is_(None),
        _EXCLUDED: row.seq <= after_seq,
    }
    conditions = {_HAS_STANCE: row.stance.is_not(None), **(of_tallies if for_tallies else {})}
    bits: list[ColumnElement[Any]] = [case((holds, bit), else_=0) for bit, holds in conditions.items()]
    return reduce(add, bits)


def _select_groups(
    tx: Transaction,
    series: Mapping[int, Series],
    query: BinQuery,
    unlabelled: Collection[int],
    traits: ColumnElement[Any],
    span: Span | None = None,
    *,
    after: Moment | None = None,
    after_seq: int = 0,
    whole_metadata: bool = False,
) -> Select[*tuple[Any, ...]]:
    row = decisions.c
    labels: list[ColumnElement[Any]] = [row.choice_label, row.best_label]
    if len(unlabelled) == len(series):
        labels = [null(), null()]
    elif unlabelled:
        unwanted = in_values(tx, row.series_id, unlabelled)
        labels = [case((unwanted, null()), else_=label) for label in labels]
    rows = select_decisions(
        tx,
        series.keys(),
        query,
        row.score,
        case((row.separation.is_not(None), row.confidence)).label("confidence"),
        labels[0].label("choice"),
        labels[1].label("answer"),
        row.series_id,
        row.outcome,
        WEIGHT.label("weight"),
        traits.label("traits"),
        span=span,
        after=after,
        whole_metadata=whole_metadata,
    )
    if after_seq:
        # The addition keeps the planner off the indexes of seqs.
        rows = rows.where(row.seq + 0 > after_seq)
    score, confidence, *keys = rows.subquery().c
    separations = any(name.scale == "separation" for name in series.values())
    confidences = _pack(tx, confidence) if separations else cast(null(), LargeBinary)
    packed = (func.count().label("count"), _pack(tx, score).label("scores"), confidences.label("confidences"))
    return select(*packed, *keys).group_by(*keys)


def _join_parts(tx: Transaction, parts: Subquery, unparsed: Sequence[str]) -> Select[*tuple[Any, ...]]:
    """Join the same groups of several parts. `unparsed` has the row splits if the parts kept their whole metadata."""
    columns: list[ColumnElement[Any]] = list(parts.c)
    for place, split in enumerate(unparsed, len(columns) - len(unparsed)):
        if split.startswith(METADATA_PREFIX):
            value = metadata_value(tx, split.removeprefix(METADATA_PREFIX), columns[place])
            columns[place] = value.label(f"value_{place}")
    count, scores, confidences, *keys = select(*columns).subquery().c
    return select(cast(func.sum(count), BigInteger), _join(tx, scores), _join(tx, confidences), *keys).group_by(*keys)


def _unpack_groups(found: Sequence[Any], series: Mapping[int, Series]) -> list[Group]:
    """Join the database's groups that differ only in their labels, and unpack their scores."""
    joined: dict[tuple[int, Outcome, float, int, *Split], list[Any]] = defaultdict(list)
    for row in found:
        joined[row[5:]].append(row[:5])
    groups = []
    for (series_id, outcome, weight, traits, *split), rows in joined.items():
        counts, packed_scores, packed_confidences, choices, answers = zip(*rows, strict=True)
        scores, apart = _unpack(packed_scores), [packed for packed in packed_confidences if packed is not None]
        confidences = _unpack(apart) if apart else None
        alike = Alike(
            series_id,
            tuple(split),
            bool(traits & _EXCLUDED),
            weight,
            outcome,
            bool(traits & _HISTORICAL),
            bool(traits & _OUTSIDE_OPTIONS),
            scores,
            scores if series[series_id].scale == "confidence" else confidences,
        )
        groups.append(Group(alike, bool(traits & _HAS_STANCE), list(zip(choices, answers, counts, strict=True))))
    return groups


def _pack(tx: Transaction, value: ColumnElement[Any]) -> ColumnElement[Any]:
    """Pack a group's values into one, exactly and without its NULLs."""
    if is_postgres(tx):
        return _join(tx, func.float8send(value))
    # SQLite can pack only text, and writes a double with 15 digits. So it sends integers.
    scaled = or_(value >= _SMALLEST_SCALED, value == 0)
    whole = case((scaled, cast(value * _SCALE, BigInteger)), (value > 0, -func.double_bits(value)))
    return _join(tx, whole)


def _join(tx: Transaction, packed: ColumnElement[Any]) -> ColumnElement[Any]:
    if is_postgres(tx):
        return func.string_agg(packed, literal(b"", LargeBinary), type_=LargeBinary)
    return func.group_concat(packed)


def _unpack(pieces: Sequence[Any]) -> NDArray[np.float64]:
    if isinstance(pieces[0], bytes):
        # Adding 0 turns −0 into 0, as SQLite does.
        return np.frombuffer(b"".join(pieces), ">f8").astype(np.float64) + 0.0
    wholes = np.fromstring(",".join(pieces), np.int64, sep=",")
    return np.where(wholes >= 0, wholes / _SCALE, (-wholes).view(np.float64))


def _double_bits(value: float) -> int:
    return int.from_bytes(struct.pack(">d", value))
