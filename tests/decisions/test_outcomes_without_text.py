"""An outcome means the same whether its decision's text is kept, erased or never stored."""

import random

import pytest
from sqlalchemy import update

from hitrate.settings import CategorySettings
from hitrate.store.tables.decisions import decisions, outcomes
from tests.support.doors import Refused

WORDS = ["O", "A", "b", "AB", "C", "1", "1.0", "2.00", "2", "007", "7", "Café", " CAFE\u0301", "keep", "x" * 150]
IDS = ["O", "A", "B", "1", "2.0", "keep", "drop"]


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"categories": {"textless": CategorySettings(store_text=False)}})


def random_decision(rng):
    texts = rng.choices(WORDS, k=rng.randint(2, 4))
    probabilities = [0.0] * len(texts)
    probabilities[rng.randrange(len(texts))] = 1.0
    own_ids = [{"id": one, "description": text} for one, text in zip(rng.sample(IDS, len(texts)), texts, strict=True)]
    shapes = [{"options": texts}, {"options": own_ids}, {"choice": texts[0]}, {}]
    shapes = [{"probabilities": probabilities, **shape} for shape in shapes]
    return rng.choice([*shapes, {"choice": texts[0], "confidence": 0.8}])


def random_outcome(rng):
    says = rng.choice([{"best": rng.choice(WORDS + IDS)}] * 4 + [{"correct": False}])
    return {**says, "correction": rng.random() < 0.4}


@pytest.mark.parametrize("seed", range(2))
def test_outcomes_mean_the_same_with_and_without_text(http, seed):
    rng = random.Random(seed)
    cases = [(random_decision(rng), [random_outcome(rng) for _ in range(5)]) for _ in range(100)]
    held_first = {place for place in range(len(cases)) if rng.random() < 0.3}

    def post(path, body):
        return http.post(path, json=body).raise_for_status().json()

    def report(category, places, turns):
        body = [{"ref": f"{category}{place}", **cases[place][1][turn]} for place in places for turn in turns]
        results = http.post("/v1/outcomes", json=body).json()["results"]
        return [(one["status"], one["outcome"], one["outside_options"], one["error"]) for one in results]

    def run(category):
        said = report(category, held_first, [0])
        if category == "erased":
            post("/v1/erasures", {"since": "2000-01-01"})
        body = [{"ref": f"{category}{place}", "category": category, **case[0]} for place, case in enumerate(cases)]
        assert post("/v1/decisions", body)["stored"] == len(cases)
        said += report(category, range(0, len(cases), 2), [1])
        if category == "erased":
            assert post("/v1/erasures", {"category": category}) == {"erased": len(cases)}
        said += report(category, range(len(cases)), [2, 3, 4, 2, 1])
        listed = http.get("/v1/decisions", params={"category": category}).json()["decisions"]
        return said, {one["ref"].removeprefix(category): [e["result"] for e in one["history"]] for one in listed}

    kept = run("kept")
    assert {("stored", "hit", False), ("stored", "miss", False), ("stored", "miss", True)} < {s[:3] for s in kept[0]}
    assert run("erased") == kept
    assert run("textless") == kept


def test_answers_that_were_never_offered_count_without_text(api):
    options = [{"id": "keep", "description": "Keep the lead"}, {"id": "drop", "description": "Drop it"}]
    for best in ["keep"] * 6 + ["Call them"] * 4:
        job_id = api.record(options=options, choice="keep", confidence=0.9, category="textless")["job_id"]
        api.report_outcome(job_id=job_id, best=best)
    assert api.table()["hit_rate"] == 0.6


def as_released(ledger):
    """0.1.0 stored no digests of answers."""
    with ledger.store.writing() as tx:
        tx.execute(update(decisions).values(answer_digests=None))
        tx.execute(update(outcomes).values(best_digest=None))


def test_where_no_digests_were_kept_hits_and_misses_are_refused_alike(api, http, ledger):
    api.record(ref="r", options=["O", "A", "B", "AB"], choice="O", confidence=0.9)
    api.report_outcome(ref="r", best="AB")
    http.post("/v1/erasures", json={"ref": "r"}).raise_for_status()
    as_released(ledger)
    for best in ("O", "A", "D", "never offered"):
        with pytest.raises(Refused, match="Send correct instead"):
            api.report_outcome(ref="r", best=best, correction=True)
    assert api.report_outcome(ref="r", best="AB")["status"] == "duplicate"
    assert api.report_outcome(ref="r", correct=True, correction=True)["outcome"] == "hit"


def test_a_best_that_was_stored_with_no_digest_is_still_compared(api, http, ledger):
    long = "word " * 100
    api.report_outcome(ref="r", best=long)
    as_released(ledger)
    assert api.report_outcome(ref="r", best=long.upper())["status"] == "duplicate"
    http.post("/v1/erasures", json={"ref": "r"}).raise_for_status()
    job_id = api.record(ref="r", options=[long, "other"], choice="A", confidence=0.9)["job_id"]
    assert api.get_result(job_id)["outcome"] == "hit"


def test_options_that_are_only_ids_take_any_best(api):
    api.record(ref="r", options=[{"id": one, "description": ""} for one in ("x", "y")], choice="x", confidence=0.9)
    assert api.report_outcome(ref="r", best="z")["outside_options"]
