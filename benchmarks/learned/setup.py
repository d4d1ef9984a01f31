"""What the two benchmarks share: a labelled file, and a server whose judge is `learned`."""

import csv
import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import servers

BANKING77 = Path("../shared/data/banking77/messages.csv")


class Message(NamedTuple):
    task: str
    best: str


def read_messages(path: Path) -> tuple[list[Message], list[str]]:
    """Return the rows of a CSV file with the columns task and best, and every answer once, as the options."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        messages = [Message(row["task"], row["best"]) for row in csv.DictReader(file)]
    return messages, sorted({message.best for message in messages})


def learned_server(database_url: str) -> AbstractContextManager[servers.Server]:
    """Start a server with the default policy. Its limit on new decisions a minute is lifted."""
    os.environ.update(HITRATE_JUDGE="learned", HITRATE_DECIDE_PER_MINUTE="1000000")
    return servers.hitrate(database_url)
