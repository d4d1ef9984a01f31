"""Working on more rows than fit in memory, in a temporary SQLite file of its own."""

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from hitrate.domain.errors import DatabaseUnavailable

T = TypeVar("T")


@contextmanager
def open_spool() -> Iterator[sqlite3.Connection]:
    """Open a temporary SQLite database, which is deleted when it closes."""
    try:
        # With no name, SQLite makes a private file that is gone when the process is.
        with closing(sqlite3.connect("")) as spool:
            yield spool
    except sqlite3.OperationalError as error:
        raise DatabaseUnavailable(f"The temporary folder cannot hold the rows: {error}. TMPDIR moves it.") from error


def sorted_on_disk(items: Iterable[T], key: Callable[[T], int]) -> Iterator[T]:
    """The items in the order of their keys. Those with the same key keep their order."""
    with open_spool() as spool:
        spool.execute("CREATE TABLE items (key INTEGER, item BLOB)")
        spool.executemany("INSERT INTO items VALUES (?, ?)", ((key(item), pickle.dumps(item)) for item in items))
        for (item,) in spool.execute("SELECT item FROM items ORDER BY key, rowid"):
            yield pickle.loads(item)
