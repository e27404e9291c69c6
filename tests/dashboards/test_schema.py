"""Schemathesis makes requests from the OpenAPI description, sound ones and broken ones."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from claimwatch.cli.serving import serving
from claimwatch.dashboards.api import classification
from tests.dashboards.stormy import client_of, put_stormy_days, put_video

REQUESTS = int(os.environ.get("SCHEMATHESIS_REQUESTS", "3"))  # of each kind, for each route
CHECKS = [
    schemathesis.checks.not_a_server_error,
    status_code_conformance,
    response_schema_conformance,
]


def test_no_request_gets_a_5xx_or_a_reply_that_is_not_described(store, classifier, monkeypatch):
    monkeypatch.setattr(classification, "_classifier", lambda _: classifier)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    put_stormy_days(store)
    put_video(store)
    client = client_of(store)
    audit = client.post("/api/audits", json={"size": 30}).json()["id"]
    # A made-up name gets a 404 before anything else is looked at.
    known = {
        "episode": "2022-06-22",
        "audit": audit,
        "post": client.get(f"/api/audits/{audit}/posts").json()[0]["id"],
        "video": "v1",
    }
    answered = set()

    with serving(store, "default", "127.0.0.1", 0) as url:
        schema = schemathesis.openapi.from_url(f"{url}api/openapi.json", timeout=300)
        operations = [found.ok() for found in schema.get_all_operations()]
        for operation in operations:
            for mode in schemathesis.GenerationMode:

                @settings(
                    max_examples=REQUESTS,
                    phases=[Phase.generate],
                    suppress_health_check=list(HealthCheck),
                )
                @given(operation.as_strategy(generation_mode=mode), st.integers(0, 3))
                def ask(case, as_made):
                    if as_made < 3:
                        (case.query or {}).pop("dataset", None)
                        case.path_parameters = {name: known[name] for name in case.path_parameters}
                    if case.call_and_validate(checks=CHECKS, timeout=300).status_code < 300:
                        answered.add(case.operation.label)

                takes_input = operation.query or operation.body
                if takes_input or mode == schemathesis.GenerationMode.POSITIVE:
                    ask()
    assert len(answered) >= len(operations) - 2  # a review needs a post's key
