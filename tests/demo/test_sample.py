import csv
import io
import re
from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from typer.testing import CliRunner

from claimwatch.analytics.datasets import datasets
from claimwatch.analytics.words import word_spikes
from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.cli import serving
from claimwatch.cli.main import app
from claimwatch.dashboards.api.episodes import list_episodes
from claimwatch.demo import sample
from claimwatch.demo.phrasebook import Phrasebook
from claimwatch.demo.sample import BILL, FIRST_DAY, REPEATER, STORM
from tests.invented import post, put


@pytest.fixture(scope="module")
def posts():
    return list(sample.posts())


def test_every_process_writes_the_same_sample_and_stores_nothing(cli, home, tmp_path, posts):
    cli("demo", "--write", tmp_path / "sample.csv")
    written = cli("demo", "--write", "-").stdout
    assert written == (tmp_path / "sample.csv").read_text("utf-8")
    assert [row["text"] for row in csv.DictReader(io.StringIO(written))] == [p.text for p in posts]
    assert not home.exists()


def test_posts_are_finished_text_from_made_up_accounts(posts):
    assert 5000 <= len(posts) <= 6000
    assert [p.created_at for p in posts] == sorted(p.created_at for p in posts)
    text = "\n".join(f"@{p.author} {p.text}" for p in posts)
    assert not re.search(r"[(){}|]|  |@(?!demo_)|https://(?!news\.example/)", text)


def test_one_account_repeats_itself_and_many_paste_one_text(posts):
    copies = Counter(p.text for p in posts if p.author != REPEATER)
    (pasted,) = (text for text, times in copies.items() if times > 1)
    assert len({p.author for p in posts if p.text == pasted}) > 30
    assert len({p.text for p in posts if p.author == REPEATER}) == 2


def test_the_storm_has_hate_to_blur(classifier):
    phrases = Phrasebook(Random(1))
    insults = classifier.classify([phrases.post("storm_insult") for _ in range(20)])
    assert sum(labels.hate for labels in insults) > 10


def test_every_claim_has_phrases():
    phrases = Phrasebook(Random(1))
    assert len({phrases.phrase(code) for code in CLAIMS}) == 18


def test_days_have_a_rhythm_and_no_empty_hour(posts):
    hours = Counter(p.created_at.hour for p in posts)
    weekdays = Counter(f"{p.created_at:%a}" for p in posts if p.created_at.date() < STORM.first_day)
    assert hours[17] > 2 * hours[3]
    assert weekdays["Wed"] > 1.2 * weekdays["Sun"]
    filled = Counter(day for day, _ in {(p.created_at.date(), p.created_at.hour) for p in posts})
    assert len(filled) == sample.DAYS and min(filled.values()) > 20


def test_each_event_is_an_episode_and_leads_its_word_spikes(store, posts):
    put(store, [post(p.text, p.created_at, author=p.author) for p in posts])
    starts = [episode.first for episode in list_episodes(store, "default")]
    assert starts == [BILL.first_day, STORM.first_day]
    for surge, name in ((STORM, "velmira"), (BILL, "tarnwell")):
        found = word_spikes(store, "default", surge.first_day, surge.first_day + timedelta(2))
        assert (len(found.baseline), found.spikes[0].term) == (28, name)


def test_it_loads_once_into_its_own_dataset_and_serves_that(store, monkeypatch, tmp_path):
    monkeypatch.setattr(sample, "DAYS", 1)
    monkeypatch.setattr(serving, "interrupt_on_sigterm", lambda: None)
    monkeypatch.setattr(serving, "announce_and_wait", print)
    monkeypatch.setattr("webbrowser.open", lambda url: pytest.fail("This is not a terminal."))
    monkeypatch.setenv("CLAIMWATCH_DATASET", "live")
    size = len(list(sample.posts()))

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output

    assert f"{size} were new" in run("demo", "--no-serve")
    again = run("demo", "--port", "0")
    assert "of which 0 were new" in again and "http://127.0.0.1:" in again
    run("demo", "--write", file := str(tmp_path / "sample.csv"))
    assert "stored 0," in run("replay", file, "--dataset", "demo")
    assert [(held.name, held.posts, held.first) for held in datasets(store)] == [
        ("demo", size, FIRST_DAY)
    ]
