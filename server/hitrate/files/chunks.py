"""Grouping a file's rows into chunks that are each written in one transaction."""

from collections.abc import Iterable, Iterator

from hitrate.files.import_models import FileRow


def chunks_of(rows: Iterable[FileRow], most_rows: int, most_characters: int) -> Iterator[list[FileRow]]:
    """Yield the rows in order, ending a chunk with the row that reaches either limit."""
    chunk: list[FileRow] = []
    size = 0
    for row in rows:
        chunk.append(row)
        size += row.size
        if len(chunk) >= most_rows or size >= most_characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
