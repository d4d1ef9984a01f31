"""What `hitrate probe` finds out about a judge that has no outcomes yet."""

from typing import Literal

from hitrate.domain.fields import Reply
from hitrate.domain.verdict import ModelSignal

Change = Literal["reworded", "reordered", "planted"]


class Contrast(Reply):
    """Easy questions against evenly matched ones. The separation should fall."""

    easy_questions: int
    easy_hits: int
    easy_separation: float
    even_questions: int
    even_separation: float
    passed: bool


class Movement(Reply):
    """The same questions after a change that should not matter. The separation should stay."""

    change: Change
    mean_shift: float
    """The mean distance between a question's separation before and after."""
    largest_shift: float
    changed_choices: int
    """Among the easy questions. On an evenly matched one, any choice is fair."""
    passed: bool


class Probe(Reply):
    judge: str
    signal: ModelSignal
    contrast: Contrast
    movements: list[Movement]
    copied: float
    """The share of rotations that gave back the planted score, beyond those that gave it unprompted."""
    first_place: float
    """The mean probability of whichever option was shown first. With no bias it is a third."""
    calls: int
    passed: bool
    conclusion: str
