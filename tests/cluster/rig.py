"""A cluster for tests and benchmarks: real role processes, a real broker and the real engine."""

import json
import os
import re
import subprocess
import sys
import threading
import urllib.error
import urllib.request
import uuid
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta

import chdb
from prometheus_client.parser import text_string_to_metric_families

from claimwatch.ingest.kafka.settings import KafkaSettings
from claimwatch.ingest.kafka.topics import BrokerError, Topics
from claimwatch.records import Post
from claimwatch.settings import Settings
from claimwatch.store import rollups
from claimwatch.store.connection import Store
from claimwatch.store.endpoint import Endpoint
from claimwatch.stream_processors.publishing import Publisher
from claimwatch.stream_processors.vitals import Vitals
from tests.cluster.broker import until

_SECRET = "invented-secret"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def short_posts(numbers):
    """Invented posts over ten days. Each text differs, so that the model reads every one."""
    start = datetime(2022, 6, 1, tzinfo=UTC)
    return [
        Post(
            platform="x",
            key=str(n),
            id=str(n),
            created_at=start + timedelta(days=n % 10, seconds=n % 86_400),
            text=f"to the {n}",
            author=f"account{n % 50}",
        )
        for n in numbers
    ]


class Trap:
    """Holds the next insert of posts, which leaves its worker in the middle of a batch."""

    def __init__(self, after_writing):
        self.after_writing = after_writing
        self.sprung, self.released = threading.Event(), threading.Event()
        self.fails = True


class _Server(Endpoint):
    trap = None

    def run(self, statement, database):
        trap = self.trap
        if not (trap and re.match(rb"INSERT INTO `?posts\b", statement)):
            return super().run(statement, database)
        self.trap = None
        if trap.after_writing:
            super().run(statement, database)
        trap.sprung.set()
        trap.released.wait(300)
        if trap.fails:
            raise RuntimeError("Code: 210. The connection broke.")
        return b"" if trap.after_writing else super().run(statement, database)


class Role:
    def __init__(self, arguments, environment, log):
        self._log = log
        with log.open("w") as output:
            command = [sys.executable, "-m", "claimwatch", *map(str, arguments)]
            self.process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path):
        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"Health is at (\S+)/health", self.log)

        try:
            with _DIRECT.open(until(address, "the role starts")[1] + path, timeout=60) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def waiting_for(self):
        return json.loads(self.get("/health")[1])["waiting"]

    def ready(self):
        until(lambda: self.get("/health")[0] == 200, "the role is healthy")
        return self

    def metrics(self):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return {sample.name: sample.value for family in families for sample in family.samples}

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(120) == 0, self.log
        assert "Traceback" not in self.log, self.log


class Cluster:
    """Topics and a store of its own. This process owns the engine and serves it to the roles."""

    def __init__(self, broker, folder, **kafka):
        self.broker, self.folder = broker, folder
        name = f"test-{uuid.uuid4().hex[:8]}"
        kafka = {"brokers": f"127.0.0.1:{broker.port}", "topic": name, "group": name} | kafka
        self.kafka = KafkaSettings(**kafka)
        self.roles = []
        self._resources = resources = ExitStack()
        resources.callback(chdb.connect(str(folder / "engine")).close)  # keeps the engine loaded
        self._server = _Server(folder / "engine", _SECRET)
        resources.callback(lambda: self._server.close())
        url = f"http://127.0.0.1:{self._server.server_port}"
        self.variables = {f"CLAIMWATCH_KAFKA_{k.upper()}": str(v) for k, v in kafka.items()} | {
            "CLAIMWATCH_HOME": str(folder / "roles"),
            "CLAIMWATCH_CLICKHOUSE_URL": url,
            "CLAIMWATCH_CLICKHOUSE_PASSWORD": _SECRET,
        }
        self.store = resources.enter_context(
            Store(Settings(clickhouse_url=url, clickhouse_password=_SECRET))
        )
        self.store.command("SELECT 1")
        self.topics = resources.enter_context(Topics(self.kafka))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for role in self.roles:
            role.kill()
        self._resources.close()

    def start(self, *arguments, **variables):
        log = self.folder / f"{arguments[0]}-{len(self.roles)}.log"
        self.roles.append(Role(arguments, os.environ | self.variables | variables, log))
        return self.roles[-1]

    def publish(self, events, dataset="default"):
        Publisher(self.topics, dataset, Vitals("ingest")).replay(events)

    def trap(self, after_writing=False):
        self._server.trap = trap = Trap(after_writing)
        self._resources.callback(trap.released.set)
        return trap

    def stop_store(self):
        self._server.close()

    def start_store(self):
        self._server = _Server(self.folder / "engine", _SECRET, self._server.server_port)

    def unread(self):
        def answer():
            with suppress(BrokerError):
                return self.topics.unread(self.kafka.topic, self.kafka.group)

        return until(answer, "Kafka answers").values()

    def lag(self):
        return sum(map(len, self.unread()))

    def committed(self):
        return sum(offsets.start for offsets in self.unread())

    def drain(self):
        def drained():
            running = [role for role in self.roles if role.process.poll() is None]
            assert running, self.roles[-1].log
            return self.lag() == 0

        until(drained, "every message is committed")

    def stored(self):
        return self.store.rows("SELECT count() AS n FROM current_posts")[0]["n"]

    def assert_holds_exactly(self, posts):
        """Each post is there once, and each day's published total is its number of posts."""
        keys = [row["key"] for row in self.store.rows("SELECT key FROM current_posts")]
        assert sorted(keys) == sorted(post.key for post in posts)
        rollups.refresh(self.store)
        days = self.store.rows("SELECT start, posts FROM totals WHERE step = 'day'")
        expected = {}
        for post in posts:
            expected[post.created_at.date()] = expected.get(post.created_at.date(), 0) + 1
        assert {day["start"].date(): day["posts"] for day in days} == expected
