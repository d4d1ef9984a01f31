import pytest

from tests.support.doors import Refused


def test_supplied_scores_are_stored_as_given_and_scales_are_never_pooled(door):
    answer = door.record(confidence=0.7999999999999998, judge="mine", choice="spam")
    assert (answer["confidence"], answer["separation"], answer["choice"]) == (0.7999999999999998, None, "spam")
    door.record(separation=0.5, judge="mine")
    door.record(confidence=0.9, judge="mine", signal="verbalized")
    tables = door.bin_table(by="none")["tables"]
    assert [(t["scale"], t["signal"]) for t in tables] == [
        ("confidence", None),
        ("confidence", "verbalized"),
        ("separation", None),
    ]


def test_probabilities_give_the_choice_and_both_scores(api):
    top = api.record(options=["x", "y", "z"], probabilities=[0.1, 0.6, 0.3])
    assert (top["choice"], top["option"], top["confidence"], top["separation"]) == ("B", "y", 0.6, 0.3)
    other = api.record(options=["x", "y", "z"], probabilities=[0.1, 0.6, 0.3], choice="z")
    assert (other["choice"], other["confidence"], other["separation"]) == ("C", 0.3, 0)


def test_a_repeated_ref_is_the_same_row_unless_its_claim_differs(door):
    first = door.record(ref="r", confidence=0.8, choice="a")
    assert door.record(ref="r", confidence=0.8, choice="a") == first
    with pytest.raises(Refused, match="conflict"):
        door.record(ref="r", confidence=0.9, choice="a")
    assert door.table()["pending"] == 1


def test_the_record_of_a_judge_that_the_server_runs_cannot_be_added_to(door):
    name = door.decide()["judge"]
    with pytest.raises(Refused, match="a judge that this server runs"):
        door.record(confidence=0.9, judge=name)


def test_an_array_needs_refs(http):
    body = http.post("/v1/decisions", json=[{"confidence": 0.5}, {"confidence": 0.5, "ref": "r"}]).json()
    assert "ref is required" in body["results"][0]["error"]["message"]
    assert (body["results"][1]["status"], body["results"][1]["action"]) == ("stored", "review")


@pytest.mark.parametrize("few", [0, 100])
def test_the_list_filters_orders_and_pages_without_gaps(api, http, monkeypatch, few):
    monkeypatch.setattr("hitrate.decisions.queries.listing._FEW_DECISIONS", few)
    scores = [0.5, 0.9, 0.5, 0.1, 0.5]
    items = [{"ref": str(i), "confidence": s, "category": "odd" if i % 2 else "even"} for i, s in enumerate(scores)]
    http.post("/v1/decisions", json=items).raise_for_status()
    api.report_outcome(ref="1", correct=False)

    def refs(**query):
        page = http.get("/v1/decisions", params={"limit": 2, **query}).raise_for_status().json()
        rest = refs(**query | {"cursor": page["next_cursor"]}) if page["next_cursor"] else ""
        return "".join(row["ref"] for row in page["decisions"]) + rest

    assert (refs(), refs(order="oldest")) == ("43210", "01234")
    assert (refs(order="highest_score"), refs(order="lowest_score")) == ("14203", "30241")
    assert (refs(category="odd"), refs(outcome="miss"), refs(outcome="pending"), refs(ref="2")) == (
        "31",
        "1",
        "4320",
        "2",
    )
    assert (refs(action="review"), refs(action="auto"), refs(judge="nobody")) == ("43210", "", "")
