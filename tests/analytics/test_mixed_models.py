from datetime import UTC, date, datetime, timedelta

import pytest

from claimwatch.analytics.alerts import ledger
from claimwatch.analytics.alerts.stored_counts import Origin
from claimwatch.analytics.explain import prose
from claimwatch.analytics.explain.explanation import explain_days
from claimwatch.analytics.words import word_spikes
from claimwatch.store import rollups
from tests.invented import labelled, post, put

START = datetime(2022, 6, 1, tzinfo=UTC)
# A letter a day. The model b flags four times as many as a, m is half of each, and A is a true rise
# on a day with one post from b.
_FILL = """
INSERT INTO posts (dataset, key, created_at, model, claim)
WITH intDiv(number, 480) AS place, substring(%(days)s, place + 1, 1) AS letter
SELECT
    %(days)s, toString(number), toDateTime('2022-06-01', 'UTC') + 180 * number,
    if(letter = 'b' OR (letter = 'm' AND number %% 20 < 10) OR (letter = 'A' AND number %% 480 = 0),
        'b', 'a') AS model,
    if(number %% 10 < if(model = 'b' OR letter = 'A', 4, 1), '5_2', '0_0')
FROM numbers(480 * length(%(days)s))
"""


@pytest.mark.parametrize("is_hourly", [False, True])
def test_no_change_of_model_raises_an_alert_and_a_true_rise_still_does(store, is_hourly):
    endings = ["mbbbbb", "mabmba", "aaAaaa"]
    stories = ["a" * 20 + ending for ending in endings] + ["a" * 5 + "m" * 15 + "bbbbbb"]
    found = []
    for story in stories:
        days = [(story, (START + timedelta(n)).date()) for n in range(len(story))]
        with rollups.changing(store, days):
            store.command(_FILL, days=story)
        entries, detection = ledger.evaluate(store, story, Origin(is_hourly), 1 / 3, START)
        found += [(story, entry.episode.signals) for entry in entries]
        notes = " ".join(detection.notes)
        assert ("models are mixed" in notes, "model changed" in notes) == (
            "m" in story,
            "b" in story,
        )
    assert found == [(stories[2], ["contrarian_share"])]


def test_a_baseline_from_another_model_is_named(store, cli):
    put(store, [labelled(post(at=f"2022-06-0{n}T12:00"), "5_2", model=f"m{n}") for n in (1, 2)])
    day = date(2022, 6, 2)
    assert word_spikes(store, "default", day, day).models == []
    assert word_spikes(store, "default", day, day, among="contrarian").models == ["m1", "m2"]
    told = "\n".join(prose.lines(explain_days(store, "default", day, day), str, 3))
    assert "different models (m1, m2)" in told
    assert "different models (m1, m2)" in cli("accounts", "--json").stderr
