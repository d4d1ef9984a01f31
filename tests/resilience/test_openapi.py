"""Schemathesis, with valid and invalid requests for every operation. EXAMPLES=100 looks further."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.traffic import Traffic, every

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def try_operation(operation, url, headers):
    @settings(
        max_examples=int(os.environ.get("EXAMPLES", "4")),
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]))
    def call(case):
        case.call_and_validate(base_url=url, headers=headers, checks=CHECKS, timeout=120)

    call()


# Postgres is the stricter about values, and so the likelier to fail.
@pytest.mark.parametrize("database", ["postgres"])
@pytest.mark.slow
def test_no_request_gets_a_500_and_every_reply_fits_the_schema(url, http, api, ledger, admin):
    # So that replies have something in them: a fit, a proof, a queue and a held outcome.
    fields = {"task": lambda place: f"Keep {place}?", "options": ["keep", "drop"], "choice": "A"}
    Traffic(ledger, admin).settle([*every(10, 60), None], **fields)
    api.report_outcome(ref="early", best="A")
    document = http.get("/openapi.json").json()
    operations = [result.ok() for result in schemathesis.openapi.from_dict(document).get_all_operations()]
    assert len(operations) == sum(map(len, document["paths"].values()))
    failures = []
    for operation in operations:
        try:
            try_operation(operation, url, {"authorization": http.headers["authorization"]})
        except BaseExceptionGroup as group:
            failures.append(group)
    if failures:
        raise BaseExceptionGroup("Operations that broke the schema", failures)
