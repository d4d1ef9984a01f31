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
from pydantic import SecretStr

from hitrate.access.tokens import create_token
from hitrate.domain import limits
from hitrate.domain.access import NewToken
from hitrate.doors.cli.bins import print_bins
from hitrate.doors.cli.demo_questions import DemoQuestion, demo_questions
from hitrate.doors.cli.output import say
from hitrate.ledger.context import Ledger
from hitrate.reports.summary_sentence import describe_halves
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger

app = typer.Typer()

_QUESTIONS = 120
# With the model's loading and one rationale, this keeps the demo within five minutes on a slow machine.
_ASKING_SECONDS = 190


@app.command()
def demo(
    questions: Annotated[
        int | None,
        typer.Option(min=1, max=limits.ARRAY_ITEMS, help=f"How many to ask. By default {_QUESTIONS}, if time allows."),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed makes other questions.")] = 1,
    wait: Annotated[bool, typer.Option(help="On a terminal, keep the dashboard open at the end.")] = True,
) -> None:
    """Watch the whole loop work, on a scratch ledger and a real model."""
    count, seconds = (questions, math.inf) if questions else (_QUESTIONS, _ASKING_SECONDS)
    path = Path(tempfile.mkdtemp(prefix="hitrate-demo-")) / "demo.db"
    scratch = {"database_url": SecretStr(f"sqlite:///{path}"), "alert_url": None, "decide_per_minute": count}
    with open_ledger(load_settings().model_copy(update=scratch)) as ledger:
        ledger.judges.for_category("demo").check()
        asked = list(islice(demo_questions(Random(seed)), count))
        asyncio.run(_demo(ledger, asked, seconds, wait=wait and sys.stdin.isatty() and sys.stdout.isatty()))


async def _demo(ledger: Ledger, questions: list[DemoQuestion], seconds: float, *, wait: bool) -> None:
    from hitrate.doors.cli.demo_loop import run_loop, serving

    async with serving(ledger) as url:
        result = await run_loop(ledger, url, questions, seconds)
        print_bins(result)
        for table in result.tables:
            say(describe_halves(table))
        token = create_token(ledger, NewToken(name="admin", scopes=["admin"]))
        command = (
            f"HITRATE_DATABASE_URL={shlex.quote(ledger.store.name)} {shlex.quote(sys.executable)} -m hitrate serve"
        )
        say(f"\nTo open this ledger in the dashboard{' later' if wait else ''}:\n  {command}")
        say(f"Sign in with this token:\n  {token}")
        if wait:
            say(f"\nIt is open now at {url}. Press Ctrl-C to stop.")
            await asyncio.Event().wait()
