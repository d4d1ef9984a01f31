import pytest

from hitrate.meaning.stance import find_stance

STANCES = {
    "direct": [
        "Paris",
        "42",
        "Notre Dame de Paris",
        "Refunds may take five days.",
        "The fee may be waived.",
        "I can't refund that order, since it is over 30 days old.",
        "The Tomb of the Unknown Soldier",
        'The song is "I Don\'t Know How to Love Him".',
        "If you don't know your password, reset it.",
    ],
    "hedged": [
        "Probably Paris.",
        "I think it's Paris.",
        "It might be Lyon.",
        "I'm not sure, but I believe it is Paris.",
        "It is Paris. I'm not entirely certain.",
    ],
    "abstained": [
        "",
        "I don’t know.",
        "Unknown",
        "N/A",
        "No idea, sorry.",
        "I'm sorry, but I can't help with that.",
        "Thanks for asking! I don't have enough information to answer. Please contact support.",
        "I'm not sure, but you could ask our staff.",
        "As an AI, I do not have access to real-time data.",
        "The context does not mention it.",
    ],
    "unknown": ["Je ne sais pas.", "Ich weiß es nicht.", "No lo sé.", "Non lo so.", "わかりません", "Я не знаю"],
}


@pytest.mark.parametrize(("answer", "stance"), [(text, stance) for stance in STANCES for text in STANCES[stance]])
def test_the_stance_is_read_from_the_words(answer, stance):
    assert find_stance(answer) == stance


def test_a_short_answer_is_taken_to_be_in_the_language_of_its_task():
    assert find_stance("Inconnu", "Quelle est la capitale de la France ?") == "unknown"
