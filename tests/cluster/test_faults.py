"""No post is lost and none is counted twice, whatever breaks."""

import json
import time

import pytest

from tests.cluster import require_extra

require_extra()

from claimwatch.ingest.kafka.messages import MAX_MESSAGE_BYTES, encode
from claimwatch.ingest.kafka.topics import Outgoing
from tests.cluster.broker import until
from tests.cluster.rig import short_posts

pytestmark = pytest.mark.kafka


def sprung(trap):
    assert trap.sprung.wait(180), "No worker began an insert."


def test_a_worker_killed_mid_batch_again_and_again_loses_nothing(cluster):
    posts = []
    for round_ in range(4):
        written = round_ % 2 == 1  # killed with the rows on disk, but before it heard so
        posts += (more := short_posts(range(len(posts), len(posts) + 250)))
        trap = cluster.trap(after_writing=written)
        cluster.publish(more)
        worker = cluster.start("worker")
        sprung(trap)
        committed = cluster.committed()
        time.sleep(1)  # room for a wrong commit to land
        assert cluster.committed() == committed <= cluster.stored() - written
        worker.kill()
        trap.released.set()
        assert cluster.lag() > 0
    worker = cluster.start("worker")
    cluster.drain()
    cluster.assert_holds_exactly(posts)
    assert "passed over" not in worker.log  # Faust brought them, and not the safety net


def test_a_second_worker_joins_mid_batch_shares_the_work_and_leaves(cluster):
    posts = short_posts(range(1200))
    trap = cluster.trap()
    trap.fails = False
    cluster.publish(posts[:400])
    first = cluster.start("worker")
    sprung(trap)
    second = cluster.start("worker").ready()
    until(cluster.stored, "the second worker stores posts while the first is held")
    trap.released.set()
    cluster.drain()

    def handled():
        return [worker.metrics()["claimwatch_posts_total"] for worker in (first, second)]

    before = handled()
    cluster.publish(posts[400:800])
    cluster.drain()
    assert all(now > then for now, then in zip(handled(), before, strict=True))

    cluster.publish(posts[800:])
    second.stop()
    cluster.drain()
    cluster.assert_holds_exactly(posts)
    first.stop()


def test_sigterm_finishes_the_batch_and_commits_it(cluster):
    trap = cluster.trap()
    trap.fails = False
    cluster.publish(short_posts(range(1000)))
    worker = cluster.start("worker")
    sprung(trap)
    worker.process.terminate()
    time.sleep(1)
    assert worker.process.poll() is None
    trap.released.set()
    assert worker.process.wait(120) == 0
    assert 0 < cluster.committed() == cluster.stored() <= 100


def test_a_broker_killed_mid_batch_is_waited_for_by_the_worker_and_by_ingest(cluster, tmp_path):
    posts = short_posts(range(10**17, 10**17 + 600))
    file = tmp_path / "posts.csv"
    # The second half is due seconds after the first, by when the broker is down.
    times = ["2022-06-01T10:00:00Z"] * 300 + ["2022-06-01T11:00:00Z"] * 300
    rows = (f"{post.id},{at},{post.text}\n" for post, at in zip(posts, times, strict=True))
    file.write_text("id,created_at,text\n" + "".join(rows))
    worker = cluster.start("worker").ready()
    trap = cluster.trap()
    trap.fails = False
    ingest = cluster.start("ingest", file, "--speed", 1)
    sprung(trap)
    cluster.broker.kill()
    try:
        trap.released.set()
        until(lambda: "lag" in worker.waiting_for(), "the worker reports the outage")
    finally:
        cluster.broker.start()
    assert ingest.process.wait(180) == 0, ingest.log
    cluster.drain()
    assert cluster.stored() == 600
    worker.ready().stop()


def test_a_store_that_is_gone_is_waited_for_and_the_backlog_stays_in_kafka(cluster):
    posts = short_posts(range(1500))
    worker = cluster.start("worker").ready()
    trap = cluster.trap(after_writing=True)
    cluster.publish(posts[:300])
    sprung(trap)
    trap.released.set()
    cluster.stop_store()
    cluster.publish(posts[300:])
    until(lambda: "store" in worker.waiting_for(), "the worker reports the outage")
    assert worker.get("/health")[0] == 503
    until(lambda: worker.metrics()["claimwatch_lag_messages"] >= 1200, "the lag shows")
    cluster.start_store()
    cluster.drain()
    cluster.assert_holds_exactly(posts)

    worker.ready()
    cluster.stop_store()
    cluster.publish(short_posts([2000]))
    until(lambda: "store" in worker.waiting_for(), "the worker reports the outage")
    worker.stop()
    assert cluster.lag() == 1
    cluster.start_store()


def test_bad_messages_among_good_ones_become_dead_letters_and_can_be_sent_again(cluster, cli):
    posts = short_posts(range(90))
    good = json.loads(encode("default", posts[0]))

    def changed(**fields):
        return json.dumps(good | {"post": good["post"] | fields}).encode()

    bad = {
        b"\xff\x1b[2J": "Invalid JSON",
        None: "Invalid JSON",
        json.dumps(good | {"version": 2}).encode(): "version",
        changed(text="\ud800"): "Invalid JSON",
        changed(created_at="9999-01-01T00:00:00Z"): "created_at",
        changed(likes=10**30): "likes",
        changed(text="x" * 3_000_000): "larger than",
    }
    producer = cluster.topics._producer
    producer.config["max_request_size"] = 4_000_000
    for number, value in enumerate(bad):
        cluster.publish(posts[number * 10 : number * 10 + 10])
        cluster.topics.send(cluster.kafka.topic, [Outgoing(b"\xfe%d" % number, value)])
    cluster.publish(posts[len(bad) * 10 :])
    worker = cluster.start("worker")
    cluster.drain()
    cluster.assert_holds_exactly(posts)
    assert worker.metrics()["claimwatch_dead_letters_total"] == len(bad)

    letters = sorted(cli("dead-letters", "list", "--json").lines, key=lambda row: row["key"])
    for letter, (value, reason) in zip(letters, bad.items(), strict=True):
        assert reason in letter["reason"]
        assert letter["size"] == len(value or b"")
        assert letter["value"] == (value or b"")[:MAX_MESSAGE_BYTES].decode(
            errors="backslashreplace"
        )
    table = cli("dead-letters", "list").stdout
    assert len(table.splitlines()) == 1 + len(bad)
    assert "\x1b" not in table

    worker.stop()
    assert cli("dead-letters", "resend", "--json").lines == [{"sent": 6, "too_large": 1}]
    assert cli("dead-letters", "list", "--json").lines == []
    assert cluster.lag() == 6
