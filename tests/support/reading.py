from pathlib import Path

from hitrate.audit.read import read_source
from hitrate.files.sources import open_file, open_frame, open_source


def read_columns(source, options, query):
    """Reads a path or a data frame, as a report does."""
    if not isinstance(source, Path):
        return read_source(open_frame(source, options), query)
    with open_file(source) as file, open_source(file, options) as opened:
        return read_source(opened, query)
