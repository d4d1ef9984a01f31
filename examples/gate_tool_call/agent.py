"""An agent that runs a tool call alone only when hitrate answers `auto`.

    python agent.py "Order 1042 arrived broken. I paid 30 euros." 1042 30

The token needs the scope `decide`. Whoever learns whether the refund was due reports that later.
"""

import argparse
from typing import Literal

from hitrate_client import Client
from hitrate_client.types import Answer


def refund(order: str, euros: float) -> None:
    """The tool. Yours would move money."""
    print(f"Refunded {euros:.2f} euros on order {order}.")


def clear(answer: Answer) -> Literal["auto_applied", "approved", "rejected"]:
    """Whether the judge's choice may be followed. The scores play no part: only `action` is measured."""
    if answer["action"] == "auto":
        return "auto_applied"
    if answer["action"] == "refuse":
        return "rejected"
    if answer["action"] == "review_elevated":
        print("Take care: the judge is often wrong at this score.")
    print(f"The judge says: {answer['option']}. {answer['rationale']}\nYou are asked because: {answer['why']}")
    return "approved" if input("Follow the judge? [y/N] ").strip().lower() in ("y", "yes") else "rejected"


def handle(hitrate: Client, message: str, order: str, euros: float) -> None:
    answer = hitrate.decide(
        task=f"A customer wrote: {message}\n\nThe agent proposes to refund {euros:.2f} euros on order {order}.",
        options=[{"id": "run", "description": "Make this refund"}, {"id": "block", "description": "Do not make it"}],
        category="tool:refund",
    )
    taken = clear(answer)
    # `auto` vouches for the judge's choice, and that may be to block the call.
    if taken != "rejected" and answer["choice"] == "run":
        refund(order, euros)
    else:
        print("No refund was made.")
    hitrate.report_action(job_id=answer["job_id"], taken=taken)
    print(f"Report the outcome against job {answer['job_id']}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("message")
    parser.add_argument("order")
    parser.add_argument("euros", type=float)
    arguments = parser.parse_args()
    with Client() as client:
        handle(client, arguments.message, arguments.order, arguments.euros)
