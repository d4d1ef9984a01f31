import json

import pytest

COLUMNS = {"confidence": {"0": 0.9, "1": 0.6}, "correct": {"0": True, "1": False}}


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("names", [("confidence", "correct"), ("p", "ok")])
def test_a_frame_saved_by_column_is_refused_with_the_way_to_save_it(cli, tmp_path, indent, names):
    (tmp_path / "frame.json").write_text(json.dumps(dict(zip(names, COLUMNS.values(), strict=True)), indent=indent))
    refused = cli("report", "frame.json")
    assert refused.status != 0
    assert 'orient="records"' in refused.err
