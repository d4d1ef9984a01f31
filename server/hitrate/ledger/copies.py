"""New decisions that are stored as copies of others in their batch, with their own refs, scores and times.

Only an import makes them, so they are history: never routed, and no evidence. Importing this loads Polars.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np
import polars as pl

from hitrate.domain.array_tallies import tally_array
from hitrate.domain.decisions import digest_with_scores, new_job_ids
from hitrate.domain.matching import salted_digest
from hitrate.domain.question import spelling
from hitrate.domain.requests import RecordRequest
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally, total
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.copies import copy_decisions
from hitrate.store.database import Transaction
from hitrate.store.marks import insert_marks
from hitrate.store.tallies import add_tallies


def with_own_values(
    rows: pl.DataFrame, records: Sequence[RecordRequest], bests: Sequence[str | None], kinds: pl.Series
) -> pl.DataFrame:
    """Add all else that a decision cannot share to rows that have a `ref`, and any of its scores and `decided_at`.

    `kinds` has each row's index in `records` and `bests`, which are those of a row that is like it.
    """
    scores = (rows.get_column(name, default=None) for name in ("confidence", "separation"))
    scored = [repeat(None) if column is None else column.to_list() for column in scores]
    digests = map(digest_with_scores, map(records.__getitem__, kinds.to_list()), *scored)
    rows = rows.with_columns(
        job_id=pl.Series(new_job_ids(rows.height), dtype=pl.String),
        request_digest=pl.Series(list(digests), dtype=pl.Int64),
    )
    if any(best is not None for best in bests):
        return rows.with_columns(best_digest=pl.Series(_salted(rows["ref"], bests, kinds), dtype=pl.String))
    return rows


def _salted(refs: pl.Series, answers: Sequence[str | None], places: pl.Series) -> list[str | None]:
    """Return each row's `answer_digest` of the answer at its place."""
    spelt = [None if answer is None else spelling(answer) for answer in answers]
    pairs = zip(refs.to_list(), map(spelt.__getitem__, places.to_list()), strict=True)
    return [answer and salted_digest(ref, answer) for ref, answer in pairs]


@dataclass(slots=True)
class Copies:
    originals: Sequence[StagedDecision]
    """New decisions that went through every rule."""
    own: pl.DataFrame
    """A row for each copy: the index of its `original`, and what `with_own_values` gives."""
    following: Mapping[StagedDecision, int]
    """How many copies, taken in order, are numbered just after each new decision."""
    on_numbered: Callable[[], object]
    """Called once the batch has its seqs, and only its copies are left to store."""
    seqs: list[int] = field(default_factory=list)
    """`flush` fills it."""

    def store(self, tx: Transaction, slot: int, specs: Mapping[str, Spec], blanked: Container[StagedDecision]) -> None:
        """Store the copies with their tallies and marks. Their originals must be stored already."""
        self.on_numbered()
        scale = self.originals[0].row.series.scale
        own = self.own.with_columns(seq=pl.Series(self.seqs), score=pl.col(scale))
        self._store_rows(tx, own, blanked)
        self._store_tallies(tx, slot, own, specs)

    def _store_rows(self, tx: Transaction, own: pl.DataFrame, blanked: Container[StagedDecision]) -> None:
        places = own["original"]
        columns = own.drop("original", "best_digest", strict=False).to_dict(as_series=False)
        choices = [staged.row.choice if staged in blanked else None for staged in self.originals]
        if any(choice is not None for choice in choices):
            columns["answer_digests"] = _salted(own["ref"], choices, places)
        entries = {"best_digest": own["best_digest"].to_list()} if "best_digest" in own else {}
        seqs = pl.Series([staged.row.seq for staged in self.originals])
        copy_decisions(tx, seqs.gather(places).to_list(), columns, entries)

    def _store_tallies(self, tx: Transaction, slot: int, own: pl.DataFrame, specs: Mapping[str, Spec]) -> None:
        rows = [staged.row for staged in self.originals]
        own = own.with_columns(
            series_id=pl.Series([row.series_id for row in rows]).gather(own["original"]),
            outcome=pl.Series([row.outcome for row in rows]).gather(own["original"]),
        )
        added: dict[Cell, list[Tally]] = defaultdict(list)
        for spec in specs.values():
            groups = own.with_columns(excluded=pl.col("seq") <= spec.after_seq).partition_by(
                "series_id", "outcome", "excluded", as_dict=True
            )
            for (series_id, outcome, excluded), group in groups.items():
                claims = group["confidence"].to_numpy() if "confidence" in group else None
                sums = tally_array(spec, outcome, group["score"].to_numpy(), claims, historical=True)
                for index in np.flatnonzero(sums.any(axis=1)).tolist():
                    added[Cell(series_id, spec.name, index, excluded)].append(Tally(*sums[index].tolist()))
        add_tallies(tx, slot, {cell: total(parts) for cell, parts in added.items()})
        spans = own.group_by("series_id").agg(first=pl.col("seq").min(), last=pl.col("seq").max()).sort("series_id")
        insert_marks(tx, [(series_id, (first, last), None) for series_id, first, last in spans.rows()])
