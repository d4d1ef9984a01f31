"""Two servers and their database, on a small disk and behind proxies, and the faults that befall them."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx

from tests.resilience.proxy import Proxy
from tests.support.common import ADMIN_TOKEN, eventually
from tests.support.postgres import Postgres
from tests.support.processes import Server


@contextmanager
def small_disk():
    """Yields a folder, which is a tmpfs of its own where this user may mount one."""
    with tempfile.TemporaryDirectory(prefix="hitrate-disk-") as folder:
        os.chmod(folder, 0o1777)
        if shutil.which("mount"):
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", folder], capture_output=True)
        try:
            yield Path(folder)
        finally:
            if os.path.ismount(folder):
                subprocess.run(["umount", "--lazy", folder], check=True)


class Rig:
    """Each fault takes a `Random` and the clients' memory, and returns once its cause is gone."""

    def __init__(self, stack, database, variables):
        self.disk, self.postgres = stack.enter_context(small_disk()), None
        self.faults = [self.kill_a_server, self.cut_clients, self.lose_answers]
        self.url = reached_at = f"sqlite:///{self.disk}/ledger.db"
        if database == "postgres":
            self.postgres = stack.enter_context(closing(Postgres(durable=True, parent=self.disk)))
            self.link = stack.enter_context(closing(Proxy(self.postgres.port)))
            self.url = self.postgres.url()
            reached_at = self.url.replace(f":{self.postgres.port}/", f":{self.link.port}/")
            self.faults += [self.crash_postgres, self.restart_postgres, self.cut_postgres, self.lose_commits]
        if self.disk.is_mount():
            self.faults.append(self.fill_the_disk)
        elif database == "sqlite" and hasattr(resource, "prlimit"):
            self.faults.append(self.limit_file_sizes)
        variables = variables | {"HITRATE_DATABASE_URL": reached_at, "HITRATE_ADMIN_TOKEN": ADMIN_TOKEN}
        self.servers = [stack.enter_context(closing(Server(variables))) for _ in range(2)]
        self.fronts = [stack.enter_context(closing(Proxy(httpx.URL(server.url).port))) for server in self.servers]
        for server in self.servers:
            server.wait_until_healthy()

    def kill_a_server(self, random, _memory):
        server = random.choice(self.servers)
        server.kill()
        server.start()

    def cut_clients(self, _random, _memory):
        for front in self.fronts:
            front.cut()

    def lose_answers(self, random, _memory):
        _lose(random.choice(self.fronts), b"POST ", 5)

    def crash_postgres(self, _random, _memory):
        self.postgres.stop("immediate")
        self.postgres.start()

    def restart_postgres(self, _random, _memory):
        self.postgres.stop("fast")
        self.postgres.start()

    def cut_postgres(self, random, _memory):
        for _ in range(5):
            self.link.cut()
            time.sleep(random.uniform(0, 0.1))

    def lose_commits(self, _random, _memory):
        _lose(self.link, b"COMMIT\0", 10)

    def fill_the_disk(self, _random, memory):
        with (self.disk / "ballast").open("wb", buffering=0) as ballast:

            def top_up():
                with suppress(OSError):
                    while True:
                        ballast.write(bytes(2**20))

            _until_refused(memory, top_up)
        (self.disk / "ballast").unlink()

    def limit_file_sizes(self, _random, memory):
        """Stands in for a full disk where mounting is refused."""
        _, most = before = resource.getrlimit(resource.RLIMIT_FSIZE)
        for server in self.servers:
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, most))
        _until_refused(memory, lambda: None)
        for server in self.servers:
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)

    def wait_for_recovery(self, memory, ref):
        """Until each server takes a write. Nothing is done for them, but a Postgres that has exited is started."""

        def takes(server, item):
            assert server.process.poll() is None, server.output()[-3000:]
            memory.sent["decisions", item["ref"], None] = item
            with suppress(httpx.TransportError):
                if (response := server.http.post("/v1/decisions", json=item)).is_success:
                    memory.hear("decisions", item, response.json())
                    return True
            if self.postgres and not (self.postgres.data / "postmaster.pid").exists():
                self.postgres.start()
            time.sleep(0.1)

        for number, server in enumerate(self.servers):
            item = {"ref": f"{ref}-{number}", "confidence": 0.5}
            eventually(lambda: takes(server, item), 120)  # noqa: B023


def _lose(proxy, marker, count):
    proxy.lose_replies(marker, count)
    eventually(lambda: proxy.replies_to_lose <= 0, 120)


def _until_refused(memory, keep_up):
    enough = memory.counts["requests refused with 503"] + 5
    eventually(lambda: keep_up() or memory.counts["requests refused with 503"] >= enough, 120)
