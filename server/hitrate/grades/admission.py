"""The rules by which a grade joins a decision's history."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Literal

from hitrate.domain.choices import key_of_choice
from hitrate.domain.digests import digest
from hitrate.domain.errors import Conflict
from hitrate.domain.grades import GradeRecord, GradeRequest
from hitrate.domain.requests import OutcomeRules

_value = attrgetter("truth", "number", "label_key")
_content = attrgetter("truth", "number", "label_key", "comment_digest", "correction", "occurred_at")


def new_grade(request: GradeRequest, position: int, token_name: str, now: datetime) -> GradeRecord:
    """Build the history entry for a reported grade. Its seq is filled in when it is stored."""
    value = request.value
    return GradeRecord(
        seq=0,
        position=position,
        name=request.name,
        truth=value if isinstance(value, bool) else None,
        number=None if isinstance(value, bool | str) else float(value),
        label=value if isinstance(value, str) else None,
        label_key=key_of_choice(value) if isinstance(value, str) else None,
        comment=request.comment or None,
        comment_digest=digest(request.comment) if request.comment else None,
        occurred_at=request.occurred_at,
        correction=request.correction,
        id=request.id,
        token_name=token_name,
        received_at=now,
    )


def admit(
    grade: GradeRecord, history: Sequence[GradeRecord], rules: OutcomeRules
) -> Literal["new", "duplicate", "skipped"]:
    """Decide whether `grade` is new, a duplicate or out of date. Raises `Conflict` if it may not replace another."""
    earlier = [old for old in history if old.name == grade.name]
    if not earlier:
        return "new"
    for old in earlier:
        if grade.id is not None and old.id == grade.id:
            if _content(old) != _content(grade):
                raise Conflict("This id is taken by another grade of the decision. Give each report a new id.")
            return "duplicate"
    current = earlier[-1]
    repeated = [
        old for old in earlier if _value(old) == _value(grade) and grade.comment_digest in (None, old.comment_digest)
    ]
    if rules.on_conflict == "latest" and grade.occurred_at is not None and not grade.correction:
        if any(old.occurred_at == grade.occurred_at for old in repeated):
            return "duplicate"
        current_at = current.occurred_at or current.received_at
        if grade.occurred_at > current_at:
            return "new"
        if grade.occurred_at < current_at:
            return "duplicate" if repeated else "skipped"
    if _value(grade) == _value(current):
        # People often press a button first, and say why afterwards.
        return "duplicate" if repeated else "new"
    if grade.correction:
        if grade.id is None and any(old.correction and old.occurred_at == grade.occurred_at for old in repeated):
            raise Conflict(
                "This repeats an earlier grade that has since been replaced, so it may be a late retry. "
                "To make it the current grade, send it with a new id."
            )
        return "new"
    if repeated:
        return "duplicate"
    raise Conflict(
        "This differs from the grade of this name already reported. To replace that one, send correction: true"
        + (", or a later occurred_at." if rules.on_conflict == "latest" else ".")
    )
