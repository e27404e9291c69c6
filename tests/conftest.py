import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings

from claimwatch.classifiers.classifier import Classifier
from claimwatch.settings import Settings
from claimwatch.store.connection import Store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a data folder of its own, and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("CLAIMWATCH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CLAIMWATCH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def store(home):
    """The real engine, in this process. Commands that a test starts join it."""
    with Store(Settings()) as store:
        store.command("SELECT 1")
        yield store


@pytest.fixture(scope="session")
def classifier():
    return Classifier()


class Result(subprocess.CompletedProcess):
    @property
    def lines(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture
def cli():
    """Run the command in a new process, as a user would."""

    def run(*arguments, input=None, status=0):
        command = [sys.executable, "-m", "claimwatch", *map(str, arguments)]
        done = subprocess.run(command, input=input, capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return Result(command, done.returncode, done.stdout, done.stderr)

    return run
