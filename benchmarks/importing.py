"""`hitrate import` against Postgres's own COPY, and how it grows: python -m benchmarks.importing [--rows N]

Each command runs as its user would run it, in a process of its own and on an empty database, start-up included.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import psycopg
import typer

from tests.support.postgres import Postgres

_BARE_TABLE = "CREATE TABLE bare (ref text PRIMARY KEY, category text, judge text, confidence float8, correct bool)"
_LEDGER_TABLES = ("decisions", "outcomes")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_file(path: Path, rows: int) -> None:
    draw = random.Random(1).random
    with path.open("w") as file:
        file.write("ref,category,judge,confidence,correct\n")
        for index in range(rows):
            confidence = 0.5 + draw() / 2
            file.write(f"item-{index},topic-{index % 5},model-{index % 3},{confidence},{int(draw() < confidence):d}\n")


def run(url: str, *arguments: str | Path) -> Cost:
    command = [sys.executable, "-m", "hitrate", *arguments]
    started = time.perf_counter()
    environment = os.environ | {"HITRATE_DATABASE_URL": url}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"hitrate {arguments[0]} failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def copy_seconds(connection: psycopg.Connection[Any], target: str, path: Path) -> float:
    started = time.perf_counter()
    with path.open("rb") as file, connection.cursor().copy(f"COPY {target}") as copy:
        while block := file.read(1 << 20):
            copy.write(block)
    return time.perf_counter() - started


def floors(url: str, path: Path) -> Iterator[tuple[str, float]]:
    """What Postgres alone takes for the file, and for the rows and indexes that an import has made of it."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(_BARE_TABLE)
        yield "raw COPY, keyed by ref", copy_seconds(connection, "bare FROM STDIN (FORMAT CSV, HEADER)", path)
        seconds, dump = 0.0, path.with_suffix(".dump")
        for table in _LEDGER_TABLES:
            with dump.open("wb") as file, connection.cursor().copy(f"COPY {table} TO STDOUT (FORMAT BINARY)") as copy:
                file.writelines(copy)
            connection.execute(f"TRUNCATE {table}")
            seconds += copy_seconds(connection, f"{table} FROM STDIN (FORMAT BINARY)", dump)
        yield "COPY of the finished rows", seconds


def measure(database: str, url: str, path: Path, rows: int) -> Cost:
    """The cost of the import and its report together."""
    run(url, "migrate")
    loaded, reported = run(url, "import", path), run(url, "report", "--json")
    for name, cost in (("import", loaded), ("report", reported)):
        print(
            f"{database:8} {rows:>9,} rows  {name}: {cost.seconds:6.1f} s ({cost.cpu_seconds:.1f} s of CPU), "
            f"{rows / cost.seconds:,.0f} rows/s, {cost.megabytes:.0f} MB, load {os.getloadavg()[0]:.1f}"
        )
    for name, seconds in floors(url, path) if database == "postgres" else ():
        print(f"{'':24} {name}: {seconds:.2f} s, so import has {seconds / loaded.seconds:.3f} of its rate")
    return Cost(
        loaded.seconds + reported.seconds,
        loaded.cpu_seconds + reported.cpu_seconds,
        max(loaded.megabytes, reported.megabytes),
    )


def main(rows: Annotated[int, typer.Option(min=10, help="The larger size; the smaller is a tenth.")] = 10**6) -> None:
    with closing(Postgres(durable=True)) as postgres:
        for database in ("postgres", "sqlite"):
            costs = []
            for size in (rows // 10, rows):
                with TemporaryDirectory(prefix="hitrate-") as folder:
                    write_file(path := Path(folder, "rows.csv"), size)
                    postgres.execute("CREATE DATABASE ledger")
                    url = postgres.url("ledger") if database == "postgres" else f"sqlite:///{folder}/ledger.db"
                    costs.append(measure(database, url, path, size))
                    postgres.execute("DROP DATABASE ledger")
            small, large = costs
            print(
                f"{database}: ten times the rows took {large.seconds / small.seconds:.1f} times the time, "
                f"{large.cpu_seconds / small.cpu_seconds:.1f} times the CPU and "
                f"{large.megabytes / small.megabytes:.2f} times the memory\n"
            )


if __name__ == "__main__":
    typer.run(main)
