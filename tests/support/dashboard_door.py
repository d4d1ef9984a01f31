"""The dashboard as a driver for shared scenarios. It takes no decisions, so writes go straight to the ledger."""

import asyncio

from pydantic_core import to_jsonable_python

from hitrate.domain.errors import HitrateError
from hitrate.doors.mcp.tools import TOOLS
from tests.support.dashboard import words
from tests.support.doors import Door, Refused


def _number(text):
    return None if text == "–" else float(text.replace(",", ""))


class DashboardDoor(Door):
    """Its reads hold only what the pages show, with figures to three places."""

    def __init__(self, dashboard, ledger, caller):
        self.dashboard, self.ledger, self.caller = dashboard, ledger, caller

    def call(self, tool, fields):
        if tool == "get_result":
            return _read_decision(self.dashboard.open(f"/decisions/{fields.pop('job_id')}", **fields))
        if tool == "bin_table":
            overview = self.dashboard.open("/", sort="name", **fields)
            links = overview.html.select('.ranking a[href^="/judge"]')
            return {"tables": [_read_table(self.dashboard.open(link["href"])) for link in links]}
        try:
            return to_jsonable_python(asyncio.run(TOOLS[tool].run(self.ledger, self.caller, fields)))
        except HitrateError as error:
            raise Refused({"code": error.code, "message": error.message}) from error


def _read_decision(page):
    facts = {words(term): words(term.find_next("dd")) for term in page.html.select(".facts dt")}
    task = page.html.select_one(".task")
    history = []
    for entry in page.html.select(".entry"):
        _said, *note = entry.select(".text")
        history.append({"result": words(entry.select_one(".badge")), "note": note[0].get_text() if note else None})
    return {
        "task": task and task.get_text(),
        "outcome": page.texts(".titled .badge")[0],
        "taken": facts.get("Taken"),
        "history": history,
    }


def _read_table(page):
    summary = page.texts(".summary .muted")[0]
    counts = {}
    for part in summary.split(" · "):
        count, _, name = part.partition(" ")
        counts[name] = count
    n, hit_rate = _number(counts["with an outcome"]), _number(page.terms(".figures")["Hit rate"])
    assert n < 1000, "Hits are worked out from a rate with three places."
    columns = {"n": "n", "pending": "Pending", "mean_confidence": "Claimed", "hit_rate": "Hit rate"}
    return {
        "n": n,
        "hits": round(n * (hit_rate or 0)),
        "hit_rate": hit_rate,
        "pending": _number(counts.get("pending", "0")),
        "void": _number(counts.get("void", "0")),
        "bins": [{name: _number(row[heading]) for name, heading in columns.items()} for row in page.rows("Bins")],
    }
