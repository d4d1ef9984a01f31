"""The demo's made-up support tickets, for an online shop. Each is made with the queue that it belongs in."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

CATEGORY = "made-up-tickets"
QUEUES = {
    "billing": "Charges, invoices and payment methods",
    "delivery": "Late, lost or misdirected parcels",
    "returns": "Returning or exchanging an item",
    "account": "Signing in, passwords and personal details",
    "website": "Errors in the website or the app",
    "product": "Questions about a product before buying",
}
_PROBLEMS = {
    "billing": [
        "my card was charged twice for the {item}",
        "I need a VAT invoice for the {item}",
        "you billed me ${amount} more than the price shown",
        "there is a charge of ${amount} on my statement that I don't recognise",
        "can I pay for the {item} in instalments?",
        "the invoice from {day} has the wrong total",
        "please take the payment from my other credit card",
        "why was a fee of ${amount} added to my bill?",
        "I cancelled my membership, but you still charge me every month",
        "my bank says the payment of ${amount} went through, but you sent an overdue notice",
    ],
    "delivery": [
        "my {item} was due on {day} and still hasn't arrived",
        "the tracking for my parcel hasn't moved since {day}",
        "the courier says it was delivered, but there is no parcel here",
        "the driver left my package at the wrong house",
        "can you deliver the {item} on {day} instead?",
        "when will my {item} be shipped?",
        "my parcel has been stuck at the depot for {few} days",
        "I was out when the courier came, so how do I get my package?",
        "I have waited {few} weeks for the delivery of my {item}",
        "the shipment is held at customs",
    ],
    "returns": [
        "I want to send the {item} back",
        "can I exchange the {item} for another colour?",
        "please email me a return label for the {item}",
        "the {item} is too small, and I'd like to swap it",
        "I changed my mind about the {item}, and want to return it",
        "the {item} broke after {few} days, so I want a replacement",
        "can I return a gift without the original box?",
        "is it too late to return something I bought {few} weeks ago?",
        "the {item} I got is nothing like the photo, so please take it back",
        "where do I drop off a return?",
    ],
    "account": [
        "I forgot my password",
        "I have been locked out of my account since {day}",
        "how do I change the email address on my profile?",
        "please delete my account and my personal data",
        "I lost my phone, and can't get the two-factor code",
        "I think somebody else has signed in as me",
        "my surname is spelt wrong in my profile",
        "I have {few} accounts, and would like to merge them",
        "the link to reset my password has expired",
        "can I choose a different username?",
    ],
    "website": [
        "the app crashes whenever I open the basket",
        "the page for the {item} shows error 500",
        "no pictures load on your site in {browser}",
        "the search box freezes in {browser}",
        "the app has shown a blank screen since the update on {day}",
        "your website takes {few} minutes to load a page",
        "the menu covers the buttons on my phone's screen",
        "the filters on the site do nothing when I click them",
        "I get a certificate warning when I open the shop in {browser}",
        "the app won't install on my tablet",
    ],
    "product": [
        "what is the {item} made of?",
        "what are the dimensions of the {item}?",
        "will the {item} be back in stock soon?",
        "which {item} would you recommend for under ${amount}?",
        "how much does the {item} weigh?",
        "is the {item} suitable for a child of {few}?",
        "what is the difference between the basic {item} and the pro model?",
        "before I buy the {item}, is it easy to clean?",
        "do you sell the {item} in green?",
        "is the {item} waterproof?",
    ],
}
# The words alone don't say which of the queues these belong in.
_UNCLEAR = {
    "I still haven't got my ${amount} back": ("billing", "returns"),
    "the {item} turned up in a crushed box": ("delivery", "returns"),
    "my payment won't go through at the checkout": ("billing", "website"),
    "nothing happens when I try to log in": ("account", "website"),
    "I need to change my address": ("account", "delivery", "billing"),
    "a part of the {item} seems to be missing": ("delivery", "returns", "product"),
    "I can't find my order from {day} anywhere": ("account", "website", "delivery"),
    "something is wrong with my order of the {item}": ("billing", "delivery", "returns"),
    "does the {item} have a warranty?": ("product", "returns"),
    "the discount code for the {item} didn't work": ("billing", "website"),
}
_BLANKS = {
    "item": [
        "kettle",
        "backpack",
        "desk lamp",
        "rain jacket",
        "tent",
        "blender",
        "yoga mat",
        "speaker",
        "rug",
        "helmet",
    ],
    "day": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"],
    "amount": ["9", "12", "15", "24", "30", "45", "60", "85"],
    "few": ["two", "three", "four", "five", "six"],
    "browser": ["Firefox", "Safari", "Chrome", "Edge"],
}
_OPENINGS = ["", "", "Hi, ", "Hello, ", "Good morning, ", "Sorry to bother you, but ", "Urgent: ", "Me again: "]
_CLOSINGS = ["", "", " Thanks.", " Please help.", " Can you look into it?", " Let me know.", " I asked once already."]
_SHARES = {"plain": 0.8, "unclear": 0.12, "two problems": 0.08}


class Ticket(NamedTuple):
    text: str
    queue: str
    kind: str


def demo_tickets(random: Random) -> Iterator[Ticket]:
    """Yield tickets without end. No text comes twice, since a proof counts a repeated question once."""
    seen: set[str] = set()
    while True:
        [kind] = random.choices(list(_SHARES), list(_SHARES.values()))
        problem, queues = _problem(random, kind)
        text = random.choice(_OPENINGS) + problem.format_map({name: random.choice(_BLANKS[name]) for name in _BLANKS})
        text = text[0].upper() + text[1:] + random.choice(_CLOSINGS)
        if text in seen:
            text += f" Customer number {1000 + len(seen)}."
        seen.add(text)
        yield Ticket(text, random.choice(queues), kind)


def _problem(random: Random, kind: str) -> tuple[str, tuple[str, ...]]:
    """Return what a customer writes, and the queues that it is equally likely to belong in."""
    if kind == "unclear":
        problem, queues = random.choice(list(_UNCLEAR.items()))
        return _sentence(problem), queues
    queues = tuple(random.sample(list(QUEUES), 1 if kind == "plain" else 2))
    return " Also, ".join(_sentence(random.choice(_PROBLEMS[queue])) for queue in queues), queues


def _sentence(problem: str) -> str:
    return problem if problem.endswith("?") else f"{problem}."
