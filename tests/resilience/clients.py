"""Clients that write at random, resend at random, and remember what they were told."""

import itertools
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from random import Random

import httpx

from tests.support.common import ADMIN_TOKEN
from tests.support.doors import http_client

SECRET = "Zanzibar"
"""Every text holds this, so that a log can be searched for it."""


def key_of(route, item):
    """No two writes have the same key. An outcome's note tells it from its correction."""
    return ("decisions" if route == "decide" else route), item["ref"], item.get("note") or item.get("taken")


class Memory:
    def __init__(self):
        self.sent = {}
        self.acknowledged = {}
        """The job id that came back for each key, if any."""
        self.problems = []
        self.counts = Counter()
        self._lock = threading.Lock()

    def count(self, name, by=1):
        with self._lock:
            self.counts[name] += by

    def hear(self, route, item, receipt):
        key, status = key_of(route, item), receipt["status"]
        if key not in self.acknowledged:
            self.acknowledged[key] = receipt["job_id"]
            self.count("stored with the answer lost", status == "duplicate")
            return
        self.count("resent after an acknowledgement")
        if status in ("stored", "held") or self.acknowledged[key] not in (None, receipt["job_id"]):
            self.problems.append(f"lost, and then taken as new: {key}")


class Client:
    def __init__(self, name, seed, replicas, memory, stop):
        self._name, self._random = name, Random(f"{seed} {name}")
        self._replicas, self._memory, self._stop = replicas, memory, stop
        self._numbers, self._past = itertools.count(), []

    def run(self, story):
        while not self._stop.wait(0.02):
            for route, items in story(self):
                if not self._deliver(route, items):
                    break
            while self._past and self._random.random() < 0.4:
                self._deliver(*self._random.choice(self._past))

    def recording(self):
        """The requests that take some new refs through their lives."""
        random = self._random
        refs = [f"{self._name}-{next(self._numbers)}" for _ in range(random.choice((1, 1, 5, 40)))]
        question = {"task": f"Call {SECRET}? " * random.randint(1, 30), "options": ["keep", "drop"], "choice": "A"}
        question |= {"category": random.choice("abc"), "judge": "elsewhere"}
        outcomes = [{"ref": ref, "correct": random.random() < 0.8, "note": f"{SECRET} 1"} for ref in refs]
        # An outcome that comes first is held.
        steps = [("decisions", [question | {"ref": ref, "confidence": random.random()} for ref in refs])]
        steps.insert(random.random() < 0.7, ("outcomes", outcomes))
        correction = {"note": f"{SECRET} 2", "correction": True}
        steps.append(("outcomes", [one | correction | {"correct": not one["correct"]} for one in outcomes[::3]]))
        steps.append(("actions", [{"ref": ref, "taken": "approved"} for ref in refs[::2]]))
        return steps

    def deciding(self):
        ref = f"{self._name}-{next(self._numbers)}"
        return [("decide", [{"ref": ref, "task": f"{ref}: {SECRET}?", "options": ["keep", "drop"]}])]

    def _deliver(self, route, items):
        """Now and then the client gives up, so that some writes stay in doubt."""
        self._memory.sent |= {key_of(route, item): item for item in items}
        while not self._stop.is_set():
            if (receipts := self._post(route, items)) is not None:
                for item, receipt in zip(items, receipts, strict=True):
                    self._memory.hear(route, item, receipt)
                self._past.append((route, items))
                return True
            time.sleep(0.05)
            if self._random.random() < 0.1:
                break
        return False

    def _post(self, route, items):
        memory, alone = self._memory, route == "decide"
        try:
            # A job whose server died takes its lease to come back, and this client has more to send.
            response = self._random.choice(self._replicas).post(
                f"/v1/{route}", json=items[0] if alone else items, timeout=5 if alone else 60
            )
        except httpx.TransportError:
            memory.count("requests with no answer")
            return None
        if response.is_success:
            memory.count("requests acknowledged")
            return [response.json()] if alone else response.json()["results"]
        memory.count(f"requests refused with {response.status_code}")
        if response.status_code != 503 or "retry-after" not in response.headers:
            memory.problems.append(f"refused: {route} {response.status_code} {response.text[:300]}")
        return None


@contextmanager
def traffic(urls, seed, *, deciding=True):
    """Three clients record and report, and one asks the judge, each through any of `urls`. Yields their memory."""
    memory, stop = Memory(), threading.Event()
    with ExitStack() as stack:
        for number, story in enumerate([Client.recording] * 3 + [Client.deciding] * deciding):
            replicas = [stack.enter_context(http_client(url, ADMIN_TOKEN)) for url in urls]
            thread = threading.Thread(target=Client(f"c{number}", seed, replicas, memory, stop).run, args=(story,))
            thread.start()
            stack.callback(thread.join)
        stack.callback(stop.set)
        yield memory
