"""Invented days in June 2022: a partial 1st, a gap on the 5th, and a storm on the 22nd and 23rd."""

from fastapi.testclient import TestClient

from claimwatch.dashboards.app import create_app
from claimwatch.store import segments
from tests.invented import labelled, post, put

STORM = "from=2022-06-22&to=2022-06-23"
INSULT = "Only an idiot fears a cyclone"


def put_stormy_days(store, dataset="default"):
    """A calm day has 24 posts, 3 contrarian. A stormy one has 75 more.

    Of those, 24 are news, 48 make the claim 1_7, and 3 are one account's insult.
    """
    rows = []
    for day in (*range(1, 5), *range(6, 26)):
        for hour in range(12 if day == 1 else 0, 24):
            at = f"2022-06-{day:02}T{hour:02}:30"
            talks = post(f"Climate talks, item {day}{hour:02}", at, platform="bluesky")
            rows.append(labelled(talks, "0_0" if hour % 8 else "5_2"))
            if day in (22, 23):
                rows.append(labelled(post(f"Cyclone lands, item {day}{hour:02}", at)))
                rows.append(labelled(post(f"Just weather, item {day}{hour:02}", at), "1_7"))
                rows.append(labelled(post("RT @coast: Just weather", at, is_repost=True), "1_7"))
                if hour % 8 == 0:
                    rude = post(INSULT, at, author="Heckler")
                    rows.append(labelled(rude, hate=True, hate_target="community"))
    put(store, rows, dataset)


def put_video(store, name="floods.mp4", text="It is only a cycle.", dataset="default"):
    video = segments.Video(
        id="v1", name=name, seconds=10, transcript="subtitles", model="test", stance_model="test"
    )
    parts = [
        segments.Segment(start=0, end=5, text=text, stance="oppose", contrarian=True, claim="2_1"),
        segments.Segment(start=5, end=10, text=INSULT, stance="neutral", hate=True),
    ]
    segments.write(store, dataset, video, parts)


def client_of(store):
    return TestClient(create_app(store, "default", "127.0.0.1"), base_url="http://127.0.0.1")
