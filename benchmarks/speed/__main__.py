import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import psycopg
import typer
from sqlalchemy import make_url

from benchmarks.speed import servers
from benchmarks.speed.ledgers import build
from benchmarks.speed.load import spread
from benchmarks.speed.peer import compare_starts, phoenix_round
from benchmarks.speed.reads import compare_with_the_join, time_bins, write_meanwhile
from benchmarks.speed.servers import Database
from benchmarks.speed.writes import Target, baseline_round, compare, hitrate_round
from tests.support.postgres import Postgres

app = typer.Typer(help="Needs Linux, Postgres and wrk.", no_args_is_help=True, add_completion=False)

Runs = Annotated[int, typer.Option(min=1, help="How many times each is measured. The median is shown, with the range.")]
Phoenix = Annotated[Path | None, typer.Option(exists=True, help="The Python of an environment that has Phoenix.")]
_SMALL = 20_000


@contextmanager
def _throwaway_postgres() -> Iterator[str]:
    with closing(Postgres(durable=True)) as postgres:
        yield postgres.url()


def _database(postgres: str, name: str) -> str:
    """The URL of a database on that server, which is made if it is missing."""
    with psycopg.connect(postgres, autocommit=True) as connection:
        if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
            connection.execute(f"CREATE DATABASE {name}")
    return make_url(postgres).set(database=name).render_as_string(hide_password=False)


@app.command()
def writes(runs: Runs = 3, seconds: Annotated[int, typer.Option(min=1, max=60)] = 10, phoenix: Phoenix = None) -> None:
    """Writes on Postgres, against bare routes, SQLite and Phoenix."""
    with _throwaway_postgres() as postgres, TemporaryDirectory(prefix="hitrate-") as folder, ExitStack() as stack:
        contenders = [
            ("hitrate", servers.hitrate, hitrate_round, _database(postgres, "hitrate")),
            ("the baseline", servers.baselines, baseline_round, _database(postgres, "bare")),
            ("hitrate on SQLite", servers.hitrate, hitrate_round, f"sqlite:///{folder}/hitrate.db"),
        ]
        if phoenix:
            contenders += [("Phoenix", partial(servers.phoenix, phoenix), phoenix_round, _database(postgres, "peer"))]
        rounds = {}
        for name, start, one_round, url in contenders:
            target = Target(stack.enter_context(start(url)), stack.enter_context(closing(Database(url))), seconds)
            rounds[name] = partial(one_round, target)
        compare(rounds, runs)


@app.command()
def reads(
    rows: Annotated[int, typer.Option(min=_SMALL)] = 10**6,
    runs: Runs = 3,
    postgres: Annotated[str | None, typer.Option(help="A server on which to keep the ledgers for next time.")] = None,
    sqlite: Annotated[Path | None, typer.Option(help="Use SQLite, and keep the ledgers in this folder.")] = None,
    only: Annotated[str, typer.Option(help="Time only the paths that hold this text, such as /v1/report.")] = "",
) -> None:
    """Reads and pages on a large ledger, against a join with GROUP BY."""
    with ExitStack() as stack:
        names = [f"hitrate_speed_{size}" for size in (_SMALL, rows)]
        if sqlite:
            urls = [f"sqlite:///{sqlite / name}.db" for name in names]
        else:
            postgres = postgres or stack.enter_context(_throwaway_postgres())
            urls = [_database(postgres, name) for name in names]
        for url, size in zip(urls, (_SMALL, rows), strict=True):
            build(url, size)
        small, large = (stack.enter_context(servers.hitrate(url)) for url in urls)
        print(f"{rows:,} decisions")
        compare_with_the_join(large, stack.enter_context(closing(Database(urls[1]))), runs, only)
        if only:
            return
        growth = [time_bins(large) / time_bins(small) for _ in range(3 * runs)]
        print(f"  /v1/bins takes {spread(growth, '.2f')} times its time at {_SMALL:,}")
        write_meanwhile(large)


@app.command()
def start(runs: Runs = 3, phoenix: Phoenix = None) -> None:
    """Start-up time and idle memory, against Phoenix's."""
    with _throwaway_postgres() as postgres, TemporaryDirectory(prefix="hitrate-") as folder:
        # The first start compiles each side's modules, however they were installed.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=folder)
        starts = {"hitrate": partial(servers.hitrate, _database(postgres, "hitrate"))}
        peer = {"Phoenix": partial(servers.phoenix, phoenix, _database(postgres, "peer"))} if phoenix else {}
        compare_starts({**starts, **peer}, runs)


app()
