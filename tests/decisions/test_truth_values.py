"""True is 1 and false is 0, however each is written and whichever comes first."""

import itertools

import pytest

from hitrate.domain.choices import key_of_choice
from hitrate.settings import CategorySettings

SPELLINGS = [(True, 1), ("True", 1), (1, 1), ("1.0", 1), (False, 0), ("FALSE", 0), ("0", 0)]
pytestmark = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"categories": {"textless": CategorySettings(store_text=False)}})


@pytest.mark.parametrize("options", [None, [True, False], ["0", "1"]])
@pytest.mark.parametrize("category", ["default", "textless"])
def test_every_spelling_and_order_agrees(books, http, options, category):
    choices, answers = zip(*itertools.product(SPELLINGS, repeat=2), strict=True)
    refs = [f"r{place}" for place in range(len(choices))]
    expected = ["hit" if choice[1] == best[1] else "miss" for choice, best in zip(choices, answers, strict=True)]
    books.settle([f"held {ref}" for ref in refs], best=lambda place: answers[place][0])
    for names in (refs, [f"held {ref}" for ref in refs]):
        books.record(
            len(refs), ref=names.__getitem__, choice=lambda place: choices[place][0], options=options, category=category
        )
    books.settle(refs, best=lambda place: answers[place][0])
    outcomes = {row["ref"]: row["outcome"] for row in http.get("/v1/decisions").json()["decisions"]}
    assert [outcomes[ref] for ref in refs] == [outcomes[f"held {ref}"] for ref in refs] == expected


def test_the_exact_spelling_wins_where_both_are_offered(books):
    refs = books.record(2, options=["1", "true"], choice="true")
    assert [receipt.outcome for receipt in books.settle(refs, best=["True", 1].__getitem__)] == ["hit", "miss"]
    assert key_of_choice("True") == key_of_choice("1") != key_of_choice("false")
