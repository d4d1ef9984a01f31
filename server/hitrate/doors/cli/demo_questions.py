"""The demo's questions. Each is made with its answer, so no person or model has to label it."""

import calendar
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import cycle
from random import Random
from typing import NamedTuple

_GROUPS = {
    "an animal": ["horse", "rabbit", "tiger", "dolphin", "eagle", "goat", "otter", "camel"],
    "a fruit": ["apple", "banana", "cherry", "mango", "peach", "lemon", "grape", "melon"],
    "a tool": ["hammer", "wrench", "chisel", "shovel", "pliers", "drill", "rake", "screwdriver"],
    "a vehicle": ["truck", "bicycle", "tractor", "train", "bus", "scooter", "taxi", "van"],
}
_WORDS = [word for words in _GROUPS.values() for word in words]


class Posed(NamedTuple):
    task: str
    right: str
    wrong: str


class DemoQuestion(NamedTuple):
    kind: str
    task: str
    options: list[str]
    best: str


def _groups(random: Random) -> Posed:
    group, other = random.sample(list(_GROUPS), 2)
    return Posed(f"Which of these is {group}?", random.choice(_GROUPS[group]), random.choice(_GROUPS[other]))


def _reading(random: Random) -> Posed:
    words = random.sample(_WORDS, 3)
    boxes = ["red", "green", "blue"]
    facts = " ".join(f"The {box} card shows the word {word}." for box, word in zip(boxes, words, strict=True))
    asked, other = random.sample(range(3), 2)
    return Posed(f"{facts} What is on the {boxes[asked]} card?", words[asked], words[other])


def _sums(random: Random) -> Posed:
    a, b = random.randint(2, 12), random.randint(2, 12)
    return Posed(f"What is {a} + {b}?", str(a + b), str(a + b + random.choice([-3, -2, 2, 3, 10])))


def _comparisons(random: Random) -> Posed:
    smaller = random.randint(1, 500)
    return Posed("Which number is larger?", str(smaller + random.choice([1, 7, 60, 4000])), str(smaller))


def _products(random: Random) -> Posed:
    a, b = random.randint(112, 989), random.randint(112, 989)
    return Posed(f"What is {a} × {b}?", str(a * b), str(a * b + random.choice([-200, -100, 100, 200])))


def _weekdays(random: Random) -> Posed:
    day = date(1900, 1, 1) + timedelta(random.randrange(40_000))
    right, wrong = (calendar.day_name[(day.weekday() + shift) % 7] for shift in (0, random.randint(1, 6)))
    return Posed(f"On what day of the week was {day.isoformat()}?", right, wrong)


# From easy to hard.
_KINDS: list[Callable[[Random], Posed]] = [_groups, _reading, _sums, _comparisons, _products, _weekdays]


def demo_questions(random: Random) -> Iterator[DemoQuestion]:
    for make in cycle(_KINDS):
        task, right, wrong = make(random)
        yield DemoQuestion(make.__name__.lstrip("_"), task, random.sample([right, wrong], 2), right)
