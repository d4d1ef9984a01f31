"""What the demo prints."""

from collections.abc import Sequence

from hitrate.domain.answers import Answer
from hitrate.domain.bins import BinTable
from hitrate.doors.cli.bins import print_bins
from hitrate.doors.cli.demo_tickets import QUEUES, Ticket
from hitrate.doors.cli.output import say
from hitrate.doors.cli.simulate_output import print_curve
from hitrate.reports.summary_sentence import describe_halves
from hitrate.savings.models import Savings
from hitrate.simulation.curve import Result, curve_of, stretch_of
from hitrate.simulation.summary import describe_work

_STRETCHES = 5


def show_first(ticket: Ticket, answer: Answer) -> None:
    say(f"These support tickets are made up, and some fit more than one of the {len(QUEUES)} queues.")
    say("The server, the MCP client, the judge and the default policy are real.\n")
    say("1. An agent calls `decide` over MCP to route each ticket. The first:\n")
    _show(ticket, answer)
    say("2. A helpdesk posts the right queue to /v1/outcomes, wherever an answer says that one is owed.\n")


def show_first_auto(number: int, ticket: Ticket, answer: Answer) -> None:
    say(f"   The outcomes have earned `auto`. Ticket {number:,} is the first that needs no person:\n")
    _show(ticket, answer)


def show_end(bins: BinTable, savings: Savings, results: Sequence[Result]) -> None:
    say("3. The bin table joins the decisions to their outcomes:\n")
    print_bins(bins)
    for table in bins.tables:
        say(describe_halves(table))
    say("\n4. The demo knows every ticket's queue, so it can also grade those that nobody checked:\n")
    curve, overall = curve_of(results, _STRETCHES), stretch_of(results)
    print_curve(curve)
    if not overall.automated:
        say("Nothing got auto, since these outcomes prove no bin. `--questions` sends more tickets.")
        return
    for line in describe_work(savings, overall, curve[-1]):
        say(line)


def _show(ticket: Ticket, answer: Answer) -> None:
    lines = {
        "task": ticket.text,
        "choice": answer.choice,
        "separation": f"{answer.separation:.3f}",
        "rationale": " ".join((answer.rationale or "").split()),
        "action": f"{answer.action}. {answer.why}",
    }
    say("".join(f"   {name:<11} {text}\n" for name, text in lines.items() if text))
