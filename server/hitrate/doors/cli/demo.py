"""`hitrate demo`."""

import asyncio
import math
import shlex
import sys
import tempfile
from itertools import islice
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from hitrate.access.tokens import create_token
from hitrate.domain import limits
from hitrate.domain.access import NewToken
from hitrate.doors.cli.demo_tickets import CATEGORY, Ticket, demo_tickets
from hitrate.doors.cli.output import say
from hitrate.doors.cli.scratch import scratch_settings
from hitrate.judges.learned_judge import LearnedJudge
from hitrate.judges.plans import LEARNED
from hitrate.ledger.context import Ledger
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger

app = typer.Typer()

_TICKETS = 1_200
_TICKETS_AT_ONCE = 10
_LANGUAGE_MODEL_TICKETS = 120
# With a language model's loading and one rationale, this keeps the demo within five minutes on a slow machine.
_ASKING_SECONDS = 190


@app.command()
def demo(
    judge: Annotated[
        str | None, typer.Option(help="A language model, such as openai:MODEL. By default HITRATE_JUDGE, or learned.")
    ] = None,
    questions: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=limits.ARRAY_ITEMS,
            help=f"How many tickets. By default {_TICKETS:,}, or {_LANGUAGE_MODEL_TICKETS} for a language model.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed makes other tickets.")] = 1,
    wait: Annotated[bool, typer.Option(help="On a terminal, keep the dashboard open at the end.")] = True,
) -> None:
    """Watch a judge earn auto on made-up support tickets, in a scratch ledger."""
    settings = load_settings()
    judge = judge or (settings.judges.default if "default" in settings.judges.model_fields_set else LEARNED)
    path = Path(tempfile.mkdtemp(prefix="hitrate-demo-")) / "demo.db"
    with open_ledger(scratch_settings(settings, path, judge, [CATEGORY])) as ledger:
        chosen = ledger.judges.for_category(CATEGORY)
        chosen.check()
        learns = isinstance(chosen, LearnedJudge)
        tickets = list(
            islice(demo_tickets(Random(seed)), questions or (_TICKETS if learns else _LANGUAGE_MODEL_TICKETS))
        )
        seconds = math.inf if learns or questions else _ASKING_SECONDS
        stays = wait and sys.stdin.isatty() and sys.stdout.isatty()
        asyncio.run(_demo(ledger, judge, tickets, _TICKETS_AT_ONCE if learns else 1, seconds, wait=stays))


async def _demo(ledger: Ledger, judge: str, tickets: list[Ticket], at_once: int, seconds: float, *, wait: bool) -> None:
    from hitrate.doors.cli.demo_loop import run_loop, serving

    async with serving(ledger) as url:
        await run_loop(ledger, url, tickets, at_once, seconds)
        token = create_token(ledger, NewToken(name="admin", scopes=["admin"]))
        variables = f"HITRATE_DATABASE_URL={shlex.quote(ledger.store.name)}"
        # Any other judge, once the default, would be sent the key that was meant for the user's own.
        variables += f" HITRATE_JUDGE={LEARNED}" if judge == LEARNED else ""
        say(f"\nTo open this ledger in the dashboard{' later' if wait else ''}:")
        say(f"  {variables} {shlex.quote(sys.executable)} -m hitrate serve")
        say(f"Sign in with this token:\n  {token}")
        say("To try your own labelled file:\n  hitrate simulate FILE --map task=COLUMN,best=COLUMN")
        if wait:
            say(f"\nThe dashboard is open now at {url}. Press Ctrl-C to stop.")
            await asyncio.Event().wait()
