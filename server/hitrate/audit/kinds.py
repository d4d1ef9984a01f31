"""What rows come to under the rules of `import`, which here write to a batch that is never stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic_core import to_json

from hitrate.audit.models import Kind
from hitrate.domain.access import DEFAULT_PROJECT, Caller
from hitrate.domain.bins import METADATA_PREFIX, BinQuery
from hitrate.domain.decisions import label_of, options_of
from hitrate.domain.requests import OutcomeRules
from hitrate.domain.rows import Decision, Details
from hitrate.files.import_models import FileRow
from hitrate.files.label_checks import opposite
from hitrate.files.positive_class import complement
from hitrate.ledger.batch import Batch
from hitrate.transfer.import_row import ChunkResult, Importer


class Settled(NamedTuple):
    """A decision with its current outcome."""

    row: FileRow
    """The first row that holds it."""
    decision: Decision
    kind: Kind
    probabilities: Sequence[float]


class _UnstoredBatch(Batch):
    """A batch of an empty ledger, which therefore needs no transaction."""

    def __init__(self, now: datetime) -> None:
        self.project, self.now = DEFAULT_PROJECT, now
        self.staged, self.by_job_id, self.by_ref = [], {}, {}
        self._by_item = defaultdict(dict)

    def load_items(self, keys: Iterable[int]) -> None:
        """Read nothing, since an empty ledger has no decision on any item."""


class Settler:
    def __init__(self, query: BinQuery, positive: str | None) -> None:
        self.now = datetime.now(UTC)
        self._splits = query.row_splits
        self._event = () if positive is None else (opposite(positive) or f"not {positive}", positive)
        self._importer = Importer(None, Caller(DEFAULT_PROJECT, "report", frozenset()), OutcomeRules())

    def settle(self, rows: Sequence[FileRow]) -> tuple[Settled | None, ChunkResult]:
        """Take rows that share a ref, in order. Returns their decision, if any, and the result of each."""
        batch = _UnstoredBatch(self.now)
        taken = self._importer.write(rows).apply(batch)
        if not batch.staged or batch.staged[0].row.status != "done":
            return None, taken
        decision, details = batch.staged[0].row, batch.staged[0].details or Details()
        row = next(
            row
            for row, result in zip(rows, taken.results, strict=True)
            if row.record and not isinstance(result, Exception)
        )
        probabilities: Sequence[float] = details.probabilities or ()
        classes: tuple[str | None, ...] = (None,) * len(probabilities)
        answer = decision.best_index if probabilities else None
        if row.chance is not None:
            probabilities, classes = (complement(row.chance), row.chance), self._event
            answer = int(row.chose_positive == (decision.outcome == "hit"))
        elif probabilities and (options := options_of(details)):
            classes = tuple(label_of(options, index) for index in range(len(options)))
        kind = Kind(
            decision.series,
            decision.confidence is not None,
            tuple(_split_value(split, decision, details) for split in self._splits),
            decision.outcome,
            decision.outside_options,
            decision.choice_label,
            decision.best_label,
            classes,
            answer,
        )
        return Settled(row, decision, kind, probabilities), taken


def _split_value(split: str, decision: Decision, details: Details) -> str | None:
    value: object = None
    if split.startswith(METADATA_PREFIX):
        value = (details.metadata or {}).get(split.removeprefix(METADATA_PREFIX))
    elif split == "step":
        value = decision.step
    elif split == "choice":
        value = decision.choice_label
    return value if value is None or isinstance(value, str) else to_json(value).decode()
