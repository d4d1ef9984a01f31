"""Bin tables from tallies."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import fsum
from typing import Any, NamedTuple

from hitrate.domain.bins import Bin, BinQuery, Table
from hitrate.domain.rows import Series
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import UNIT, Cell, Tally, WeightedTally, weighted, weighted_total


class TableKey(NamedTuple):
    """What the decisions of one table share."""

    category: str | None
    judge: str | None
    scale: str
    signal: str | None
    split: tuple[str | None, ...]
    """The values of the query's `row_splits`."""
    version: str | None = None


def table_key(series: Series, split: tuple[str | None, ...], query: BinQuery) -> TableKey:
    """Return the key of the table that the query puts a series' decisions in."""
    splits = query.splits
    return TableKey(
        series.category if "category" in splits else query.category,
        series.judge if "judge" in splits else query.judge,
        series.scale,
        series.signal,
        split,
        series.version if "version" in splits else query.version,
    )


class Grouped(NamedTuple):
    """The counts of one table."""

    bins: Sequence[Tally | WeightedTally]
    excluded: int = 0


def group_tallies(
    counts: Iterable[tuple[TableKey, Cell, Tally]], spec: Spec, query: BinQuery
) -> dict[TableKey, Grouped]:
    """Add up each table's bins. The keys are in the order in which tables are shown."""
    counted: dict[TableKey, list[list[tuple[float, Tally]]]] = defaultdict(lambda: [[] for _ in spec.edges[1:]])
    excluded: dict[TableKey, int] = defaultdict(int)
    for key, cell, tally in counts:
        bins = counted[key]
        if cell.excluded and not query.exploratory:
            excluded[key] += tally.decisions
        else:
            bins[cell.bin].append((cell.weight, tally))
    return {
        key: Grouped(list(map(WeightedTally.of, counted[key])), excluded[key]) for key in sorted(counted, key=_position)
    }


def _position(key: TableKey) -> list[tuple[int, str, bool]]:
    # Numbers sort by length first, so that step 10 follows step 9.
    parts = (key.category, key.judge, key.version, key.scale, key.signal, *key.split)
    return [(len(part) if part and part.isdigit() else 0, part or "", part is not None) for part in parts]


def build_table(key: TableKey, grouped: Grouped, spec: Spec, query: BinQuery) -> Table:
    bins = list(map(weighted, grouped.bins))
    whole = weighted_total(bins)
    ranges = [((0.0, 1.0), whole)] if key.scale == "none" else zip(spec.bins, bins, strict=True)
    fields = {
        **key._asdict(),
        **_figures(whole),
        "split": dict(zip(query.row_splits, key.split, strict=True)),
        "excluded": grouped.excluded,
        "sampled": whole.sampled,
        "effective_n": whole.hit_rate.effective_n if whole.sampled else None,
        "ece": expected_calibration_error(bins),
        "brier": _mean(whole, lambda tally: tally.squared_error_units),
        "bins": [
            Bin.model_validate({"lo": lo, "hi": hi, **(_figures(tally) if tally.by_weight else _EMPTY)})
            for (lo, hi), tally in ranges
        ],
    }
    return Table.model_validate(fields)


def _figures(tally: WeightedTally) -> dict[str, Any]:
    # A decision with no outcome yet is not a miss, so it stays out of the denominator.
    rate = tally.hit_rate
    return tally.counts._asdict() | {
        "hit_rate": rate.value,
        "ci_low": rate.low,
        "ci_high": rate.high,
        "mean_confidence": _mean(tally, lambda part: part.confidence_units),
    }


def expected_calibration_error(bins: Sequence[Tally | WeightedTally]) -> float | None:
    """Σ over bins of n_bin / n · |hit rate − mean confidence|, over the decisions that have a confidence.

    `None` where there are none.
    """
    filled = [tally for tally in map(weighted, bins) if tally.by_weight]
    gaps = fsum(abs(tally.sum(lambda part: part.claimed_hits * UNIT - part.confidence_units)) for tally in filled)
    claimed = fsum(tally.sum(lambda part: part.claimed) for tally in filled)
    return gaps / (claimed * UNIT) if claimed else None


def _mean(tally: WeightedTally, units: Callable[[Tally], int]) -> float | None:
    claimed = tally.sum(lambda part: part.claimed)
    return tally.sum(units) / (claimed * UNIT) if claimed else None


_EMPTY = _figures(WeightedTally())
