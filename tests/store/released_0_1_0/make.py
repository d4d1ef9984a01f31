"""Makes the files in this folder with hitrate 0.1.0, which no later release can run. README.md says how."""

import gzip
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hitrate.domain.replay import ReplayQuery
from hitrate.ledger.exporting import export_archive
from hitrate.ledger.queue import undo_review
from hitrate.ledger.replaying import replay
from hitrate.ledger.tokens import create_token, revoke_token
from hitrate.ledger.upkeep import CHORES
from tests.fakes import Clock, ScriptedJudge, ScriptedJudges

from hitrate.domain.access import SCOPES, Caller, NewToken
from hitrate.domain.errors import JudgeFailed
from hitrate.doors.cli.importing import _import_file
from hitrate.files.sources import FileOptions
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger
from tests.doors import http_client, serving

TOKENS = {"agent": ["decide", "read"], "service": ["outcomes"], "admin": ["admin"], "revoked": ["read"]}
CSV = "ref,category,confidence,choice,best\n" + "".join(
    f"row-{n},filed,0.{n + 3},cat,{'cat' if n % 2 else 'dog'}\n" for n in range(6)
)
READS = [
    *("/v1/bins", "/v1/bins?spec=halves", "/v1/specs", "/v1/policy", "/v1/policy/versions/1"),
    *("/v1/policy/calibrators?category=proven", "/v1/alerts", "/v1/regrades", "/v1/outcomes/held", "/v1/actions"),
]


class Quiet:
    def __getattr__(self, name):
        return lambda *_: None


class Story:
    def __init__(self, ledger, judge, clock, url, secrets):
        self.ledger, self.judge, self.clock, self.url, self.secrets = ledger, judge, clock, url, secrets
        self.writes = []

    def send(self, token, method, path, body=None):
        with http_client(self.url, self.secrets[token]) as http:
            return http.request(method, path, json=body)

    def admin(self, method, path, body=None):
        return self.send("admin", method, path, body).raise_for_status().json()

    def write(self, token, path, body):
        """Make a write whose retry must be a duplicate."""
        self.clock.advance(seconds=1)
        reply = self.send(token, "POST", path, body).raise_for_status().json()
        self.writes.append({"token": token, "path": path, "body": body, "reply": reply})
        return reply

    def decide(self, ref, **fields):
        question = {"task": f"Keep the lead {ref}? Où?", "options": ["Keep it", "Drop it"], "category": "leads"}
        return self.write("agent", "/v1/decide", question | {"ref": ref} | fields)

    def outcome(self, ref, **fields):
        self.write("service", "/v1/outcomes", {"ref": ref} | fields)

    def record_run(self, category, numbers, confidence, correct):
        refs = [f"{category}-{n}" for n in numbers]
        made = [{"ref": ref, "category": category, "judge": "m", "confidence": confidence} for ref in refs]
        self.write("agent", "/v1/decisions", made)
        self.write("service", "/v1/outcomes", [{"ref": ref, "correct": correct} for ref in refs])

    def run_chores(self):
        for chore, _ in CHORES:
            chore(self.ledger)


def tell(story, folder):
    operator = Caller("default", "cli", frozenset(SCOPES))
    story.write("other", "/v1/decisions", {"ref": "corrected", "confidence": 0.5})
    story.decide("corrected", metadata={"user": "u-1", "nested": {"z": 1.0, "a": [2**60]}})
    story.write("agent", "/v1/actions", {"ref": "corrected", "taken": "edited"})
    story.outcome("corrected", correct=True, occurred_at="2026-03-01T12:00:01.678901Z")
    story.outcome("corrected", best="Drop it", correction=True, note="The lead had moved")
    story.decide(
        "regraded", options=[{"id": "keep", "description": "Keep it"}, {"id": "drop", "description": "Drop it"}]
    )
    story.outcome("regraded", best="keep")
    story.admin("POST", "/v1/regrades", {"ref": "regraded", "correct": False})
    story.decide("outside")
    story.outcome("outside", best="Call them first")
    story.decide("void")
    story.outcome("void", void=True)
    story.decide("pending")
    story.decide("provisional")
    story.outcome("provisional", correct=True, settles_at=story.clock.after(days=3))
    story.decide("settled")
    story.outcome("settled", correct=True, settles_at=story.clock.after(minutes=5))
    story.decide("erased", metadata={"user": "u-2"})
    story.outcome("erased", best="Drop it", note="Asked to be forgotten")
    story.admin("POST", "/v1/erasures", {"metadata": {"user": "u-2"}})
    undone = story.decide("undone")
    story.admin("POST", "/v1/outcomes", {"ref": "undone", "correct": False})
    undo_review(story.ledger, Caller("default", "admin", frozenset(SCOPES)), undone["job_id"])
    story.outcome("held", correct=False, note="Came before its decision")
    story.outcome("joined", best="Keep it")
    story.decide("joined")
    labelled = {"ref": "labelled", "category": "labels", "choice": "spam", "probabilities": [0.7, 0.3]}
    story.write("agent", "/v1/decisions", labelled | {"trace": "t-1", "step": 2, "decided_at": "2026-02-01T00:00:00Z"})
    story.outcome("labelled", best="ham")
    story.write("other", "/v1/decisions", {"ref": "between", "confidence": 0.6})

    (folder / "rows.csv").write_text(CSV)
    with (folder / "rows.csv").open("rb") as file:
        _import_file(story.ledger, operator, file, FileOptions())
    story.judge.name = "test:second"
    story.ledger.judges.get = lambda _: story.judge
    replay(story.ledger, operator, "local:second", ReplayQuery(limit=2), Quiet())
    story.judge.name = "test:scripted"

    story.admin("POST", "/v1/specs", {"name": "halves", "edges": [0, 0.5, 1]})
    story.admin("PUT", "/v1/policy", {"max_error": 0.2, "min_outcomes": 20})
    story.admin("PUT", "/v1/policy", {"category": "leads", "outcome_due": "1h"})
    story.record_run("proven", range(80), 0.99, True)
    story.record_run("proven", range(80, 100), 0.35, False)
    story.record_run("restarted", range(5), 0.99, True)
    story.admin("GET", "/v1/policy")
    story.admin("POST", "/v1/policy/restarts", {"category": "restarted"})
    story.record_run("restarted", range(5, 8), 0.99, True)
    story.write("agent", "/v1/decisions", {"ref": "automated", "category": "proven", "judge": "m", "confidence": 0.99})
    story.admin("POST", "/v1/regrades/draw", {"count": 2})
    story.run_chores()
    story.clock.advance(hours=2)
    story.run_chores()

    question = {"task": "Keep this one?", "options": ["Keep it", "Drop it"], "category": "leads"}
    story.judge.answers(JudgeFailed("The judge gave no answer."))
    story.send("agent", "POST", "/v1/decide", question | {"ref": "failed"})
    story.judge.answers(None)
    story.judge.gate.clear()
    story.ledger.wait_seconds = 0
    story.send("agent", "POST", "/v1/decide", question | {"ref": "running"})


def main(folder, out):
    path, judge, clock = folder / "ledger.db", ScriptedJudge(), Clock()
    settings = load_settings({"HITRATE_DATABASE_URL": f"sqlite:///{path}"})
    with (
        open_ledger(settings, judges=ScriptedJudges(settings.judges, judge), clock=clock) as ledger,
        serving(ledger) as url,
    ):
        assert ledger.revision == "0006"
        secrets = {name: create_token(ledger, NewToken(name=name, scopes=scopes)) for name, scopes in TOKENS.items()}
        secrets["other"] = create_token(ledger, NewToken(name="other", project="other", scopes=["admin"]))
        revoke_token(ledger, "default", "revoked")
        story = Story(ledger, judge, clock, url, secrets)
        tell(story, folder)

        export = b"".join(export_archive(ledger, Caller("default", "cli", frozenset(SCOPES))))
        rows = [json.loads(line) for line in export.splitlines()]
        decisions = [one["row"] for one in rows if one.get("table") == "decisions"]
        # Of the long runs, one decision in ten is enough.
        shown = [
            row
            for n, row in enumerate(decisions)
            if row["status"] != "awaited" and (not row["ref"].startswith("proven-") or n % 10 == 0)
        ]
        paths = READS + [f"/v1/decisions/{row['job_id']}" for row in shown]
        reads = {path: story.send("admin", "GET", path).json() for path in paths}
        answers = {"now": clock().isoformat(), "secrets": secrets, "writes": story.writes, "reads": reads}
        with closing(sqlite3.connect(path)) as connection:
            dump = "\n".join(connection.iterdump())
        judge.gate.set()
    files = {
        "ledger.sql": dump.encode(),
        "export.jsonl": export,
        "answers.json": json.dumps(answers, indent=1).encode(),
    }
    for name, content in files.items():
        (out / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]))
