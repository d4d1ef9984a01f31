"""The Python client with NumPy values and data frames."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from hitrate_client import Client
from tests.support.common import ADMIN_TOKEN

THEN = datetime(2020, 1, 2, tzinfo=UTC)


@pytest.fixture
def client(url):
    with Client(url, ADMIN_TOKEN) as client:
        yield client


def test_numpy_values_are_sent_as_plain_ones(client):
    answer = client.record(
        probabilities=np.array([0.25, 0.75], np.float32),
        options=np.array(["cat", "dog"]),
        step=np.int64(3),
        confidence=np.float32("nan"),
        decided_at=np.datetime64("NaT", "ns"),
        ref=pd.NA,
        metadata={"size": np.int8(2), "gap": np.nan},
    )
    assert client.report_outcome(job_id=answer["job_id"], correct=np.True_, best=np.nan)["outcome"] == "hit"
    stored = client.get_result(answer["job_id"], wait_seconds=np.int64(0))
    assert (stored["confidence"], stored["step"], stored["metadata"]) == (0.75, 3, {"size": 2})
    with pytest.raises(ValueError, match="no time zone"):
        client.record(confidence=0.5, decided_at=np.datetime64("2020-01-02", "ns"))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_is_a_batch_whose_gaps_are_absent(client, frame):
    decisions = {
        "ref": [1, 2, None],
        "confidence": [0.9, float("nan"), 0.6],
        "probabilities": [None, [0.2, 0.8], None],
        "category": ["a", None, "a"],
        "step": [0, None, 2],
        "decided_at": [THEN, None, THEN],
    }
    assert client.record_many(frame(decisions))["stored"] == 3
    receipts = client.report_outcomes(frame({"ref": [1, 2], "correct": [0, None], "best": [None, "B"]}))
    assert [receipt["outcome"] for receipt in receipts["results"]] == ["miss", "hit"]
    first, second = (client.get_result(receipt["job_id"]) for receipt in receipts["results"])
    assert (first["ref"], first["step"], datetime.fromisoformat(first["decided_at"])) == ("1", 0, THEN)
    assert (second["category"], second["confidence"]) == ("default", 0.8)


@pytest.mark.parametrize("gap", [pd.NaT, np.datetime64("NaT", "ns"), pd.NA])
def test_a_gap_never_widens_an_erasure(client, gap):
    with pytest.raises(ValueError, match="absent only"):
        client.erase(category="a", before=gap)
