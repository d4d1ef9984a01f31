"""Bin specs: the rules that cut a score into ranges."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import FailFast, model_validator

from hitrate.domain import limits
from hitrate.domain.fields import Name, Reply, Request, Score

Closed = Literal["left", "right"]


class SpecRequest(Request):
    """A bin spec to declare. It can never be changed."""

    name: Name
    edges: Annotated[list[Score], FailFast()]
    """Rising from 0 to 1."""
    closed: Closed = "left"
    """Which end of a bin belongs to it. The outer bins always include 0 and 1."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        edges = self.edges
        if len(edges) - 1 > limits.BINS:
            raise ValueError(f"edges make {len(edges) - 1} bins, past the limit of {limits.BINS} bins a spec")
        if len(edges) < 2 or edges[0] != 0 or edges[-1] != 1 or any(lo >= hi for lo, hi in pairwise(edges)):
            raise ValueError("edges must rise from 0 to 1, such as 0, 0.5, 0.8, 1")
        return self


@dataclass(frozen=True, slots=True)
class Spec:
    name: str
    edges: tuple[float, ...]
    closed: Closed = "left"
    declared_at: datetime | None = None
    after_seq: int = 0
    """The last decision that had an outcome at the declaration. It and those before it are excluded."""
    tallied: bool = True
    """False until the tallies cover the rows from before the declaration."""

    @property
    def bins(self) -> list[tuple[float, float]]:
        return list(pairwise(self.edges))

    def bin_of(self, score: float) -> int:
        """Return the index of the bin that holds `score`.

        It compares with the edges directly, since arithmetic such as `score / 0.1` misplaces 0.3, 0.6 and 0.7.
        """
        bisect = bisect_right if self.closed == "left" else bisect_left
        return bisect(self.edges, score, 1, len(self.edges) - 1) - 1


DECILES = Spec("deciles", tuple(i / 10 for i in range(11)))


class SpecView(Reply):
    name: str
    edges: list[float]
    closed: Closed
    declared_at: datetime | None
    """`null` for deciles, which every project starts with."""


class Specs(Reply):
    specs: list[SpecView]


class SpecCheck(Reply):
    """How the tallies of one spec compare with a recount of the rows."""

    project: str
    spec: str
    decisions: int
    wrong_bins: int
    repaired: bool
