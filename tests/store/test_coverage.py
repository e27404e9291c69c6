import random
from datetime import UTC, datetime, timedelta

from claimwatch.analytics.daily import daily
from claimwatch.records import Coverage, Marker
from claimwatch.store import coverage, rollups
from tests.invented import post, put

START = datetime(2025, 3, 1, tzinfo=UTC)


def at(hours):
    return START + timedelta(hours=hours)


def cover(store, *spans, source="bluesky:a", complete=True, dataset="default"):
    stretches = [
        Coverage(source=source, start=at(start), end=at(end), complete=complete)
        for start, end in spans
    ]
    coverage.write(store, dataset, stretches)


def judged(store, step, dataset="default"):
    """One letter a day or hour: whole, partial or gap."""
    rollups.refresh(store)
    rows = store.rows(f"SELECT * FROM {step}s WHERE dataset = %(d)s ORDER BY {step}", d=dataset)
    return "".join(row["coverage"][0] for row in rows)


def test_a_covered_day_with_no_posts_is_zero_and_an_uncovered_one_is_unknown(store):
    cover(store, (10.5, 48), (72, 96))
    put(store, [post(at=at(12)), post(at=at(80))])
    days = daily(store, "default")
    assert [(day.coverage, day.posts, day.contrarian_share) for day in days] == [
        ("partial", 1, 0),
        ("whole", 0, None),
        ("gap", None, None),
        ("whole", 1, 0),
    ]
    assert judged(store, "hour") == "g" * 10 + "p" + "w" * 37 + "g" * 24 + "w" * 24


def test_a_short_reconnection_is_overlooked_but_not_a_day_still_running(store):
    cover(store, (0, 5.5), (5.505, 30), (30.5, 71.995))
    assert judged(store, "day") == "wpp"
    assert judged(store, "hour") == "w" * 30 + "p" + "w" * 40 + "p"


def test_known_losses_make_a_day_partial_in_a_feed_and_in_an_archive(store):
    cover(store, (0, 72))
    put(store, [post(at=at(hour)) for hour in range(72)], "archive")
    for dataset in ("default", "archive"):
        cover(store, (23.5, 24), (50, 50), source="x", complete=False, dataset=dataset)
        assert judged(store, "day", dataset) == "pwp"
        assert judged(store, "hour", dataset) == "w" * 23 + "p" + "w" * 26 + "p" + "w" * 21


def test_one_network_does_not_hide_anothers_outage_until_it_is_a_week_gone(store):
    cover(store, (0, 24 * 13), source="mastodon:a")
    cover(store, (24, 48), (72, 80))
    cover(store, (80, 96), source="bluesky:other-terms")
    assert judged(store, "day") == "wwpw" + "p" * 7 + "ww"


def test_days_without_connection_records_are_judged_as_an_archive(store):
    put(store, [post(at=at(hour)) for hour in (*range(20, 48), *range(50, 72))])
    cover(store, (96, 120))
    assert judged(store, "day") == "pwwgw"
    assert judged(store, "hour") == "g" * 20 + "pwwp" + "w" * 48 + "g" * 24 + "w" * 24


def test_posts_that_are_ahead_of_their_feeds_coverage_make_no_day_whole(store):
    cover(store, (0, 24))
    put(store, [post(at=at(hour)) for hour in range(24 * 10)])
    assert judged(store, "day") == "w" + "p" * 7 + "ww"
    assert judged(store, "hour")[: 24 * 8] == "w" * 24 + "p" * 24 * 7


def test_markers_in_any_order_cover_what_the_slowest_partition_has_brought(store):
    chance, reached = random.Random(2), [0, 0, 0]
    start = START.replace(microsecond=123_999)
    for _ in range(15):
        partition, hours = chance.randrange(3), chance.randint(1, 99)
        marker = Marker(
            source="x:a",
            start=start,
            end=start + timedelta(hours=hours),
            complete=True,
            partition=partition,
            partitions=3,
            previous_end=start + timedelta(hours=reached[partition]),
        )
        coverage.write(store, "default", [marker])
        reached[partition] = max(reached[partition], hours)
        stored = store.rows("SELECT start, end FROM coverage FINAL")
        kept = start.replace(microsecond=123_000)
        assert stored == [{"start": kept, "end": kept + timedelta(hours=min(reached))}]
    assert min(reached) > 0


def test_overlapping_stretches_count_as_their_union(store):
    chance, expected, stretches = random.Random(1), {}, []
    for dataset in map(str, range(40)):
        starts = chance.choices(range(300), k=chance.randint(1, 12))
        spans = [range(start, start + chance.randint(1, 40)) for start in starts]  # quarter hours
        stretches += [
            {
                "dataset": dataset,
                "source": "x:a",
                "complete": True,
                "start": at(span.start / 4),
                "end": at(span.stop / 4),
            }
            for span in spans
        ]
        covered = set().union(*spans)
        for hour in range(min(covered) // 96 * 24, (max(covered) // 96 + 1) * 24):
            quarters = len(covered & set(range(4 * hour, 4 * hour + 4)))
            expected[dataset, at(hour)] = {0: "gap", 4: "whole"}.get(quarters, "partial")
    store.insert("coverage", stretches)
    rows = store.rows("SELECT * FROM hours")
    assert {(row["dataset"], row["hour"]): row["coverage"] for row in rows} == expected
