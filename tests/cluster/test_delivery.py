"""What a worker does when its consumer passes messages over, or a post trips the pipeline."""

import pytest

from claimwatch.ingest.kafka import dead_letters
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


def test_a_post_that_trips_the_model_waits_as_a_dead_letter_until_it_is_fixed(cluster, classifier):
    class Faulty:
        def classify_prepared(self, texts):
            if POSTS[5].text in texts:
                raise ValueError("no such token")
            return classifier.classify_prepared(texts)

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
