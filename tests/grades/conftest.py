import pytest


@pytest.fixture
def grade(http):
    """A function that sends one grade, and returns its status and the outcome, or the code of its error."""

    def send(ref, name, value, params=None, **fields):
        reply = http.post("/v1/grades", json={"ref": ref, "name": name, "value": value, **fields}, params=params).json()
        return reply["error"]["code"] if reply["error"] else (reply["status"], reply["outcome"])

    return send


@pytest.fixture
def view(http):
    return lambda ref: http.get("/v1/decisions", params={"ref": ref}).json()["decisions"][0]
