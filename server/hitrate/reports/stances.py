"""The part of a report on answers that hedge or abstain."""

from collections import defaultdict
from collections.abc import Collection
from typing import get_args

from hitrate.domain.rows import Stance
from hitrate.domain.weights import weighted_rate
from hitrate.reports.bins import Scope
from hitrate.reports.models.stances import StanceRates
from hitrate.reports.queries.stances import StanceCount, count_stances
from hitrate.reports.stats.bin_tables import TableKey
from hitrate.store.database import Transaction


def read_stances(
    tx: Transaction, scope: Scope, among: Collection[int] | None = None
) -> dict[TableKey, list[StanceRates]]:
    """Return the share and hit rate of each stance, for each table that has free-text answers.

    `among` may name the only series that have any, which spares reading the others.
    """
    series_ids = scope.series.keys() if among is None else among
    if not series_ids:
        return {}
    after_seq = 0 if scope.query.exploratory else scope.spec.after_seq
    tables: dict[TableKey, list[StanceCount]] = defaultdict(list)
    for count in count_stances(tx, series_ids, scope.query, after_seq):
        tables[scope.key_of(count.series_id, count.split)].append(count)
    return {
        key: [rates for stance in get_args(Stance) if (rates := _rates(stance, counts)).answers]
        for key, counts in tables.items()
    }


def _rates(stance: Stance, counts: list[StanceCount]) -> StanceRates:
    own = [count for count in counts if count.stance == stance]
    known = [(c.weight, c.answers, c.answers * (c.result == "hit")) for c in own if c.result in ("hit", "miss")]
    answers, rate = sum(count.answers for count in own), weighted_rate(known)
    return StanceRates(
        stance=stance,
        answers=answers,
        share=answers / sum(count.answers for count in counts),
        n=sum(n for _, n, _ in known),
        hits=sum(hits for _, _, hits in known),
        hit_rate=rate.value,
        ci_low=rate.low,
        ci_high=rate.high,
    )
