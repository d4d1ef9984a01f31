"""The caller's `version`."""

import pytest

from hitrate.store.series import list_series
from tests.support.doors import Refused


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_version_is_in_the_answer_and_is_part_of_the_request(door):
    assert door.decide(version="2")["version"] == "2"
    assert door.record(ref="r", confidence=0.9)["version"] is None
    with pytest.raises(Refused, match="taken by another decision"):
        door.record(ref="r", confidence=0.9, version="2")


def test_each_version_has_a_record_of_its_own(books, ledger, http):
    _, _, second = books.record(3, version=[None, "1", "2"].__getitem__)
    with ledger.store.reading() as tx:
        assert {series.version for series in list_series(tx, "default").values()} == {None, "1", "2"}
    for path, key in (("/v1/decisions", "decisions"), ("/v1/queue", "items")):
        assert [row["ref"] for row in http.get(path, params={"version": "2"}).json()[key]] == [second]
