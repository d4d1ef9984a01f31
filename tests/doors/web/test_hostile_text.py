import csv
import io
from urllib.parse import urlsplit

import pytest

from hitrate.alerts.models import NewAlert
from hitrate.alerts.queries.alerts import add_alert
from hitrate.domain.access import SCOPES, Caller
from tests.support.dashboard import Page
from tests.support.doors import HttpDoor, http_client
from tests.support.traffic import Traffic

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


def hostile(field):
    return f"""=1+1"'></title></svg><evil onload=x href=javascript:x>{{{{7*7}}}}&lt;%2F#?&a=`{field}"""


def test_every_field_stays_text_on_every_page_and_in_every_file(ledger, url, new_token, new_visitor, clock):
    project, name, category, judges = hostile("project"), hostile("token"), hostile("category"), ("judge", "rival")
    traffic = Traffic(ledger, Caller(project, name, frozenset(SCOPES)))
    token = new_token("admin", name=name, project=project)
    options = [{"id": hostile(f"id{n}"), "description": hostile(f"option{n}")} for n in range(2)]
    texts = {field: hostile(field) for field in ("category", "task", "rationale", "trace")}
    fields = texts | {"options": options, "choice": hostile("id0"), "metadata": {hostile("key"): [hostile("value")]}}
    with http_client(url, token) as client:
        api = HttpDoor(client)
        client.post("/v1/specs", json={"name": hostile("spec"), "edges": [0, 1]}).raise_for_status()
        for judge in judges:
            api.record(ref=hostile(f"ref-{judge}"), judge=hostile(judge), confidence=0.9, **fields)
        api.report_outcome(ref=hostile("ref-judge"), best=hostile("best"), note=hostile("note"))
        api.record(ref=hostile("ref-waiting"), judge=hostile("judge"), confidence=0.95, **fields)
        api.report_outcome(ref=hostile("held"), best=hostile("best"), note=hostile("note"))
        client.post("/v1/regrades", json={"ref": hostile("ref-judge"), "correct": True}).raise_for_status()
    traffic.put(category=category, pins=[{"lo": 0.9, "action": "refuse", "judge": hostile("judge")}])
    about = {"category": category, "judge": hostile("judge"), "text": hostile("alert")}
    ledger.store.write(lambda tx: add_alert(tx, NewAlert(project, "drift", "one", **about), clock()))

    dashboard = new_visitor(token)
    pages = [
        dashboard.open(),
        dashboard.open().follow(hostile("judge")).press("Apply", beside=hostile("rival")),
        dashboard.open("/settings", category=category).press("Try", pin_0_judge=hostile("rival")),
        dashboard.open("/settings").press("Try", spec=hostile("unknown"), max_error="0.1"),
        dashboard.open("/decisions", find=hostile("find")),
        dashboard.open("/judge", category=category, judge=hostile("nobody")),
        dashboard.open("/", **{hostile("parameter"): "1"}),
    ]
    followed, files, seen = {"/docs"}, [], ""
    for page in pages:
        seen += page.html.get_text()
        assert not page.html.select("evil, [onload], [style], script:not([src])"), page.response.url
        for href in (a["href"] for a in page.html.select("a") if a["href"][0] != "#"):
            parts = urlsplit(href)
            assert (parts.scheme, parts.netloc, parts.fragment) == ("", "", ""), href
            # One link of each shape is enough.
            shape = parts.path + ",".join(sorted(pair.partition("=")[0] for pair in parts.query.split("&")))
            if shape not in followed and "parameter" not in href:
                followed.add(shape)
                response = dashboard.client.get(href).raise_for_status()
                if parts.path.endswith(".csv"):
                    files.append(response.content.decode("utf-8-sig"))
                else:
                    pages.append(Page(dashboard.client, response))

    wanted = [*texts, *judges, "project", "token", "id0", "option1", "key", "best", "note", "held", "spec", "alert"]
    assert [field for field in wanted if hostile(field) not in seen] == []
    assert hostile("rival") in "".join(pages[1].texts("svg title"))
    cells = [cell for text in files for row in csv.reader(io.StringIO(text)) for cell in row]
    assert {f"'{hostile(field)}" for field in ("category", "task", "id0", "held", "ref-judge")} <= set(cells)
    assert not [cell for cell in cells if cell.startswith("=")]
