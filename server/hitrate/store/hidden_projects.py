"""Keeping requests and scheduled tasks away from a project whose restore has not finished."""

from sqlalchemy import ColumnElement, exists, select

from hitrate.domain.errors import Overloaded
from hitrate.store.database import Transaction
from hitrate.store.tables.restores import restores

_HIDDEN = select(restores.c.project).where(~restores.c.finished)
HIDDEN_SQL = str(_HIDDEN)
"""The query of `list_hidden` as text, to be sent along with another statement."""


class BeingRestored(Overloaded):
    def __init__(self, project: str) -> None:
        super().__init__(f"A restore of the project {project!r} is under way, or is being undone.", 5)


def list_hidden(tx: Transaction) -> list[str]:
    """Return the projects that hold only a part of an export."""
    return list(tx.scalars(_HIDDEN))


def require_visible(tx: Transaction, project: str) -> None:
    if project in list_hidden(tx):
        raise BeingRestored(project)


def is_visible(project: ColumnElement[str]) -> ColumnElement[bool]:
    """Return the condition that a query across projects needs, so that it passes over the hidden ones."""
    return project.not_in(_HIDDEN)


def was_restored(seq: ColumnElement[int]) -> ColumnElement[bool]:
    """Return the condition that a decision came from an export."""
    return exists().where(seq.between(restores.c.first_seq, restores.c.last_seq))
