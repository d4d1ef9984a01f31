"""Tallies counted from the rows, for the queries that the stored ones cannot answer. Importing this loads NumPy."""

from collections.abc import Mapping

from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import TooManyTables
from hitrate.domain.rows import Series
from hitrate.domain.specs import Spec
from hitrate.reports.queries.packed_groups import read_groups
from hitrate.reports.stats.split_tallies import SplitTallies
from hitrate.store.database import Transaction

# A split by something unique to each row must be refused before it fills the memory.
MOST_SPLIT_TALLIES = 500_000


def count_rows(tx: Transaction, series: Mapping[int, Series], spec: Spec, query: BinQuery) -> SplitTallies:
    """Count the decisions that the query covers, and keep none of their scores."""
    counts = SplitTallies(spec, with_waiting=bool(query.row_splits))
    after_seq = 0 if query.exploratory else spec.after_seq
    for groups in read_groups(tx, series, query, after_seq, for_tallies=True, unlabelled=series.keys()):
        counts.add(group.alike for group in groups)
        if query.row_splits and len(counts) > MOST_SPLIT_TALLIES:
            raise TooManyTables
    return counts
