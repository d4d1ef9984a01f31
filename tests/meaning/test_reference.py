import pytest

from hitrate.domain.errors import Invalid
from hitrate.meaning.reference import match_reference

CAPITAL = "What is the capital of France?"


@pytest.mark.parametrize(
    ("task", "answer", "best", "expected"),
    [
        (CAPITAL, "The capital of France is Paris, on the Seine.", "Paris", "hit"),
        (CAPITAL, "Paris", "The capital of France is Paris.", "hit"),
        (CAPITAL, "It is Paris.", ["Lutetia", "Paris"], "hit"),
        (CAPITAL, "It is not Paris.", "Paris", "miss"),
        (CAPITAL, "The capital of France is Toulouse.", "Paris", "miss"),
        (CAPITAL, "I don't know.", "Paris", "miss"),
        (CAPITAL, "Paris or Lyon.", "Paris", "unsure"),
        (CAPITAL, "It is Lyon. Paris is only the largest city.", "Paris", "unsure"),
        ("Who sang it?", "Slim Shady", "Eminem/Marshall Mathers/Slim Shady", "unsure"),
        ("In which month?", "December 7, 1941.", "December", "hit"),
        ("How long do I have?", "You have two weeks.", "14 days", "hit"),
        ("How long do I have?", "You have 30 days.", "14 days", "miss"),
        ("Can I return it?", "Yes, within 30 days.", "Yes", "hit"),
        ("Can I return it?", "Yes, within 30 days.", "No", "miss"),
        ("Can I return it?", "Yes, you can return it.", "Yes, within 30 days.", "unsure"),
        ("Who composed it?", "Tschaikovsky", "Tchaikovsky", "unsure"),
        ("What is her salary?", "I don't have that information.", "I don't know.", "hit"),
        ("Quelle est la capitale de la France ?", "Ce n'est pas Paris.", "Paris", "unsure"),
        ("Quelle est la capitale de la France ?", "paris.", "Paris", "hit"),
    ],
)
def test_an_answer_is_matched_by_meaning(task, answer, best, expected):
    assert match_reference(task, answer, best) == expected


def test_an_empty_reference_is_refused():
    with pytest.raises(Invalid, match="best is empty"):
        match_reference(CAPITAL, "Paris", " ")
