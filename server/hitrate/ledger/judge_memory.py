"""Keeps what judges find out about their providers in the database, where every process reads it."""

from collections.abc import Callable

from pydantic import JsonValue

from hitrate.store.database import Store, Transaction, lock
from hitrate.store.saved_state import WHOLE_LEDGER, read_state, save_state


class JudgeMemory:
    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self, key: int) -> JsonValue:
        with self._store.reading_unqueued() as tx:
            stored: JsonValue = read_state(tx, WHOLE_LEDGER, key)
        return stored

    def update(self, key: int, change: Callable[[JsonValue], JsonValue]) -> JsonValue:
        """Replace the value under `key` with what `change` makes of it, under a lock, and return the new value."""

        def work(tx: Transaction) -> JsonValue:
            lock(tx, "judge", key)
            value = change(read_state(tx, WHOLE_LEDGER, key))
            save_state(tx, WHOLE_LEDGER, key, value)
            return value

        return self._store.write(work)
