"""New decisions that are stored as copies of others in their batch, with their own refs, scores and times.

Only an import makes them, so they are history: never routed, and no evidence. Importing this loads Polars.
"""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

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


class Original(NamedTuple):
    """A new decision that went through every rule, and what it was made from."""

    staged: StagedDecision
    record: RecordRequest
    best: str | None


@dataclass(slots=True)
class Copies:
    originals: Sequence[Original]
    own: pl.DataFrame
    """A row for each copy: the index of its `original`, its `ref`, and any of its scores and `decided_at`."""
    following: Mapping[StagedDecision, int]
    """How many copies, taken in order, are numbered just after each new decision."""
    seqs: list[int] = field(default_factory=list)
    """`flush` fills it."""

    def store(self, tx: Transaction, slot: int, specs: Mapping[str, Spec], blanked: Container[StagedDecision]) -> None:
        """Store the copies with their tallies and marks. Their originals must be stored already."""
        score = "separation" if "separation" in self.own else "confidence"
        own = self.own.with_columns(seq=pl.Series(self.seqs), score=pl.col(score))
        self._store_rows(tx, own, blanked)
        self._store_tallies(tx, slot, own, specs)

    def _store_rows(self, tx: Transaction, own: pl.DataFrame, blanked: Container[StagedDecision]) -> None:
        columns: dict[str, list[Any]] = own.to_dict(as_series=False)
        places, absent = columns.pop("original"), [None] * own.height
        records = [self.originals[place].record for place in places]
        scores = columns.get("confidence", absent), columns.get("separation", absent)
        columns |= {"job_id": new_job_ids(own.height), "request_digest": [*map(digest_with_scores, records, *scores)]}

        def salted(name: str, texts: Sequence[str | None]) -> dict[str, list[str | None]]:
            spelt = [None if text is None else spelling(text) for text in texts]
            pairs = zip(columns["ref"], map(spelt.__getitem__, places), strict=True)
            return {name: [text and salted_digest(ref, text) for ref, text in pairs]} if any(spelt) else {}

        choices = [staged.row.choice if staged in blanked else None for staged, _, _ in self.originals]
        seqs = [original.staged.row.seq for original in self.originals]
        copy_decisions(
            tx,
            [seqs[place] for place in places],
            columns | salted("answer_digests", choices),
            salted("best_digest", [original.best for original in self.originals]),
        )

    def _store_tallies(self, tx: Transaction, slot: int, own: pl.DataFrame, specs: Mapping[str, Spec]) -> None:
        rows = [original.staged.row for original in self.originals]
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
