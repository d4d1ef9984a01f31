"""Made-up tickets. No model could guess which team takes which, so a right choice was learnt."""

import asyncio
import csv

from hitrate.decisions.decide import decide
from hitrate.domain.access import SCOPES, Caller
from hitrate.domain.requests import DecideRequest

TEAMS = ["team red", "team green", "team blue"]
SUBJECTS = {
    "team red": [
        "I was charged twice",
        "my invoice is wrong",
        "I need a refund of the payment",
        "the bill is too high",
    ],
    "team green": ["my parcel is late", "the delivery never came", "the package went missing", "shipping is so slow"],
    "team blue": ["I forgot my password", "I cannot log in", "my account is locked", "the sign-in code fails"],
}
HISTORY = [
    (f"{opening} {subject}.", team)
    for opening in ("Hello,", "Please help:", "Sorry, but")
    for team, subjects in SUBJECTS.items()
    for subject in subjects
]
UNSEEN = {
    "You charged my card twice for one invoice": "team red",
    "My package is late and still has not been delivered": "team green",
    "I cannot log in with my password": "team blue",
}


def ask(ledger, task, options=TEAMS, project="default", **fields):
    caller = Caller(project, "admin", frozenset(SCOPES))
    answer = asyncio.run(decide(ledger, caller, DecideRequest(task=task, options=options, **fields)))
    assert answer.status == "done", answer.error
    return answer


def write_history(path, rows=HISTORY, headings=("task", "best")):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([headings, *rows])
    return path
