"""Sparing Python's garbage collector while a file is read."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# A chunk is tens of thousands of objects that all die together, and the collector would walk them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def few_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
