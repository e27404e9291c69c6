"""From stored posts to messages, through the cycle that `watch` and `analytics` run."""

import logging
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwatch.analytics.alerts import ledger, stored_counts
from claimwatch.analytics.alerts.counts import DAY, HOUR
from claimwatch.analytics.alerts.messages import inert
from claimwatch.analytics.cycle import run_once
from claimwatch.records import Coverage, Removal
from claimwatch.settings import Settings
from claimwatch.store import coverage, removals
from claimwatch.store.connection import Store
from tests.invented import labelled, post, put

MINUTE = timedelta(minutes=1)
NOON = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0) - 2 * DAY
BEGAN = NOON - 20 * DAY
HOSTILE = "<!channel> @everyone *hurricane* [hoax](https://evil.example/x) <b>zebra</b> &lt;"


def usual(start, end, an_hour=4, **labels):
    times = (start + n * HOUR for n in range((end - start) // HOUR))
    return [
        labelled(post(at=at, observed_at=at), "0_0" if n else "2_1", **labels)
        for at in times
        for n in range(an_hour)
    ]


def connected(store, start, end, source="bluesky:a"):
    coverage.write(store, "default", [Coverage(source=source, start=start, end=end, complete=True)])


def collect(store, end, spike=0):
    rows = [post(HOSTILE, NOON, observed_at=NOON, key=f"spike{n}") for n in range(spike)]
    put(store, usual(BEGAN, end) + [labelled(row, "1_7") for row in rows])
    connected(store, BEGAN, end + 5 * MINUTE)
    return end + 5 * MINUTE


def go_on(store, start, end):
    put(store, usual(start, end))
    connected(store, BEGAN, end + 5 * MINUTE)
    return end + 5 * MINUTE


def titles(webhook):
    return [message["title"].partition(":")[0] for message in webhook.messages]


def test_a_spike_is_told_once_when_it_opens_and_once_when_it_ends(store, webhook, monkeypatch):
    monkeypatch.setenv("CLAIMWATCH_BASE_URL", "https://watch.example.org/page/")
    now = collect(store, NOON + HOUR, spike=80)
    run_once(store, now)
    (row,) = store.rows("SELECT * FROM episodes")
    assert (row["start"], row["end"], row["is_open"], row["pages"]) == (NOON, NOON + HOUR, 1, 1)
    assert "volume" in row["signals"]
    body = webhook.messages[0]["message"]
    assert f"https://watch.example.org/page/?dataset=default&episode={row['id']}\n" in body
    assert "Suggested trigger" in body and "zebra" in body
    assert not set(body.partition("\n\n")[2]) & set("<>@*[]&") and "evil.example" not in body

    with Store(Settings()) as restarted:
        run_once(restarted, now + MINUTE)
    assert titles(webhook) == ["Spike opened"]
    now = go_on(store, NOON + HOUR, NOON + 13 * HOUR)
    for _ in range(2):
        run_once(store, now)
    assert titles(webhook) == ["Spike opened", "Spike ended"]
    assert store.rows("SELECT id, is_open FROM episodes") == [{"id": row["id"], "is_open": False}]


def test_a_message_waits_for_its_receiver_and_forgets_a_deleted_post(store, webhook, caplog):
    caplog.set_level(logging.INFO)
    webhook.status = 503
    now = collect(store, NOON + HOUR, spike=80)
    run_once(store, now)
    run_once(store, now + timedelta(seconds=5))
    assert webhook.tries == 1
    assert "did not reach receiver 1" in caplog.text and "s3cret" not in caplog.text
    kept = str([store.rows(f"SELECT * FROM {name}") for name in ("episode_states", "deliveries")])
    assert "zebra" not in kept and "s3cret" not in kept

    gone = [Removal(platform="x", kind="post", target=f"spike{n}") for n in range(80)]
    removals.write(store, gone)
    webhook.status = 200
    with Store(Settings()) as restarted:
        run_once(restarted, now + MINUTE)
    assert titles(webhook) == ["Spike opened", "Spike ended"]
    assert "zebra" not in str(webhook.messages)


def test_collection_that_stops_alerts_while_it_is_stopped_even_with_no_history(store, webhook):
    put(store, usual(NOON - 3 * HOUR, NOON))
    connected(store, NOON - 3 * HOUR, NOON + 5 * MINUTE)
    run_once(store, NOON + 15 * MINUTE)
    assert titles(webhook) == []
    run_once(store, NOON + 26 * MINUTE)
    assert titles(webhook) == ["Collection gap opened"]

    connected(store, NOON + 28 * MINUTE, NOON + 35 * MINUTE)
    run_once(store, NOON + 36 * MINUTE)
    assert titles(webhook)[1:] == ["Collection gap ended"]
    for later in (65 * MINUTE, 3 * HOUR, 400 * DAY):
        run_once(store, NOON + later)
    assert titles(webhook)[2:] == ["Collection gap opened"]
    rows = store.rows("SELECT start, is_open FROM episodes ORDER BY start")
    assert [tuple(row.values()) for row in rows] == [(NOON, False), (NOON + HOUR, True)]


def test_one_feed_going_on_does_not_hide_that_another_has_stopped(store):
    put(store, usual(NOON - 3 * HOUR, NOON + 2 * HOUR))
    connected(store, NOON - 3 * HOUR, NOON + 125 * MINUTE)
    connected(store, NOON - 3 * HOUR, NOON, "mastodon:a")
    run_once(store, NOON + 125 * MINUTE)
    assert store.rows("SELECT start, signals, is_open FROM episodes") == [
        {"start": NOON, "signals": ["gap"], "is_open": True}
    ]


def test_new_terms_and_a_new_model_are_marked_and_not_alerted(store):
    put(store, usual(BEGAN, NOON) + usual(NOON, NOON + 3 * HOUR, 80, model="next"))
    connected(store, BEGAN, NOON)
    connected(store, NOON, now := NOON + 185 * MINUTE, "bluesky:b")
    origin = stored_counts.origin_of(store, "default")
    entries, detection = ledger.evaluate(store, "default", origin, 1 / 3, now)
    assert entries == []
    changes = {(change.at, change.kind, change.to) for change in detection.counts.changes}
    assert changes == {(NOON, "model", "next"), (NOON, "search terms", "bluesky:b")}


def test_a_round_with_nothing_due_reads_neither_posts_nor_counts(store, webhook, monkeypatch):
    now = collect(store, NOON)
    run_once(store, now)
    queries, rows = [], store.rows
    monkeypatch.setattr(
        store, "rows", lambda sql, **values: queries.append(sql) or rows(sql, **values)
    )
    run_once(store, now + MINUTE)
    assert 0 < len(queries) <= 8
    assert not any(name in sql for sql in queries for name in ("posts", "totals", "label_counts"))


def archive(store, days, **fields):
    """Forty posts a day up to today, and ten times as many on the day before yesterday."""
    put(
        store,
        [
            post(
                HOSTILE if day == 0 else "The climate is warming.",
                at,
                **(fields and {"observed_at": at}),
            )
            for day in days
            for n in range(400 if day == 0 else 40)
            for at in [NOON + day * DAY + (n % 24 - 12) * HOUR]
        ],
    )


@pytest.mark.parametrize("fields", [{}, {"observed": True}], ids=["archive", "capture of a feed"])
def test_replayed_posts_page_nobody(store, webhook, fields):
    archive(store, range(-20, 1), **fields)
    run_once(store)
    assert store.rows("SELECT signals, pages FROM episodes") == [
        {"signals": ["volume"], "pages": False}
    ]
    assert webhook.tries == 0


def test_an_archive_is_judged_again_only_when_its_posts_or_the_budget_change(store, monkeypatch):
    evaluate, runs = ledger.evaluate, []
    monkeypatch.setattr(ledger, "evaluate", lambda *given: runs.append(1) or evaluate(*given))

    def visit():
        ledger.catch_up(store, "default")
        return len(runs), len(ledger.entries(store, "default"))

    archive(store, range(-20, 0))
    assert visit() == visit() == (1, 0)
    archive(store, [0])
    assert visit() == visit() == (2, 1)
    monkeypatch.setenv("CLAIMWATCH_FALSE_ALERTS_A_MONTH", "0.01")
    assert visit() == (3, 1)
    monkeypatch.delenv("CLAIMWATCH_FALSE_ALERTS_A_MONTH")
    assert visit() == visit() == (4, 1)


def test_a_capture_replayed_at_once_is_not_a_feed_that_then_stops(store, webhook):
    now = datetime.now(UTC)
    put(store, usual(now - 3 * DAY, now + HOUR, 12))
    run_once(store, now + DAY)
    assert store.rows("SELECT * FROM episodes") == [] and webhook.tries == 0


def test_an_archive_pages_nobody_when_a_feed_joins_its_dataset(store, webhook):
    archive(store, range(-20, 1))
    put(store, usual(began := NOON + DAY, began + HOUR))
    connected(store, began, now := began + 65 * MINUTE)
    run_once(store, now)
    assert {"signals": ["volume"]} in store.rows("SELECT signals FROM episodes")
    assert webhook.tries == 0


def test_a_day_with_a_hole_is_not_said_to_have_no_posts(store):
    midnight = NOON - 12 * HOUR
    hours = [*range(-72, -44), *range(-32, 24)]
    put(store, [post(at=midnight + hour * HOUR) for hour in hours])
    run_once(store, NOON)
    assert store.rows("SELECT start, summary FROM episodes") == [
        {
            "start": midnight - 2 * DAY,
            "summary": "Gap: posts were collected in only part of the day",
        }
    ]


def test_a_gap_that_a_later_file_fills_is_withdrawn(store):
    archive(store, [-5, -4, -2, -1])
    run_once(store, NOON)
    assert store.rows("SELECT id FROM episodes") == [{"id": f"{NOON - 3 * DAY:%Y-%m-%d}-gap"}]
    archive(store, [-3])
    run_once(store, NOON + 2 * MINUTE)
    assert store.rows("SELECT id FROM episodes") == []


def test_an_analyst_lists_corrects_and_sends_an_archives_episode(
    store, cli, webhook, mailbox, monkeypatch
):
    monkeypatch.setenv("CLAIMWATCH_ALERT_URLS", f"{webhook.url} {mailbox.url}")
    archive(store, range(-20, 2))
    day = str(NOON.date())
    (listed,) = cli("alerts", "--json").lines
    assert (listed["start"], listed["end"], listed["signals"]) == (day, day, ["volume"])
    assert webhook.tries == 0

    cli("alerts", "correct", day, "political", "--note", "A vote.")
    shown = cli("alerts", "--explain", "--send").stdout
    assert "set the trigger: political event. A vote." in shown and "Suggested trigger" in shown
    cli("alerts", "--send")
    assert titles(webhook) == ["Spike opened"] and len(mailbox) == 1
    mail = mailbox[0].get_body().get_content()
    assert "zebra" in mail and "<b>" not in mail and "political" in mail


def test_the_trial_message_names_the_receiver_that_failed_and_no_secret(
    cli, webhook, mailbox, monkeypatch
):
    monkeypatch.setenv("CLAIMWATCH_ALERT_URLS", f"{mailbox.url}\n{webhook.url}")
    webhook.status = 403
    done = cli("alerts", "test", status=1)
    assert done.stdout == "receiver 1 (E-Mail): sent\nreceiver 2 (JSON): failed\n"
    assert mailbox[0]["Subject"] == "A test from claimwatch"
    monkeypatch.setenv("CLAIMWATCH_ALERT_URLS", "nonsense://s3cret")
    refused = cli("alerts", "test", status=1)
    assert "number 1" in refused.stderr and "s3cret" not in done.stderr + refused.stderr


@given(st.lists(st.sampled_from([*"<>@#*_~`[]()&!|:/.\\\n\u202e\x1b ", "www", "com", "https"])))
def test_quoted_text_holds_no_markup_mention_or_link(pieces):
    quoted = inert("".join(pieces))
    assert not set(quoted) & set("<>@#*_~`[]&|\\\n\u202e\x1b")
    assert ":/" not in quoted and "www.com" not in quoted


def test_plain_prose_is_quoted_as_it_is():
    assert (
        inert("It's 1.5C warmer (really): why? Ça va.") == "It's 1.5C warmer (really): why? Ça va."
    )
