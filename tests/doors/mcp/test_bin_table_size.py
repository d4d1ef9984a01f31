import json

import pytest

from hitrate.reports.bins import SHORT_CHARACTERS
from tests.support.common import ADMIN_TOKEN
from tests.support.doors import mcp_door


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_agent_gets_the_largest_tables_and_is_told_how_to_see_the_rest(url, http, api):
    rows = [{"ref": f"r{place}", "category": f"c{min(place, 99)}", "confidence": 0.9} for place in range(101)]
    http.post("/v1/decisions", json=rows).raise_for_status()
    with mcp_door(url, ADMIN_TOKEN) as door:
        short, narrowed = door.bin_table(), door.bin_table(category="c50")
    assert len(json.dumps(short["tables"], separators=(",", ":"))) <= SHORT_CHARACTERS + 100
    assert len(short["tables"]) + short["left_out"] == len(api.bin_table()["tables"]) == 100
    assert short["tables"][-1]["category"] == "c99"
    assert f"{short['left_out']} of 100 tables" in short["advice"]
    assert (len(narrowed["tables"]), narrowed["left_out"], narrowed["advice"]) == (1, 0, None)
