"""Each choice's own record in a band. It is a guard against an average that hides a bad choice, and no proof.

A choice is cleared with 10 outcomes and misses / (outcomes + 20) ≤ max_error. That is kept as one number,
misses − max_error · outcomes, within bounds. So the distant past neither hides a fall nor holds a choice back for ever,
and a changed outcome soon makes no difference to later checkpoints.
"""

import struct
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from hitrate.policy.stats.sequential_test import ALARM, Prover

LEAST_OUTCOMES = 10
LATEST_CHOICES = 200
KNOWN_CHOICES = 5_000
"""A choice is new unless it is among this many of the latest."""
_SHORT_RECORD = 30
_IMAGINED_HITS = 20
_MOST_CREDIT = 10.0
_MOST_DEBT = 7.0
_MOST_RECORDS = 2_000
_MOST_SEEN_ONCE = 200
_PACKED = struct.Struct("<qBddd?")


class Record(NamedTuple):
    outcomes: int = 0
    """Counted no further than `_SHORT_RECORD`."""
    excess: float = 0.0
    """Its misses beyond those that `max_error` allows."""
    owed_level: float = 0.0
    """Its detector over the rows that owe an outcome."""
    reported_level: float = 0.0
    """Its detector over all its rows, with silence as a hit."""
    lost: bool = False
    """A detector gave an alarm, and the choice has not been cleared since."""


NO_RECORD = Record()


def errs_too_often(record: Record, max_error: float) -> bool:
    return record.outcomes >= LEAST_OUTCOMES and record.excess > _IMAGINED_HITS * max_error


def is_cleared(record: Record, max_error: float) -> bool:
    return record.outcomes >= LEAST_OUTCOMES and record.excess <= _IMAGINED_HITS * max_error


def is_narrowly_cleared(record: Record, max_error: float) -> bool:
    """Whether a cleared record is short and holds a miss, which is how most bad choices that get through do so.

    Short flawless records are left out: every choice starts with one, so their checks would grow with the choices.
    """
    misses = round(record.excess + max_error * record.outcomes)
    return is_cleared(record, max_error) and record.outcomes < _SHORT_RECORD and misses > 0


def record_after(record: Record, hit: bool | None, prover: Prover, *, owed: bool) -> Record:
    """Returns the record after one more row. A pending row is a miss until the choice is cleared, and then a hit."""
    max_error = prover.max_error
    worst = _IMAGINED_HITS * max_error + _MOST_DEBT
    cleared = is_cleared(record, max_error)
    miss = hit is False if cleared else not hit
    excess = min(max(record.excess + miss - max_error, -_MOST_CREDIT), worst) if owed else record.excess
    outcomes = min(record.outcomes + (owed and hit is not None), _SHORT_RECORD)
    if not cleared:
        return Record(outcomes, excess, lost=record.lost and excess > _IMAGINED_HITS * max_error)
    owed_level = prover.detect(record.owed_level, miss) if owed else record.owed_level
    reported_level = prover.detect(record.reported_level, miss)
    if max(owed_level, reported_level) >= ALARM:
        return Record(outcomes, worst, lost=True)
    return Record(outcomes, excess, owed_level, reported_level)


def carried_records(entered: str, entering: str, left: str, max_error: float, *, only_pending: bool) -> str | None:
    """Returns what the rows that made `left` of `entered` would make of `entering`, or `None` if they must be read.

    They need not be where only counts of outcomes differ, and no choice is cleared at another row for it. Else one
    outcome of a rare choice would have every later row read. `only_pending` is for a band that is not proven, and
    none of whose rows has a result.
    """
    if entered == entering:
        return left
    before, now, records = unpack(entered), unpack(entering), dict(unpack(left))
    if list(before) != list(now) or len(records) >= _MOST_SEEN_ONCE:
        return None
    for key, old in before.items():
        if (new := now[key]) == old:
            continue
        gained = records[key].outcomes - old.outcomes
        fewest, most = sorted((old.outcomes, new.outcomes))
        stays_held = only_pending and not is_cleared(old, max_error) and not is_cleared(new, max_error)
        same_course = fewest >= LEAST_OUTCOMES or most + gained < LEAST_OUTCOMES or stays_held
        gain_is_known = new.outcomes > old.outcomes or records[key].outcomes < _SHORT_RECORD
        if new._replace(outcomes=old.outcomes) != old or not same_course or not gain_is_known:
            return None
        records[key] = records[key]._replace(outcomes=min(new.outcomes + gained, _SHORT_RECORD))
    return pack(records)


def mostly_new(choice_keys: Sequence[int | None]) -> bool:
    """Whether most of the latest 200 choices, which come first, are nowhere further on in the list."""
    latest = choice_keys[:LATEST_CHOICES]
    return 2 * len(set(latest) - {None, *choice_keys[LATEST_CHOICES:]}) > len(latest)


def trimmed(records: Mapping[int, Record]) -> dict[int, Record]:
    """Drops the oldest of the choices that were seen once, and then the shortest records, to bound the state."""
    seen_once = [key for key, record in records.items() if record.outcomes <= 1]
    dropped = set(seen_once[:-_MOST_SEEN_ONCE])
    if (surplus := len(records) - len(dropped) - _MOST_RECORDS) > 0:
        dropped.update(sorted((key for key in records if key not in dropped), key=records.__getitem__)[:surplus])
    return {key: record for key, record in records.items() if key not in dropped}


def pack(records: Mapping[int, Record]) -> str:
    """Writes records as short text, since every checkpoint holds a copy."""
    packed = b"".join(_PACKED.pack(key, *record) for key, record in trimmed(records).items())
    return b64encode(zlib.compress(packed, 1)).decode() if packed else ""


@lru_cache(maxsize=512)
def unpack(text: str) -> Mapping[int, Record]:
    packed = zlib.decompress(b64decode(text)) if text else b""
    return {key: Record(*record) for key, *record in _PACKED.iter_unpack(packed)}
