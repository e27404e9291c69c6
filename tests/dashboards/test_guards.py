"""Host, Origin, sizes and the login. None of them needs a store."""

import re

import pytest

from claimwatch.dashboards import login
from claimwatch.dashboards.guards import LONGEST_BODY, LONGEST_QUERY
from claimwatch.errors import UserError
from claimwatch.settings import Settings
from claimwatch.store.connection import Store
from tests.dashboards.stormy import client_of

ANALYST, READER = ("analyst", "twelve:letters"), ("editor", "other-letters")


@pytest.fixture
def open_client():
    return client_of(Store(Settings()))


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_ANALYSTS", ":".join(ANALYST))
    monkeypatch.setenv("CLAIMWATCH_READERS", ":".join(READER))
    monkeypatch.setenv("CLAIMWATCH_BASE_URL", "https://desk.example/watch")
    return client_of(Store(Settings()))


def log_in(client, name, password, **more):
    return client.post("/api/session", json={"name": name, "password": password}, **more)


def test_with_no_login_only_loopback_names_are_served_and_always_under_the_policy(monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_BASE_URL", "https://desk.example")
    client = client_of(Store(Settings()))
    ours, others = ["localhost:9000", "[::1]:8765"], ["desk.example", "localhost.example", "[", ""]
    for host in [*ours, *others, "192.0.2.1"]:
        for route in ("/", "/static/main.js", "/api/taxonomy"):
            response = client.get(route, headers={"Host": host})
            assert response.status_code == (200 if host in ours else 400), host
            policy = response.headers["Content-Security-Policy"]
            assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_a_login_admits_the_public_name_and_bare_addresses(client):
    for host, status in [("desk.example", 200), ("192.0.2.1:8765", 200), ("other.example", 400)]:
        assert client.get("/", headers={"Host": host}).status_code == status
    proxied = log_in(client, *ANALYST, headers={"Origin": "https://desk.example"})
    assert "Secure" in proxied.headers["Set-Cookie"]


def test_other_sites_may_link_to_the_page_and_do_nothing_else(open_client):
    for headers, status in [
        ({"Origin": "http://127.0.0.1"}, 204),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ]:
        assert open_client.delete("/api/session", headers=headers).status_code == status
    linked = {"Sec-Fetch-Site": "cross-site"}
    assert open_client.get("/", headers=linked).status_code == 200
    assert open_client.get("/api/export", headers=linked).status_code == 403


def test_what_is_too_long_or_too_deep_is_refused(open_client):
    def posted(body):
        headers = {"Content-Type": "application/json"}
        return open_client.post("/api/classify", content=body, headers=headers)

    assert open_client.get(f"/api/taxonomy?{'x' * (LONGEST_QUERY + 1)}").status_code == 414
    assert "over 2,097,152 bytes" in posted(b" " * (LONGEST_BODY + 1)).json()["detail"]
    assert posted(iter([b" " * LONGEST_BODY, b" "])).status_code == 413  # of no stated length
    assert posted(b"[" * 100_000).status_code == 400
    for texts in (["x"] * 1001, ["x" * 20_001], "x"):
        refused = open_client.post("/api/classify", json={"texts": texts})
        assert (refused.status_code, refused.json()["detail"][:5]) == (422, "texts")
    assert posted(rb'{"texts": ["\ud800"]}').status_code == 422


def test_every_route_needs_a_login_and_a_reader_can_change_nothing(client):
    paths = client.get("/api/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"{\w+}", "x", path)) for path in paths for method in paths[path]]
    guarded = set(routes) - {("post", "/api/session"), ("delete", "/api/session")}
    assert len(guarded) > 25
    for method, path in guarded:
        assert client.request(method, path).status_code == 401, path
        if method != "get":
            assert client.request(method, path, auth=READER).status_code == 403, path
    assert client.get("/api/session", auth=READER).json() == {"name": "editor", "role": "reader"}


def test_a_browsers_password_for_a_proxy_is_no_wrong_guess(client):
    browser = {"auth": ("proxy", "its-own-password"), "headers": {"Sec-Fetch-Site": "same-origin"}}
    assert client.get("/api/session", **browser).json() == {"detail": "Log in first."}


def test_a_session_ends_at_logout_and_with_time(client, monkeypatch):
    assert log_in(client, ANALYST[0], READER[1]).status_code == 401
    assert log_in(client, "nobody", "").status_code == 401
    cookie = log_in(client, *ANALYST).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert client.get("/api/session").json()["role"] == "analyst"
    client.delete("/api/session")
    assert client.get("/api/session", headers={"Cookie": cookie}).status_code == 401

    monkeypatch.setattr(login, "SESSION_SECONDS", -1)
    log_in(client, *ANALYST)
    assert client.get("/api/session").status_code == 401


def test_guessing_is_stopped_for_a_while_and_open_sessions_go_on(client, monkeypatch):
    log_in(client, *READER)
    guesses = [log_in(client, ANALYST[0], str(n)).status_code for n in range(login.TRIES + 1)]
    assert guesses == [401] * login.TRIES + [429]
    assert client.get("/api/session").status_code == 200
    client.cookies.clear()
    assert int(client.get("/api/session", auth=ANALYST).headers["Retry-After"]) > 0
    monkeypatch.setattr(login, "SECONDS_FOR_TRIES", 0)
    assert log_in(client, *ANALYST).status_code == 200


@pytest.mark.parametrize(
    "pairs", ["name:hush", "hush-without-a-name", ":hush-hush-hush", "editor:hush-hush-hush"]
)
def test_a_bad_setting_is_named_without_its_password(pairs, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_ANALYSTS", pairs)
    monkeypatch.setenv("CLAIMWATCH_READERS", ":".join(READER))
    with pytest.raises(UserError, match="CLAIMWATCH_ANALYSTS") as refusal:
        login.LoginSettings()
    assert "hush" not in str(refusal.value)
