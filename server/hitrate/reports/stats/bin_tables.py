"""Bin tables from tallies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hitrate.domain.bins import Bin, BinQuery, Table
from hitrate.domain.intervals import wilson_interval
from hitrate.domain.rows import Series
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import UNIT, Cell, Tally, total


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

    bins: list[Tally]
    excluded: int = 0


def group_tallies(
    counts: Iterable[tuple[TableKey, Cell, Tally]], spec: Spec, query: BinQuery
) -> dict[TableKey, Grouped]:
    """Add up each table's bins. The keys are in the order in which tables are shown."""
    counted: dict[TableKey, list[list[Tally]]] = defaultdict(lambda: [[] for _ in spec.edges[1:]])
    excluded: dict[TableKey, int] = defaultdict(int)
    for key, cell, tally in counts:
        bins = counted[key]
        if cell.excluded and not query.exploratory:
            excluded[key] += tally.decisions
        else:
            bins[cell.bin].append(tally)
    return {key: Grouped(list(map(total, counted[key])), excluded[key]) for key in sorted(counted, key=_position)}


def _position(key: TableKey) -> list[tuple[int, str]]:
    # Numbers sort by length first, so that step 10 follows step 9.
    parts = (key.category, key.judge, key.version, key.scale, key.signal, *key.split)
    return [(len(part) if part and part.isdigit() else 0, part or "") for part in parts]


def build_table(key: TableKey, grouped: Grouped, spec: Spec, query: BinQuery) -> Table:
    bins, excluded = grouped
    whole = total(bins)
    fields = {
        **key._asdict(),
        **whole._asdict(),
        **_rates(whole),
        "split": dict(zip(query.row_splits, key.split, strict=True)),
        "excluded": excluded,
        "ece": expected_calibration_error(bins),
        "brier": _mean(whole.squared_error_units, whole.claimed),
        "bins": [
            Bin.model_validate({"lo": lo, "hi": hi, "n": t.n, "hits": t.hits, "pending": t.pending, **_rates(t)})
            for (lo, hi), t in zip(spec.bins, bins, strict=True)
        ],
    }
    return Table.model_validate(fields)


def _rates(tally: Tally) -> dict[str, float | None]:
    low, high = wilson_interval(tally.hits, tally.n)
    return {
        # A decision with no outcome yet is not a miss, so it stays out of the denominator.
        "hit_rate": tally.hits / tally.n if tally.n else None,
        "ci_low": low,
        "ci_high": high,
        "mean_confidence": _mean(tally.confidence_units, tally.claimed),
    }


def expected_calibration_error(bins: Sequence[Tally]) -> float | None:
    """Σ over bins of n_bin / n · |hit rate − mean confidence|, over the decisions that have a confidence.

    `None` where there are none.
    """
    gaps = sum(abs(tally.claimed_hits * UNIT - tally.confidence_units) for tally in bins)
    return _mean(gaps, sum(tally.claimed for tally in bins))


def _mean(units: int, count: int) -> float | None:
    return units / (count * UNIT) if count else None
