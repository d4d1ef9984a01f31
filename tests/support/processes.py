"""`hitrate serve` and PgBouncer as processes of their own, for what only a real process shows."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress

import httpx

from tests.support.common import ADMIN_TOKEN, eventually, require
from tests.support.doors import http_client
from tests.support.postgres import free_port

HITRATE = (sys.executable, "-m", "hitrate")


class Server:
    def __init__(self, environment, *flags, command=HITRATE, cwd=None):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = http_client(self.url, ADMIN_TOKEN)
        self._command = [*command, "serve", "--port", str(port), *flags]
        self._options = {"env": os.environ | environment, "cwd": cwd, "start_new_session": True}
        self._log = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=self._log, stderr=self._log, **self._options)

    def wait_until_healthy(self):
        def healthy():
            assert self.process.poll() is None, self.output()
            with suppress(httpx.TransportError):
                return self.http.get("/healthz").is_success

        eventually(healthy, 90)
        return self

    def kill(self):
        """`kill -9`, of the workers too."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def output(self):
        self._log.seek(0)
        return self._log.read()

    def close(self):
        self.kill()
        self.http.close()
        self._log.close()


@contextmanager
def pgbouncer(postgres, settings):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    require(program, "PgBouncer")
    config = postgres.folder / "pgbouncer.ini"
    config.write_text(settings)
    with subprocess.Popen([program, config], user=postgres.user, stderr=subprocess.PIPE, text=True) as pooler:
        try:
            assert any("process up" in line for line in pooler.stderr)
            yield
        finally:
            pooler.kill()
