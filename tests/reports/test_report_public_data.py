import csv
import json

import pytest

from tests.support.common import shared_data

pytestmark = pytest.mark.slow
FIELDS = {"n": "n", "accuracy": "hit_rate", "mean_confidence": "mean_confidence", "ece_left": "ece"}
FIELDS |= {"brier": "brier", "auroc": "auroc"}


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["llm-confidence", "fivethirtyeight"])
def test_an_import_gives_every_expected_value(cli, name):
    folder = shared_data(name)
    edges = ",".join(str(i / 10) for i in range(11))
    assert cli("spec", "declare", "right", "--edges", edges, "--closed", "right").status == 0
    assert cli("import", folder / "decisions.csv").status == 0
    left, right = (
        {
            (table["category"], table["judge"]): table
            for table in json.loads(cli("report", "--json", "--spec", spec).out)["tables"]
        }
        for spec in ("deciles", "right")
    )

    expected = {(row.pop("category"), row.pop("judge")): row for row in read(folder / "expected.csv")}
    assert left.keys() == expected.keys()
    for key, row in expected.items():
        found = {column: left[key][field] for column, field in FIELDS.items()} | {"ece_right": right[key]["ece"]}
        assert found == pytest.approx({column: float(value) for column, value in row.items()}, abs=1e-9, rel=0), key

    bins = {(*key, bin["lo"], bin["hi"], bin["n"], bin["hits"]) for key in left for bin in left[key]["bins"]}
    rows = [list(row.values()) for row in read(folder / "expected-bins.csv")]
    assert bins == {(*row[:2], *map(float, row[2:])) for row in rows}
