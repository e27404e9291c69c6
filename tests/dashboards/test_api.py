import csv
import io
import json
import socket
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest

from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.dashboards.api import classification
from claimwatch.records import Coverage
from claimwatch.settings import Settings
from claimwatch.store import coverage
from claimwatch.store.connection import Store
from tests.dashboards.stormy import INSULT, STORM, client_of, put_stormy_days
from tests.invented import labelled, post, put


@pytest.fixture
def client(store):
    put_stormy_days(store)
    return client_of(store)


def test_days_and_words_are_those_of_the_commands(client, cli):
    assert client.get("/api/daily").json()["days"] == cli("daily", "--gaps", "--json").lines
    spikes = client.get(f"/api/words?{STORM}").json()["spikes"]
    assert "cyclone" in [spike["term"] for spike in spikes]
    assert spikes == cli("words", "--from", "2022-06-22", "--to", "2022-06-23", "--json").lines


def test_a_filter_gives_one_count_in_the_total_the_list_and_the_export(client, store):
    put(store, [post(at="2022-06-22T01:00")], "other")
    for query, expected in [
        (STORM, 198),
        (f"{STORM}&dataset=other", 1),
        (f"{STORM}&claim=5&platform=bluesky", 6),
        ("claim=1_7&reposts=false", 48),
        ("search=IDIOT&account=@heckler&hate=true&hate_target=community", 6),
        ("word=cyclone&word=lands&contrarian=false&stance=neutral&model=test", 48),
        ("hour=2022-06-22T08:00:00Z&scored=true&outliers=false", 5),
        ("hour=2022-06-21T22:59&hours=4", 11),
        ("hour=2022-06-22T09:00&hours=3&mention=@Coast", 3),
        ("mention=coas", 0),
    ]:
        counts = (
            client.get(f"/api/total?{query}").json()["posts"],
            client.get(f"/api/posts?{query}&limit=1").json()["count"],
            len(client.get(f"/api/export?{query}&format=jsonl").text.splitlines()),
        )
        assert counts == (expected,) * 3, query


def test_a_filter_that_looks_like_sql_or_a_placeholder_is_only_text(store):
    odd = "a\\' -- \x00 %(dataset)s {where} {x:string} $a$ /* insert into x; format json limit 0"
    put(store, [labelled(post(odd, author=odd, platform=odd), terms=[odd], model=odd), post()])
    filters = dict.fromkeys(("search", "platform", "word", "model"), odd)
    filters["account"] = f"{odd}:{odd}"
    client = client_of(store)
    for route in ("posts", "queue"):
        assert client.get(f"/api/{route}", params=filters).json()["count"] == 1
    for route in ("hourly", "expected", "words", "accounts", "corrected", "reviews", "export"):
        assert client.get(f"/api/{route}", params=filters).status_code == 200, route


def test_bad_requests_are_told_what_is_wrong(client):
    for route, status, words in [
        ("daily?from=yesterday", 422, "from: "),
        ("daily?from=86400", 422, "from: "),
        ("daily?to=2022-02-30", 422, "to: "),
        ("daily?from=2022-06-09&to=2022-06-08", 422, "after it ends"),
        ("daily?dataset=it's %25(x)s", 404, "'it's %(x)s' has no posts"),
        (f"daily?dataset={'x' * 65}", 422, "dataset: "),
        ("posts?claim=9", 422, "claim must be one of"),
        ("posts?hours=2", 422, "goes with hour"),
        ("posts?offset=10001", 422, "offset: "),
        ("words?top=0", 422, "top: "),
        ("export?format=pdf", 422, "format: "),
        ("report?from=2030-01-01", 422, "no posts in those days"),
        ("episodes/2022-06-02", 404, "no such episode"),
        ("audits/a1", 404, "no such audit"),
        ("videos/v1", 404, "no such video"),
    ]:
        response = client.get(f"/api/{route}")
        assert (response.status_code, words in response.json()["detail"]) == (status, True), route
    assert len(client.get("/api/daily?from=0001-01-01&to=9999-12-31").json()["days"]) == 25


def test_an_archives_episodes_follow_its_posts_and_say_which_texts_are_hateful(client, store):
    def listed():
        return [episode["id"] for episode in client.get("/api/episodes").json()]

    assert listed() == ["2022-06-22"]
    assert client.get("/api/episodes/2022-06-22/explanation").json()["hateful_texts"] == [INSULT]
    put(store, [post(at="2022-06-28T12:00")])
    assert listed() == ["2022-06-26-gap", "2022-06-22"]


def test_a_bulletin_does_not_name_the_account_of_a_filter(client):
    bulletin = client.get(f"/api/report?{STORM}&mention=coast").text
    assert "mentioning one account" in bulletin and "@coast" not in bulletin


def test_reviews_are_checked_signed_and_exported_as_text(store, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_ANALYSTS", "desk:twelve-letters")
    put(store, [labelled(post("=1+1", key="a/b c", platform=""), "5_2")])
    client, this = client_of(store), {"platform": "", "key": "a/b c"}
    client.auth = ("desk", "twelve-letters")
    for wrong in ({"claim": "9_9"}, {"claim": "0_0", "contrarian": True}):
        assert client.put("/api/reviews", params=this, json=wrong).status_code == 422
    assert client.put("/api/reviews", params=this, json={"claim": "1_7"}).json()["contrarian"]
    (shown,) = client.get("/api/posts").json()["posts"]
    assert (shown["claim"], shown["review"]["claim"]) == ("5_2", "1_7")
    assert store.rows("SELECT reviewer FROM reviews") == [{"reviewer": "desk"}]
    (row,) = csv.DictReader(io.StringIO(client.get("/api/reviews").content.decode("utf-8-sig")))
    assert (row["text"], row["claim"]) == ("'=1+1", "1_7")


def test_collection_is_judged_by_when_a_feed_last_reported(store):
    client, now = client_of(store), datetime.now(UTC)
    assert client.get("/api/collection").json()["state"] == "archive"
    for minutes, state in [(60, "stopped"), (10, "late"), (0, "healthy")]:
        start, end = now - timedelta(hours=2), now - timedelta(minutes=minutes)
        coverage.write(
            store, "default", [Coverage(source="x", start=start, end=end, complete=True)]
        )
        assert client.get("/api/collection").json()["state"] == state
    beats = [{"role": "worker", "instance": str(n), "healthy": n > 0, "lag": 7} for n in range(2)]
    store.insert("heartbeats", beats)
    found = client.get("/api/collection").json()
    assert (found["troubled"], found["waiting"]) == (["worker"], 14)


def test_a_batch_gets_the_models_labels_in_order_unless_too_many_wait(classifier, monkeypatch):
    monkeypatch.setattr(classification, "_classifier", lambda _: classifier)
    batch = {"texts": ["Global warming is a hoax.", "", "We must cut emissions now."]}
    labels = client_of(Store(Settings())).post("/api/classify", json=batch).json()
    assert labels == json.loads(json.dumps(list(map(asdict, classifier.classify(batch["texts"])))))
    monkeypatch.setattr(classification, "BATCHES_AT_ONCE", 0)
    assert client_of(Store(Settings())).post("/api/classify", json=batch).status_code == 429


def test_every_claim_is_described_and_answered():
    claims = client_of(Store(Settings())).get("/api/taxonomy").json()["claims"]
    assert list(claims) == list(CLAIMS)
    assert len({claim["rebuttal"] for claim in claims.values()}) == 18
    assert all(claim["rebuttal"].startswith("https://") for claim in claims.values())


def test_a_store_that_is_down_is_a_503():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with Store(Settings(clickhouse_url=url)) as store:
            response = client_of(store).get("/api/daily")
    assert response.status_code == 503
    assert "The store failed" in response.json()["detail"]
