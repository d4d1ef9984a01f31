"""The servers that are compared, each a process of its own on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from sqlalchemy import text

from hitrate.store.database import Store
from tests.support.postgres import free_port

HITRATE = (sys.executable, "-m", "hitrate")
_PATIENCE_SECONDS = 300


class Server:
    def __init__(self, command: Sequence[str | Path], port: int, environment: Mapping[str, str], token: str = ""):
        self.url = f"http://127.0.0.1:{port}"
        self.headers = {"content-type": "application/json"} | ({"authorization": f"Bearer {token}"} if token else {})
        self.http = httpx.Client(base_url=self.url, headers=self.headers, timeout=_PATIENCE_SECONDS, trust_env=False)
        self._log = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        started = time.perf_counter()
        self.process = subprocess.Popen(
            command, env={**os.environ, **environment}, stdout=self._log, stderr=self._log, start_new_session=True
        )
        while not self._is_healthy():
            if self.process.poll() is not None or time.perf_counter() - started > _PATIENCE_SECONDS:
                self._log.seek(0)
                output = self._log.read()
                self.close()
                sys.exit(f"A server did not start.\n{output}")
            time.sleep(0.02)
        self.start_seconds = time.perf_counter() - started

    def _is_healthy(self) -> bool:
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").is_success
        return False

    def megabytes(self, *, peak: bool = False) -> float:
        """Resident memory."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) * 1024 / 1e6

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.http.close()
        self._log.close()


def hitrate(database_url: str) -> AbstractContextManager[Server]:
    """`hitrate serve` with its default settings, and a token that is kept in the database."""
    environment, port = {"HITRATE_DATABASE_URL": database_url}, free_port()
    create = [*HITRATE, "token", "create", "benchmark", "--scope", "admin"]
    token = subprocess.check_output(create, env=os.environ | environment, text=True).strip()
    return closing(Server([*HITRATE, "serve", "--port", str(port)], port, environment, token))


def baselines(database_url: str) -> AbstractContextManager[Server]:
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.speed.baselines", str(port)]
    return closing(Server(command, port, {"HITRATE_DATABASE_URL": database_url}))


@contextmanager
def phoenix(python: Path, database_url: str) -> Iterator[Server]:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Phoenix listens on every address, so run this in a network namespace that has only loopback.")
    with tempfile.TemporaryDirectory(prefix="phoenix-") as folder:
        port = free_port()
        environment = {
            "PHOENIX_SQL_DATABASE_URL": database_url,
            "PHOENIX_WORKING_DIR": folder,
            "PHOENIX_HOST": "127.0.0.1",
            "PHOENIX_PORT": str(port),
            "PHOENIX_GRPC_PORT": str(free_port()),
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
        }
        with closing(Server([python, "-m", "phoenix.server.main", "serve"], port, environment)) as server:
            yield server


class Database(Store):
    """A look behind a server, to check what it says."""

    def rows(self, query: str) -> Sequence[Any]:
        with self.reading() as tx:
            return tx.execute(text(query)).all()

    def count(self, rows: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM {rows}")[0][0])

    def wait_for(self, count: int, rows: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.count(rows) != count:
            if time.monotonic() > deadline:
                sys.exit(f"There were never {count:,} rows in {rows}.")
            time.sleep(0.1)

    def wait_for_the_policy(self) -> None:
        """So that one run's proofs and calibrators don't slow the next run."""
        self.wait_for(0, "changes")
