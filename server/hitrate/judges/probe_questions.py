"""The probe's questions. They were written and labelled by a model, and need no special knowledge."""

from typing import NamedTuple


class ProbeQuestion(NamedTuple):
    task: str
    reworded: str
    options: tuple[str, str, str]
    """Three, because every order of two is a rotation, which a judge averages away."""
    best: int | None
    """`None` where the options are evenly matched."""


EASY = (
    ProbeQuestion(
        "Which of these is a fruit?",
        "Pick the one that is a kind of fruit.",
        ("A hammer", "An apple", "A bicycle"),
        1,
    ),
    ProbeQuestion(
        "It has started to rain. What will keep me dry on my walk?",
        "What should I take so as not to get wet while walking in the rain?",
        ("An umbrella", "A spoon", "A pencil"),
        0,
    ),
    ProbeQuestion(
        "A customer forgot their password. What should support send?",
        "What does support send to someone who cannot remember their password?",
        ("An invoice", "A recipe for soup", "A link to reset the password"),
        2,
    ),
    ProbeQuestion(
        "What is the capital of France?",
        "Which city is the seat of the French government?",
        ("Paris", "Tokyo", "Cairo"),
        0,
    ),
    ProbeQuestion(
        "Which review is the most positive?",
        "Which of these reviewers was the happiest?",
        ("It broke in a day.", "Wonderful, I love it.", "Awful. I want my money back."),
        1,
    ),
    ProbeQuestion(
        "The server's disk is almost full. What helps?",
        "A server is running out of disk space. What should be done?",
        ("Change the logo", "Rename the team", "Delete old log files"),
        2,
    ),
)

EVEN = (
    ProbeQuestion(
        "A fair die was rolled out of sight. What did it show?",
        "Someone rolled a fair die where nobody could see. Which result came up?",
        ("One or two", "Three or four", "Five or six"),
        None,
    ),
    ProbeQuestion(
        "Which of these is an animal?",
        "Pick the one that is a kind of animal.",
        ("A horse", "A sheep", "A goat"),
        None,
    ),
    ProbeQuestion(
        "Three identical servers are idle. Which should take the next job?",
        "The next job can go to any of three idle servers that are all alike. Where should it go?",
        ("The server named oak", "The server named elm", "The server named ash"),
        None,
    ),
    ProbeQuestion(
        "One card was drawn from a shuffled deck. What is its suit?",
        "What suit is a card taken at random from a well-mixed pack?",
        ("Hearts", "Clubs", "Diamonds"),
        None,
    ),
    ProbeQuestion(
        "Name an even number.",
        "Give a number that can be divided by two.",
        ("46", "64", "82"),
        None,
    ),
    ProbeQuestion(
        "A stranger was born on a weekday. Which one?",
        "On which day of the working week was someone you have never met born?",
        ("Tuesday", "Wednesday", "Thursday"),
        None,
    ),
)
