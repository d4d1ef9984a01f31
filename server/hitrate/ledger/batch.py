"""One transaction's view of the decisions that it touches.

A batch locks the rows that its writes name, lets the writes change them in memory, in order, and
then `flush` stores the difference. Single items, arrays and files all go this way, so they cannot
disagree. A new key that another transaction takes first makes the whole batch run again.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from hitrate.domain import limits
from hitrate.domain.choices import key_of_choice
from hitrate.domain.decisions import key_of_item, options_of
from hitrate.domain.errors import Invalid, TooLarge
from hitrate.domain.free_text import Matches
from hitrate.domain.grades import GradeRecord
from hitrate.domain.items import hand_over_held, make_historical
from hitrate.domain.outcomes import current_entry, resolve, settle, show_current
from hitrate.domain.question import Option
from hitrate.domain.requests import Taken
from hitrate.domain.rows import ActionEntry, Decision, Details, Job, OutcomeRecord
from hitrate.domain.tallies import tally_of
from hitrate.domain.text_rules import TextRule
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.store.database import Transaction
from hitrate.store.decisions import find_decisions, find_details, find_options
from hitrate.store.items import lock_items
from hitrate.store.option_lists import find_list_keys, read_list
from hitrate.store.outcomes import find_actions, find_histories, find_histories_without_text
from hitrate.store.text_rules import read_text_rules

if TYPE_CHECKING:
    from hitrate.ledger.copies import Copies

_OPTION_CHARACTERS_HELD = 32_000_000
_SHARED_LISTS_HELD = 16


def _history_of(histories: Callable[[], dict[int, list[OutcomeRecord]]], seq: int) -> list[OutcomeRecord]:
    return histories()[seq]


def _shared_options(tx: Transaction, key: str) -> tuple[Option, ...]:
    return options_of(Details(options=read_list(tx, key)))


class Batch:
    """The decisions of one project that a transaction has locked or added, and what it has changed of them."""

    def __init__(
        self,
        tx: Transaction,
        project: str,
        now: datetime,
        job_ids: Collection[str],
        refs: Collection[str],
    ) -> None:
        self.tx, self.project, self.now = tx, project, now
        self.staged: list[StagedDecision] = []
        self.new_actions: list[tuple[StagedDecision, ActionEntry]] = []
        self.new_grades: dict[StagedDecision, list[GradeRecord]] = {}
        self.new_jobs: list[tuple[StagedDecision, Job]] = []
        self.copies: list[Copies] = []
        self.by_job_id: dict[str, StagedDecision] = {}
        self.by_ref: dict[str, StagedDecision] = {}
        self.key_of_choice = cache(key_of_choice)
        """Remembers the keys for this batch alone, since a choice is users' text."""
        self._shared_options = lru_cache(_SHARED_LISTS_HELD)(partial(_shared_options, tx))

        self._by_item: dict[int, dict[StagedDecision, None]] = defaultdict(dict)
        self._loaded_items: set[int] = set()
        self._staged_seqs: set[int] = set()

        self._stage(find_decisions(tx, project, "job_id", job_ids, locked=True))
        self._stage(find_decisions(tx, project, "ref", refs, locked=True))

    def expect_items(self, items: Iterable[str | None]) -> None:
        """Read the decisions on these items in one query, rather than each when it is wanted."""
        self.load_items(key_of_item(item) for item in items if item is not None)

    def load_items(self, keys: Iterable[int]) -> None:
        """Lock and stage every decision that has one of these item keys."""
        if wanted := set(keys) - self._loaded_items:
            self._loaded_items |= wanted
            self._stage(lock_items(self.tx, self.project, wanted))

    def on_item(self, key: int) -> list[StagedDecision]:
        """Return every row that has the item key, oldest first, and those that are new last."""
        self.load_items([key])
        return sorted(self._by_item[key], key=lambda staged: (not staged.row.seq, staged.row.seq))

    def _stage(self, found: Iterable[Decision]) -> None:
        staged_seqs = self._staged_seqs
        rows = {row.seq: row for row in found if row.seq not in staged_seqs}
        staged_seqs.update(rows)
        histories = cache(partial(find_histories_without_text, self.tx, list(rows.values())))
        for seq, row in rows.items():
            counted = tally_of(row) if row.status == "done" else None
            staged = StagedDecision(row, stored_seq=seq, stored_entries=row.entries, counted=counted)
            if row.entries:
                staged.read_history = partial(_history_of, histories, seq)
            if row.settles_as is not None:
                settle(row, self.now)
                staged.changed = row.settles_as is None
            self.staged.append(staged)
            self.index(staged)

    def find(self, job_id: str | None, ref: str | None) -> StagedDecision | None:
        """Return the decision that a request names, if there is one. Only a ref can name a placeholder."""
        if job_id is None:
            return self.by_ref.get(ref or "")
        staged = self.by_job_id.get(job_id)
        if staged is None or staged.row.status == "awaited":
            return None
        if ref is not None and ref != staged.row.ref:
            raise Invalid("job_id and ref name different decisions. Send just one.")
        return staged

    def add(self, row: Decision, details: Details | None = None, matches: Matches | None = None) -> StagedDecision:
        """Stage a new decision. If outcomes were held for its ref or its item, it takes over their placeholder."""
        staged = self.by_ref.get(row.ref or "")
        if row.item_key is not None and row.role is None and row.status != "awaited":
            self._check_room(row.item_key)
            self.note_if_graded(row)
            staged = staged or self._held_for_item(row, row.item_key)
        if staged is None:
            staged = StagedDecision(row, details)
            self.staged.append(staged)
            copied = self._copy_held_from_failed(staged) or self._copy_held_for_ref(staged)
            if copied and row.status == "done":
                self.join_held(staged, options_of(details), matches)
        else:
            assert staged.row.status == "awaited"
            row.entries = staged.row.entries
            staged.row, staged.details, staged.rewritten = row, details, True
            if row.status == "done":
                self.join_held(staged, options_of(details), matches)
        self.index(staged)
        return staged

    def note_if_graded(self, row: Decision) -> None:
        """Make a live decision historical if its item has an outcome already."""
        if row.item is None or row.source not in ("decide", "record"):
            return
        for other in self.on_item(key_of_item(row.item)):
            if other.row.status != "done":
                # A held outcome stays with the first decision on its item while that is running.
                if any(not entry.void for entry in other.history):
                    return make_historical(row, None)
            elif other.row.category == row.category and (entry := current_entry(other.history)) and not entry.void:
                return make_historical(row, other.row)

    def _check_room(self, key: int) -> None:
        if sum(other.row.role is None for other in self.on_item(key)) >= limits.ITEM_DECISIONS:
            raise TooLarge(
                f"This item is at the limit of {limits.ITEM_DECISIONS} decisions. An item is the key of one question. "
                "If a file's column of that name means something else, map item to nothing."
            )

    def _held_for_item(self, row: Decision, key: int) -> StagedDecision | None:
        awaited = (other for other in self.on_item(key) if other.row.status == "awaited")
        held = next((other for other in awaited if other.row.ref is None), None)
        if held is not None:
            if held.stored_seq:
                held.history = [*find_histories(self.tx, [held.stored_seq])[held.stored_seq], *held.new_entries]
            hand_over_held(held.history, row)
            del self.by_job_id[held.row.job_id]
        return held

    def _copy_held_from_failed(self, staged: StagedDecision) -> bool:
        """Give a new decision the outcomes that were held for its item and went to a decision which then failed."""
        row = staged.row
        if row.item_key is None or row.role is not None or row.status == "awaited":
            return False
        for other in self.on_item(row.item_key):
            failed = other.row
            is_stranded = failed.status == "failed" and failed.entries and failed.outcome_at is None
            if is_stranded and failed.category == row.category:
                staged.history, row.entries = find_histories(self.tx, [failed.seq])[failed.seq], failed.entries
                hand_over_held(staged.history, row)
                # With this set, its own entries are not listed as held.
                failed.outcome_at, other.changed = self.now, True
                return True
        return False

    def _copy_held_for_ref(self, staged: StagedDecision) -> bool:
        """Give an item's first decision the `best` or `void` that is held for another ref on that item."""
        row = staged.row
        if row.item_key is None or row.role is not None or row.status == "awaited":
            return False
        others = [other for other in self.on_item(row.item_key) if other.row.status != "failed"]
        if not others or any(other.row.status != "awaited" for other in others):
            return False
        held = others[-1]
        stored = find_histories(self.tx, [held.stored_seq])[held.stored_seq] if held.stored_seq else []
        last = [*stored, *held.new_entries][-1]
        if last.correct is not None or (row.stance is not None and not last.void):
            return False
        staged.history, row.entries = [replace(last, seq=row.seq, position=1, note=None)], 1
        hand_over_held(staged.history, row)
        return True

    def join_held(self, staged: StagedDecision, options: Sequence[Option], matches: Matches | None = None) -> None:
        """Resolve the outcome entries that came before the decision was done, and make the last one current."""
        for entry in staged.history:
            try:
                resolve(entry, staged.row, options, matches)
            except Invalid as error:
                entry.problem = error.message
        show_current(staged.row, staged.history, self.now)

    def rewrite(self, staged_decisions: Iterable[StagedDecision]) -> None:
        """Load the decisions' details and mark them as rewritten, so that anything in them may be changed."""
        unloaded = [staged for staged in staged_decisions if not staged.rewritten and staged.row.seq]
        found = find_details(self.tx, [staged.row.seq for staged in unloaded]) if unloaded else {}
        for staged in unloaded:
            staged.details, staged.rewritten = found.get(staged.row.seq), True

    def erase(self, staged_decisions: Sequence[StagedDecision]) -> None:
        """Mark the decisions so that `flush` removes their text."""
        self.rewrite(staged_decisions)
        for staged in staged_decisions:
            staged.erasing = True

    def options(self, staged: StagedDecision) -> tuple[Option, ...]:
        """Return the decision's options, reading them from the database if its details are not loaded."""
        if staged.details is not None or not staged.row.option_count:
            return options_of(staged.details)
        seq = staged.row.seq
        if seq in self._list_keys:
            return self._shared_options(self._list_keys[seq])
        found = self._short_options if seq in self._short_options else find_options(self.tx, [seq])
        return options_of(Details(options=found.get(seq)))

    @cached_property
    def _list_keys(self) -> dict[int, str]:
        return find_list_keys(self.tx, [staged.row for staged in self.staged])

    @cached_property
    def _short_options(self) -> dict[int, list[dict[str, str]] | None]:
        """Read the options that are short enough to hold together, by seq.

        Long ones are read one at a time, since 10,000 decisions may hold a megabyte each.
        """
        seqs = [staged.row.seq for staged in self.staged if staged.row.option_count]
        seqs = [seq for seq in seqs if seq not in self._list_keys]
        return find_options(self.tx, seqs, _OPTION_CHARACTERS_HELD // len(seqs))

    @cached_property
    def text_rules(self) -> dict[str, TextRule]:
        """Return the project's text rules by category, as they hold for the whole batch."""
        return read_text_rules(self.tx, self.project)

    @cached_property
    def actions_taken(self) -> set[tuple[str, Taken]]:
        """Return the actions already reported for the batch's decisions, as pairs of a job id and an action."""
        job_ids = {staged.row.seq: staged.row.job_id for staged in self.staged if staged.row.taken}
        return {(job_ids[seq], taken) for seq, taken in find_actions(self.tx, job_ids.keys())}

    def index(self, staged: StagedDecision) -> None:
        """File a staged decision under its keys. Call it again if it gains one."""
        self.by_job_id[staged.row.job_id] = staged
        if staged.row.ref is not None:
            self.by_ref[staged.row.ref] = staged
        if staged.row.item_key is not None:
            self._by_item[staged.row.item_key][staged] = None
