"""What a worker does when its consumer passes messages over, or a post trips the pipeline."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.cluster import require_extra

require_extra()

from kafka import TopicPartition

from claimwatch.analytics.daily import daily
from claimwatch.ingest.kafka import dead_letters
from claimwatch.records import Coverage
from claimwatch.stream_processors.publishing import Publisher
from claimwatch.stream_processors.vitals import Vitals
from claimwatch.stream_processors.worker.delivery import Delivery
from tests.cluster.rig import Cluster, short_posts

pytestmark = pytest.mark.kafka

POSTS = short_posts(range(12))


@pytest.fixture
def cluster(broker, tmp_path):
    with Cluster(broker, tmp_path, partitions=1, batch_size=8) as cluster:
        cluster.publish(POSTS)
        cluster.messages = list(cluster.topics.read(cluster.kafka.topic, 0, range(len(POSTS))))
        yield cluster


def delivery(cluster, classifier):
    return Delivery(cluster.topics, cluster.store, classifier, Vitals("worker"))


def test_no_offset_is_offered_past_a_message_that_never_came(cluster, classifier):
    worker, messages = delivery(cluster, classifier), cluster.messages
    assert worker.settle([messages[3], messages[6]]) == {0: 7}
    cluster.assert_holds_exactly(POSTS[:7])
    assert worker.settle([messages[11]]) == {0: 12}
    cluster.assert_holds_exactly(POSTS)


def test_what_another_worker_committed_is_not_fetched_again(cluster, classifier):
    cluster.topics.commit(cluster.kafka.topic, cluster.kafka.group, {0: 10})
    assert delivery(cluster, classifier).settle(cluster.messages[10:]) == {0: 12}
    cluster.assert_holds_exactly(POSTS[10:])


def test_a_quiet_consumers_backlog_is_fetched_a_batch_at_a_time(cluster, classifier):
    worker = delivery(cluster, classifier)
    assert worker.catch_up(set()) == {}
    assert worker.catch_up({0}) == {0: 8}
    cluster.assert_holds_exactly(POSTS[:8])


def test_no_day_is_whole_while_a_partition_holds_or_has_lost_its_posts(
    broker, tmp_path, classifier
):
    start = datetime(2025, 3, 1, tzinfo=UTC)
    posts = [
        replace(post, created_at=start + timedelta(minutes=30 * number))
        for number, post in enumerate(short_posts(range(48 * 6)))
    ]
    with Cluster(broker, tmp_path, partitions=3) as cluster:
        topic, group = cluster.kafka.topic, cluster.kafka.group
        publisher = Publisher(cluster.topics, "default", Vitals("ingest"))

        def publish(day):
            end = start + timedelta(days=day + 1)
            covered = Coverage(source="bluesky:a", start=start, end=end, complete=True)
            publisher.publish([covered, *posts[48 * day : 48 * day + 48]])

        def whole_after(*partitions):
            cluster.topics.commit(topic, group, delivery(cluster, classifier).catch_up(partitions))
            days = daily(cluster.store, "default")
            return {day.day.day: day.posts for day in days if day.coverage == "whole"}

        publish(0)
        assert whole_after(0, 1) == {}
        assert whole_after(2) == {1: 48}
        publish(1)
        publish(2)
        assert whole_after(1, 2) == {1: 48}
        assert whole_after(0) == {1: 48, 2: 48, 3: 48}

        publish(3)
        expired = {TopicPartition(topic, 1): cluster.topics.unread(topic, group)[1].stop}
        cluster.topics._admin.delete_records(expired)
        publish(4)
        publish(5)
        assert whole_after(0, 1, 2) == {1: 48, 2: 48, 3: 48, 6: 48}


def test_a_post_that_trips_the_model_waits_as_a_dead_letter_until_it_is_fixed(cluster, classifier):
    class Faulty:
        def classify(self, texts):
            if POSTS[5].text in texts:
                raise ValueError("no such token")
            return classifier.classify(texts)

    for _ in range(2):  # as when a batch is delivered again
        assert delivery(cluster, Faulty()).settle(cluster.messages) == {0: 12}
    cluster.assert_holds_exactly(POSTS[:5] + POSTS[6:])
    (letter,) = dead_letters.waiting(cluster.topics)
    assert letter.offset == 5
    assert "no such token" in letter.reason

    cluster.topics.commit(cluster.kafka.topic, cluster.kafka.group, {0: 12})
    assert dead_letters.resend(cluster.topics) == (1, 0)
    assert delivery(cluster, classifier).catch_up({0}) == {0: 13}
    cluster.assert_holds_exactly(POSTS)
