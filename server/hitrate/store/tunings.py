"""Saving tuned judges, and withdrawing them when text that they were fitted to is erased."""

from collections.abc import Collection

from hitrate.domain.digests import digest
from hitrate.domain.tunings import Tuning, tuning_key
from hitrate.store.database import Transaction, lock
from hitrate.store.saved_state import WHOLE_LEDGER, read_state, save_state

# For each project: by the name of each tuned judge, the seqs of the decisions that it was fitted to.
_SOURCES = digest("tuning sources")


def save_tuning(tx: Transaction, project: str, name: str, tuning: Tuning, seqs: Collection[int]) -> None:
    """Save a tuning that was fitted to the text of `seqs`. The caller must hold those decisions' locks."""
    lock(tx, "judge", _SOURCES)
    sources = read_state(tx, project, _SOURCES) or {}
    save_state(tx, project, _SOURCES, sources | {name: sorted(seqs)})
    save_state(tx, WHOLE_LEDGER, tuning_key(name), tuning.model_dump(mode="json"))


def withdraw_tunings(tx: Transaction, project: str, erased_seqs: Collection[int]) -> None:
    """Delete the vector of each tuning that was fitted to the text of any of these decisions."""
    if read_state(tx, project, _SOURCES) is None:
        return
    lock(tx, "judge", _SOURCES)
    sources, erased = read_state(tx, project, _SOURCES) or {}, set(erased_seqs)
    kept = {name: seqs for name, seqs in sources.items() if erased.isdisjoint(seqs)}
    for name in sources.keys() - kept.keys():
        key = tuning_key(name)
        save_state(tx, WHOLE_LEDGER, key, read_state(tx, WHOLE_LEDGER, key) | {"adjustment": None})
    if kept != sources:
        save_state(tx, project, _SOURCES, kept or None)
