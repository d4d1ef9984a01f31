"""Counts what one decision costs."""

from hitrate.domain.verdict import Judging
from hitrate.judges.chat import Completion


class Meter:
    """Holds every reply, the unusable ones too, since those are also paid for."""

    def __init__(self) -> None:
        self._completions: list[Completion] = []

    def add(self, completion: Completion) -> None:
        self._completions.append(completion)

    def stamp(self, judging: Judging) -> Judging:
        replies = self._completions
        return judging.model_copy(
            update={
                "calls": sum(reply.calls for reply in replies),
                "input_tokens": _total([reply.input_tokens for reply in replies]),
                "output_tokens": _total([reply.output_tokens for reply in replies]),
            }
        )


def _total(counts: list[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
