"""Apache's Kafka broker from Maven Central, as one KRaft node on loopback."""

import hashlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from platformdirs import user_cache_path

POM = Path(__file__).with_name("pom.xml")
PASSWORD = "invented-password"
_QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx384m"]

_PROPERTIES = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller},\\
  SASL_SSL://127.0.0.1:{sasl},SSL://127.0.0.1:{tls}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL
log.dirs={folder}/data
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
controller.quorum.election.timeout.ms=300
log.cleaner.dedupe.buffer.size=4000000
message.max.bytes=4000000
ssl.keystore.type=PEM
ssl.keystore.location={folder}/identity.pem
ssl.truststore.type=PEM
ssl.truststore.location={folder}/certificate.pem
listener.name.ssl.ssl.client.auth=required
sasl.enabled.mechanisms=SCRAM-SHA-512
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=\\
  org.apache.kafka.common.security.scram.ScramLoginModule required;
"""


def missing_programs():
    return [name for name in ("java", "mvn", "openssl") if not shutil.which(name)]


def until(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting until {what}."
        time.sleep(0.2)
    return result


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [held.getsockname()[1] for held in sockets]
    for held in sockets:
        held.close()
    return ports


def _run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def _jars():
    cache = user_cache_path("claimwatch-tests", ensure_exists=True)
    folder = cache / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not folder.exists():
        partial = tempfile.mkdtemp(dir=cache)
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        _run("mvn", "-B", "-q", "-f", POM, goal, f"-DoutputDirectory={partial}")
        os.rename(partial, folder)  # noqa: PTH104
    return folder


class Broker:
    """Listens in plain text, with SCRAM over TLS, and with TLS that asks for a certificate."""

    def __init__(self, folder):
        self.folder = folder
        self.port, controller, self.sasl_port, self.tls_port = free_ports(4)
        self.certificate, self.key = folder / "certificate.pem", folder / "key.pem"
        _run(
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=broker"),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", self.key),
            *("-out", self.certificate),
        )
        (folder / "identity.pem").write_text(self.key.read_text() + self.certificate.read_text())
        self._properties = folder / "server.properties"
        self._properties.write_text(
            _PROPERTIES.format(
                folder=folder,
                port=self.port,
                controller=controller,
                sasl=self.sasl_port,
                tls=self.tls_port,
            )
        )
        self._java = ["java", *_QUICK_JVM, "-cp", f"{_jars()}/*"]
        _run(
            *(*self._java, "kafka.tools.StorageTool", "format", "-c", self._properties),
            *("-t", "Y2xhaW13YXRjaC10ZXN0cw"),
            *("--add-scram", f"SCRAM-SHA-512=[name=claimwatch,password={PASSWORD}]"),
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        log = self.folder / "broker.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [*self._java, "kafka.Kafka", self._properties], stdout=output, stderr=output
            )

        def started():
            assert self._process.poll() is None, log.read_text()[-5000:]
            return "Kafka Server started" in log.read_text()

        try:
            until(started, "the broker starts")
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self._process.kill()
        self._process.wait()
