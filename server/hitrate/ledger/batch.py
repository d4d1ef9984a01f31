"""One transaction's view of the decisions that it touches.

A batch locks the rows that its writes name, lets the writes change them in memory, in order, and
then `flush` stores the difference. Single items, arrays and files all go this way, so they cannot
disagree. A new key that another transaction takes first makes the whole batch run again.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from functools import cache, cached_property, partial

from hitrate.domain.decisions import options_of
from hitrate.domain.errors import Invalid
from hitrate.domain.outcomes import resolve, settle, show_current
from hitrate.domain.question import Option
from hitrate.domain.requests import Taken
from hitrate.domain.rows import ActionEntry, Decision, Details, Entry, Job
from hitrate.domain.tallies import tally_of
from hitrate.ledger.staged_decision import Case
from hitrate.store.database import Transaction
from hitrate.store.decisions import find_decisions, find_details, find_options
from hitrate.store.outcomes import find_actions, find_histories_without_text

_OPTION_CHARACTERS_HELD = 32_000_000


def _history_of(histories: Callable[[], dict[int, list[Entry]]], seq: int) -> list[Entry]:
    return histories()[seq]


class Batch:
    def __init__(
        self, tx: Transaction, project: str, now: datetime, job_ids: Collection[str], refs: Collection[str]
    ) -> None:
        self.tx, self.project, self.now = tx, project, now
        self.cases: list[Case] = []
        self.new_actions: list[tuple[Case, ActionEntry]] = []
        self.new_jobs: list[tuple[Case, Job]] = []
        self.by_job_id: dict[str, Case] = {}
        self.by_ref: dict[str, Case] = {}

        rows = {row.seq: row for row in find_decisions(tx, project, "job_id", job_ids, locked=True)}
        rows |= {row.seq: row for row in find_decisions(tx, project, "ref", refs, locked=True)}
        histories = cache(partial(find_histories_without_text, tx, list(rows.values())))
        for seq, row in rows.items():
            counted = tally_of(row) if row.status == "done" else None
            case = Case(row, stored_seq=seq, stored_entries=row.entries, counted=counted)
            if row.entries:
                case.read_history = partial(_history_of, histories, seq)
            if row.settles_as is not None:
                settle(row, now)
                case.changed = row.settles_as is None
            self.cases.append(case)
            self._index(case)

    def find(self, job_id: str | None, ref: str | None) -> Case | None:
        """The case that a request names. Only a ref can name a placeholder."""
        if job_id is None:
            return self.by_ref.get(ref or "")
        case = self.by_job_id.get(job_id)
        if case is None or case.row.status == "awaited":
            return None
        if ref is not None and ref != case.row.ref:
            raise Invalid("job_id and ref name different decisions. Send just one.")
        return case

    def add(self, row: Decision, details: Details | None = None) -> Case:
        """Take a new decision. Where outcomes were waiting for its ref, it takes over their placeholder."""
        case = self.by_ref.get(row.ref or "")
        if case is None:
            case = Case(row, details)
            self.cases.append(case)
        else:
            assert case.row.status == "awaited"
            row.entries = case.row.entries
            case.row, case.details, case.rewritten = row, details, True
            if row.status == "done":
                self.join_held(case, options_of(details))
        self._index(case)
        return case

    def join_held(self, case: Case, options: Sequence[Option]) -> None:
        """Join the entries that came before the decision was done."""
        for entry in case.history:
            try:
                resolve(entry, case.row, options)
            except Invalid as error:
                entry.problem = error.message
        show_current(case.row, case.history, self.now)

    def rewrite(self, cases: Iterable[Case]) -> None:
        """Load the details of `cases`, so that anything in them may be changed."""
        unloaded = [case for case in cases if not case.rewritten and case.row.seq]
        found = find_details(self.tx, [case.row.seq for case in unloaded]) if unloaded else {}
        for case in unloaded:
            case.details, case.rewritten = found.get(case.row.seq), True

    def erase(self, cases: Sequence[Case]) -> None:
        """Have `flush` remove the text of `cases`."""
        self.rewrite(cases)
        for case in cases:
            case.erasing = True

    def options(self, case: Case) -> tuple[Option, ...]:
        if case.details is not None or not case.row.option_count:
            return options_of(case.details)
        seq = case.row.seq
        found = self._short_options if seq in self._short_options else find_options(self.tx, [seq])
        return options_of(Details(options=found.get(seq)))

    @cached_property
    def _short_options(self) -> dict[int, list[dict[str, str]] | None]:
        """Long ones are read one at a time, since 10,000 decisions may hold a megabyte each."""
        seqs = [case.row.seq for case in self.cases if case.row.option_count]
        return find_options(self.tx, seqs, _OPTION_CHARACTERS_HELD // len(seqs))

    @cached_property
    def actions_taken(self) -> set[tuple[str, Taken]]:
        """Each job id with each action reported for it."""
        job_ids = {case.row.seq: case.row.job_id for case in self.cases if case.row.taken}
        return {(job_ids[seq], taken) for seq, taken in find_actions(self.tx, job_ids.keys())}

    def _index(self, case: Case) -> None:
        self.by_job_id[case.row.job_id] = case
        if case.row.ref is not None:
            self.by_ref[case.row.ref] = case
