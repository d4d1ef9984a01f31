"""What the learned judge keeps of a decision, so that it can learn from the outcome."""

from dataclasses import dataclass
from typing import Any, Final

SIMILARITY: Final = "similarity"
"""The signal of the learned judge."""


@dataclass(slots=True)
class Example:
    """A task's vector and its answer. Field names are column names. The flush fills in those that place it."""

    model: str
    """Which embedding model made the vector."""
    vector: str | None
    """`None` once the decision's text is erased, which clears every field that was derived from it."""
    candidates: dict[str, Any] | None = None
    """How the leading options were scored, before the outcome was known. A taught example has none."""
    answer_key: int | None = None
    """The `key_of_choice` of the right answer. `None` while no final outcome says anything of it."""
    ruled_out: bool = False
    """Whether `answer_key` is instead a choice that was wrong, where the right one was not reported."""
    weight: float = 0.0
    """How many decisions its outcome stands for in calibration: one over its chance if it is owed, and else 0."""

    seq: int = 0
    project: str = ""
    category: str = ""
    revision: int = 0
    """Rises with each change to a category's examples, in the order of commits. Replicas catch up by it."""


ERASED: dict[str, Any] = {"vector": None, "candidates": None, "answer_key": None, "ruled_out": False}
"""The values that erasure gives an example. Its row stays, to tell every replica to forget it."""
