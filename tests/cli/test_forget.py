from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from claimwatch.analytics.daily import daily
from claimwatch.cli.commands.forget import app
from claimwatch.errors import UserError
from claimwatch.records import Coverage
from claimwatch.store import coverage, rollups
from claimwatch.stream_processors.batch import process
from tests.invented import post, put
from tests.store.disk import files_with


def keys(store):
    return sorted(row["key"] for row in store.rows("SELECT key FROM posts"))


def test_it_shows_and_asks_and_then_erases_from_the_files(store, home, cli, classifier):
    posts = [
        post("Quokkaberry is warming.", key="1", author="Ada", author_id="9"),
        post("Quokkaberry is cooling.", key="2", author="ada_before", author_id="9"),
        post(key="3"),
    ]
    put(store, posts)
    rollups.refresh(store)
    refused = cli("forget", "--author", "@ADA", input="n\n", status=1)
    assert refused.stdout.splitlines()[1].split() == ["default", "x", "2", *["2022-06-01"] * 2]
    assert keys(store) == ["1", "2", "3"] and files_with(home, "quokkaberry")

    assert "Forgot 2 posts." in cli("forget", "--author", "@ADA", input="y\n").stdout
    assert keys(store) == ["3"] and files_with(home, "quokkaberry") == []
    assert process([*posts, post(author="ada")], "again", store, classifier).removed == 3


def test_posts_go_by_id_address_or_list(store, cli, tmp_path):
    address = "https://town.example/@ada/5"
    mastodon = post(key="uri", id="5", platform="mastodon", url=address)
    put(store, [post(key="1"), post(key="2"), post(key="3"), post(key="4"), mastodon])
    (tmp_path / "ids.txt").write_text("3\n404\n")
    names = ("--post", "1", "--post", "https://twitter.com/ada/status/2?s=20", "--post", address)
    done = cli("forget", *names, "--posts-from", tmp_path / "ids.txt", "--yes", "--json")
    assert done.lines[0]["forgotten"] == 4 and keys(store) == ["4"]
    assert "No stored post matches 404" in done.stderr


def test_an_unknown_name_is_an_error_unless_barred_in_advance(store, cli, classifier):
    assert "Nothing was forgotten" in cli("forget", "--author", "Ada", "--yes", status=1).stderr
    cli("forget", "--author", "Ada", "--platform", "Twitter", "--yes")
    arriving = [post(author="ada"), post(author="ada", platform="mastodon")]
    assert process(arriving, "default", store, classifier).removed == 1


def test_forgotten_days_become_gaps_and_not_quiet_days(store, cli, classifier):
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    start = today - timedelta(days=40)
    old, kept = post(key="old", at=start), post(key="kept", at=today - timedelta(days=1))
    put(store, [old, kept, post(key="repost", at=kept.created_at, repost_of="old")])
    put(store, [post(key="archived")], "archive")
    coverage.write(
        store, "default", [Coverage(source="x:a", start=start, end=today, complete=True)]
    )

    cli("forget", "--before", f"{today - timedelta(days=2):%Y-%m-%d}", "--yes")
    assert keys(store) == ["archived", "kept", "repost"]
    days = daily(store, "default")
    assert [(day.coverage, day.posts) for day in days] == [("whole", 0), ("whole", 2)]
    outcome = process([old, post(at=start)], "default", store, classifier)
    assert (outcome.removed, outcome.stored) == (1, 1)
    assert [day.coverage for day in daily(store, "default")[:2]] == ["partial", "gap"]

    assert cli("forget", "--older-than", "30", "--yes", "--json").lines[0]["forgotten"] == 1


@pytest.mark.parametrize(
    "arguments",
    [(), ("--author", " "), ("--post", "1", "--older-than", "3"), ("--before", "2999-01-01")],
)
def test_an_unclear_choice_is_refused_before_the_store_opens(home, arguments):
    assert isinstance(CliRunner().invoke(app, [*arguments, "--yes"]).exception, UserError)
    assert not home.exists()
