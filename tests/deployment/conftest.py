import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.providers import OpenAI


@pytest.fixture
def provider():
    """A mock provider. Clear its `gate` to hold its replies back."""
    with closing(OpenAI()) as provider:
        provider.gate = threading.Event()
        provider.gate.set()

        def hold(_body):
            provider.gate.wait(60)

        provider.intercept = hold
        provider.variables = {"HITRATE_JUDGE": "openai:some-model", "HITRATE_JUDGE_URL": provider.url}
        yield provider
        provider.gate.set()


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received += self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def collector():
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        server.received = b""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
