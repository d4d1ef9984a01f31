"""Reads a file of pairs, and splits it into a half to tune on and a half to report."""

import argparse
import hashlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hitrate.domain.errors import Invalid
from hitrate.domain.fields import describe_errors
from hitrate.domain.question import Question, lettered


class Pair(BaseModel):
    task: str
    optionA: str
    optionB: str
    best: Literal["A", "B"]
    category: str = "default"

    @property
    def question(self) -> Question:
        return Question(self.task, lettered([self.optionA, self.optionB]))

    @property
    def group(self) -> str:
        """The same for pairs that share their options, which are not independent of each other."""
        return hashlib.sha256("\n".join(sorted([self.optionA, self.optionB])).encode()).hexdigest()

    @property
    def half(self) -> str:
        return "report" if int(self.group[:2], 16) % 2 else "tune"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pairs", type=Path, help="JSON Lines of task, optionA, optionB and best")
    parser.add_argument("--half", choices=["tune", "report", "all"], default="report")
    parser.add_argument("--category", help="only the pairs of this category")
    parser.add_argument("--limit", type=int, help="a fixed, scattered sample of this many pairs")


def select(arguments: argparse.Namespace) -> list[Pair]:
    pairs = [
        pair
        for pair in read_pairs(arguments.pairs)
        if arguments.half in ("all", pair.half) and arguments.category in (None, pair.category)
    ]
    pairs = sorted(pairs, key=lambda pair: pair.group[2:])[: arguments.limit]
    if not pairs:
        raise Invalid(f"{arguments.pairs} has no pairs in that half and category.")
    return pairs


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                pairs.append(Pair.model_validate_json(line))
        except ValidationError as error:
            raise Invalid(f"{path}, line {number}: {describe_errors(error.errors())}") from None
    return pairs
