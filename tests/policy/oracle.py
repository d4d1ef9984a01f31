"""A bin's proof, worked out from what a test sent by the rules of docs/guides/policy.md, with no server code."""

import math
from datetime import datetime
from statistics import mean
from typing import NamedTuple


class Sent(NamedTuple):
    bin: int
    task: str
    at: datetime
    correct: bool | None = None


class Expected(NamedTuple):
    hits: int
    misses: int
    proven: bool
    lost: bool
    waiting: bool
    overdue: int
    repeats: int


def expected_proof(sent, index, start, rules, now):
    """The proof of the decile `index`, which begins at the place `start` in `sent`."""
    asked, results, overdue, repeats = set(), [], 0, 0
    for row in sent[start:]:
        if row.bin == index and row.task in asked:
            repeats += 1
        elif row.bin == index:
            late = row.correct is None and row.at + rules.outcome_due <= now
            overdue += late
            results.append(False if late else row.correct)
        asked.add(row.task)
    return Expected(*_prove(results, rules.max_error), overdue, repeats)


def _prove(results, limit):
    def odds(rate, hits, misses):
        return (rate / limit) ** misses * ((1 - rate) / (1 - limit)) ** hits

    worse = min(3 * limit, (1 + limit) / 2)
    hits, misses, proven, lost, suspicion = 0, 0, False, False, 1.0
    for result in results:
        if proven:
            suspicion = max(1.0, suspicion * odds(worse, result is not False, result is False))
            if suspicion >= math.exp(7):
                hits, misses, proven, lost, suspicion = 0, 0, False, True, 1.0
        elif result is None:
            return hits, misses, False, lost, True
        else:
            hits, misses = hits + result, misses + (not result)
            if mean(odds(limit * share, hits, misses) for share in (0.8, 0.6, 0.4, 0.2, 0.1)) >= 200:
                proven, lost = True, False
    return hits, misses, proven, lost, False
