"""Schemathesis makes requests from the OpenAPI schema, valid and not, for the real model."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def schema(server):
    return schemathesis.openapi.from_url(f"{server.url}/openapi.json")


@pytest.mark.parametrize("path", ["/translate", "/detect", "/explain"])
def test_no_request_gets_500_or_a_reply_outside_the_schema(schema, path):
    operation, statuses = schema[path]["POST"], set()

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))
    def check(case):
        statuses.add(case.call_and_validate(checks=CHECKS).status_code)

    check()
    assert statuses == {200, 400}


@pytest.mark.parametrize("path", ["/languages", "/info", "/health"])
def test_the_other_routes_match_the_schema(schema, path):
    assert schema[path]["GET"].Case().call_and_validate(checks=CHECKS).status_code == 200
