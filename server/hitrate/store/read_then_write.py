"""Long reading that ends in a short write, in the way that suits each database."""

from collections.abc import Callable

from hitrate.store.database import Store, Transaction, try_lock

Save = Callable[[Transaction], bool]


def read_then_save(
    store: Store, name: tuple[str, ...], read: Callable[[Transaction], None], save: Save, queue: Callable[[Save], bool]
) -> bool:
    """Runs `read` and then `save`, holding up no writer while it reads. False if another process is at the same work.

    On Postgres both run under the lock called `name`. SQLite's only lock would stop every writer, so there
    `save` must itself notice that it comes second. That lock also goes to whoever asks at the right moment,
    so `save` is handed to `queue`, to wait in line with the other writes.
    """
    if not store.is_postgres:
        with store.reading() as tx:
            read(tx)
        return queue(save)
    with store.writing() as tx:
        if not try_lock(tx, *name):
            return False
        read(tx)
        return save(tx)
