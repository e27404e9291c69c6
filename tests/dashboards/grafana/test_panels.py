"""Every query of every dashboard, on the engine, against a sample that can be counted by eye."""

from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from claimwatch.analytics.daily import daily
from claimwatch.analytics.explain.explanation import explain_days
from claimwatch.analytics.selection import Selection
from claimwatch.analytics.totals import total
from claimwatch.analytics.words import word_spikes
from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.dashboards.grafana.selection import DATASET
from claimwatch.records import Coverage, Removal
from claimwatch.settings import Settings
from claimwatch.store import coverage, removals, rollups
from claimwatch.store.connection import Store
from tests.dashboards.grafana.plugin import QUERIES, expand
from tests.invented import labelled, post, put

STORM = "The hurricane is <b>just</b> weather"
LINK = "https://example.org/storm"
ODD_NAME = "it's\\' OR 1 -- $__fromTime + 100%"
JUNE = ("2022-06-01T00:00", "2022-06-05T23:59:59")
EARLIER = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(hours=2)
FOURTH = ("2022-06-04T00:00", "2022-06-04T23:59:59")


def at(text):
    return datetime.fromisoformat(f"2022-06-{text}Z")


def clock(minute, second=0):
    """A recent time, since old heartbeats expire."""
    return EARLIER + timedelta(minutes=minute, seconds=second)


def calm(day, count):
    hours = [23 * (number % 2) for number in range(count)]
    return [post("Solar is cheap", f"2022-06-{day}T{hour:02}:00") for hour in hours]


def fill_posts(store):
    """June 1 and 4 are whole, 2 is partial, 3 is a gap, and 5 is whole with nothing scored."""
    storm = [
        post(STORM, "2022-06-04T12:00", author=f"a{n % 10}", links=(LINK, LINK), likes=n)
        for n in range(31)
    ]
    unscored = {"stance": None, "hate": None, "not_scored": "language", "model": "second"}
    rows = [
        *calm("01", 98),
        labelled(post("Hoax", "2022-06-01T05:00"), "5_3", hate=True, hate_target="community"),
        labelled(post("Lunch", "2022-06-01T05:30"), None),
        post("Solar is cheap", "2022-06-02T00:10"),
        *calm("04", 9),
        post("RT @sun: solar is cheap", "2022-06-04T23:30"),
        *(labelled(one, "1_7") for one in storm),
        *(labelled(one, None, **unscored) for one in calm("05", 2)),
    ]
    put(store, rows)
    put(store, rows)  # delivered twice
    removals.write(store, [Removal(platform="x", kind="post", target=storm[-1].key)])
    put(store, calm("04", 3), dataset=ODD_NAME)
    quiet = Coverage(source="x", start=at("01T00:00"), end=at("02T06:30"), complete=True)
    coverage.write(store, "quiet", [quiet])
    rollups.refresh(store)
    put(store, calm("20", 1), dataset="uncounted")


def fill_episodes(store):
    episode = {
        "dataset": "default",
        "step": "day",
        "start": at("04T00:00"),
        "end": at("05T00:00"),
        "signals": ["volume", "claim:1_7"],
        "summary": "40 > 9",
        "is_open": True,
        "pages": True,
        "withdrawn": False,
    }
    june_first = {"start": at("01T00:00"), "end": at("02T00:00")}
    store.insert(
        "episode_states",
        [
            episode | {"id": "open"},
            episode | {"id": "over", "is_open": False} | june_first,
            episode | {"id": "withdrawn", "withdrawn": True},
            episode | {"id": "archived", "dataset": "archive", "pages": False},
        ],
    )
    note = {"episode": "open", "trigger": "natural_event", "note": "<img src=x>"}
    store.insert("trigger_corrections", [{"dataset": "default", **note}])


def fill_heartbeats(store):
    def beat(time, instance, **counts):
        role = "analytics" if instance == "z" else "worker"
        zeros = dict.fromkeys(("posts", "dead_letters", "batches"), 0) | {"batch_seconds": 0.0}
        known = {"at": time, "role": role, "instance": instance, "healthy": True, "seconds": 10.0}
        return known | zeros | {"lag": None, "newest_post_at": None} | counts

    # Ahead of the clock, so that these stay recent however slowly the tests run.
    soon = datetime.now(UTC) + timedelta(hours=1)
    store.insert(
        "heartbeats",
        [
            beat(clock(0, 5), "died", posts=60, lag=900),
            beat(clock(0, 40), "a", posts=120, lag=500, batches=1, batch_seconds=5.0),
            beat(clock(0, 50), "a", posts=120, lag=30, newest_post_at=clock(0, 47)),
            beat(clock(0, 55), "b", dead_letters=2, lag=12, batches=3, batch_seconds=3.0),
            beat(clock(0, 56), "z", batches=2, batch_seconds=1.0),
            beat(clock(2, 10), "z", batches=1, batch_seconds=4.0),
            beat(clock(3, 10), "a", posts=6, lag=0),
            beat(clock(4, 10), "a", posts=600, lag=0),
            beat(soon, "c", lag=99),
            beat(soon + timedelta(seconds=10), "c", lag=7),
            beat(soon, "d", lag=1, healthy=False),
        ],
    )


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("grafana"), clickhouse_url=None)) as store:
        fill_posts(store)
        fill_episodes(store)
        fill_heartbeats(store)
        # The commands' own functions recount, so this is read before any of them runs.
        store.waiting = store.rows(QUERIES["Waiting for analytics"])
        rollups.refresh(store)
        yield store


@pytest.fixture
def panel(sample):
    def rows(title, times=JUNE, **variables):
        sql = expand(QUERIES[title], *times, **variables)
        return sample.rows(f"{sql}\nSETTINGS session_timezone = 'Pacific/Auckland'")

    return rows


def cells(rows):
    return [tuple(row.values()) for row in rows]


def column(rows, name):
    return [row[name] for row in rows]


def test_shares_over_a_range_are_sums_of_counts_as_on_the_page(panel, sample):
    page = total(sample, Selection("default"))
    assert cells(panel("Posts in these days")) == [(143, 140, 31)]
    assert (page.posts, page.scored, page.contrarian) == (143, 140, 31)
    shares = (page.contrarian_share, page.contrarian_share_of_all, page.hate_share)
    assert cells(panel("Shares in these days")) == [(31 / 140, 31 / 143, 1 / 141)] == [shares]


def test_a_range_counts_each_utc_day_that_it_touches_in_full(panel):
    evening = ("2022-06-04T20:00", "2022-06-04T21:00")
    assert cells(panel("Posts in these days", evening)) == [(40, 40, 30)]
    assert cells(panel("What is counted", evening)) == [
        ("2022-06-04", "2022-06-04", 1, 0, 0, "test")
    ]


@pytest.mark.parametrize("day", ["2022-06-03", "2023-01-01"])
def test_a_range_with_no_coverage_is_unknown_and_not_zero(panel, day):
    times = (f"{day}T00:00", f"{day}T23:59:59")
    assert cells(panel("Posts in these days", times)) == [(None, None, None)]
    assert cells(panel("Shares in these days", times)) == [(None, None, None)]


def test_gaps_and_mixed_models_are_named(panel):
    assert cells(panel("What is counted")) == [
        ("2022-06-01", "2022-06-05", 3, 1, 1, "MIXED: second, test")
    ]
    assert cells(panel("Models")) == [
        ("test", "2022-06-01", "2022-06-04"),
        ("second", "2022-06-05", "2022-06-05"),
    ]


def test_volume_leaves_a_gap_blank_and_sets_a_partial_day_apart(panel):
    assert cells(panel("Volume")) == [
        (at("01T00:00"), 100, None),
        (at("02T00:00"), None, 1),
        (at("03T00:00"), None, None),
        (at("04T00:00"), 40, None),
        (at("05T00:00"), 2, None),
    ]


def test_an_empty_hour_is_zero_only_in_a_whole_day(panel):
    hours = {row.pop("time"): tuple(row.values()) for row in panel("Volume", step="hour")}
    assert list(hours) == [at("01T00:00") + timedelta(hours=n) for n in range(5 * 24)]
    assert hours[at("01T05:00")] == (2, None)
    assert hours[at("01T06:00")] == (0, None)
    assert hours[at("02T00:00")] == (None, 1)
    assert hours[at("02T06:00")] == hours[at("03T06:00")] == (None, None)
    shares = column(panel("Contrarian share", FOURTH, step="hour"), "Of scored posts")
    assert shares == [0, *[None] * 11, 1, *[None] * 10, 0]


def test_a_feed_that_was_connected_and_silent_is_zero_and_not_a_gap(panel, sample):
    assert [row[1:] for row in cells(panel("Volume", dataset="quiet"))] == [(0, None), (None, 0)]
    hours = [row[1:] for row in cells(panel("Volume", dataset="quiet", step="hour"))]
    assert hours == [(0, None)] * 30 + [(None, 0)] + [(None, None)] * 17
    assert total(sample, Selection("quiet")).posts == 0
    assert cells(panel("Posts in these days", dataset="quiet")) == [(0, 0, 0)]


def test_daily_shares_are_those_of_the_daily_command(panel, sample):
    rows, days = panel("Contrarian share"), daily(sample, "default")
    assert column(rows, "Of scored posts") == [1 / 99, 0, None, 0.75, None]
    assert column(rows, "Of scored posts") == [day.contrarian_share for day in days]
    assert column(rows, "Of all posts") == [day.contrarian_share_of_all for day in days]


def test_claims_hate_and_stance_each_have_their_own_denominator(panel):
    claims = panel("Claims")
    assert len(claims[0]) == 1 + len(CLAIMS)
    assert column(claims, f"1_7 {CLAIMS['1_7']}") == [0, 0, None, 0.75, None]
    assert column(claims, f"5_3 {CLAIMS['5_3']}") == [1 / 99, 0, None, 0, None]
    assert column(panel("Hate"), "community") == [1 / 100, 0, None, 0, None]
    assert column(panel("Stance"), "oppose") == [1 / 99, 0, None, 0.75, None]


def test_datasets_are_listed_with_the_default_first(panel):
    assert column(panel("datasets variable"), "dataset") == ["default", ODD_NAME, "uncounted"]
    assert cells(panel("Datasets"))[0] == ("default", 143, at("01T00:00"), at("05T23:59:59"))


@pytest.mark.parametrize("method", ["recent", "paper"])
def test_words_are_those_of_the_words_command(panel, sample, method):
    day = date(2022, 6, 4)
    command = word_spikes(sample, "default", day, day, method=method, top=50)
    rows = panel("Words that rose", FOURTH, method=method)
    assert "hurricane" in column(rows, "Term")
    assert cells(rows) == [
        (s.term, round(s.log_fold_change, 2), s.p_value, 30, 10, 0) for s in command.spikes
    ]
    models = "MIXED: second, test" if date(2022, 6, 5) in command.baseline else "test"
    assert cells(panel("Baseline", FOURTH, method=method)) == [
        (len(command.baseline), str(command.baseline[0]), str(command.baseline[-1]), models)
    ]


def test_a_change_of_model_is_marked_on_every_chart(panel):
    assert cells(panel("Model changes")) == [(at("05T00:00"), "Labelled by second")]
    assert panel("Model changes", FOURTH) == []


def test_top_posts_and_links_count_each_post_once_and_no_deleted_one(panel, sample):
    assert cells(panel("Top posts", FOURTH)) == [
        (STORM, 30, 10, 29, "1_7", ""),
        ("Solar is cheap", 10, 10, None, None, ""),
    ]
    assert cells(panel("Top links")) == [(LINK, 30, 10)]
    assert column(panel("Top posts", among="contrarian"), "Text") == [STORM, "Hoax"]
    explained = explain_days(sample, "default", date(2022, 6, 4), date(2022, 6, 4))
    for title, repeats in (("Top posts", explained.texts), ("Top links", explained.links)):
        shown = [row[:3] for row in cells(panel(title, FOURTH))]
        assert shown == [(repeat.value, repeat.posts, repeat.accounts) for repeat in repeats]


def test_a_name_full_of_sql_picks_its_own_dataset_and_no_other(panel):
    assert cells(panel("Posts in these days", dataset=ODD_NAME)) == [(3, 3, 0)]
    assert panel("Words that rose", FOURTH, dataset=ODD_NAME) == []
    assert cells(panel("Baseline", dataset=ODD_NAME)) == [(0, None, None, "test")]


@settings(max_examples=25)
@given(name=st.text(st.sampled_from("'\\\"%+$?;-{}\n\0 é水a")))
@example(name="\\")
def test_any_value_of_a_variable_stays_a_string(sample, name):
    sql = expand(f"SELECT {DATASET} AS name", *JUNE, dataset=name)
    assert sample.rows(sql) == [{"name": name}]


def test_episodes_are_annotations_whose_text_is_not_markup(panel):
    assert cells(panel("annotations", FOURTH)) == [
        (at("04T00:00"), at("05T00:00"), "40 &gt; 9 Note: &lt;img src=x&gt;", "volume,claim:1_7")
    ]
    assert panel("annotations", ("2022-06-02T00:00", "2022-06-03T23:59:59")) == []
    assert cells(panel("Episodes")) == [
        (at("04T00:00"), at("04T23:59:59"), "open", "volume, claim:1_7", "40 > 9", "natural_event"),
        (at("01T00:00"), at("01T23:59:59"), "over", "volume, claim:1_7", "40 > 9", ""),
    ]


def test_the_rule_fires_only_for_an_open_episode_that_may_page(sample):
    assert "$" not in QUERIES["rule"]
    assert sample.rows(QUERIES["rule"]) == [{"dataset": "default", "episode": "open", "open": 1}]


@pytest.mark.parametrize(
    ("title", "name", "minutes"),
    [
        ("Posts a second", "Posts", [5, None, None, 0.1]),
        ("Lag", "Messages", [42, None, None, 0]),
        ("Batch time", "Worker batch", [2, None, None, None]),
        ("Batch time", "Analytics round", [0.5, None, 4, None]),
        ("Age of the newest post", "Age", [3, None, None, None]),
        ("Dead letters", "Messages", [2, None, None, 0]),
    ],
)
def test_health_leaves_silent_minutes_blank_and_the_unfinished_one_out(panel, title, name, minutes):
    rows = panel(title, [f"{clock(minute, 30):%Y-%m-%dT%H:%M:%S}" for minute in (0, 4)])
    assert column(rows, "time") == [clock(minute) for minute in range(4)]
    assert column(rows, name) == minutes


def test_health_now_counts_each_live_instance_once(panel, sample):
    assert cells(panel("Now")) == [(1, 0, 1, 8)]
    assert sample.waiting == [{"Days": 1}]
    assert cells(panel("Waiting for analytics")) == [(0,)]
    rows = panel("Instances", ("2022-06-01T00:00", "2100-01-01T00:00"))
    assert {row["Instance"]: (row["State"], row["Lag"]) for row in rows} == {
        "c": ("healthy", 7),
        "d": ("unhealthy", 1),
        "a": ("silent", 0),
        "b": ("silent", 12),
        "died": ("silent", 900),
        "z": ("silent", None),
    }
