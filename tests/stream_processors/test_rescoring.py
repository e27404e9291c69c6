import itertools
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from claimwatch.analytics import totals
from claimwatch.analytics.selection import Selection
from claimwatch.classifiers.classifier import Labels
from claimwatch.records import Removal
from claimwatch.store import purge, removals
from claimwatch.stream_processors.batch import process
from claimwatch.stream_processors.rescoring import rescore
from claimwatch.times import storable_range
from tests.invented import labelled, post, put

ALL_DAYS = storable_range(None, None)
UNTOUCHED = """
SELECT * EXCEPT (model, language, not_scored, p_contrarian, contrarian, claim, stance, hate,
    hate_target, stored_at, version)
FROM current_posts ORDER BY dataset, key
"""


class Model:
    """Calls everything a hoax, and lets something else happen while it is at work."""

    def __init__(self, version="new", meanwhile=()):
        self.version, self.meanwhile, self.texts = version, list(meanwhile), []

    def classify(self, texts):
        while self.meanwhile:
            self.meanwhile.pop(0)()
        self.texts += texts
        return [Labels(model=self.version, contrarian=True, claim="5_3") for _ in texts]


def run(store, model):
    return rescore(store, "default", ALL_DAYS, model, lambda done, total: None)


def models(store):
    return totals.total(store, Selection("default")).posts_by_model


def test_dying_at_any_write_loses_and_doubles_nothing(store, monkeypatch):
    fields = {"links": ("https://example.org",), "likes": 3, "revision": 40_000}
    put(store, [post(f"Ice {n}", f"2022-06-0{1 + n % 3}T12:00", **fields) for n in range(110)])
    before, insert, model = store.rows(UNTOUCHED), store.insert, Model()
    for last in itertools.count(1):
        inserts = itertools.count(1)

        def die_after(table, rows, last=last, inserts=inserts):
            insert(table, rows)
            if rows and next(inserts) == last:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(store, "insert", die_after)
            try:
                run(store, model)
                break
            except KeyboardInterrupt:
                pass
        stored = store.rows(
            "SELECT toString(model) AS name, count() AS n FROM current_posts GROUP BY name"
        )
        assert models(store) == {row["name"]: row["n"] for row in stored}
        assert store.rows(UNTOUCHED) == before
    assert last > 3 and models(store) == {"new": 110}
    assert len(model.texts) <= 110 + 32  # only the batch that died unwritten was labelled again
    assert run(store, model) == 0


def test_what_happens_to_a_post_while_it_is_being_labelled_stands(store):
    kept, deleted, edited, moved = (post(key=key) for key in ("kept", "del", "edit", "move"))
    put(store, [kept, deleted, edited, moved])
    tomorrow = moved.created_at + timedelta(days=1)
    events = [
        Removal(platform="x", kind="post", target="del"),
        replace(edited, text="Edited", revision=1),
        replace(moved, text="Moved", revision=1, created_at=tomorrow),
    ]
    watch = [lambda: process(events, "default", store, Model("live")), lambda: purge.purge(store)]
    run(store, Model(meanwhile=watch))
    rows = store.rows("SELECT key, text, model FROM current_posts ORDER BY key")
    assert [tuple(row.values()) for row in rows] == [
        ("edit", "Edited", "live"),
        ("kept", kept.text, "new"),
        ("move", "Moved", "live"),
    ]
    assert not store.rows("SELECT 1 FROM posts WHERE key = 'del'")
    assert models(store) == {"live": 2, "new": 1}


def test_new_labels_win_after_the_clock_is_put_back(store):
    put(store, [labelled(post(), stored_at=datetime.now(UTC) + timedelta(days=1))])
    assert run(store, Model()) == 1 and models(store) == {"new": 1}


def test_the_command_keeps_to_its_days_and_dataset_and_leaves_reviews(store, cli, classifier):
    first, second, gone = post(), post(at="2022-06-02T12:00"), post(at="2022-06-02T12:00")
    put(store, [first, second, gone])
    put(store, [second], "other")
    removals.write(store, [Removal(platform="x", kind="post", target=gone.key)])
    store.insert("reviews", [{"dataset": "default", "platform": "x", "key": second.key}])
    done = cli("rescore", "--model", "default", "--from", "2022-06-02", "--json")
    assert done.lines == [{"model": classifier.version, "rescored": 1, "other_models": 1}]
    assert "on other days" in done.stderr
    assert models(store) == {classifier.version: 1, "test": 1}
    assert totals.total(store, Selection("other")).models == ["test"]
    reviewed = (
        "SELECT model FROM current_posts JOIN reviews USING (dataset, platform, key, revision)"
    )
    assert store.rows(reviewed) == [{"model": classifier.version}]
