import socket

import pytest
from fastapi.testclient import TestClient

from claimwatch.dashboards.app import create_app
from claimwatch.settings import Settings
from claimwatch.store.connection import Store
from tests.dashboards.stormy import put_stormy_days
from tests.invented import labelled, post, put

STORM = "from=2022-06-08&to=2022-06-09"


def client_of(store):
    return TestClient(create_app(store, "default", "127.0.0.1"), base_url="http://127.0.0.1")


@pytest.fixture
def client(store):
    put_stormy_days(store)
    return client_of(store)


def test_days_and_words_are_those_of_the_commands(client, cli):
    assert client.get("/api/daily").json()["days"] == cli("daily", "--gaps", "--json").lines
    spikes = client.get(f"/api/words?{STORM}").json()["spikes"]
    assert [spike["term"] for spike in spikes] == ["cyclone", "weather"]
    assert spikes == cli("words", "--from", "2022-06-08", "--to", "2022-06-09", "--json").lines


def test_a_total_counts_the_posts_of_its_range_and_dataset(client, store):
    hateful = labelled(post(at="2022-06-08T01:00"), None, hate=True, hate_target="community")
    put(store, [hateful])
    put(store, [post(at="2022-06-08T01:00")], "other")
    total = client.get("/api/daily?from=2022-06-05&to=2022-06-08").json()["total"]
    assert total["days"] == {"whole": 3, "partial": 0, "gap": 1}
    assert (total["posts"], total["scored"], total["contrarian"]) == (121, 120, 33)
    assert (total["contrarian_share"], total["hate_share"]) == (33 / 120, 1 / 121)
    assert {code: n for code, n in total["claims"].items() if n} == {"1_7": 24, "5_2": 9}
    assert client.get("/api/daily?dataset=other").json()["total"]["posts"] == 1


def test_bad_requests_are_told_what_is_wrong(client):
    for route, status, words in [
        ("daily?from=yesterday", 422, "from: "),
        ("daily?from=86400", 422, "from: "),
        ("daily?to=2022-02-30", 422, "to: "),
        ("daily?from=2022-06-09&to=2022-06-08", 422, "is after"),
        ("daily?dataset=it's %25(x)s", 404, "'it's %(x)s' has no posts"),
        (f"daily?dataset={'x' * 65}", 422, "dataset: "),
        ("words?from=2022-06-08", 422, "to: Field required"),
        ("words?from=2022-06-09&to=2022-06-08", 422, "after it ends"),
        (f"words?{STORM}&among=some", 422, "among: "),
        (f"words?{STORM}&top=0", 422, "top: "),
    ]:
        response = client.get(f"/api/{route}")
        assert (response.status_code, words in response.json()["detail"]) == (status, True), route


def test_the_widest_range_is_answered(client):
    everything = "from=0001-01-01&to=9999-12-31"
    assert len(client.get(f"/api/daily?{everything}").json()["days"]) == 10
    assert client.get(f"/api/words?{everything}").json() == {
        "posts": 300,
        "baseline": [],
        "spikes": [],
    }


def test_a_store_that_is_down_is_a_503():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with Store(Settings(clickhouse_url=url)) as store:
            response = client_of(store).get("/api/daily")
    assert response.status_code == 503
    assert "The store failed" in response.json()["detail"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("[::1]:8765", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
    ],
)
def test_only_loopback_names_are_served_and_always_under_the_policy(host, status):
    for route in ("/", "/static/main.js", "/api/taxonomy"):
        response = client_of(Store(Settings())).get(route, headers={"Host": host})
        assert response.status_code == status
        policy = response.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_every_route_is_described():
    described = client_of(Store(Settings())).get("/api/openapi.json").json()
    assert set(described["paths"]) == {"/api/datasets", "/api/taxonomy", "/api/daily", "/api/words"}
    assert "contrarian_share" in described["components"]["schemas"]["Total"]["properties"]
