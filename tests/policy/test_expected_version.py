from concurrent.futures import ThreadPoolExecutor


def test_of_two_changes_that_expect_one_version_only_one_is_stored(http):
    def put(max_error):
        return http.put("/v1/policy", json={"max_error": max_error, "expected_version": 0})

    with ThreadPoolExecutor() as pool:
        saved, *refused = sorted(pool.map(put, (0.01, 0.02, 0.03, 0.04)), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in (saved, *refused)] == [200, 409, 409, 409]
    assert "at version 1, and not 0" in refused[0].text
    policy = http.get("/v1/policy").json()
    assert (policy["version"], policy["max_error"]) == (1, saved.json()["max_error"])
    assert http.put("/v1/policy", json={"max_error": 0.2, "expected_version": 0, "dry_run": True}).status_code == 409


def test_null_puts_one_threshold_back(http):
    def put(**thresholds):
        return http.put("/v1/policy", json={"category": "leads", "thresholds": thresholds}).json()

    put(auto=0.9, review=0.7)
    assert put(auto=None)["thresholds"] == {"auto": 0.85, "review": 0.7, "review_elevated": 0.45}
    assert put(review=None)["categories"] == {}
