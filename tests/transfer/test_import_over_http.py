import pytest

from hitrate.transfer import import_file
from tests.support.doors import http_client

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def post(client, content, kind="text/csv", **params):
    return client.post("/v1/outcomes", content=content, headers={"content-type": kind}, params=params)


def test_a_csv_is_answered_as_an_array_is(http, api):
    first = api.decide()["job_id"]
    api.record(ref="b", confidence=0.9)
    text = f"Job ID;ref;confidence;best;correct\n{first};;x;drop;\n;b;;;\n;c;;;1\nnone;;;;1\n;b;;;maybe\n;\0;;;\n"
    response = post(http, text)
    body = response.json()
    assert response.status_code == 422
    assert [result["status"] for result in body["results"]] == ["stored", "skipped", "held", *["rejected"] * 3]
    assert body["results"][3]["error"]["code"] == "unknown_decision"
    assert body["results"][4]["error"]["message"].startswith("Line 6: correct: 'maybe'")
    assert body["ignored_columns"] == ["confidence"]
    assert api.get_result(first)["outcome"] == "miss"


def test_a_nightly_export_may_skip_strangers_and_let_the_latest_stand(http, api):
    api.record(ref="a", confidence=0.9)
    text = "id,correct,occurred_at\na,1,01/02/2026\nb,1,01/02/2026\na,0,02/02/2026\n"
    rules = {"unmatched": "skip", "on_conflict": "latest", "map": "ref=id"}
    assert "?dates=dmy" in post(http, text, **rules).json()["results"][0]["error"]["message"]
    for _ in range(2):
        assert post(http, text, **rules, dates="dmy").status_code == 200
    assert (api.table()["n"], api.table()["hits"]) == (1, 0)
    assert http.get("/v1/outcomes/held").json()["held"] == []


@sqlite_only
def test_a_csv_that_lost_its_line_breaks_does_not_pass_for_an_empty_one(http):
    response = post(http, "ref,correct,team\na,1,web\nb,0,web\n".replace("\n", ""))
    assert (response.status_code, "--data-binary" in response.text) == (422, True)
    assert [post(http, empty).status_code for empty in ("ref,correct,team\n", "ref,correct")] == [200, 200]


@sqlite_only
def test_the_charset_comes_from_the_content_type(http):
    content = "ref,correct\ncafé,1\n".encode("cp1252")
    assert "charset=cp1252" in post(http, content).json()["error"]["message"]
    assert post(http, content, "text/csv; charset=windows-1252").json()["results"][0]["ref"] == "café"
    for charset in ("zlib", "nothing", "utf-32", "idna", "punycode"):
        assert post(http, content, f"text/csv; charset={charset}").status_code == 422


@sqlite_only
def test_a_csv_needs_the_scope_and_has_a_limit(http, url, new_token, monkeypatch):
    with http_client(url, new_token("decide", "read")) as agent:
        assert post(agent, "ref,correct\na,1\n").status_code == 403
    monkeypatch.setattr(import_file, "CSV_BODY_ROWS", 2)
    assert "limit of 2 rows" in post(http, "ref,correct\n" + "a,1\n" * 3).json()["error"]["message"]
    assert http.get("/v1/outcomes/held").json()["held"] == []


def test_advice_names_parameters_and_leaves_a_cell_that_looks_like_a_flag_alone(http):
    message = post(http, "ref,correct\na,--map x\n").json()["results"][0]["error"]["message"]
    assert message.startswith("Line 2: correct: '--map x' is not true or false")
    assert message.endswith("or use ?missing=.")
