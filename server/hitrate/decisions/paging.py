"""Where a page begins, and ending it early where its texts are long."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from hitrate.domain.errors import Invalid

Row = TypeVar("Row")
Item = TypeVar("Item")

PAGE_CHARACTERS = 16_000_000
READ_AT_ONCE = 25
BAD_CURSOR = "cursor must be the next_cursor of an earlier page."


def history_place(cursor: str | None) -> tuple[int, int]:
    """Return the seq and the position that the cursor of a list of held reports names."""
    seq, _, position = (cursor or "0-0").partition("-")
    if not all(part.isascii() and part.isdigit() for part in (seq, position)) or len(seq) > 18 or len(position) > 9:
        raise Invalid(BAD_CURSOR)
    return int(seq), int(position)


def in_chunks(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    return (rows[start : start + READ_AT_ONCE] for start in range(0, len(rows), READ_AT_ONCE))


def fill_page(chunks: Iterable[Sequence[Item]], characters_of: Callable[[Item], int]) -> list[Item]:
    """Take chunks until their text fills a page. Pass a generator, so that the rest are never read."""
    page: list[Item] = []
    characters = 0
    for chunk in chunks:
        page += chunk
        characters += sum(map(characters_of, chunk))
        if characters >= PAGE_CHARACTERS:
            break
    return page
