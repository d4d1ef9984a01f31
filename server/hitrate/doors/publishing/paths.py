"""Checking where a report is to be written."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from hitrate.domain.errors import Invalid


def check_ending(path: Path, endings: Collection[str]) -> None:
    """Raise `Invalid` unless the path ends in one of `endings`."""
    if path.suffix.lower() not in endings:
        raise Invalid(f"The ending of {path} names no format. Use one of {', '.join(endings)}.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write the path into `Invalid`."""
    try:
        yield
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from error
