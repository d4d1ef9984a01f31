"""Short, stable digests. They are stored, so their recipe must never change."""

from collections.abc import Iterable
from hashlib import blake2b

from pydantic_core import to_json


def digest(*parts: str | int | list[str] | None) -> int:
    """Return 64 bits of a hash of the parts' JSON, signed so that it fits a BIGINT."""
    return int.from_bytes(blake2b(to_json(parts), digest_size=8).digest(), signed=True)


def question_digest(task: str, options: Iterable[str]) -> int:
    """Return the digest of a task and its options' texts, in any order."""
    return digest(task, sorted(options))
