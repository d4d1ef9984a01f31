import pytest

from tests.support.common import ADMIN_TOKEN, code_blocks


@pytest.mark.parametrize("page", ["docs/guides/clients.md", "clients/python/README.md"])
def test_the_python_in_the_docs_runs(page, url, http, api, monkeypatch):
    monkeypatch.setenv("HITRATE_URL", url)
    monkeypatch.setenv("HITRATE_TOKEN", ADMIN_TOKEN)
    refs = [str(number) for number in range(100)]
    http.post("/v1/decisions", json=[{"ref": ref, "confidence": 0.9, "category": "ticket-routing"} for ref in refs])
    http.post("/v1/outcomes", json=[{"ref": ref, "correct": True} for ref in refs])

    for block in code_blocks(page, "python"):
        names = {}
        exec(block, names)
        for name in [name for name in names if name.startswith("test_")]:
            names[name]()
    assert api.table(category="default")["hits"] == 1
