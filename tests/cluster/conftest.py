import pytest

from tests.cluster.broker import Broker, missing_programs
from tests.required import require


@pytest.fixture(scope="package")
def broker(tmp_path_factory):
    missing = ", ".join(missing_programs())
    require(
        not missing, f"A real Kafka broker needs Java 17, Maven and OpenSSL. Missing: {missing}"
    )
    with Broker(tmp_path_factory.mktemp("broker")) as broker:
        yield broker


@pytest.fixture
def cluster(broker, tmp_path, monkeypatch):
    """Commands that the test runs with `cli` are part of it too."""
    from tests.cluster.rig import Cluster  # needs the extra, which a conftest cannot skip for

    quick = {"partitions": 4, "session_seconds": 4, "batch_size": 100, "batch_seconds": 0.2}
    with Cluster(broker, tmp_path, **quick) as cluster:
        for name, value in cluster.variables.items():
            monkeypatch.setenv(name, value)
        yield cluster
