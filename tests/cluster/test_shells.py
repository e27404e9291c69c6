"""The parts of the roles that need no broker."""

import asyncio
import socket
from datetime import UTC, datetime, timedelta

import pytest

from tests.cluster import require_extra

require_extra()

from claimwatch.errors import UserError
from claimwatch.ingest.kafka.settings import KafkaSettings
from claimwatch.ingest.kafka.topics import Message, Topics
from claimwatch.stream_processors.publishing import Pace
from claimwatch.stream_processors.worker.inbox import Inbox


@pytest.mark.parametrize(("size", "length", "held"), [(3, 1, 3), (1000, 2**20, 16)])
def test_a_batch_that_is_full_by_count_or_bytes_holds_the_stream_up(size, length, held):
    async def run():
        inbox = Inbox(size, seconds=3600)

        async def stream():
            for offset in range(2 * held):
                await inbox.room()
                inbox.add(Message(0, offset, None, bytes(length)))

        streaming = asyncio.create_task(stream())
        batches = [await inbox.take(60), await inbox.take(60)]
        await streaming
        return [[message.offset for message in batch] for batch in batches]

    assert asyncio.run(run()) == [list(range(held)), list(range(held, 2 * held))]


def test_a_batch_that_never_fills_is_cut_by_time():
    async def run():
        inbox = Inbox(100, seconds=0.01)
        assert await inbox.take(0.01) == []
        inbox.add(message := Message(0, 0, None, b""))
        assert await inbox.take(3600) == [message]

    asyncio.run(run())


def test_a_paced_replay_keeps_the_archives_rhythm_but_not_its_long_silences():
    pace, start = Pace(3600), datetime(2022, 1, 1, tzinfo=UTC)
    due = [pace.due(start + timedelta(hours=hours)) for hours in (0, 1, 0.5, 3, 2000, 2001)]
    assert [at - due[0] for at in due] == pytest.approx([0, 1, 1, 3, 8, 9])


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("BROKERS", "kafka", "CLAIMWATCH_KAFKA_BROKERS"),
        ("TOPIC", "a b", "CLAIMWATCH_KAFKA_TOPIC"),
        ("SASL_PASSWORD", "invented", "CLAIMWATCH_KAFKA_SECURITY_PROTOCOL"),
        ("SECURITY_PROTOCOL", "SASL_SSL", "CLAIMWATCH_KAFKA_SASL_USERNAME"),
        ("TLS_CA_FILE", __file__, "CLAIMWATCH_KAFKA_SECURITY_PROTOCOL"),
    ],
)
def test_a_bad_or_idle_setting_is_named(monkeypatch, name, value, named):
    monkeypatch.setenv(f"CLAIMWATCH_KAFKA_{name}", value)
    with pytest.raises(UserError, match=named):
        KafkaSettings()


def test_a_broker_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("claimwatch.ingest.kafka.topics._TIMEOUT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(UserError, match=address), Topics(KafkaSettings(brokers=address)):
            pass


def test_a_health_port_that_is_taken_is_named(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("CLAIMWATCH_HEALTH_PORT", str(taken.getsockname()[1]))
        assert "CLAIMWATCH_HEALTH_PORT" in cli("analytics", status=1).stderr


def test_a_missing_extra_names_the_install_command(cli, tmp_path, monkeypatch):
    (tmp_path / "faust.py").write_text("raise ModuleNotFoundError(name='faust')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert 'pip install ".[cluster]"' in cli("worker", status=1).stderr
