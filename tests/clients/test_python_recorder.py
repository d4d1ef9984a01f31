import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from hitrate_client import Recorder, RecorderCounts
from tests.support.common import ADMIN_TOKEN


def accept(request):
    return httpx.Response(200, json={"results": [{"error": None} for _ in json.loads(request.content)]})


def mocked(network, **options):
    return Recorder(token="unused", transport=httpx.MockTransport(network), verify=False, retries=0, **options)


def run(program, url):
    settings = os.environ | {"HITRATE_URL": url, "HITRATE_TOKEN": ADMIN_TOKEN}
    return subprocess.run([sys.executable, "-c", program], env=settings, text=True, capture_output=True, timeout=60)


def test_threads_share_a_recorder_and_what_is_lost_is_counted(url, api, caplog):
    with Recorder(url, ADMIN_TOKEN, exit_seconds=30) as recorder:

        def write(number):
            ref = recorder.record(confidence=0.9)
            recorder.report_outcome(ref=ref, correct=number % 2 == 0)
            recorder.report_grade(ref=ref, name="stars", value=5)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(write, range(200)))
        recorder.record(confidence=7.0)
        recorder.record(metadata={"odd": object()})
        recorder.record_reply("not a reply")
    recorder.record(confidence=0.9)
    assert recorder.counts == RecorderCounts(600, 0, 3, 1, {"unsendable": 2, "closed": 1, "invalid": 1})
    assert (api.table()["n"], api.table()["hits"]) == (200, 100)
    assert "sent 600 items, dropped 2 and had 1 rejected" in caplog.text


def test_a_stuck_server_fills_the_buffer_and_never_holds_the_caller():
    release = threading.Event()
    with mocked(lambda request: release.wait(30) and accept(request), max_items=3, max_bytes=1000) as recorder:
        recorder.record(task="x" * 1000)
        for _ in range(5):
            recorder.record(confidence=0.9)
        assert not recorder.flush(0.01)
        assert recorder.counts == RecorderCounts(0, 3, 3, 0, {"buffer_full": 3})
        release.set()
        assert recorder.flush(30)
        assert recorder.counts.sent == 3


def test_an_outage_is_waited_out_with_the_same_refs_and_a_refusal_is_not():
    bodies = []
    refusal = httpx.Response(403, json={"error": {"code": "forbidden", "message": "No."}})

    def network(request):
        bodies.append(request.content)
        if len(bodies) < 3:
            raise httpx.ConnectError("Down")
        return accept(request) if len(bodies) == 3 else refusal

    with mocked(network, interval_seconds=0.01) as recorder:
        for _ in range(2):
            recorder.record(confidence=0.9)
            assert recorder.flush(30)
    assert bodies[0] == bodies[1] == bodies[2]
    assert recorder.counts == RecorderCounts(1, 0, 0, 1, {"forbidden": 1})


def test_each_process_of_a_fork_sends_its_own_items_at_exit(url, http):
    program = """
import multiprocessing, os, sys
from hitrate_client import Recorder
recorder = Recorder(interval_seconds=600, exit_seconds=30)
def write(ref):
    recorder.record(ref=ref, confidence=0.9)
    assert recorder.counts.waiting == 1
write("parent")
if os.fork() == 0:
    sys.exit(write("forked"))
assert os.wait()[1] == 0
worker = multiprocessing.get_context("fork").Process(target=write, args=["worker"])
worker.start()
worker.join()
sys.exit(worker.exitcode)
"""
    done = run(program, url)
    assert done.returncode == 0, done.stderr
    assert {row["ref"] for row in http.get("/v1/decisions").json()["decisions"]} == {"parent", "forked", "worker"}


def test_the_exit_gives_up_on_a_silent_server_and_says_so():
    program = "from hitrate_client import Recorder; Recorder(exit_seconds=0.1, timeout_seconds=600).record(task='x')"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        done = run(program, f"http://127.0.0.1:{silent.getsockname()[1]}")
    assert (done.returncode, "'unsent_at_close': 1" in done.stderr) == (0, True)
