"""The roles on a good day, and what they say when they are set up wrongly."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.cluster import require_extra

require_extra()

from kafka import TopicPartition

from claimwatch.errors import UserError
from claimwatch.ingest.kafka.settings import KafkaSettings
from claimwatch.ingest.kafka.topics import Topics
from claimwatch.records import Removal
from claimwatch.settings import Settings
from claimwatch.store.connection import Store
from tests.cluster.broker import PASSWORD, until
from tests.cluster.rig import Cluster, short_posts
from tests.ingest.feeds.networks import commit, jetstream

pytestmark = pytest.mark.kafka

TEXTS = (
    "Climate change is a hoax #ClimateScam",
    "Sea levels keep rising, so we must cut emissions https://example.org/a?b=1",
    "Der Klimawandel ist eine große Gefahr für uns alle",
    'It\'s "warm" \\ 100% 🔥\nCO2 is plant food',
    "🌍",
)
ROWS = "SELECT * EXCEPT (stored_at, version) FROM current_posts ORDER BY key"


def archive(path):
    """With a repeat, an edit, deletions before and after their posts, a notice and a bad line."""

    def tweet(number, **more):
        return {
            "id_str": str(1_532_000_000_000_000_000 + number),
            "created_at": f"Wed Jun 0{1 + number % 3} {number % 24:02}:00:00 +0200 2022",
            "full_text": TEXTS[number % len(TEXTS)],
            "user": {"id_str": str(number % 7), "screen_name": f"account{number % 7}"},
            "favorite_count": number,
        } | more

    def deletion(number):
        return {"delete": {"status": {"id_str": tweet(number)["id_str"], "user_id_str": "1"}}}

    history = [tweet(4)["id_str"], tweet(304)["id_str"]]
    edit = tweet(304, edit_history={"initial_tweet_id": history[0], "edit_tweet_ids": history})
    records = [deletion(9), *map(tweet, range(240)), tweet(3), edit, deletion(5)]
    lines = [*map(json.dumps, records), '{"limit": {"track": 5}}', '{"id_str": "1", "full_text":']
    path.write_text("\n".join(lines) + "\n")
    return path


def test_a_file_gives_the_same_rows_and_daily_numbers_as_embedded(
    broker, tmp_path, cli, monkeypatch
):
    file = archive(tmp_path / "tweets.jsonl")
    (replayed,) = cli("replay", file, "--json", "--dataset", "june").lines
    days = cli("daily", "--json", "--dataset", "june").lines
    with Store(Settings()) as store:
        rows = store.rows(ROWS)
    assert len(rows) == sum(day["posts"] for day in days) == 238
    assert sum(row["revision"] for row in rows) == 1

    with Cluster(broker, tmp_path, batch_size=50) as cluster:
        for name, value in cluster.variables.items():
            monkeypatch.setenv(name, value)
        cluster.start("worker")
        for _ in range(2):
            (ingested,) = cli("ingest", file, "--json", "--dataset", "june").lines
            cluster.drain()
            assert cluster.store.rows(ROWS) == rows
        assert cli("daily", "--json", "--dataset", "june").lines == days
    assert ingested["read"] == replayed["read"]
    assert ingested["read"] == sum(ingested[n] for n in ("published", "skipped", "rejected"))
    assert (ingested["published"], ingested["rejected"]) == (242, replayed["rejected"])


def test_analytics_counts_late_posts_and_both_roles_report_how_they_are(cluster):
    def totals():
        found = cluster.store.rows("SELECT step, sum(posts) AS n FROM totals GROUP BY step")
        return {row["step"]: row["n"] for row in found}

    worker, analytics = cluster.start("worker"), cluster.start("analytics", "--every", 0.5)
    posts = short_posts(range(40))
    cluster.publish(posts[:30])
    until(lambda: totals() == {"day": 30, "hour": 30}, "the first posts are counted")
    cluster.publish([*posts[25:], Removal(platform="x", kind="post", target="0")])
    until(lambda: totals() == {"day": 39, "hour": 39}, "late posts are counted on their days")
    cluster.drain()

    until(lambda: worker.metrics()["claimwatch_lag_messages"] == 0, "the lag is known")
    metrics = worker.metrics()
    assert metrics["claimwatch_posts_total"] == 45
    assert metrics["claimwatch_batch_seconds_sum"] > 0
    assert metrics["claimwatch_newest_post_age_seconds"] > 365 * 86_400
    assert analytics.ready().metrics()["claimwatch_batch_seconds_count"] >= 2
    assert worker.get("/other")[0] == 404

    cluster.stop_store()
    until(lambda: "store" in analytics.waiting_for(), "analytics reports the outage")
    cluster.start_store()
    analytics.ready().stop()
    worker.stop()
    beats = cluster.store.rows(
        "SELECT role, sum(posts) AS posts, max(newest_post_at) AS newest, argMax(healthy, at) AS ok"
        " FROM heartbeats GROUP BY role ORDER BY role"
    )
    assert beats == [
        {"role": "analytics", "posts": 0, "newest": None, "ok": True},
        {"role": "worker", "posts": 45, "newest": max(p.created_at for p in posts), "ok": True},
    ]


def test_a_live_feed_reaches_the_store_with_its_deletions_and_coverage(cluster):
    times = [datetime(2025, 3, 1, 12, minute, tzinfo=UTC) for minute in range(4)]
    frames = [commit(number, at) for number, at in enumerate(times[:3])]
    frames.append(commit(3, times[3], rkey="r1", operation="delete"))
    cluster.start("worker")
    with jetstream(frames) as (url, _):
        ingest = cluster.start("ingest", "bluesky", "--server", url, "--dataset", "live")
        covered = "SELECT 1 FROM coverage WHERE dataset = 'live' AND toMinute(end) = 3"
        until(lambda: cluster.store.rows(covered), "the feed's last minute is stored")
        assert ingest.ready().metrics()["claimwatch_posts_total"] == 3
        ingest.stop()
    cluster.drain()
    rows = cluster.store.rows("SELECT observed_at FROM current_posts ORDER BY observed_at")
    assert [row["observed_at"] for row in rows] == [times[0], times[2]]


def test_a_post_its_edit_and_its_deletion_share_a_partition(cluster):
    (post,) = short_posts([7])
    removal = Removal(platform="x", kind="post", target="7")
    cluster.publish([post, replace(post, id="8", revision=1), removal])
    assert sorted(map(len, cluster.unread())) == [0, 0, 0, 3]


def test_messages_that_expire_unread_are_reported(cluster, caplog):
    topic, group = cluster.kafka.topic, cluster.kafka.group
    cluster.publish(short_posts([1]) * 5)
    (partition,) = (p for p, offsets in cluster.topics.unread(topic, group).items() if offsets)
    cluster.topics.commit(topic, group, {partition: 1})
    cluster.topics._admin.delete_records({TopicPartition(topic, partition): 4})
    assert cluster.lag() == cluster.lag() == 1
    assert caplog.text.count("Kafka deleted 3 messages") == 1


def secured(broker, protocol):
    return {"security_protocol": protocol, "tls_ca_file": broker.certificate} | {
        "SSL": {
            "brokers": f"127.0.0.1:{broker.tls_port}",
            "tls_cert_file": broker.certificate,
            "tls_key_file": broker.key,
        },
        "SASL_SSL": {
            "brokers": f"127.0.0.1:{broker.sasl_port}",
            "sasl_mechanism": "SCRAM-SHA-512",
            "sasl_username": "claimwatch",
            "sasl_password": PASSWORD,
        },
    }[protocol]


@pytest.mark.parametrize("protocol", ["SSL", "SASL_SSL"])
def test_both_clients_work_over_tls_with_a_certificate_or_a_password(broker, tmp_path, protocol):
    with Cluster(broker, tmp_path, **secured(broker, protocol)) as cluster:
        cluster.publish(posts := short_posts(range(20)))
        worker = cluster.start("worker").ready()
        cluster.drain()
        cluster.assert_holds_exactly(posts)
        assert "passed over" not in worker.log


@pytest.mark.parametrize("wrong", [{"sasl_password": "wrong-one"}, {"tls_ca_file": None}])
def test_a_wrong_password_or_an_untrusted_broker_is_refused(broker, monkeypatch, wrong):
    monkeypatch.setattr("claimwatch.ingest.kafka.topics._TIMEOUT_SECONDS", 2)
    settings = KafkaSettings(**secured(broker, "SASL_SSL") | wrong)
    with pytest.raises(UserError, match="password and certificates") as refusal, Topics(settings):
        pass
    assert "wrong-one" not in str(refusal.value)
